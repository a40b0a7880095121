"""Initializing, pausing and finalizing."""

from __future__ import annotations

import os
import sys

from . import _children, _native
from ._settings import yield_to_environment

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_PREFIX = "timemory-"
_SUFFIX = "-output"


def init(
    argv: str | Iterable[str | os.PathLike[str]] = (), prefix: str = _PREFIX, suffix: str = _SUFFIX
) -> None:
    """Names the output folder <prefix><program><suffix>, and reads the environment again.

    An empty `argv` stands for sys.argv. Only the first call in a process counts.
    """
    if not (isinstance(prefix, str) and isinstance(suffix, str)):
        raise TypeError("prefix and suffix must be str")
    given = [argv] if isinstance(argv, str) and argv else list(argv)
    words = [os.fsencode(word) for word in given or sys.argv or [""]]
    if any(b"\0" in word for word in (*words, os.fsencode(prefix + suffix))):
        raise ValueError("embedded null character")
    _children.follow_if_used()
    if _native.is_initialized():
        return
    if (prefix, suffix) != (_PREFIX, _SUFFIX) and not _native.setting_get("output_path"):
        program = os.path.basename(os.fsdecode(words[0])).removesuffix(".py").replace("_", "-")
        _native.setting_offer("output_path", prefix + program + suffix)
    yield_to_environment()
    _native.initialize(*words)


def finalize() -> None:
    """Writes the output, and turns collection off for good."""
    # The tables go straight to the descriptor, and must come after what has been printed.
    try:
        sys.stdout.flush()
    except (AttributeError, OSError, ValueError):
        pass
    _native.finalize()


def toggle(on: bool = True) -> None:
    """Turns collection on or off, in all threads. What is open keeps running."""
    _native.set_enabled(on)


def enable() -> None:
    """Turns collection on."""
    _native.set_enabled(True)


def disable() -> None:
    """Turns collection off."""
    _native.set_enabled(False)


def is_enabled() -> bool:
    """Whether collection is on."""
    return _native.is_enabled()


initialize = timemory_init = init
timemory_finalize = finalize
enabled = is_enabled
