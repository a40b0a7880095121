"""The settings code on its own, in a fresh process for each environment."""

import subprocess
from types import SimpleNamespace

import harness
import pytest


@pytest.fixture
def probe(program):
    """probe(*command, env={...}, NAME=value) runs programs/probe.c with TIMEMORY_NAME=value."""
    executable = program(
        "probe.c",
        flags=[f"-I{harness.REPOSITORY / 'src'}"],
        link=[harness.BUILD / "src" / "libtim-tools.a"],
    )

    def ask(*command, env=None, **settings):
        variables = harness.variables(settings)
        done = subprocess.run(
            [executable, *command],
            env=harness.environment({**variables, **(env or {})}),
            capture_output=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr
        answer = SimpleNamespace(**harness.strict_json(done.stdout))
        answer.warnings = done.stderr.decode().splitlines()
        return answer

    return ask


@pytest.fixture
def steps(program, run, tmp_path):
    """steps("get precision", *more, NAME=value) runs programs/steps.c, at home in tmp_path."""

    def follow(script, *more, env=None, link=harness.LINK_SHARED, **settings):
        variables = harness.variables(settings)
        variables = {"HOME": tmp_path, **variables, **(env or {})}
        done = run(program("steps.c", link=link), *script.split(), *more, env=variables)
        done.lines = done.stdout.splitlines()
        done.warnings = [line.removeprefix("timemory: ") for line in done.stderr.splitlines()]
        return done

    return follow
