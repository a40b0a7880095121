"""What the function profiler and the line profilers share.

Starting and stopping call no Python code from outside this package, which a running profiler would
count as the program's.
"""

from __future__ import annotations

import atexit
import os
import sys
import threading
from types import FunctionType
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from . import _children, _custom, _native
from ._components import bundle_type, names
from ._profiler_config import Config
from ._wrapping import wrap

if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType

    from typing_extensions import Self

    from ._components import Components
    from ._wrapping import Function

Result = TypeVar("Result")
# See struct tim_choice.
Answer = tuple[object, object, int]


class Plan:
    """All that decides what a started profiler measures. It is pickled for child processes."""

    for_lines: ClassVar[bool]

    def __init__(self, components: list[str], options: int, config: Config) -> None:
        self.components = components
        self.options = options
        self.config = config.copy()
        self.written_in_python = set(components) & _custom.drivers.keys()

    def bundle_type(self) -> object:
        # A child starts the plan before it imports the script, which may define components.
        to_come = self.written_in_python - _custom.drivers.keys()
        members = ["," if name in to_come else name for name in self.components]
        return bundle_type(members or ["user_profiler_bundle"], self.options)

    def choose(self, code: Any) -> Answer | None:
        raise NotImplementedError


class _InForce:
    """The started plans of one kind. The latest that wants a function gets it."""

    def __init__(self, for_lines: bool) -> None:
        self.for_lines = for_lines
        self.starts: dict[Plan, set[object]] = {}  # a token for each
        self.chosen_by: list[Plan] = []
        self.is_stale = False
        self.choose: Callable[[Any], Answer | None] | None = None

    def add(self, plan: Plan, *tokens: object) -> None:
        with _lock:
            is_new = plan not in self.starts
            self.starts.setdefault(plan, set()).update(tokens)
            if is_new:
                try:
                    self.apply()
                except BaseException:
                    self.starts.pop(plan, None)
                    raise

    def remove(self, plan: Plan, *tokens: object) -> None:
        """Repeating it completes what an interrupt has cut short."""
        with _lock:
            self.starts.get(plan, set()).difference_update(tokens)
            if not self.starts.get(plan):
                self.starts.pop(plan, None)
                self.apply()

    def apply(self) -> None:
        plans = list(reversed(self.starts))
        # The extension keeps a chooser's answers for as long as that stays the same.
        if plans and (self.is_stale or [*map(vars, plans)] != [*map(vars, self.chosen_by)]):
            self.chosen_by, self.is_stale = plans, False
            self.choose = lambda code: next(filter(None, (p.choose(code) for p in plans)), None)
        _native.set_chooser(
            self.for_lines,
            self.choose if plans else None,
            any(plan.config.trace_c for plan in plans),
            any(plan.config.include_args for plan in plans),
        )


_lock = threading.RLock()
_in_force = (_InForce(False), _InForce(True))


def begin(plan: Plan) -> None:
    _in_force[plan.for_lines].add(plan, object())


@atexit.register
def end_all() -> None:
    """Daemon threads would otherwise call the choosers while the modules are taken apart."""
    for kind in _in_force:
        with _lock:
            kind.starts.clear()
            if kind.chosen_by:
                kind.apply()  # also if they had stopped: this thread may have laps to end


def _choose_anew() -> None:
    for kind in _in_force:
        with _lock:
            if kind.chosen_by:
                kind.is_stale = True
                kind.apply()


def _renew_lock() -> None:
    global _lock
    _lock = threading.RLock()


_custom.after_definition.append(_choose_anew)
os.register_at_fork(after_in_child=_renew_lock)
_children.errand_lists.append(
    lambda: [(begin, (plan,)) for kind in _in_force for plan in list(kind.starts)]
)


def names_for_profiler(components: Components) -> list[str]:
    """A bare @profile would otherwise call the program's function, to ask it for components."""
    if isinstance(components, FunctionType):
        raise TypeError("a decorator needs its parentheses, as in @profile()")
    return names(components)


class Switch:
    """The ways to turn a profiler on and off. They nest, and act on all threads."""

    def __init__(self) -> None:
        self._started: dict[object, Plan] = {}  # by token, the latest last

    def _plan(self) -> Plan:
        raise NotImplementedError

    def start(self) -> None:
        self.__enter__()

    def __enter__(self) -> Self:
        token = object()
        try:
            self._start(token)
            return self
        except BaseException:
            self._stop([token])
            raise

    def _start(self, token: object) -> None:
        _children.follow()
        with _lock:
            plan = next(iter(self._started.values()), None) or self._plan()
            self._started[token] = plan
            _in_force[plan.for_lines].add(plan, token)

    def _stop(self, chosen: list[object]) -> None:
        """Undoes the start in the list, or else the latest. Repeating that is harmless."""
        with _lock:
            if not chosen:
                chosen.append(next(reversed(self._started), None))
            if plan := self._started.get(chosen[0]):
                _in_force[plan.for_lines].remove(plan, chosen[0])
                del self._started[chosen[0]]

    # An interrupt can end a Python function before its first statement, so these are native.
    if TYPE_CHECKING:

        def stop(self) -> None: ...
        def __exit__(self, *exception: object) -> None: ...
    else:
        stop = __exit__ = _native.stop_switch

    def _renew(self) -> None:
        """Puts a changed plan in the place of the started one."""
        with _lock:
            old, plan = next(iter(self._started.values()), None), self._plan()
            if old:
                self._started = dict.fromkeys(self._started, plan)
                try:
                    _in_force[plan.for_lines].add(plan, *self._started)
                finally:
                    _in_force[plan.for_lines].remove(old, *self._started)

    def __call__(self, function: Function) -> Function:
        return wrap(function, lambda _: lambda arguments, keywords: self)

    def run(self, command: str | CodeType) -> Self:
        """Executes it in the main module."""
        names = vars(sys.modules["__main__"])
        return self.runctx(command, names, names)

    def runctx(
        self, command: str | CodeType, globals: dict[str, Any], locals: dict[str, Any] | None = None
    ) -> Self:
        """Executes it with these variables."""
        with self:
            exec(command, globals, locals)
        return self

    def runcall(
        self, function: Callable[..., Result], /, *arguments: Any, **keywords: Any
    ) -> Result:
        """Calls the function, and returns its result."""
        with self:
            return function(*arguments, **keywords)


class Inert(Switch):
    """Takes the place of a profiler, and measures nothing."""

    def __init__(self, components: Components = (), *options: object, **named: object) -> None:
        super().__init__()
        names_for_profiler(components)

    def _start(self, token: object) -> None:
        pass

    def __call__(self, function: Function) -> Function:
        return function
