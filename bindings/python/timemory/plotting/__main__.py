"""timemory-plotter: a bar chart for each metric of each file."""

import argparse
import math
import os
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .._analysis_commands import Command, echo_dart, printable, stem_of
from .._extras import require
from .._report_rows import by_metric, with_open_laps
from ..analysis import load
from ._chart import Chart, Series
from ._drawing import Style, draw

_NAME = "timemory-plotter"
_IMAGE_TYPES = "png jpeg jpg svg pdf eps ps tiff tif webp".split()


@dataclass
class _Picture:
    """A chart for each metric, to be named after `stem`."""

    stem: str
    title: str | None
    metrics: dict[str, list[Series]]


def _between(kind: Callable[[str], float], least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= kind(text) <= most:
            raise argparse.ArgumentTypeError(f"{text} is not between {least} and {most}")
        return kind(text)

    return number


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(_NAME, description="Draws bar charts of profiles.")
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a JSON file, or any path of 'timemory report'")
    add("-f", "--files", nargs="+", action="extend", default=[], metavar="PATH", help="the same")
    add("-t", "--titles", nargs="+", default=[], metavar="TITLE", help="one for all, or one each")
    add("-o", "--output-dir", default=".", metavar="DIR", help="empty is beside each file")
    add("-d", "--display", action="store_true", help="also show the charts in windows")
    several = parser.add_mutually_exclusive_group().add_argument
    several("-c", "--combine", action="store_true", help="put the files' bars in one chart")
    several("--plot-max", nargs="?", const="max", metavar="NAME", help="chart their largest totals")
    add("-T", "--table", action="store_true", help="put the statistics beside the bars")
    add("-e", "--echo-dart", action="store_true", help="name each image to CTest")
    add("--min-percent", type=_between(float, 0, 100), default=0, metavar="P",
        help="leave out regions below this share of the largest")  # fmt: skip
    add("--img-dpi", type=_between(int, 10, 1200), default=100, metavar="DPI")
    add("--img-size", type=_between(int, 100, 16000), nargs=2, metavar=("W", "H"), help="in pixels")
    add("--img-type", type=str.lower, choices=_IMAGE_TYPES, default="png")
    add("--log-x", action="store_true", help="a logarithmic scale")
    add("--font-size", type=_between(float, 2, 72), default=10, metavar="POINTS")
    add("--exit-on-failure", action="store_true", help="stop at the first bad file")
    options = parser.parse_args(arguments)
    options.paths = options.files + options.paths
    if not options.paths:
        parser.error("name a file, as in: -f timemory-<program>-output/wall.json")
    if len(options.titles) not in (0, 1, len(options.paths)):
        parser.error("--titles needs one title, or one for each file")
    return options


class _Plotter:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.command = Command(_NAME, options.exit_on_failure)
        self.style = Style(
            options.img_dpi, options.img_size, options.font_size, options.log_x, options.table
        )

    def plot_all(self) -> None:
        options = self.options
        matplotlib = require("matplotlib", "plot")
        warnings.filterwarnings("ignore", "Glyph .* missing")
        pictures = self.command.each(range(len(options.paths)), self.read)
        if options.combine or options.plot_max:
            pictures = iter([self.join(list(pictures))])
        with matplotlib.rc_context(self.style.settings()):
            images = [image for each in self.command.each(pictures, self.plot) for image in each]
            if options.display and images:
                self.display()

    def read(self, number: int) -> _Picture:
        path, titles = self.options.paths[number], self.options.titles
        name = titles[number] if len(titles) > 1 else path
        recorded = with_open_laps(load(path).rows)
        if not recorded:
            raise ValueError(f"{path}: no region was recorded")
        metrics = {
            metric: [Series.of(name, rows)]
            for metric, rows in by_metric(recorded).items()
            if metric != "timestamp"
        }
        folder = self.options.output_dir or os.path.dirname(os.path.abspath(path))
        title = titles[number % len(titles)] if titles else None
        return _Picture(os.path.join(folder, stem_of(path)), title or _brief(path), metrics)

    def join(self, pictures: list[_Picture]) -> _Picture:
        metrics: dict[str, list[Series]] = {}
        for picture in pictures:
            for metric, series in picture.metrics.items():
                metrics.setdefault(metric, []).extend(series)
        name, titles = self.options.plot_max, self.options.titles
        title = titles[0] if len(titles) == 1 else None
        if name:
            metrics = {metric: [_largest(series)] for metric, series in metrics.items()}
            title = title or f"The largest of {len(pictures)} profiles"
        folder = os.path.dirname(pictures[0].stem) if pictures else ""
        return _Picture(os.path.join(folder, name or "combined"), title, metrics)

    def plot(self, picture: _Picture) -> list[str]:
        options, images = self.options, []
        for metric, series in picture.metrics.items():
            chart = Chart(picture.title or metric, metric, series, options.min_percent)
            if not chart.paths:
                raise ValueError(f"{picture.title}: the regions are too deep for a chart")
            if options.display:
                figure = require("matplotlib.pyplot", "plot").figure()
            else:
                figure = require("matplotlib.figure", "plot").Figure()
            draw(figure, chart, self.style)
            stem = _stem_for(metric, picture.stem) if len(picture.metrics) > 1 else picture.stem
            images.append(self.command.new_path(stem, f".{options.img_type}"))
            figure.savefig(images[-1], dpi=options.img_dpi, format=options.img_type)
            if options.echo_dart:
                echo_dart(images[-1], _dart_type(options.img_type))
            else:
                print(printable(images[-1]))
        return images

    def display(self) -> None:
        pyplot = require("matplotlib.pyplot", "plot")
        try:
            if not _has_screen():
                raise ValueError("--display needs a screen, and a toolkit such as Tk")
            pyplot.show()
        finally:
            pyplot.close("all")


def _has_screen() -> bool:
    """Without one, pyplot settles for drawing into files, and shows nothing without a word."""
    return str(require("matplotlib", "plot").get_backend()).lower() != "agg"


def _stem_for(metric: str, stem: str) -> str:
    """A file that is named after its component does not get that name twice."""
    part = f".{metric}.".removeprefix(f".{os.path.basename(stem)}.").strip(".")
    return f"{stem}." + re.sub(r"[^\w.-]", "_", part)[:80] if part else stem


def _brief(path: str) -> str:
    return os.path.join(*os.path.abspath(path).split(os.sep)[-2:])


def _dart_type(image_type: str) -> str:
    return {"png": "image/png", "jpeg": "image/jpeg", "jpg": "image/jpeg"}.get(image_type, "file")


def _largest(series: list[Series]) -> Series:
    rows = {path: row for each in series for path, row in each.rows.items()}
    for path in rows:
        candidates = (each.rows[path] for each in series if path in each.rows)
        rows[path] = max(
            candidates, key=lambda row: -math.inf if row["sum"] is None else row["sum"]
        )
    return Series("", rows)


def main(arguments: Sequence[str] | None = None) -> int:
    plotter = _Plotter(_parse(arguments))
    return plotter.command.run(plotter.plot_all)


if __name__ == "__main__":
    sys.exit(main())
