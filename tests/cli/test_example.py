"""examples/heat.c solves its problem and has the profile that its source promises."""

import re

import harness
import pytest


@pytest.mark.parametrize("threads", [1, 3])
def test_heat(compiled, run, threads):
    source = harness.REPOSITORY / "examples" / "heat.c"
    done = run(compiled(source, (), (*harness.LINK_SHARED, "-lm")), 64, threads)
    iterations, error = re.search(r"(\d+) iterations: RMS error (\S+),", done.stdout).groups()
    assert float(error) < 3e-4 and done.stderr == ""

    iterations = int(iterations)
    assert done.counts() == {
        "set up": 1,
        "set up/wait for team": 2,
        "set up/initial state": threads,
        "time step": 50,
        "time step/wait for team": 100,
        "time step/residual": 50 * threads,
        "time step/CG iteration": iterations,
        "time step/CG iteration/wait for team": 6 * iterations,
        "time step/CG iteration/stencil": threads * iterations,
        "time step/CG iteration/update": threads * iterations,
        "time step/CG iteration/new direction": threads * iterations,
        "check": 1,
        "check/wait for team": 2,
        "check/compare": threads,
    }
