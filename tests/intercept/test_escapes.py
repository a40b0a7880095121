"""Wrapped calls that are left by exceptions, jumps, other stacks and other processes."""

import functools

import harness
import pytest
from intercept.building import LINKED, SHARED, build, needing, run_both, totals

COMPILERS = [harness.cached("CMAKE_C_COMPILER")] if harness.SANITIZER else ["gcc", "clang"]
SANITIZED = {"MEMORY_MAY_GROW": 1, "TSAN_OPTIONS": "atexit_sleep_ms=0"} if harness.SANITIZER else {}
MANY = 10_000 if harness.SANITIZER else 1_000_000

other_stacks = pytest.mark.unsanitized("it loses track of the stack")


@pytest.fixture(scope="module", params=COMPILERS)
def built(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("escapes")
    build(request.param, "callee.c", folder / "libcallee.so", *SHARED)
    flags = [*needing(folder, "callee"), *LINKED, "-rdynamic"]
    if harness.SANITIZER:
        flags += [f"-fsanitize={harness.SANITIZER}", "-fno-sanitize-recover=all"]

    @functools.cache
    def build_once(source):
        runtime = ["-lstdc++"] if source.endswith(".cpp") else []
        return build(request.param, source, folder / source.partition(".")[0], *flags, *runtime)

    return build_once


@pytest.fixture
def scenario(built, run):
    def run_scenario(source, *arguments, names="lib_*", compare=True, env=None):
        command, env = [built(source), *arguments], {**SANITIZED, **(env or {})}
        if compare:
            done = run_both(run, names, *command, env=env)
        else:
            done = run(*command, env={**env, "TIMEMORY_WRAP": names})
        assert done.stderr == ""
        return done

    return run_scenario


@pytest.fixture
def unwinding(scenario):
    return functools.partial(scenario, "unwinding.cpp")


@pytest.fixture
def escapes(scenario):
    return functools.partial(scenario, "escapes.c")


NESTED = {"lib_outer": 1, "lib_outer/lib_inner": 1, "lib_outer/lib_leaf": 1}


@pytest.mark.parametrize("name", ["exception", "rethrow"])
@pytest.mark.parametrize("components", ["wall_clock", "wall_clock,peak_rss"])
def test_an_exception_ends_each_call_as_it_passes(unwinding, name, components):
    done = unwinding(name, env={"TIMEMORY_COMPONENTS": components})
    assert "caught 5" in done.stdout
    assert done.counts() == {**NESTED, "lib_leaf": 1}


def test_the_functions_that_throw_are_wrapped_too(unwinding):
    done = unwinding("rethrow", names="lib_*,__cxa_throw,__cxa_rethrow,__cxa_*_catch")
    counts = done.counts()
    assert counts["lib_outer/lib_inner/__cxa_throw"] == counts["lib_outer/__cxa_rethrow"] == 1
    assert counts["lib_leaf"] == 1


def test_an_exception_after_a_tail_call(unwinding):
    done = unwinding("after_tail_calls")
    assert done.counts() == {"lib_outer": 1, "lib_outer/lib_jump": 1, "lib_leaf": 1}


def test_a_handler_finds_its_registers(unwinding):
    assert unwinding("registers").counts() == {"lib_leaf": 11, "lib_outer": 10}


def test_many_throws_take_no_memory(unwinding):
    throws = MANY // 2  # a million with both compilers
    assert unwinding("many_throws", throws, compare=False).counts() == {"lib_outer": throws}


def test_threads_that_exit_or_are_cancelled_run_their_destructors(unwinding):
    done = unwinding("thread_ends", names="lib_*,pause,pthread_exit")
    assert done.stdout == "unwound 1\n" * 2
    inside = {"lib_outer/pause": 1, "lib_outer/pthread_exit": 1}
    assert done.counts() == {"lib_outer": 2, **inside, "lib_leaf": 2}


def test_a_cancelled_thread_runs_its_cleanup_handlers(escapes):
    done = escapes("cancellation", names="lib_*,pause")
    assert done.stdout == "cleaned up\n" * 3
    assert totals(done) == {"pause": 3, "lib_leaf": 3}


def test_a_backtrace_reaches_main(unwinding):
    names = unwinding("frames").stdout.split()
    assert [name for name in names if name[0] != "_"][-3:] == ["lib_inner", "lib_outer", "main"]


def test_long_jumps_end_the_calls_that_they_leave(escapes):
    done = escapes("long_jumps", MANY)
    assert done.counts() == dict.fromkeys(["lib_outer", "lib_outer/lib_inner", "lib_leaf"], MANY)


def test_a_long_jump_leaves_outer_calls_open(escapes):
    assert escapes("jump_within").counts() == NESTED


@other_stacks
def test_a_jump_that_calls_no_function_is_noticed_at_the_next_call(escapes):
    assert escapes("unseen_jumps", MANY).counts() == {"lib_outer": MANY, "lib_leaf": MANY}


@other_stacks
def test_a_long_jump_out_of_a_signal_handler(escapes):
    done = escapes("jump_from_handler")
    assert done.counts() == dict.fromkeys(["lib_outer", "lib_outer/lib_inner", "lib_leaf"], 3)


@other_stacks
def test_timeouts_that_jump_from_any_instruction_do_the_program_no_harm(escapes):
    """The thread's recording may stop, as it does when such a jump leaves a marker."""
    done = escapes("timeouts")
    assert done.stdout == "1\n"
    assert done.counts()["lib_outer"] == 1


def test_calls_in_signal_handlers_cost_the_interrupted_ones_nothing(escapes):
    done = escapes("signal_storm", compare=False)
    calls, signals = map(int, done.stdout.split())
    assert done.counts()["lib_leaf"] == calls
    assert 0 < totals(done)["lib_even"] <= signals


def test_a_tail_call_is_a_child_of_its_caller(escapes):
    assert escapes("tail_calls", 2).counts() == dict.fromkeys(
        ["lib_even", "lib_even/lib_odd", "lib_even/lib_odd/lib_even", "lib_leaf"], 1
    )


def test_a_loop_of_tail_calls_takes_no_memory(escapes):
    done = escapes("tail_calls", MANY)
    assert totals(done) == {"lib_even": MANY // 2 + 1, "lib_odd": MANY // 2, "lib_leaf": 1}
    assert done.counts()["lib_leaf"] == 1


def test_deep_recursion(escapes):
    done = escapes("recursion", env={"TIMEMORY_FLAT_PROFILE": "on"})
    assert done.counts() == {"lib_outer": 10_000}
    assert escapes("recursion").stdout == "20000\n"


@other_stacks
@pytest.mark.parametrize("threads", ["mmmm", "mtmt", "tttm"])
def test_coroutines_yield_inside_calls_and_move_between_threads(escapes, threads):
    assert totals(escapes("switch_stacks", threads)) == {"lib_outer": 300, "lib_leaf": 1}


@other_stacks
def test_coroutines_that_share_one_stack(escapes):
    assert totals(escapes("copied_stacks")) == {"lib_outer": 9000, "lib_inner": 1}


@pytest.mark.skipif(harness.SANITIZER == "thread", reason="ThreadSanitizer turns vfork into fork")
def test_a_vfork_child_leaves_nothing_in_its_parent(escapes):
    done = escapes("vfork_and_exec", names="lib_*,execve,_exit")
    assert done.counts() == {"lib_outer": 10, "lib_outer/lib_leaf": 10}


def test_a_forked_child_returns_through_its_parents_calls(escapes):
    done = escapes("fork_inside", names="lib_*,fork")
    assert done.counts() == {"lib_outer": 1, "lib_outer/fork": 1, "lib_leaf": 2}
    assert done.report()["processes"] == 2


def test_exit_inside_a_call(escapes):
    done = escapes("exit_inside", names="lib_*,exit")
    assert done.counts() == {"lib_outer": 1, "lib_outer/exit": 1}


def test_short_threads_that_call_free_as_they_end(escapes):
    threads = 500 if harness.SANITIZER else 5000
    counts = escapes("short_threads", threads, names="lib_*,free").counts()
    assert counts["lib_even"] == counts["lib_leaf"] == threads
    assert counts["free"] >= threads
