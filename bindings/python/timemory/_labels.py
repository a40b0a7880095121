"""The parts of labels."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from types import FrameType

_LONGEST_VALUE = 80
_VARIABLE_ARGUMENTS = 0x04
_VARIABLE_KEYWORDS = 0x08


def _shown(value: object) -> str:
    try:
        text = str(value)
    except Exception:  # such as `self` before its __init__ has run
        text = f"<{type(value).__name__}>"
    text = " ".join(text.replace("\0", " ").split())
    return text if len(text) <= _LONGEST_VALUE else text[: _LONGEST_VALUE - 3] + "..."


def argument_list(arguments: Iterable[object], keywords: Mapping[str, object]) -> str:
    named = (f"{_shown(name)}={_shown(value)}" for name, value in keywords.items())
    return f"({', '.join([*map(_shown, arguments), *named])})"


def parameters_of(frame: FrameType) -> dict[str, object]:
    code = frame.f_code
    count = code.co_argcount + code.co_kwonlyargcount
    count += bool(code.co_flags & _VARIABLE_ARGUMENTS) + bool(code.co_flags & _VARIABLE_KEYWORDS)
    values = frame.f_locals if count else {}
    return {name: values[name] for name in code.co_varnames[:count] if name in values}


def encoded(label: str) -> bytes:
    return label.encode(errors="backslashreplace").replace(b"\0", b" ")


def FILE(back: int = 1, only_basename: bool = True) -> str:
    """The file of the caller, or of the frame that lies `back` calls up."""
    path = sys._getframe(back).f_code.co_filename
    return os.path.basename(path) if only_basename else path


def LINE(back: int = 1) -> int:
    """The line of the caller."""
    return sys._getframe(back).f_lineno


def FUNC(back: int = 1) -> str:
    """The function of the caller."""
    return sys._getframe(back).f_code.co_name
