"""What ThreadSanitizer can tell of the order that weaker processors need."""


def test_a_running_thread_finds_new_hooks_complete(program, run):
    done = run(program("late_hooks.c"))
    assert done.stderr == ""
    assert done.counts() == {"main": 1, "main/getpgrp": 1}
