"""The results so far, as the library's own writers show them."""

from __future__ import annotations

from typing import Any

from . import _components, _deep_json, _native
from ._measurement import ComponentId, class_of


def _selection(components: _components.Components) -> str | None:
    return ",".join(_components.names(components)) or None


def as_json(snapshot: bytes, hierarchy: bool, selection: str | None) -> str:
    rendering = _native.TREE_JSON if hierarchy else _native.FLAT_JSON
    members = _native.render(snapshot, rendering, selection).removesuffix(",")
    return f'{{"timemory":{{{members}}}}}'


def get(hierarchy: bool = False, components: _components.Components = ()) -> dict[str, Any]:
    """What the .json files would hold now, or with `hierarchy` the .tree.json files.

    While MPI runs, every rank should call this. Rank 0 gets all ranks, and the others their own.
    """
    if not isinstance(hierarchy, int):
        raise TypeError(f"hierarchy must be a bool, not {type(hierarchy).__name__}")
    selection = _selection(components)
    document: dict[str, Any] = _deep_json.loads(
        as_json(_native.snapshot(True), hierarchy, selection)
    )
    return document


def get_text(components: _components.Components = ()) -> str:
    """This process's tables."""
    return _native.render(_native.snapshot(False), _native.TABLES, _selection(components))


class _Sizes(dict[ComponentId, int]):
    def __missing__(self, component: object) -> int:
        found = _native.component_find(component) if isinstance(component, str) else None
        if not found:
            raise KeyError(component)
        return self[class_of(found[0]).index()]


def size(components: _components.Components = ()) -> dict[Any, int]:
    """How many rows this process has for each component, by enum value; a name finds one too."""
    names = _components.names(components)
    sizes = _Sizes({class_of(name).index(): 0 for name in names if _native.component_find(name)})
    document = _deep_json.loads(as_json(_native.snapshot(False), False, _selection(names)))
    for member in document["timemory"].values():
        index = class_of(member["properties"]["id"]).index()
        sizes[index] = sum(part["graph_size"] for part in member["ranks"])
    return sizes


def clear(components: _components.Components = ()) -> None:
    """Discards this process's finished laps. One that is running counts whole when it ends."""
    _native.clear(_selection(components))
