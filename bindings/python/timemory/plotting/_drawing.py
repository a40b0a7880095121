"""Draws a chart with matplotlib."""

import re
from dataclasses import dataclass
from typing import Any

from .._analysis_commands import printable
from .._extras import require
from ._chart import Chart, Path, Series, shortened

_TOTAL, _SELF, _FAINT = "#a6c8e8", "#1f5f9e", "#555555"
_THICKNESS = 0.76  # of a region's bars together
_BLANK = "\N{NO-BREAK SPACE}"  # unlike a space, it has a width at the end of a text too


@dataclass
class Style:
    dpi: int
    pixels: list[int] | None
    font_size: float
    log_x: bool
    table: bool

    def settings(self) -> dict[str, object]:
        """For matplotlib's rc_context. The first two keep a label's "$" and "\\" as they are."""
        return {"text.parse_math": False, "text.usetex": False, "font.size": self.font_size}


def draw(figure: Any, chart: Chart, style: Style) -> None:
    labels = _aligned([[label] for label in chart.labels()], str.ljust)
    table = _table(chart) if style.table else []
    _size(figure, chart, style, len(labels[0]) + len(table[0] if table else ""))
    axes = figure.add_subplot()
    if style.log_x and any(width > 0 for each in chart.series for width in _widths(chart, each)):
        axes.set_xscale("log")
    _draw_bars(figure, axes, chart)
    axes.set_ylim(len(labels) - 0.4, -1.3 if table else -0.6)
    axes.set_yticks(range(len(labels)), labels, family="monospace")
    axes.tick_params(axis="y", length=0)
    axes.spines[["top", "right"]].set_visible(False)
    _describe_values(axes, chart)
    if table:
        places = [place for each in zip(*_places(chart), strict=True) for place in each]
        side = axes.secondary_yaxis("right")
        side.set_yticks([-0.9, *places], table, family="monospace", size="small")
        side.get_yticklabels()[0].set_weight("bold")
        side.tick_params(length=0)
        side.spines["right"].set_visible(False)
    figure.suptitle(chart.title, weight="bold")


def _size(figure: Any, chart: Chart, style: Style, characters: int) -> None:
    line = style.font_size / 72
    lines = len(chart.paths) * (0.7 + 1.3 * len(chart.series)) + 12
    inches = (line * (0.62 * characters + 52), line * lines)
    figure.set_dpi(style.dpi)
    figure.set_size_inches([each / style.dpi for each in style.pixels] if style.pixels else inches)
    figure.set_layout_engine("constrained", w_pad=line, h_pad=line / 2)


def _places(chart: Chart) -> list[list[float]]:
    """The middle of each bar of each series."""
    count = len(chart.series)
    offsets = [_THICKNESS * ((number + 0.5) / count - 0.5) for number in range(count)]
    return [[line + offset for line in range(len(chart.paths))] for offset in offsets]


def _widths(chart: Chart, series: Series, key: str | None = None) -> list[float]:
    return [series.figure(path, key or chart.key) or 0 for path in chart.paths]


def _draw_bars(figure: Any, axes: Any, chart: Chart) -> None:
    count = len(chart.series)
    legend = []
    for number, (series, places) in enumerate(zip(chart.series, _places(chart), strict=True)):
        shows_self = count == 1 and not (chart.is_ratio or chart.is_reading)
        colour = _TOTAL if shows_self else _SELF if count == 1 else f"C{number}"
        bars = axes.barh(places, _widths(chart, series), _THICKNESS / count, color=colour)
        texts = [chart.readable(series.figure(path, chart.key)) for path in chart.paths]
        axes.bar_label(bars, texts, padding=3, size="small", color=_FAINT)
        if shows_self:
            inner = axes.barh(places, _widths(chart, series, "self"), _THICKNESS, color=_SELF)
            legend += [(inner, "self"), (bars, "in the regions inside")]
        elif count > 1:
            legend.append((bars, shortened(printable(series.name), 40)))
    if legend:
        handles, names = zip(*legend, strict=True)
        # Before 3.10, matplotlib leaves out a name that starts with an underscore.
        names = tuple(re.sub("^_", _BLANK + "_", name) for name in names)
        figure.legend(handles, names, loc="outside lower center", ncols=3, frameon=False)


def _describe_values(axes: Any, chart: Chart) -> None:
    ticker = require("matplotlib.ticker", "plot")
    axes.margins(x=0.14)  # for the text at the end of a bar
    if not any(width for each in chart.series for width in _widths(chart, each)):
        axes.set_xlim(0, 1)
    if axes.get_xscale() == "linear":
        axes.xaxis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda figure, _: chart.readable(figure))
    axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    axes.grid(axis="x", color="#e4e4e4")
    axes.set_axisbelow(True)
    meaning = "mean" if chart.is_reading else "overall" if chart.is_ratio else "total"
    note = f" (smaller regions left out: {chart.left_out:,})" if chart.left_out else ""
    axes.set_xlabel(f"{chart.metric}, {meaning}{note}")


def _table(chart: Chart) -> list[str]:
    """A heading, and a line for each bar."""
    keys = ["mean", "min", "max", "stddev"]
    keys = keys if chart.is_ratio or chart.is_reading else ["self", *keys]

    def cells(series: Series, path: Path) -> list[str]:
        count = series.figure(path, "count")
        figures = [chart.readable(series.figure(path, key)) for key in keys]
        return ["-" if count is None else f"{count:,}", *figures]

    lines = [cells(series, path) for path in chart.paths for series in chart.series]
    return _aligned([["count", *keys], *lines], str.rjust)


def _aligned(lines: list[list[str]], justify: Any) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return ["  ".join(map(justify, line, widths)).replace(" ", _BLANK) for line in lines]
