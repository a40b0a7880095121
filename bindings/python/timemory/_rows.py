"""The entries of the JSON files as 3.3's objects."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any

Json = dict[str, Any]


def _plain(value: Any) -> Any:
    """Several values, in any of the files' shapes, become a tuple, and none becomes None."""
    if isinstance(value, dict):
        value = [each for key, each in value.items() if key != "cereal_class_version"]
    return tuple(value) or None if isinstance(value, list) else value


class Data:
    """The total of a row."""

    def __init__(self, entry: Json, component: Json) -> None:
        self._entry = entry
        self._component = component

    def get(self) -> Any:
        return _plain(self._entry.get("repr_data", self._entry.get("time_since_epoch")))

    def get_raw(self) -> Any:
        return _plain(self._entry.get("accum", self._entry.get("value")))

    def laps(self) -> int:
        return int(self._entry["laps"])

    def unit(self) -> Any:
        return _plain(self._component["unit_value"])

    def display_unit(self) -> Any:
        return _plain(self._component["unit_repr"])

    def __repr__(self) -> str:
        return f"<{self.get()} {self.display_unit()} in {self.laps()} laps>"


class Stats:
    """Of a row's laps. A figure is None if the component keeps none."""

    def __init__(self, stats: Json) -> None:
        self._stats = stats

    def count(self) -> int:
        return int(self._stats.get("count", 0))

    def sum(self) -> Any:
        return _plain(self._stats.get("sum"))

    def sqr(self) -> Any:
        return _plain(self._stats.get("sqr"))

    def min(self) -> Any:
        return _plain(self._stats.get("min"))

    def max(self) -> Any:
        return _plain(self._stats.get("max"))

    def mean(self) -> Any:
        return _plain(self._stats.get("mean"))

    def stddev(self) -> Any:
        return _plain(self._stats.get("stddev"))

    def variance(self) -> Any:
        spread = self.stddev()
        if isinstance(spread, tuple):
            return tuple(each and each * each for each in spread)
        return spread and spread * spread


class Figures:
    def __init__(self, source: Json, component: Json) -> None:
        self._source = source
        self._component = component

    def data(self) -> Data:
        return Data(self._source["entry"], self._component)

    def stats(self) -> Stats:
        return Stats(self._source["stats"])


class _Labelled:
    _source: Json

    def prefix(self) -> str:
        return str(self._source["prefix"])

    def depth(self) -> int:
        return int(self._source["depth"])

    def hash(self) -> int:
        return int(self._source["hash"])

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.prefix()!r}>"


class Value(_Labelled):
    """What a node of the tree has measured."""

    def __init__(self, source: Json, component: Json) -> None:
        self._source = source
        self._component = component

    def is_dummy(self) -> bool:
        """Whether it is no region, like the root."""
        return bool(self._source["is_dummy"]) or self.hash() == 0

    def tid(self) -> set[int]:
        return set(self._source["tid"])

    def pid(self) -> set[int]:
        return set(self._source["pid"])

    def inclusive(self) -> Figures:
        return Figures(self._source["inclusive"], self._component)

    def exclusive(self) -> Figures:
        return Figures(self._source["exclusive"], self._component)


class Node:
    def __init__(self, source: Json, component: Json) -> None:
        self._source = source
        self._component = component

    def value(self) -> Value:
        return Value(self._source["node"], self._component)

    def children(self) -> list[Node]:
        return [Node(child, self._component) for child in self._source["children"]]

    def __repr__(self) -> str:
        return f"<Node {self.value().prefix()!r}>"


class _Origins:
    """The threads and processes behind rows, which only the tree's schema has."""

    def __init__(self, trees: Callable[[], list[list[Node]]], ranks: slice) -> None:
        self._trees = trees
        self._ranks = ranks

    @cached_property
    def _by_rolling_hash(self) -> dict[int, list[tuple[int, int]]]:
        found: dict[int, list[tuple[int, int]]] = defaultdict(list)
        pending = [(root, 0) for roots in self._trees()[self._ranks] for root in roots][::-1]
        while pending:
            node, above = pending.pop()
            value = node.value()
            rolling_hash = (above + value.hash()) % 2**64
            found[rolling_hash] += [(tid, min(value.pid())) for tid in sorted(value.tid())]
            pending += [(child, rolling_hash) for child in reversed(node.children())]
        return found

    def of(self, rolling_hash: int, repetition: int) -> tuple[int | None, int | None]:
        origins = self._by_rolling_hash.get(rolling_hash)
        return origins[min(repetition, len(origins) - 1)] if origins else (None, None)


class Row(Figures, _Labelled):
    """A line of a table."""

    def __init__(
        self, source: Json, component: Json, parent: Row | None, origins: _Origins, repetition: int
    ) -> None:
        super().__init__(source, component)
        self._parent = parent
        self._origins = origins
        self._repetition = repetition

    def rolling_hash(self) -> int:
        return int(self._source["rolling_hash"])

    def hierarchy(self) -> list[int]:
        """The hashes from the top level down to this row's."""
        hashes = []
        row: Row | None = self
        while row:
            hashes.append(row.hash())
            row = row._parent
        return hashes[::-1]

    def tid(self) -> int | None:
        """The first of its threads; the main one is 0. None for a row that was loaded."""
        return self._origins.of(self.rolling_hash(), self._repetition)[0]

    def pid(self) -> int | None:
        """The first of its processes. None for a row that was loaded."""
        return self._origins.of(self.rolling_hash(), self._repetition)[1]


def _rows_of_part(graph: list[Json], component: Json, origins: _Origins) -> list[Row]:
    rows: list[Row] = []
    path: list[Row] = []
    seen: Counter[int] = Counter()
    for source in graph:
        del path[source["depth"] :]
        parent = path[-1] if path else None
        rows.append(Row(source, component, parent, origins, seen[source["rolling_hash"]]))
        seen[source["rolling_hash"]] += 1
        path.append(rows[-1])
    return rows


def rows_by_rank(component: Json, trees: Callable[[], list[list[Node]]]) -> list[list[Row]]:
    parts = component["ranks"]
    starts = [*(part["rank"] for part in parts), None]
    return [
        _rows_of_part(part["graph"], component, _Origins(trees, slice(first, end)))
        for part, first, end in zip(parts, starts, starts[1:], strict=False)
    ]


def roots_by_rank(component: Json) -> list[list[Node]]:
    parts = component["mpi"] if "mpi" in component else component["graph"]
    return [[Node(root, component) for root in part] for part in parts]
