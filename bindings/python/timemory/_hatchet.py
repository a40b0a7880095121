"""Rows as a Hatchet GraphFrame.

Hatchet's own reader cuts labels at "@", ":" and "/", and then loses the rows whose remains are
equal. It also fails on threads, unless a global option of pandas is changed.
"""

import math
from collections import Counter
from typing import Any

from ._extras import require
from ._report_rows import OF_LAPS, Row, metric_name, owners


class _Tree:
    """Gives each row its node. The laps of a timeline share a path, and are told apart by order."""

    def __init__(self, hatchet: Any) -> None:
        self.hatchet = hatchet
        self.roots: list[Any] = []
        self.nodes: list[Any] = []
        self._numbers: dict[tuple[int | None, str, int], int] = {}
        self._latest: dict[tuple[object, tuple[str, ...]], int] = {}
        self._laps: Counter[tuple[object, int | None, str]] = Counter()

    def place(self, series: object, path: tuple[str, ...]) -> int:
        """The number of the node. Each series must come in pre-order."""
        parent = self._latest.get((series, path[:-1]))
        if parent is None:  # another thread ran it, or this component did not measure it
            for label in path[:-1]:
                parent = self._child(parent, label, 0)
        number = self._child(parent, path[-1], self._laps[series, parent, path[-1]])
        self._laps[series, parent, path[-1]] += 1
        self._latest[series, path] = number
        return number

    def _child(self, parent: int | None, label: str, lap: int) -> int:
        number = self._numbers.setdefault((parent, label, lap), len(self.nodes))
        if number == len(self.nodes):
            above = None if parent is None else self.nodes[parent]
            attributes = {"name": label, "type": "region", **({"lap": lap} if lap else {})}
            node = self.hatchet.node.Node(self.hatchet.frame.Frame(attributes), above)
            (self.roots if above is None else above.children).append(node)
            self.nodes.append(node)
        return number


def graph_frame(rows: list[Row]) -> Any:
    hatchet = require("hatchet", "hatchet")
    pandas = require("pandas", "hatchet")
    if not rows:
        raise ValueError("the profile has no rows, and a GraphFrame cannot be empty")
    tree = _Tree(hatchet)
    places = owners(rows)
    measured: dict[tuple[int, tuple[int, ...]], Row] = {}
    for row, owner in zip(rows, places, strict=True):
        name = metric_name(row)
        cells = measured.setdefault((tree.place((name, owner), tuple(row["path"])), owner), {})
        cells.setdefault("count", row["count"] or 0)
        figures = {f"{key}.{name} (inc)": row[key] for key in ("sum", *OF_LAPS)}
        for column, figure in {f"sum.{name}": row["self"], **figures}.items():
            cells[column] = math.nan if figure is None else float(figure)

    names = list(dict.fromkeys(map(metric_name, rows)))
    exclusive = [f"sum.{name}" for name in names]
    inclusive = [f"sum.{name} (inc)" for name in names]
    of_laps = [f"{key}.{name} (inc)" for name in names for key in OF_LAPS]
    # Hatchet expects every node on every rank and thread.
    idle = {"count": 0} | dict.fromkeys(exclusive + inclusive, 0.0)
    idle |= dict.fromkeys(of_laps, math.nan)
    levels = ["node", "rank", "thread"][: 1 + len(places[0])]
    everyone = sorted(set(places))
    lines = [
        {
            **dict(zip(levels, (node, *owner), strict=True)),
            "name": node.frame["name"],
            **idle,
            **measured.get((number, owner), {}),
        }
        for number, node in enumerate(tree.nodes)
        for owner in everyone
    ]
    graph = hatchet.graph.Graph(tree.roots)
    graph.enumerate_traverse()
    data = pandas.DataFrame(lines).set_index(levels).sort_index()
    return hatchet.GraphFrame(graph, data, exclusive, inclusive, exclusive[0])
