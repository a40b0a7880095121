"""The C interface's regions and records. They nest in the order of their beginnings, whatever
generators and tasks do meanwhile; a marker does better there."""

from __future__ import annotations

from . import _native
from ._components import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._components import Components


def push(key: str) -> None:
    """Begins a region with this thread's current components."""
    _native.push_region(key)


def pop(key: str) -> None:
    """Ends this thread's latest region of that name."""
    _native.pop_region(key)


def begin(key: str, components: Components = ()) -> int:
    """Begins a record, and returns what to pass to `end`."""
    return _native.begin_record(key, " ".join(names(components)) or None)


def end(id: int) -> None:
    """Ends a record of this thread."""
    _native.end_record(id)


def pause() -> None:
    """Turns collection off, in all threads."""
    _native.set_enabled(False)


def resume() -> None:
    """Turns collection on."""
    _native.set_enabled(True)


def set_default(components: Components) -> None:
    """What is measured unless the settings name something."""
    _native.set_default(" ".join(names(components)))


def add_components(components: Components) -> None:
    """Adds to this thread's current components."""
    _native.add_components(" ".join(names(components)))


def remove_components(components: Components) -> None:
    """Takes from this thread's current components."""
    _native.remove_components(" ".join(names(components)))


def push_components(components: Components) -> None:
    """Replaces this thread's current components, until `pop_components`."""
    _native.push_components(" ".join(names(components)))


def pop_components() -> None:
    """Undoes the latest `push_components`."""
    _native.pop_components()
