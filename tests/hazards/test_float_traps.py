"""A program's floating-point traps never spring, and its flags stay as they were."""

import platform

import harness
import pytest
from instrument.building import needs_adapter, preloads

IS_PORTED = platform.machine() in ("x86_64", "aarch64")
pytestmark = [preloads, pytest.mark.skipif(not IS_PORTED, reason="needs x86-64 or aarch64")]


@pytest.mark.parametrize("traps", [[], ["trap"]], ids=["flags", "traps"])
@pytest.mark.parametrize(
    "options",
    [
        "",
        "-c wall_clock,cpu_util,peak_rss --trace --interval 0.01",
        "--wrap open --io -c wall_clock,memory_allocations",
        "--sample --sample-wall",
        pytest.param("--functions=^f_", marks=needs_adapter),
    ],
)
def test_nothing_is_raised(program, run, options, traps):
    host = program("float_traps.c", link=[*harness.LINK_SHARED, "-lm"])
    done = run(harness.COMMAND, "run", *options.split(), "--", host, *traps)
    assert done.counts()["lap"] == 3000
