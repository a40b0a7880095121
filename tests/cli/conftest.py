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
def launch(run):
    """`timemory run` with these arguments, as the `run` fixture; its output folder is `out`."""

    def launched(*arguments, **options):
        return run(harness.COMMAND, "run", *arguments, **options)

    return launched


@pytest.fixture
def start(tmp_path):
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
