"""Scripts for programs/interpreter.c."""

import shlex
from pathlib import Path

import harness
import pytest

INTERPRETER = Path(__file__).parent / "programs" / "interpreter.c"


def parse(source):
    """Calls from "push_region a; @1; lap b 3". `lap` and `trace` push and pop, N times."""
    calls = [("@0",)]
    for words in filter(None, map(shlex.split, source.replace("\n", ";").split(";"))):
        if kind := {"lap": "region", "trace": "trace"}.get(words[0]):
            times = int(words[2]) if words[2:] else 1
            calls += [(f"push_{kind}", words[1]), (f"pop_{kind}", words[1])] * times
        else:
            calls.append(words)
    return calls


@pytest.fixture
def play(compiled, run):
    """play(calls or their source, NAME=value) runs them with TIMEMORY_NAME set."""
    interpreter = compiled(INTERPRETER, (), tuple(harness.LINK_SHARED))

    def run_script(calls, **settings):
        calls = parse(calls) if isinstance(calls, str) else calls
        text = "".join("\t".join(map(str, call)) + "\n" for call in calls)
        env = harness.variables(settings)
        return run(interpreter, env=env, input=text)

    return run_script


def measured(done):
    """For each path, the components that measured it."""
    found = {}
    for row in done.report()["rows"]:
        found.setdefault("/".join(row["path"]), set()).add(row["component"])
    return found


def listed(done, component="wall_clock"):
    """Paths and counts in the report's order; unlike Run.counts, a path may repeat."""
    rows = [row for row in done.report()["rows"] if row["component"] == component]
    return [("/".join(row["path"]), row["count"]) for row in rows]
