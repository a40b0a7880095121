"""<timemory/sampler.h> and tim::sampling::sampler."""

from signal import SIGALRM, SIGPROF, SIGUSR1, SIGVTALRM

import harness
import pytest

delays_signals = pytest.mark.skipif(
    harness.SANITIZER == "thread", reason="ThreadSanitizer delays and merges signals"
)


@pytest.fixture
def play(program, run):
    binary = program("samplers.c", ["-rdynamic"])
    return lambda *arguments, **options: run(binary, *arguments, timeout=60, **options)


@pytest.mark.parametrize(
    "scenario",
    [
        "ring_and_buffer",
        "drops_are_counted",
        "waits_for_a_child",
        "among_busy_threads",
        "shares_with_the_program",
        pytest.param("slower_than_its_period", marks=delays_signals),
        pytest.param("fork_and_exec", marks=delays_signals),
    ],
)
def test_scenario(play, scenario):
    assert play(scenario).stderr == ""


def test_every_built_in_component_can_be_sampled(play):
    said = play("every_component").stderr.splitlines()
    assert [line for line in said if "measures nothing; set" not in line] == []


@delays_signals
@pytest.mark.parametrize("number", [SIGALRM, SIGVTALRM, SIGPROF])
def test_samples_and_drops_add_up_to_the_clock(play, number):
    least, accounted, most = map(float, play("follows_its_clock", int(number)).stdout.split())
    assert 0.7 * least < accounted < 1.3 * most


@delays_signals
@pytest.mark.parametrize("detection", ["off", "on"])
def test_the_programs_alarm_still_ends_it(play, detection):
    env = {"TIMEMORY_ENABLE_SIGNAL_HANDLER": detection, "TIMEMORY_ENABLE_ALL_SIGNALS": "on"}
    done = play("watchdog_still_kills", status=-SIGALRM, env=env)
    assert done.stdout == "sampled" and ("caught SIGALRM" in done.stderr) == (detection == "on")


@pytest.mark.unsanitized("they do not expect a handler to change stacks")
def test_a_bad_signal_is_reported_and_raised_again(play):
    done = play("bad_signal", status=-SIGUSR1)
    assert "caught SIGUSR1" in done.stderr and done.counts() == {"open": 1}


@delays_signals
def test_backtrace(play):
    assert play("backtrace_frames").stdout.split() == ["spin_until_sampled", "backtrace_frames"]


@pytest.mark.unsanitized("they allocate in their own wrappers")
def test_no_built_in_component_allocates_or_waits_in_the_handler(program, run):
    forbidden = "malloc calloc realloc mmap mremap pthread_mutex_lock tim_lock tim_mutex_lock"
    forbidden += " tim_arena_allocate dl_iterate_phdr"
    steps = ["handle SIGALRM nostop noprint pass", "break watch_from_here", "run"]
    steps += [f"break {name}" for name in forbidden.split()]
    steps += ["break timemory_sampler_count", "continue"]
    options = [word for step in steps for word in ("-ex", step)]
    binary = program("samplers.c", ["-rdynamic"])
    said = run("gdb", "-nx", "-batch", *options, "--args", binary, "every_component")
    stops = [line for line in said.stdout.splitlines() if line.startswith("Breakpoint")]
    assert len(stops) == len(forbidden.split()) + 4, said.stderr
    assert "timemory_sampler_count" in stops[-1]


def test_refusals_are_explained(play):
    said = play("refusals").stderr
    for cause in ["capacity", "signal 10", "period", "delay", "good and bad", "signal 19", "many"]:
        assert cause in said


def test_switched_off_it_only_waits(play, program, run):
    assert play("switched_off", env={"TIMEMORY_ENABLED": "off"}).stderr == ""
    disabled = program("samplers.c", ["-DTIMEMORY_DISABLED", "-O0"], link=[])
    assert run(disabled, "switched_off").stderr == ""


@pytest.mark.unsanitized("it is slow to compile")
@pytest.mark.parametrize("scenario", ["fixed_signals", "configured_signals"])
def test_cxx(program, run, scenario):
    assert run(program("samplers.cpp", ["-std=c++14", "-O0"]), scenario).stderr == ""
