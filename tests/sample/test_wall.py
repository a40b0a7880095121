"""Call-stack sampling by elapsed time."""

import signal

import harness
import pytest
from pytest import approx
from sample.sampled_rows import FLAGS, WALL, Stacks, needs_prompt_signals, needs_unwinding, told

pytestmark = needs_unwinding


@pytest.fixture
def sampled(program, run):
    def sample(scenario, env=WALL, **options):
        done = run(program("wall_time.c", FLAGS), scenario, env=env, **options)
        assert done.stderr == ""
        return Stacks(done.report(), "sampled_wall"), told(done), done

    return sample


def about(seconds):
    """On a crowded machine the helper's looks are late."""
    return approx(seconds, rel=0.1, abs=0.05)


def test_blocked_and_running_time_add_up_to_the_clock(sampled):
    stacks, clocks, done = sampled("mixed")
    assert stacks.seconds("idle", "main", "in_poll") == about(clocks["idle"])
    assert stacks.seconds("worker", "waiting_worker", "in_poll") == about(clocks["worker"])
    assert stacks.seconds("stuck", "for_ever") == about(clocks["stuck"])
    if harness.SANITIZER != "thread":
        assert stacks.seconds("busy", "main", "burn") == about(clocks["busy"])
    assert Stacks(done.report()).seconds("idle") < 0.02

    by_thread = Stacks(done.report("--by", "thread"), "sampled_wall")
    threads = [
        {row["thread"] for row in by_thread.through(n)} for n in ("idle", "for_ever", "worker")
    ]
    assert threads[0] == {0} and sorted(map(list, threads)) == [[0], [1], [2]]


def test_a_thread_that_is_blocked_at_a_kill_shows(sampled):
    stacks, _, _ = sampled("killed", status=-signal.SIGKILL)
    assert stacks.seconds("stuck", "for_ever") > 0.2 and stacks.seconds("main", "in_poll") > 0.2


def test_only_the_time_while_it_is_on_counts(sampled):
    stacks, clocks, _ = sampled("switched_on", env={})
    assert stacks.seconds("on", "in_poll") == about(clocks["on"])
    assert stacks.seconds("on", "for_ever") == about(clocks["on"])
    threads = 3 if harness.SANITIZER == "thread" else 2  # it has one of its own
    assert stacks.seconds() == about(threads * clocks["on"])


@needs_prompt_signals
@pytest.mark.unsanitized("they look for the parent's threads in the child")
def test_a_forked_child_has_its_own_helper(sampled):
    stacks, clocks, _ = sampled("forked")
    assert stacks.seconds("outer", "child", "in_poll") == about(clocks["child"])


@pytest.mark.unsanitized("their own threads keep the process alive")
@pytest.mark.parametrize("checkpoints", [{}, {"TIMEMORY_LIVE_PATH": "live"}])
def test_the_helpers_do_not_outlive_the_program(sampled, checkpoints):
    stacks, clocks, _ = sampled("main_ends_first", env={**WALL, **checkpoints})
    assert clocks["flushed"] and stacks.seconds("worker") == about(clocks["worker"])
    assert stacks.seconds() == about(clocks["worker"])


def test_the_helpers_keep_no_pipe_open(sampled):
    stacks, _, _ = sampled("closes_a_pipe", env={})
    assert stacks.seconds("in_poll") > 0
