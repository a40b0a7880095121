"""One row for each line of Python source; and the C interface's traces."""

from __future__ import annotations

import functools
import linecache
from collections import Counter
from types import CodeType
from typing import TYPE_CHECKING

from .. import _native, _recorded, _source_lines
from .._components import names
from .._profiler_config import Config
from .._profiling import Answer, Inert, Plan, Switch, names_for_profiler
from .._recorded import dump_stats

if TYPE_CHECKING:
    from .._components import Components

__all__ = [
    "Tracer",
    "config",
    "dump_stats",
    "finalize",
    "init",
    "is_throttled",
    "notrace",
    "pop",
    "push",
    "trace",
]

config = Config()


@functools.lru_cache(maxsize=64)
def _repeated_texts(file: str) -> set[str]:
    counts = Counter(text.strip() for text in linecache.getlines(file))
    return {"", *(text for text, count in counts.items() if count > 1)}


class _LinePlan(Plan):
    for_lines = True

    def choose(self, code: CodeType) -> Answer | None:
        if not self.config.accepts(code.co_name, code.co_filename):
            return None
        return _source_lines.answer(self.bundle_type(), code, functools.partial(self._label, code))

    def _label(self, code: CodeType, line: int) -> str:
        """It gets the line's number, and then its file, where two lines would share a row."""
        file = code.co_filename
        text = _source_lines.text_of(file, line)
        function = code.co_name
        if self.config.include_args:
            function += f"({', '.join(code.co_varnames[: code.co_argcount])})"
        start = f"{text} [{function}]".lstrip()
        place = (file, line, text or function)
        label = start + self.config.place(file, line, with_line=text in _repeated_texts(file))
        if _recorded.places.setdefault(label, {place}) != {place}:
            label = start + self.config.place(file, line, with_line=True, with_file=True)
        return label


class Tracer(Switch):
    """A decorator and a context manager. While one is started, lines on all threads are measured.

    Without components it measures those of TIMEMORY_PROFILER_COMPONENTS, or else wall_clock.
    """

    dump_stats = staticmethod(dump_stats)

    def __init__(self, components: Components = ()) -> None:
        super().__init__()
        self._components = names_for_profiler(components)

    def _plan(self) -> Plan:
        return _LinePlan(self._components, 0, config)


trace = Tracer
notrace = Inert


def init(args: Components = "wall_clock", read_command_line: bool = False, cmd: str = "") -> None:
    """Initializes timemory, with the default of TIMEMORY_TRACE_COMPONENTS."""
    _native.trace_init(", ".join(names(args)), read_command_line, cmd)


def push(key: str) -> None:
    """Begins a trace: a region that is no longer recorded once its laps have proved too short."""
    _native.push_trace(key)


def pop(key: str) -> None:
    """Ends this thread's latest trace of that name."""
    _native.pop_trace(key)


def is_throttled(key: str) -> bool:
    """Whether this thread no longer records that trace."""
    return _native.is_throttled(key)


def finalize() -> None:
    """Finalizes timemory, if `init` or `push` has initialized it."""
    _native.trace_finalize()
