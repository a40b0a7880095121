"""The output formats. Hatchet writes labels as they are, so each format gets them escaped."""

import contextlib
import html
import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._analysis_commands import printable
from .._extras import require

_RAW_PER_UNIT = {"sec": 1e9, "MB": 1e6}


@dataclass
class Result:
    frames: dict[str, Any]
    """By rank and thread, in words; "" if they are added up."""
    metrics: list[str]
    """The column that was asked for: one, or one for each unified input."""
    stacked: list[str]
    """The exclusive sum that goes with each."""
    columns: list[str]
    """Those of a table."""
    units: dict[str, str]
    sort: str | None


def _with_names(frame: Any, escape: Callable[[str], str]) -> Any:
    copy = frame.copy()
    copy.dataframe = frame.dataframe.assign(name=frame.dataframe["name"].map(escape))
    return copy


def _heading(result: Result, column: str) -> str:
    unit = result.units.get(column)
    return printable(f"{column} [{unit}]" if unit else column)


def _number(figure: float) -> str:
    return "-" if figure != figure else f"{figure:.0f}" if figure % 1 == 0 else f"{figure:.6g}"


def _tree(result: Result) -> str:
    parts = []
    for owner, frame in result.frames.items():
        named = _with_names(frame, printable)
        trees = []
        # Hatchet colours by whether stdout is a terminal, and shows two columns at most.
        with contextlib.redirect_stdout(io.StringIO()):
            for first in range(0, len(result.metrics), 2):
                metrics = result.metrics[first : first + 2]
                heading = ", ".join(_heading(result, metric) for metric in metrics)
                digits = 0 if metrics == ["count"] else 6
                tree = named.tree(metrics, precision=digits, expand_name=True, render_header=False)
                trees.append(f"{owner}{': ' * bool(owner)}{heading}\n{tree.rstrip()}\n")
        parts += trees
    return "\n".join(parts)


def _dot(result: Result) -> str:
    def escape(label: str) -> str:
        return re.sub(r'["\\]', r"\\\g<0>", printable(label)[:1000]).replace("&", "&amp;")

    graphs = []
    for owner, frame in result.frames.items():
        named = _with_names(frame, escape)
        data = named.dataframe
        for metric in result.metrics:
            unit = escape(result.units.get(metric, ""))
            data["name"] += [f"\\n{_number(figure)} {unit}".rstrip() for figure in data[metric]]
        # Hatchet drops negative nodes, and divides by the range.
        data["shade"] = data[result.metrics[0]].abs().fillna(0)
        with require("numpy", "hatchet").errstate(invalid="ignore"):
            graph = named.to_dot("shade")
        graphs.append(graph.replace("{\n", f'{{\nlabel="{owner}";\n', 1) if owner else graph)
    return "".join(graphs)


def _flamegraph(result: Result) -> str:
    def escape(label: str) -> str:
        """The format has no escapes, and a number at a frame's end would count as a weight."""
        return re.sub(r" (?=[\d.]* *$)", "_", printable(label).replace(";", ":")) or "?"

    lines = []
    for owner, frame in result.frames.items():
        named = _with_names(frame, escape)
        for column in result.stacked:
            scale = _RAW_PER_UNIT.get(result.units.get(column, ""), 1)
            named.dataframe["weight"] = (named.dataframe[column] * scale).fillna(0).clip(lower=0)
            roots = [owner, column * (len(result.stacked) > 1)]
            start = "".join(f"{escape(root)};" for root in roots if root)
            stacks = named.to_flamegraph("weight").replace("; ", ";").splitlines()
            lines += [f"{start}{stack}\n" for stack in stacks if not stack.endswith(" 0")]
    return "".join(lines)


def _cells(result: Result) -> list[list[str]]:
    """The heading, and a line for each region. The first cell of each is text."""
    lines = []
    for owner, frame in result.frames.items():
        figures = frame.dataframe[result.columns].to_dict("index")
        for node in frame.graph.traverse():
            path = "/".join(each.frame["name"] for each in node.path())
            lines.append((f"{owner}{': ' * bool(owner)}{printable(path)}", figures[node]))
    if result.sort:
        sign, metric = -1 if result.sort == "descending" else 1, result.metrics[0]
        lines.sort(key=lambda line: (line[1][metric] != line[1][metric], sign * line[1][metric]))
    heading = ["region", *(_heading(result, column) for column in result.columns)]
    return [heading, *([path, *map(_number, figures.values())] for path, figures in lines)]


def _table(result: Result) -> str:
    lines = _cells(result)
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "".join(
        "  ".join([path.ljust(first), *map(str.rjust, figures, widths)]) + "\n"
        for path, *figures in lines
    )


def _markdown(result: Result) -> str:
    def escape(text: str) -> str:
        # The comment keeps GitHub from making a link of an address.
        return re.sub(r"[!-,:-@\[-`{-~]|(?<=www)\.", r"\\\g<0>", text).replace("@", "@<!-- -->")

    heading, *lines = _cells(result)
    rule = [":--", *["--:"] * (len(heading) - 1)]
    lines = [list(map(escape, heading)), rule, *([escape(path), *rest] for path, *rest in lines)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _html(result: Result) -> str:
    def row(tag: str, cells: list[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>\n"

    heading, *lines = _cells(result)
    return (
        '<!doctype html>\n<meta charset="utf-8">\n<title>timemory-analyze</title>\n<style>\n'
        "table { border-collapse: collapse; font: 14px sans-serif }\n"
        "td, th { padding: 0.2em 0.8em; text-align: right; border-bottom: 1px solid #ddd }\n"
        "tr > :first-child { text-align: left }\n</style>\n"
        f"<table>\n{row('th', heading)}{''.join(row('td', line) for line in lines)}</table>\n"
    )


# Each one's ending, and its writer.
FORMATS: dict[str, tuple[str, Callable[[Result], str]]] = {
    "dot": (".dot", _dot),
    "flamegraph": (".folded", _flamegraph),
    "tree": (".tree.txt", _tree),
    "table": (".table.txt", _table),
    "markdown": (".md", _markdown),
    "html": (".html", _html),
}
