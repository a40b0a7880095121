"""Whoever signals `timemory run` gets what they would from the program alone."""

import os
import pty
import select
import signal
import time
from pathlib import Path

import harness
import pytest

COUNTED = signal.SIGRTMIN  # these are queued, so that a second delivery cannot merge with the first
LAST = signal.SIGRTMIN + 1


@pytest.fixture
def waiting(start, program):
    """Gives `timemory run` and its program's pid, once that has said it."""

    def started(*steps):
        runner = start(harness.COMMAND, "run", program("launched.c"), *steps)
        return runner, int(runner.stdout.readline())

    return started


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[0]
    except OSError:
        return "Z"


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR2])
def test_dies_as_the_program_did(waiting, number):
    runner, _ = waiting("work", "pause")
    runner.send_signal(number)
    assert runner.wait(30) == -number
    assert f"killed by signal {number}" in runner.stderr.read()


@pytest.mark.parametrize("steps", [["signals"], ["setsid", "signals"]], ids=" ".join)
def test_each_signal_arrives_once(waiting, steps):
    runner, _ = waiting(*steps)
    for send in os.kill, os.killpg, os.killpg, os.kill:
        send(runner.pid, COUNTED)
    runner.send_signal(LAST)
    assert runner.stdout.read().split() == [str(int(COUNTED))] * 4
    assert runner.wait(30) == 0


def test_killing_it_leaves_no_process(waiting):
    runner, _ = waiting("signals")
    children = Path(f"/proc/{runner.pid}/task/{runner.pid}/children").read_text().split()
    assert children
    runner.kill()
    until(lambda: all(state_of(child) == "Z" for child in children))


@pytest.mark.parametrize("continued", ["runner", "group", "program"])
@pytest.mark.parametrize("stopped", ["runner", "group", "program"])
def test_stops_and_continues_with_the_program(waiting, stopped, continued):
    runner, pid = waiting("pause")
    targets = {"runner": runner.pid, "group": -runner.pid, "program": pid}
    os.kill(targets[stopped], signal.SIGTSTP)
    assert os.WSTOPSIG(os.waitpid(runner.pid, os.WUNTRACED)[1]) == signal.SIGTSTP
    assert state_of(pid) == "T"
    os.kill(targets[continued], signal.SIGCONT)
    runner.communicate("\n", timeout=30)
    assert runner.returncode == 0


@pytest.mark.unsanitized("it runs programs of the system")
def test_mask_and_ignored_signals_are_inherited(run):
    def change_signals():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    command = "grep", "-E", "Sig(Blk|Ign)", "/proc/self/status"
    alone = run(*command, preexec_fn=change_signals)
    assert run(harness.COMMAND, "run", *command, preexec_fn=change_signals).stdout == alone.stdout


def test_job_control_in_a_shell(program, tmp_path, interruptible):
    pid, terminal = pty.fork()
    if pid == 0:
        os.chdir(tmp_path)
        os.execvpe("bash", ["bash", "--norc", "--noediting", "-i"], harness.environment({}))
    seen = b""

    def type_and_await(keys, text):
        nonlocal seen
        os.write(terminal, keys)
        while text not in seen:
            assert select.select([terminal], [], [], 30)[0], seen
            seen += os.read(terminal, 4096)
        seen = seen.split(text, 1)[1]

    try:
        (tmp_path / "subject").symlink_to(program("launched.c"))
        type_and_await(
            f"{harness.COMMAND} run ./subject pause work pause >pids\n".encode(), b"pids"
        )
        pids = tmp_path / "pids"
        until(lambda: pids.exists() and pids.read_text().endswith("\n"))
        type_and_await(b"\x1a", b"Stopped")
        type_and_await(b"fg\n", b"fg")
        until(lambda: state_of(pids.read_text().split()[0]) != "T")
        os.write(terminal, b"\n")
        until(lambda: len(pids.read_text().split()) == 2)
        type_and_await(b"\x03", b"killed by signal 2")
        type_and_await(b"echo status $?\n", b"status 130")
    finally:
        os.close(terminal)
        os.kill(pid, signal.SIGHUP)
        os.waitpid(pid, 0)
