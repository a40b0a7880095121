import shlex

import harness
import pytest


@pytest.fixture
def play(program, run):
    """play(components, steps, VARIABLE=...) runs programs/steps.c, with wall_clock too."""

    def play(components, steps, link=(), **env):
        executable = program("steps.c", link=[*harness.LINK_SHARED, *link])
        env = {"TIMEMORY_COMPONENTS": f"wall_clock,{components}", **env}
        return run(executable, *shlex.split(steps), env=env)

    return play


@pytest.fixture
def stand_in(program):
    return program("stand_in.c", ["-shared", "-fPIC"], [])


@pytest.fixture
def with_stand_in(stand_in):
    """The flags that link it."""
    return ["-Wl,--no-as-needed", str(stand_in)]


@pytest.fixture
def calls(tmp_path):
    """calls() is what the stand-in noted, joined by commas. The main thread is not named."""

    def read():
        log = tmp_path / "calls"
        lines = log.read_text().splitlines() if log.exists() else []
        return ", ".join(line.removeprefix("main ") for line in lines)

    return read
