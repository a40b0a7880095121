"""One region for each call of a Python function."""

from __future__ import annotations

import sys
from types import CodeType, FrameType
from typing import TYPE_CHECKING, Any

from .. import _native, _recorded
from .._labels import argument_list, encoded, parameters_of
from .._profiler_config import Config
from .._profiling import Answer, Inert, Plan, Switch, begin, names_for_profiler
from .._recorded import dump_stats

if TYPE_CHECKING:
    from .._components import Components

__all__ = ["Profiler", "config", "dump_stats", "noprofile", "profile"]

config = Config()


class _FunctionPlan(Plan):
    for_lines = False

    def choose(self, code: Any) -> Answer | None:
        label = self._label(code) if isinstance(code, CodeType) else self._builtin_label(code)
        depth = max(0, min(self.config.max_stack_depth, sys.maxsize))
        return None if label is None else (self.bundle_type(), label, depth)

    def _label(self, code: CodeType) -> object:
        name, file, line = code.co_name, code.co_filename, code.co_firstlineno
        if not self.config.accepts(name, file):
            return None
        place = self.config.place(file, line)

        def label(arguments: str) -> bytes:
            return encoded(f"[{name}{arguments}]{place}" if place else name + arguments)

        def label_of_call(frame: FrameType) -> bytes:
            return label(argument_list((), parameters_of(frame)))

        if self.config.include_args:
            return label_of_call
        _recorded.places.setdefault(label("").decode(), set()).add((file, line, name))
        return label("")

    def _builtin_label(self, function: Any) -> bytes | None:
        owner = getattr(function, "__self__", None)
        module = getattr(function, "__module__", None) or ""
        if owner is _native or isinstance(owner, _native.Marker):
            return None
        if getattr(function, "__objclass__", None) is _native.Marker:
            return None
        name = f"{module}.{function.__qualname__}".removeprefix("builtins.").removeprefix(".")
        return encoded(name) if self.config.trace_c and self.config.accepts(name, "~") else None


class Profiler(Switch):
    """A decorator and a context manager. While one is started, calls on all threads are measured.

    Without components it measures those of TIMEMORY_PROFILER_COMPONENTS, or else wall_clock.
    """

    dump_stats = staticmethod(dump_stats)

    def __init__(
        self, components: Components = (), flat: bool = False, timeline: bool = False
    ) -> None:
        super().__init__()
        self._components = names_for_profiler(components)
        self._options = _native.FLAT * bool(flat) | _native.TIMELINE * bool(timeline)

    def _plan(self) -> Plan:
        return _FunctionPlan(self._components, self._options, config)


profile = Profiler
noprofile = Inert


def _profile_main() -> None:
    """For `timemory run --python`, which also reaches each child by itself."""
    if sys.argv[:1] == ["-m"]:
        import runpy  # noqa: F401 - the packages that it needs would pass for the module's own
    _native.await_main()
    begin(_FunctionPlan([], 0, config))
    _native.note_profiled()
