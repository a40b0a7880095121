"""Rows as a pandas DataFrame."""

from typing import Any

from ._extras import require

_OWNER = {"rank": "int64", "pid": "int64", "thread": "int64"}
_FIGURES = "sum self mean min max stddev p50 p90 p99 slowest".split()
_MEASUREMENT = {
    "component": "string",
    "value": "string",
    "unit": "string",
    "count": "Int64",
    "open": "int64",
    "partial": "bool",
    "threads": "Int64",
    **dict.fromkeys(_FIGURES, "float64"),
}
# Each column's key in a row's "ranks", and its type.
_IMBALANCE = {
    "ranks": ("count", "Int64"),
    "rank_min": ("min", "float64"),
    "rank_mean": ("mean", "float64"),
    "rank_max": ("max", "float64"),
    "slowest_rank": ("slowest_rank", "Int64"),
}


def data_frame(rows: list[dict[str, Any]]) -> Any:
    pandas = require("pandas", "pandas")
    paths = [tuple(row["path"]) for row in rows]
    columns = {
        "path": pandas.Series(paths, dtype="object"),
        "region": pandas.Series([path[-1] for path in paths], dtype="string"),
        "depth": pandas.Series([len(path) - 1 for path in paths], dtype="int64"),
    }
    owner = {key: dtype for key, dtype in _OWNER.items() if rows and key in rows[0]}
    for key, dtype in {**owner, **_MEASUREMENT}.items():
        absent = {"value": "", "partial": False}.get(key)
        columns[key] = pandas.Series([row.get(key, absent) for row in rows], dtype=dtype)
    if any("ranks" in row for row in rows):
        for name, (key, dtype) in _IMBALANCE.items():
            figures = [row.get("ranks", {}).get(key) for row in rows]
            columns[name] = pandas.Series(figures, dtype=dtype)
    return pandas.DataFrame(columns)
