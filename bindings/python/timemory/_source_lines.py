"""The lines of a function's source."""

from __future__ import annotations

import linecache
from collections.abc import Callable
from types import CodeType

from ._labels import encoded
from ._profiling import Answer


def text_of(file: str, line: int) -> str:
    return linecache.getline(file, line).strip()


def numbers_of(code: CodeType) -> set[int]:
    return {line for _, _, line in code.co_lines() if line}


def answer(kind: object, code: CodeType, label_of: Callable[[int], str]) -> Answer | None:
    lines = numbers_of(code)
    if not lines:
        return None
    span = range(min(lines), max(lines) + 1)
    return kind, tuple(encoded(label_of(n)) if n in lines else None for n in span), span.start
