"""Chooses a GraphFrame's metric and its regions."""

import operator
import re
import sys
from collections.abc import Callable
from typing import Any

from .._report_rows import OF_LAPS

_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
_CONDITION = re.compile(rf"\s*x?\s*({'|'.join(_COMPARISONS)})\s*(\S+)\s*")


def condition(text: str) -> Callable[[float], bool]:
    """From "x > 0.1 && x < 2 || x == 5". Raises ValueError."""

    def parse(part: str) -> Callable[[float], bool]:
        found = _CONDITION.fullmatch(part)
        if not found:
            raise ValueError(part)
        compare, bound = _COMPARISONS[found[1]], float(found[2])
        return lambda figure: compare(figure, bound)

    choices = [[parse(part) for part in each.split("&&")] for each in text.split("||")]
    return lambda figure: any(all(holds(figure) for holds in parts) for parts in choices)


def resolve_metric(typed: str, names: list[str]) -> tuple[str, str]:
    """The column, as a pattern for a metric's name, and the name. Both are optional in `typed`."""
    if typed == "count":
        return "count", names[0]
    found = re.fullmatch(r"(\w+)(?:\.(?!inc$|exc$)(.+?))?(\.inc| \(inc\)|\.exc)?", typed)
    if found and found[1] in ("sum", *OF_LAPS) and (found[2] or names[0]) in names:
        is_inclusive = found[3] in (".inc", " (inc)")
        if found[1] == "sum" or found[3] != ".exc":
            ending = " (inc)" if is_inclusive or found[1] != "sum" else ""
            return f"{found[1]}.{{}}{ending}", found[2] or names[0]
    raise ValueError(
        f"there is no metric '{typed}'; it is count, or STATISTIC[.COMPONENT][.inc] with one of "
        f"{', '.join(('sum', *OF_LAPS))}, and one of {', '.join(names)}"
    )


def keep(frame: Any, wanted: Callable[[Any], bool]) -> Any:
    """Children move up, and siblings of one name merge. None if nothing is left."""
    data = frame.dataframe
    if not any(wanted(line) for _, line in data.reset_index().iterrows()):
        return None
    of_laps = [column for column in data if column.split(".")[0] in OF_LAPS]
    data["merged"] = 1
    frame.exc_metrics += ["count", "merged"]  # so that Hatchet adds them up
    frame = frame.filter(
        wanted, update_inc_cols=False, num_procs=1, rec_limit=sys.getrecursionlimit()
    )
    frame.dataframe.loc[frame.dataframe["merged"] > 1, of_laps] = float("nan")
    return frame
