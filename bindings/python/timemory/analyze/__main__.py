"""timemory-analyze: combines and filters profiles, and writes them as trees, graphs and tables."""

import argparse
import itertools
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from .._analysis_commands import Command, echo_dart, printable, stem_of
from .._extras import require
from .._hatchet import graph_frame
from .._report_rows import OF_LAPS, Row, by_metric, with_open_laps
from ..analysis import load
from ._combining import FIELDS, by_owner, combine, group
from ._formats import FORMATS, Result
from ._selecting import condition, keep, resolve_metric

_NAME = "timemory-analyze"


def _regular_expression(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"'{text}': {error}") from None


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(_NAME, description="Analyzes profiles with Hatchet.")
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a JSON file, or any path of 'timemory report'")
    add("-f", "--format", nargs="+", action="append", default=[],
        help=f"any of {', '.join(FORMATS)}; the default is tree")  # fmt: skip
    add("-o", "--output", metavar="STEM", help="write files with this stem, or into this folder/")
    add("-M", "--mode", choices=["add", "subtract", "unify", "group"], help="join the inputs")
    add("-m", "--metric", default="sum.inc", help="count, or STATISTIC[.COMPONENT][.inc]")
    add("-s", "--sort", nargs="?", const="descending", choices=["ascending", "descending"],
        help="order tables by the metric")  # fmt: skip
    add("-g", "--group", action="store_true", help="add up the regions whose field is equal")
    add("--field", choices=FIELDS, default="name", help="for --group, --search and --match")
    add("--search", type=_regular_expression, metavar="REGEX", help="anywhere in the field")
    add("--match", type=_regular_expression, metavar="REGEX", help="at the start of the field")
    add("--expression", type=condition, help="on the metric, as in 'x > 0.1 && x < 2'")
    add("--select", nargs="+", action="extend", metavar="COMPONENT", help="only these")
    add("--per-thread", action="store_true", help="keep threads, and their ranks, apart")
    add("--per-rank", action="store_true", help="keep ranks apart")
    add("-e", "--echo-dart", action="store_true", help="name each file to CTest")
    add("--exit-on-failure", action="store_true", help="stop at the first bad input")
    options = parser.parse_args(arguments)
    options.formats, after_formats = [], []
    for words in options.format:
        formats = list(itertools.takewhile(FORMATS.__contains__, words))
        if not formats:
            parser.error(f"there is no format '{words[0]}'; choose from {', '.join(FORMATS)}")
        options.formats += formats
        after_formats += words[len(formats) :]
    if after_formats and options.paths:  # their order is lost, and it matters for subtracting
        parser.error(f"there is no format '{after_formats[0]}'; name all paths together")
    options.paths += after_formats
    if not options.paths:
        parser.error("name a path, before the options or after '--'")
    if options.mode == "subtract" and len(options.paths) < 2:
        parser.error("--mode subtract needs two paths or more")
    if options.echo_dart and not options.output:
        parser.error("--echo-dart needs files, so give -o too")
    return options


class _Analyzer:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.command = Command(_NAME, options.exit_on_failure)

    def analyze_all(self) -> None:
        require("hatchet", "hatchet")
        warnings.filterwarnings("ignore", module="hatchet")  # of what pandas will change
        paths, mode = self.options.paths, self.options.mode
        if not mode:
            list(self.command.each(paths, lambda path: self.write([self.read(path)], path)))
            return
        inputs = list(self.command.each(paths, self.read))
        # Without one of them, the result would pass for that of all.
        if len(inputs) == len(paths):
            self.write(inputs, mode)

    def read(self, path: str) -> dict[tuple[int, ...], list[Row]]:
        options = self.options
        by: Any = "thread" if options.per_thread else "rank" if options.per_rank else None
        rows = load(path, by=by, component=options.select).rows
        if not rows:
            raise ValueError(f"{path}: no region was recorded")
        return by_owner(with_open_laps(rows))

    def write(self, inputs: list[dict[tuple[int, ...], list[Row]]], source: str) -> None:
        options = self.options
        try:
            result = self.analyze(inputs)
            texts = {name: FORMATS[name][1](result) for name in options.formats or ["tree"]}
        except RecursionError:
            raise ValueError(f"{source}: the tree is too deep for Hatchet; try --group") from None
        except ValueError as error:
            raise ValueError(f"{source}: {error}") from None
        is_one_of_many = len(options.paths) > 1 and not options.mode
        if not options.output:
            print(f"{printable(source)}\n" * is_one_of_many + "\n".join(texts.values()), end="")
            print(end="\n" * is_one_of_many)
            return
        stem = options.output + f"-{stem_of(source)}" * is_one_of_many
        if options.output.endswith(os.sep) or os.path.isdir(options.output):
            stem = os.path.join(options.output, stem_of(source))
        for name, text in texts.items():
            path = self.command.new_path(stem, FORMATS[name][0])
            with open(path, "w", encoding="utf-8") as file:
                file.write(text)
            if options.echo_dart:
                echo_dart(path, "file")
            else:
                print(printable(path))

    def analyze(self, inputs: list[dict[tuple[int, ...], list[Row]]]) -> Result:
        options = self.options
        measured = by_metric([row for each in inputs for rows in each.values() for row in rows])
        pattern, chosen = resolve_metric(options.metric, list(measured))
        is_unified = options.mode == "unify"
        if is_unified and pattern == "count":
            raise ValueError("counts cannot be shown side by side; try --mode subtract")
        tags = [f"#{number + 1}" for number in range(len(inputs))] if is_unified else [""]
        metrics = [pattern.format(chosen + tag) for tag in tags]
        stacked = ["count" if pattern == "count" else f"sum.{chosen}{tag}" for tag in tags]
        sums = [
            f"sum.{name}{tag}{end}" for name in measured for end in (" (inc)", "") for tag in tags
        ]
        columns = list(dict.fromkeys([*metrics, *sums, *["count"] * (not is_unified)]))
        units = {
            f"{key}.{name}{tag}{end}": rows[0]["unit"]
            for name, rows in measured.items()
            for key, tag, end in itertools.product(("sum", *OF_LAPS), tags, (" (inc)", ""))
        }
        frames = {}
        for owner in sorted({owner for each in inputs for owner in each}):
            rows = combine(options.mode, [each.get(owner, []) for each in inputs])
            is_grouped = options.group or options.mode == "group"
            frame = graph_frame(group(rows, options.field) if is_grouped else rows)
            for column in columns:
                frame.dataframe[column] = frame.dataframe.get(column, float("nan"))
            title = ", ".join(map("{} {}".format, ("rank", "thread"), owner))
            frames[title] = self.filter(frame, metrics, "name" if is_grouped else options.field)
        frames = {title: frame for title, frame in frames.items() if frame is not None}
        if not frames:
            raise ValueError("no region passes the filters")
        return Result(frames, metrics, stacked, columns, units, options.sort)

    def filter(self, frame: Any, metrics: list[str], field: str) -> Any:
        search, match, holds = self.options.search, self.options.match, self.options.expression

        def is_wanted(line: Any) -> bool:
            text = FIELDS[field]([node.frame["name"] for node in line["node"].path()])
            return bool(
                (not search or search.search(text))
                and (not match or match.match(text))
                and (not holds or any(holds(line[metric]) for metric in metrics))
            )

        return keep(frame, is_wanted) if search or match or holds else frame


def main(arguments: Sequence[str] | None = None) -> int:
    analyzer = _Analyzer(_parse(arguments))
    return analyzer.command.run(analyzer.analyze_all)


if __name__ == "__main__":
    sys.exit(main())
