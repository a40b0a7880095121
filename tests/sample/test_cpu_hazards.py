"""Sampling leaves the program as it is, and goes on while the program does awkward things."""

import harness
import pytest
from sample.sampled_rows import CPU, FLAGS, WALL, Stacks, needs_prompt_signals, needs_unwinding

pytestmark = needs_unwinding
FAST = {"TIMEMORY_SAMPLE": "10000"}
unsanitized = pytest.mark.unsanitized("they have their own ideas of stacks and processes")


@pytest.fixture
def hazards(program):
    return program("cpu_hazards.c", FLAGS)


@pytest.mark.parametrize(
    "scenario, env",
    [
        ("own_timers", CPU),
        ("after_finalizing", CPU),
        ("descriptors", WALL),
        pytest.param("own_handler", FAST, marks=needs_prompt_signals),
        pytest.param("waits_for_signals", FAST, marks=needs_prompt_signals),
        pytest.param("small_stacks", CPU, marks=unsanitized),
        pytest.param("large_fork", CPU, marks=unsanitized),
        pytest.param("execs", FAST, marks=unsanitized),
    ],
)
def test_the_program_sees_no_difference(hazards, run, scenario, env):
    assert run(hazards, scenario).stderr == ""
    done = run(hazards, scenario, env=env)
    assert done.stderr == ""
    stacks = Stacks(done.report())
    assert stacks.seconds() > 0.05
    if harness.SANITIZER != "thread":
        assert stacks.seconds("burn") > 0.03


def test_no_wait_returns_early(hazards, run):
    done = run(hazards, "waits", env={**FAST, **WALL})
    assert Stacks(done.report()).seconds() > 0.45


@unsanitized
def test_threads_can_be_cancelled_at_any_instant(hazards, run):
    done = run(hazards, "cancelled", env=FAST)
    assert Stacks(done.report()).seconds("burn_until_cancelled") > 0


@pytest.mark.parametrize(
    "more", [{}, WALL, {"TIMEMORY_MALLOC": "on"}, {"TIMEMORY_MEMORY_LIMIT": 1}]
)
def test_signals_in_the_loader_the_unwinder_malloc_markers_and_exit(hazards, run, more):
    if harness.SANITIZER and "TIMEMORY_MALLOC" in more:
        pytest.skip("the sanitizer has its own allocator")
    for _ in range(4):
        done = run(hazards, "awkward_places", env={**FAST, **more})
    assert done.report()["complete"] and Stacks(done.report()).seconds() > 0.06


@unsanitized
def test_sampling_goes_on_after_the_library_is_closed(program, run):
    closing = program("cpu_closing.c", FLAGS, link=[])
    done = run(closing, harness.LIB / "libtimemory.so", env=CPU)
    assert Stacks(done.report()).seconds("burn") == pytest.approx(0.1, abs=0.035)
