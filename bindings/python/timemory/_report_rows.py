"""The rows of `timemory report --format json`."""

from typing import Any

Row = dict[str, Any]

SUMS = ("count", "sum", "self")
OF_LAPS = ("mean", "min", "max", "stddev", "p50", "p90", "p99")


def metric_name(row: Row) -> str:
    """As `--component` takes it."""
    component: str = row["component"]
    value = row.get("value", component)
    return component if value == component else f"{component}.{value}"


def owners(rows: list[Row]) -> list[tuple[int, ...]]:
    """Each row's rank and thread, as far as it has them. Hatchet knows processes only as ranks."""
    processes = sorted({(row.get("rank", 0), row.get("pid", 0)) for row in rows})
    share_rank = len({rank for rank, _ in processes}) < len(processes)
    ranks = {key: number if share_rank else key[0] for number, key in enumerate(processes)}
    keys = rows[0].keys() if rows else set()
    levels = 2 if "thread" in keys else 1 if {"rank", "pid"} & keys else 0
    return [
        (ranks[row.get("rank", 0), row.get("pid", 0)], row.get("thread", 0))[:levels]
        for row in rows
    ]


def with_open_laps(rows: list[Row]) -> list[Row]:
    """Each sum includes them, as `self` does."""
    return [
        row | {"sum": (row["sum"] or 0) + row["open_at_least"]} if row.get("open_at_least") else row
        for row in rows
    ]


def by_metric(rows: list[Row]) -> dict[str, list[Row]]:
    metrics: dict[str, list[Row]] = {}
    for row in rows:
        metrics.setdefault(metric_name(row), []).append(row)
    return metrics


def add_up(rows: list[Row]) -> list[Row]:
    """One row for each metric and path. Statistics of laps are unknown where several rows meet."""
    totals: dict[tuple[str, ...], Row] = {}
    for row in rows:
        key = (metric_name(row), *row["path"])
        if key in totals:
            sums = {name: (totals[key][name] or 0) + (row[name] or 0) for name in SUMS}
            row = row | sums | dict.fromkeys(OF_LAPS)
        totals[key] = row
    return list(totals.values())
