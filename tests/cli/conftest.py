import itertools
import signal
import subprocess

import harness
import pytest


@pytest.fixture
def record(program, run):
    """Like the `run` fixture, for a scenario of programs/profiles.c."""

    def scenario(*arguments, **options):
        return run(program("profiles.c"), *arguments, **options)

    return scenario


@pytest.fixture
def script(program, run):
    """Runs programs/scripted.c, whose times are exact, and returns its output folder."""

    def scripted(words, into="out", flags=(), before=(), env=None):
        words = words.split() if isinstance(words, str) else words
        settings = {"TIMEMORY_CLOCK": "monotonic", "TIMEMORY_OUTPUT_PATH": into, **(env or {})}
        command = [*before, program("scripted.c", flags), *words]
        return run(*command, env=settings, status=-9 if "kill" in words else 0).output

    return scripted


@pytest.fixture
def job(script):
    """Like `script`, for the ranks of a job that Slurm seems to have started."""
    steps = itertools.count()

    def ranks(*scripts, into="out"):
        step = {
            "SLURM_JOB_ID": 1,
            "SLURM_STEP_ID": next(steps),
            "SLURM_STEP_NUM_TASKS": len(scripts),
        }
        for rank, words in enumerate(scripts):
            out = script(words, into, env={**step, "SLURM_PROCID": rank})
        return out

    return ranks


@pytest.fixture
def launch(run):
    """`timemory run` with these arguments, as the `run` fixture; its output folder is `out`."""

    def launched(*arguments, **options):
        return run(harness.COMMAND, "run", *arguments, **options)

    return launched


@pytest.fixture
def interruptible():
    """A shell's background jobs ignore these signals, and would hand that down."""
    ignored = [n for n in (signal.SIGINT, signal.SIGQUIT) if signal.getsignal(n) == signal.SIG_IGN]
    for number in ignored:
        signal.signal(number, signal.SIG_DFL)
    yield
    for number in ignored:
        signal.signal(number, signal.SIG_IGN)


@pytest.fixture
def start(tmp_path, interruptible):
    """Starts a command in a process group of its own, with pipes, and kills what is left of it."""
    started = []

    def started_command(*command, env=None):
        process = subprocess.Popen(
            command,
            cwd=tmp_path,
            env=harness.environment({"TIMEMORY_OUTPUT_PATH": "out", **(env or {})}),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
        )
        started.append(process)
        return process

    yield started_command
    for process in started:
        process.kill()
        process.communicate()
