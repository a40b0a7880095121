"""Adds, subtracts and groups rows. Hatchet's operators lose the regions that one side lacks."""

import re
from collections.abc import Callable, Sequence

from .._report_rows import OF_LAPS, SUMS, Row, add_up, metric_name, owners

_FILE_IN_LABEL = re.compile(r"[@\[]([^@\[\]]+?):\d+")

# What --field takes from a region's path.
FIELDS: dict[str, Callable[[Sequence[str]], str]] = {
    "name": lambda path: path[-1],
    "path": "/".join,
    "file": lambda path: (_FILE_IN_LABEL.findall(path[-1]) or ["<unknown>"])[-1],
}


def by_owner(rows: list[Row]) -> dict[tuple[int, ...], list[Row]]:
    """The rows of each rank and thread, with the laps of a timeline added up."""
    parts: dict[tuple[int, ...], list[Row]] = {}
    for row, owner in zip(rows, owners(rows), strict=True):
        kept = {key: value for key, value in row.items() if key not in ("rank", "pid", "thread")}
        parts.setdefault(owner, []).append(kept)
    return {owner: add_up(part) for owner, part in parts.items()}


def combine(mode: str | None, inputs: list[list[Row]]) -> list[Row]:
    if mode == "unify":
        return [
            row | dict.fromkeys(("component", "value"), f"{metric_name(row)}#{number}")
            for number, rows in enumerate(inputs, 1)
            for row in rows
        ]
    first, others = inputs[0], [row for rows in inputs[1:] for row in rows]
    if mode == "subtract":
        first = [row | dict.fromkeys(OF_LAPS) for row in first]
        others = [
            row | {key: -(row[key] or 0) for key in SUMS} | dict.fromkeys(OF_LAPS) for row in others
        ]
    return add_up(first + others)


def group(rows: list[Row], field: str) -> list[Row]:
    """A row for each value of the field. What runs inside its own group is in that total."""
    grouped = []
    for row in rows:
        *outer, own = (FIELDS[field](row["path"][: end + 1]) for end in range(len(row["path"])))
        grouped.append(row | {"path": [own], "sum": 0 if own in outer else row["sum"]})
    return add_up(grouped)
