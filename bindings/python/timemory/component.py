"""A class and an enum value for each component: `WallClock` and `wall_clock`.

They are made at their first use, so those of plug-ins and of the program itself are here too.
"""

from __future__ import annotations

from . import _catalogue, _components, _native
from ._custom import Component as Component
from ._measurement import ComponentId as ComponentId
from ._measurement import Measurement as Measurement
from ._measurement import class_of as _class_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def is_available(component: _components.Components) -> bool:
    """Whether it is known, and can measure in this process."""
    names = _components.names(component)
    return bool(names) and all(
        _native.component_find(name) and _native.component_unavailable(name) is None
        for name in names
    )


def get_generator(component: _components.Components) -> type[Measurement]:
    """The class of a component that is given by name or by enum value."""
    names = _components.names(component)
    if len(names) != 1:
        raise ValueError(f"expected one component, not {len(names)}")
    return _class_of(names[0])


def get_types() -> list[type[Measurement]]:
    """The class of every component."""
    return [_class_of(name) for name in _catalogue.names()]


def get_available_types() -> list[type[Measurement]]:
    """The classes of the components that can measure in this process."""
    return [each for each in get_types() if each.available]


def __getattr__(attribute: str) -> Any:
    if attribute == "__all__":
        return __dir__()
    if name := _catalogue.name_of_class(attribute):
        return _class_of(name)
    if name := _catalogue.name_of_id(attribute):
        return _class_of(name).index()
    raise AttributeError(f"module {__name__!r} has no attribute {attribute!r}")


def __dir__() -> list[str]:
    own = {name for name in globals() if not name.startswith("_")}
    names = _catalogue.names()
    return sorted(
        own - {"annotations", "TYPE_CHECKING"} | {*names, *map(_catalogue.class_name, names)}
    )
