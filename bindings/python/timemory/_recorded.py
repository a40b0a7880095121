"""What this process and its children have recorded, for the formats of Python's own tools."""

from __future__ import annotations

import marshal
import os
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from . import _children, _native

# As in pstats: file, line and name.
Place = tuple[str, int, str]

# Of the labels that this process's profilers have made.
places: dict[str, set[Place]] = {}

_RAW_PER_REPORTED_UNIT = {"sec": 1e9, "MB": 1e6, "%": 0.01, "MB/sec": 1e-3}
_LABEL_WITH_PLACE = re.compile(r"(?:(.*) )?\[([^][]*)\]\[(.*):(\d+)\]", re.S)


class Row(NamedTuple):
    """In pre-order. Amounts are of the component's first value, in nanoseconds, bytes and so on."""

    label: str
    depth: int
    laps: int
    total: float
    own: float


def unit_of(component: str) -> tuple[str, float]:
    """A name, and the raw amounts in that. Times are in seconds, whatever the settings say."""
    units = _native.component_units(component)
    if not units:
        raise ValueError(f"the component {component!r} measures nothing")
    return ("s", 1e9) if re.fullmatch(r"[a-z]?sec|min|hr|day", units[0][0]) else units[0]


def rows(component: str) -> list[Row]:
    if _children.any_were_started and os.path.isdir(folder := _native.run_folder()):
        return list(_rows_of_run(folder, component))
    return [
        Row(label, depth, laps, total * size, own * size)
        for label, depth, laps, ((_, _, size, total, own), *_) in _native.rows(component)
    ]


def _rows_of_run(folder: str, component: str) -> Iterator[Row]:
    from .analysis import load

    name = (_native.component_find(component) or (component,))[0]
    found = [row for row in load(folder).rows if row["component"] == name]
    for row in found:
        if row.get("value") == found[0].get("value"):
            size = _RAW_PER_REPORTED_UNIT.get(row["unit"]) or unit_of(name)[1]
            amounts = [(row[key] or 0) * size for key in ("sum", "self")]
            yield Row(row["path"][-1], len(row["path"]) - 1, row["count"], *amounts)


def _place_of(label: str) -> Place:
    if len(places.get(label, ())) == 1:
        return next(iter(places[label]))
    if found := _LABEL_WITH_PLACE.fullmatch(label):
        return found[3], int(found[4]), found[1] or found[2]
    return "~", 0, label


def dump_stats(file: str | os.PathLike[str], component: str = "wall_clock") -> None:
    """Saves, for the module pstats, all that this process and its children have measured.

    Markers and native regions are among it. Functions that share a label share an entry.
    """
    size = unit_of(component)[1]
    # Calls that are not recursive, all calls, own amount and total; by callee and caller.
    sums: dict[Place, dict[Place | None, list[Any]]] = {}
    path: list[Place] = []
    on_path: Counter[object] = Counter()
    for row in rows(component):
        while len(path) > row.depth:
            left = path.pop()
            on_path.subtract([left, (path[-1] if path else None, left)])
        place, caller = _place_of(row.label), path[-1] if path else None
        for key, whom in [(place, None), ((caller, place), caller)][: 2 if caller else 1]:
            figures = sums.setdefault(place, {}).setdefault(whom, [0, 0, 0.0, 0.0])
            is_outermost = not on_path[key]
            figures[0] += row.laps * is_outermost
            figures[1] += row.laps
            figures[2] += row.own / size
            figures[3] += row.total / size * is_outermost
        on_path.update([place, (caller, place)])
        path.append(place)
    # pstats has the two counts the other way round for a caller.
    stats = {
        place: (*by[None], {who: (n[1], n[0], *n[2:]) for who, n in by.items() if who})
        for place, by in sums.items()
    }
    with open(os.fspath(file), "wb") as stream:
        marshal.dump(stats, stream)
