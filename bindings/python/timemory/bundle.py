"""Markers, as decorators and context managers."""

from __future__ import annotations

import os
import sys

from . import _children, _native
from ._components import bundle_type, names
from ._labels import argument_list, parameters_of
from ._wrapping import innermost, wrap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

    from ._components import Components
    from ._wrapping import Around, Function

__all__ = ["auto_timer", "auto_tuple", "marker", "rss_usage", "timer"]


class marker(_native.Marker):
    """Measures a `with` block, each call of a decorated function, or from start() to stop().

    Without components it measures the thread's current ones. The label is `key` in the mode
    "blank", function/key in "basic", and function@file:line/key in "full"; "defer" is basic for a
    decorator and otherwise blank.
    """

    __slots__ = ()
    _options = 0

    def __call__(self, function: Function) -> Function:
        return wrap(function, self._around_for)

    def _around_for(self, function: Any) -> Around:
        inner = innermost(function)
        name = getattr(inner, "__name__", type(inner).__name__)
        code = getattr(inner, "__code__", None)
        place = (code.co_filename, code.co_firstlineno) if code else ("", 0)
        mode = "basic" if self.mode == "defer" else self.mode

        def around(arguments: tuple[Any, ...], keywords: dict[str, Any]) -> marker:
            return self._labelled(self._compose(mode, name, place, arguments, keywords))

        if self.add_args or self.is_class:
            return around
        fixed = around((), {})
        return lambda arguments, keywords: fixed

    def _labelled(self, label: str) -> marker:
        twin = marker.__new__(type(self))
        marker.__init__(twin, self.components, label, False, False, self.report_at_exit)
        return twin

    def _compose(
        self,
        mode: str,
        function: str,
        place: tuple[str, int],
        arguments: Iterable[object],
        keywords: Mapping[str, object],
    ) -> str:
        values = list(arguments)
        suffix = ""
        if self.is_class and values:
            owner = values.pop(0)
            suffix = f"[{(owner if isinstance(owner, type) else type(owner)).__name__}]"
        if self.add_args:
            suffix += argument_list(values, keywords)
        if mode == "full":
            suffix += f"@{os.path.basename(place[0])}:{place[1]}"
        key = self.key.strip("/")
        if mode in ("blank", "defer") and key:
            return key + suffix
        return f"{function}{suffix}/{key}".strip("/")

    # The base class calls these two.

    def _label(self) -> str:
        frame = sys._getframe(1)
        values = parameters_of(frame).values() if self.add_args or self.is_class else ()
        place = (frame.f_code.co_filename, frame.f_lineno)
        return self._compose(self.mode, frame.f_code.co_name, place, values, {})

    def _bundle_type(self, is_for_lap: bool) -> object:
        given = self.components
        if callable(given) and not isinstance(given, type) and not is_for_lap:
            return None
        _children.follow_if_used()
        kind = bundle_type(names(given), self._options)
        key = tuple(given) if type(given) is list else given
        is_plain = isinstance(key, str) or (
            isinstance(key, tuple) and all(isinstance(each, str | int | type) for each in key)
        )
        if is_plain and not self._options:
            _native.marker_types[key] = kind
        return kind


auto_tuple = marker


class auto_timer(marker):
    """A marker of wall_clock, cpu_clock, cpu_util, peak_rss and TIMEMORY_GLOBAL_COMPONENTS."""

    __slots__ = ()
    _members: Components = "wall_clock cpu_clock cpu_util peak_rss user_global_bundle"

    def __init__(
        self,
        key: str = "",
        add_args: bool = False,
        is_class: bool = False,
        report_at_exit: bool = False,
        mode: str = "defer",
    ) -> None:
        prints = report_at_exit or bool(self._options)
        super().__init__(self._members, key, add_args, is_class, prints, mode)


class timer(auto_timer):
    """Prints the elapsed time, CPU time and utilization of each lap, and stores nothing."""

    __slots__ = ()
    _members = "wall_clock cpu_clock cpu_util"
    _options = _native.LIGHTWEIGHT


class rss_usage(auto_timer):
    """Prints each lap's growth of the peak and the present resident memory, and stores nothing."""

    __slots__ = ()
    _members = "peak_rss page_rss"
    _options = _native.LIGHTWEIGHT
