"""Reporting when a signal is about to end the process."""

import operator
import sys
from collections.abc import Callable, Iterable

from . import _native

_HIGHEST = 64


def enable_signal_detection(signals: Iterable[int] = ()) -> None:
    """When one of these is fatal, prints where and writes the files. Empty is the default set."""
    numbers = set(map(operator.index, signals))
    if not all(1 <= number <= _HIGHEST for number in numbers):
        raise ValueError(f"a signal's number is from 1 to {_HIGHEST}")
    _native.signals_enable(sum(1 << number - 1 for number in numbers))


def disable_signal_detection() -> None:
    """Restores the earlier handlers."""
    _native.signals_disable()


def set_exit_action(action: Callable[[int], object] | None) -> None:
    """Calls it with the signal's number before the files are written.

    It is abandoned if it crashes, or takes a fifth of the setting signal_timeout.
    """
    if action is None:
        _native.set_exit_action(None)
        return
    if not callable(action):
        raise TypeError(f"expected a callable or None, not {type(action).__name__}")

    def run_and_flush(number: int) -> None:
        try:
            action(number)
        finally:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                stream.flush()

    _native.set_exit_action(run_and_flush)
