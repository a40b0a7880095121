"""Reading sampled stacks out of a report."""

import platform

import harness
import pytest

CPU = {"TIMEMORY_SAMPLE": "1000"}
WALL = {"TIMEMORY_SAMPLE_WALL": "on"}
FLAGS = ["-Wl,-z,now", *(["-DSANITIZED"] if harness.SANITIZER else [])]

needs_unwinding = pytest.mark.skipif(
    platform.machine() not in ("x86_64", "aarch64"), reason="needs x86-64 or aarch64"
)
needs_prompt_signals = pytest.mark.skipif(
    harness.SANITIZER == "thread", reason="ThreadSanitizer holds signals back"
)


def told(done):
    """What the program's own clocks said."""
    return {name: float(number) for name, number in map(str.split, done.stdout.splitlines())}


class Stacks:
    def __init__(self, document, component="sampled_cpu"):
        self.rows = [row for row in document["rows"] if row["component"] == component]

    def through(self, *names):
        """The rows whose paths have these names, in this order."""

        def matches(path):
            rest = iter(path)
            return all(name in rest for name in names)

        return [row for row in self.rows if matches(row["path"])]

    def seconds(self, *names):
        return sum(row["self"] for row in self.through(*names))

    def samples(self, name):
        return sum(row["count"] for row in self.rows if row["path"][-1] == name)
