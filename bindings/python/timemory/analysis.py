"""Profiles as Python objects. The `timemory report` command reads and merges them."""

import html
import json
import os
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, Literal

from ._report_rows import with_open_laps
from ._snapshot import Snapshot

__all__ = ["Profile", "load"]

_Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]

# The page always has the whole tree, and its own views of threads and ranks.
_NOT_FOR_HTML = ("--by=", "--flat")


class Profile:
    """What `load` read. It stays as it is, whatever happens to the files."""

    rows: list[dict[str, Any]]
    """The rows of `timemory report --format json`."""
    complete: bool
    """False if a process had not finished."""
    processes: int

    def __init__(self, snapshot: Snapshot, options: list[str]) -> None:
        self._snapshot = snapshot
        self._options = options
        document = json.loads(snapshot.report("json", options))
        self.rows = document["rows"]
        self.complete = document["complete"]
        self.processes = document["processes"]

    def to_pandas(self) -> Any:
        """A DataFrame with a line for each of `rows`."""
        from ._pandas import data_frame

        return data_frame(self.rows)

    def to_hatchet(self) -> Any:
        """A Hatchet GraphFrame with a node for each region, and columns for each component."""
        from ._hatchet import graph_frame

        return graph_frame(with_open_laps(self.rows))

    def to_html(self) -> str:
        """The page of `timemory report --format html`."""
        options = [option for option in self._options if not option.startswith(_NOT_FOR_HTML)]
        return self._snapshot.report("html", options)

    def __str__(self) -> str:
        return self._snapshot.report("text", self._options).rstrip("\n")

    def __repr__(self) -> str:
        state = "" if self.complete else ", incomplete"
        return f"<timemory.Profile rows={len(self.rows)}, processes={self.processes}{state}>"

    def _repr_html_(self) -> str:
        # Without allow-same-origin the page cannot reach the notebook, nor their styles mix.
        return (
            '<iframe title="timemory report" sandbox="allow-scripts" '
            'style="width: 100%; height: 48em; border: 0; resize: vertical" '
            f'srcdoc="{html.escape(self.to_html())}"></iframe>'
        )

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def load(
    path: _Path,
    /,
    *paths: _Path,
    all_runs: bool = False,
    component: str | Iterable[str] | None = None,
    by: Literal["thread", "process", "rank"] | None = None,
    flat: bool = False,
    match: str | None = None,
    under: str | None = None,
    min_percent: float | None = None,
    depth: int | None = None,
    sort: Literal["total", "self", "count", "mean", "max", "p99", "name"] | None = None,
    start: float | None = None,
    end: float | None = None,
) -> Profile:
    """Reads and merges output folders, runs, .tim files, or JSON and XML files of timemory 3.3.

    The options are those of `timemory report`; `start` and `end` are its --from and --to.
    Raises FileNotFoundError or PermissionError for a path, and ValueError for any other input or
    option that the command refuses.
    """
    components = [component] if isinstance(component, str) else component
    options = [
        *_option("component", None if components is None else ",".join(components), str),
        *_option("by", by, str),
        *(["--flat"] if flat else []),
        *_option("match", match, str),
        *_option("under", under, str),
        *_option("min-percent", min_percent, Real),
        *_option("depth", depth, Integral),
        *_option("sort", sort, str),
        *_option("from", start, Real),
        *_option("to", end, Real),
    ]
    return Profile(Snapshot([os.fsdecode(each) for each in (path, *paths)], all_runs), options)


def _option(name: str, value: object, kind: type) -> list[str]:
    if value is None:
        return []
    if not isinstance(value, kind) or isinstance(value, bool):
        wanted = "a str" if kind is str else "a number" if kind is Real else "an int"
        raise TypeError(f"the value for --{name} must be {wanted}, not {type(value).__name__}")
    return [f"--{name}={value}"]
