"""The interface of the package line_profiler, for any one component."""

from __future__ import annotations

import inspect
import itertools
import linecache
import os
import pickle
import sys
from collections import defaultdict
from collections.abc import Callable
from types import CodeType, ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any, TextIO

from .. import _recorded, _source_lines
from .._components import names
from .._labels import encoded
from .._profiler_config import Config
from .._profiling import Answer, Plan, Switch
from .._recorded import Place
from .._wrapping import innermost

if TYPE_CHECKING:
    from .._components import Components
    from .._wrapping import Function

__all__ = ["LineProfiler"]

_numbers = itertools.count(1)


def _place_of(code: CodeType) -> Place:
    return code.co_filename, code.co_firstlineno, code.co_name


class _ChosenLinesPlan(Plan):
    for_lines = True

    def __init__(self, component: str, number: int, functions: frozenset[Place]) -> None:
        super().__init__([component], 0, Config())
        self.number = number
        self.functions = functions

    def label(self, function: Place, line: int) -> str:
        """The number keeps the rows of several profilers apart."""
        file, _, name = function
        suffix = f" #{self.number}" if self.number > 1 else ""
        return f"{_source_lines.text_of(file, line)} [{name}][{file}:{line}]{suffix}".lstrip()

    def choose(self, code: CodeType) -> Answer | None:
        place = _place_of(code)
        if place not in self.functions:
            return None
        return _source_lines.answer(self.bundle_type(), code, lambda line: self.label(place, line))


class LineProfiler(Switch):
    """Measures each line of the functions that it is given or that it decorates."""

    def __init__(
        self, *functions: Callable[..., Any], component: Components = "wall_clock"
    ) -> None:
        super().__init__()
        chosen = names(component)
        if len(chosen) != 1:
            raise ValueError(f"a LineProfiler measures one component, not {chosen}")
        self._unit = _recorded.unit_of(chosen[0])
        self._current = _ChosenLinesPlan(chosen[0], next(_numbers), frozenset())
        self._lines: dict[Place, set[int]] = {}
        self.functions: list[Callable[..., Any]] = []
        for function in functions:
            self.add_function(function)

    def add_function(self, function: Callable[..., Any]) -> None:
        """Also while the profiler runs."""
        code = getattr(innermost(inspect.unwrap(function)), "__code__", None)
        if not isinstance(code, CodeType):
            raise TypeError(f"{function!r} is not a Python function")
        if _place_of(code) in self._lines:
            return
        self.functions.append(function)
        self._lines[_place_of(code)] = _source_lines.numbers_of(code)
        self._current = _ChosenLinesPlan(
            self._current.components[0], self._current.number, frozenset(self._lines)
        )
        self._renew()

    def add_module(self, module: ModuleType) -> int:
        """Its functions and its classes' methods. Returns how many."""
        members = list(vars(module).values())
        members += [
            item for each in members if inspect.isclass(each) for item in vars(each).values()
        ]
        found = [each for each in map(_function_in, members) if each]
        for function in found:
            self.add_function(function)
        return len(found)

    def __call__(self, function: Function) -> Function:
        self.add_function(function)
        return super().__call__(function)

    def _plan(self) -> Plan:
        return self._current

    def enable_by_count(self) -> None:
        """As `start`: the profiler runs until as many calls of `disable_by_count`."""
        self.start()

    def disable_by_count(self) -> None:
        """As `stop`."""
        self.stop()

    def enable(self) -> None:
        """Starts it, unless it runs."""
        if not self._started:
            self.start()

    def disable(self) -> None:
        """Stops it, however often it was started."""
        while self._started:
            self.stop()

    def get_stats(self) -> SimpleNamespace:
        """`timings` has, for each (file, first line, name), a list of (line, hits, amount). An
        amount times `unit` is in seconds, or in the unit of a component that is no clock."""
        sums: dict[str, list[Any]] = defaultdict(lambda: [0, 0.0])
        for row in _recorded.rows(self._current.components[0]):
            sums[row.label][0] += row.laps
            sums[row.label][1] += row.total
        timings: dict[Place, list[tuple[int, int, float]]] = {}
        for place, lines in self._lines.items():
            found = (
                (n, *sums[encoded(self._current.label(place, n)).decode()]) for n in sorted(lines)
            )
            is_whole = self._unit[1] > 1
            timings[place] = [
                (line, hits, round(total) if is_whole else total)
                for line, hits, total in found
                if hits
            ]
        return SimpleNamespace(timings=timings, unit=1 / self._unit[1])

    def dump_stats(self, filename: str | os.PathLike[str]) -> None:
        """Saves a file for `python -m line_profiler`."""
        stats = self.get_stats()
        with open(os.fspath(filename), "wb") as stream:
            pickle.dump(stats, stream)

    def print_stats(
        self,
        stream: TextIO | None = None,
        output_unit: float | None = None,
        stripzeros: bool = False,
    ) -> None:
        """Prints each function's source with the figures. `stripzeros` leaves out uncalled ones."""
        stream = stream or sys.stdout
        stats = self.get_stats()
        unit = self._unit[0]
        shown = output_unit or (1e-6 if unit == "s" else 1)
        kind = "time" if unit == "s" else self._current.components[0]
        print(f"Timer unit: {shown:g} {unit}\n", file=stream)
        for place, lines in sorted(stats.timings.items()):
            if lines or not stripzeros:
                total = sum(amount for _, _, amount in lines) * stats.unit
                print(f"Total {kind}: {total:g} {unit}", file=stream)
                figures = {line: (hits, raw * stats.unit / shown) for line, hits, raw in lines}
                _print_function(stream, place, max(self._lines[place]), figures, unit == "s")


def _function_in(member: object) -> Any:
    function = member.__func__ if isinstance(member, staticmethod | classmethod) else member
    return function if inspect.isfunction(function) else None


def _print_function(
    stream: TextIO, place: Place, last: int, figures: dict[int, tuple[int, float]], is_time: bool
) -> None:
    file, first, name = place
    layout = "{:>6} {:>9} {:>12} {:>8} {:>8}  {}"
    word = "Time" if is_time else "Total"
    heading = layout.format("Line #", "Hits", word, "Per Hit", f"% {word}", "Line Contents")
    print(f"File: {file}\nFunction: {name} at line {first}\n", file=stream)
    print(heading, "=" * len(heading), sep="\n", file=stream)
    total = sum(amount for _, amount in figures.values())
    for line in range(first, last + 1):
        cells = [""] * 4
        if line in figures:
            hits, amount = figures[line]
            share = f"{100 * amount / total:.1f}" if total else ""
            cells = [str(hits), f"{amount:.1f}", f"{amount / hits:.1f}", share]
        print(layout.format(line, *cells, linecache.getline(file, line)).rstrip(), file=stream)
    print(file=stream)
