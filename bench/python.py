"""What the Python package costs, beside the standard library's nearest in the same run."""

import asyncio
import contextlib
import cProfile
import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from typing import Any

import timemory

ROUNDS = 15
CALLS = 100_000
Around = Callable[[], contextlib.AbstractContextManager[Any, None]]


def leaf() -> None:
    pass


def flat_calls() -> int:
    for _ in range(CALLS):
        leaf()
    return CALLS


def fibonacci(n: int) -> int:
    """Returns the number of calls."""
    return 1 if n < 2 else 1 + fibonacci(n - 1) + fibonacci(n - 2)


def best(*cases: tuple[Around, Callable[[], int]]) -> list[float]:
    """Nanoseconds for each repetition of each case, with the rounds interleaved."""
    found = [float("inf")] * len(cases)
    for _ in range(ROUNDS):
        for index, (around, work) in enumerate(cases):
            with around():
                start = time.perf_counter_ns()
                count = work()
                found[index] = min(found[index], (time.perf_counter_ns() - start) / count)
    return found


def compare(what: str, ours: float, theirs: float, peer: str) -> None:
    print(f"{what:<34}{ours:6.0f} ns   {peer} {theirs:.0f} ns   ratio {ours / theirs:.2f}")


def profilers() -> None:
    for name, work in [("one function", flat_calls), ("recursion", lambda: fibonacci(23))]:
        bare, theirs, ours = best(
            (contextlib.nullcontext, work),
            (cProfile.Profile, work),
            (timemory.profiler.Profiler, work),
        )
        compare(f"added to a call: {name}", ours - bare, theirs - bare, "cProfile")


def two_lines() -> int:
    for _ in range(CALLS):
        pass
    return 2 * CALLS


def line_profilers() -> None:
    try:
        peer = importlib.import_module("line_profiler").LineProfiler(two_lines)
    except ImportError:
        print("no line_profiler here to compare with")
        return
    own = timemory.line_profiler.LineProfiler(two_lines)
    bare, theirs, ours = best(
        (contextlib.nullcontext, two_lines), (lambda: peer, two_lines), (lambda: own, two_lines)
    )
    compare("added to a line", ours - bare, theirs - bare, "line_profiler")


@contextlib.contextmanager
def empty() -> Iterator[None]:
    yield


def markers() -> None:
    def loop(statement: str, kind: str = "function") -> tuple[Around, Callable[[], int]]:
        names = {"empty": empty, "marker": timemory.marker, "leaf": leaf}
        names["kept"] = timemory.marker(["wall_clock"], "kept")
        names["decorated"] = timemory.marker(["wall_clock"])(leaf)
        start = "async def" if kind == "task" else "def"
        ending = "yield" if kind == "generator" else "return"
        exec(f"{start} run():\n for _ in range({CALLS}):\n  {statement}\n {ending} {CALLS}", names)
        run: Any = names["run"]
        drivers: dict[str, Any] = {"function": int, "generator": next, "task": asyncio.run}
        return contextlib.nullcontext, lambda: drivers[kind](run())

    new = "with marker(['wall_clock'], key='new'): pass"
    cases = {
        "a marker that is kept": loop("with kept: pass"),
        "a new marker each time": loop(new),
        "the same, with no components": loop("with marker(key='current'): pass"),
        "a decorated function": loop("decorated()"),
        "a new marker in a generator": loop(new, "generator"),
        "a kept marker in a task": loop("with kept: pass", "task"),
        "a new marker in a task": loop(new, "task"),
    }
    theirs, *ours = best(loop("with empty(): pass"), *cases.values())
    for name, each in zip(cases, ours, strict=True):
        compare(name, each, theirs, "contextmanager")


def import_time() -> None:
    for statement in ("import timemory", "from timemory.bundle import marker"):
        script = f"from time import perf_counter as t; s = t(); {statement}; print(t() - s)"
        times = [subprocess.check_output([sys.executable, "-c", script]) for _ in range(ROUNDS)]
        print(f"{statement:<34}{1000 * min(map(float, times)):6.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        timemory.settings.output_path = os.path.join(folder, "output")
        timemory.settings.auto_output = False
        print(f"Python {sys.version.split()[0]}")
        profilers()
        line_profilers()
        markers()
        import_time()
        timemory.finalize()
