"""The ways to say which components are meant."""

from __future__ import annotations

from . import _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Protocol, TypeAlias

    class Named(Protocol):
        @property
        def name(self) -> str: ...

    Components: TypeAlias = str | Named | type | Iterable["Components"] | Callable[[], "Components"]

_SEPARATORS = str.maketrans(",;:\"'", "     ")


def names(components: Components) -> list[str]:
    """The names in a list such as "wall_clock, peak_rss", in enum values and component classes, in
    iterables of those, or in what a callable returns. They need not be known."""
    if isinstance(components, str):
        return components.translate(_SEPARATORS).split()
    for attribute in ("name", "id"):
        name = getattr(components, attribute, None)
        if isinstance(name, str):
            return [name]
    if not isinstance(components, type | bytes | bytearray):
        if hasattr(components, "__iter__"):
            return [name for each in components for name in names(each)]
        if callable(components):
            return names(components())
    raise TypeError(f"expected components or their names, not {components!r}")


_bundle_types: dict[tuple[str | None, int], object] = {}


def bundle_type(members: list[str], options: int = 0) -> object:
    """What the extension begins laps with. Without members, those of the thread's regions."""
    key = (" ".join(members) or None, options)
    if key not in _bundle_types:
        _bundle_types[key] = _native.bundle_type(*key)
    return _bundle_types[key]
