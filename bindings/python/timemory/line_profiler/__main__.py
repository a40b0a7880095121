"""The options of line_profiler's command kernprof."""

import argparse
import builtins
import os
from typing import Any

from .. import _native, _recorded, _script
from ..profiler import Profiler, config, dump_stats
from . import LineProfiler


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m timemory.line_profiler",
        usage="%(prog)s [options] script [arguments]",
        description="Measures a script's functions, or the lines of those under @profile.",
    )
    add = parser.add_argument
    add("-l", "--line-by-line", action="store_true", help="lines instead of functions; implies -b")
    add("-b", "--builtin", action="store_true", help="measure only under @profile")
    add("-o", "--outfile", metavar="FILE", help="the default is <script>.lprof, or <script>.prof")
    add("-s", "--setup", metavar="FILE", help="run this first, unmeasured")
    add("-v", "--view", action="store_true", help="print the results too")
    add("-c", "--component", default="wall_clock", metavar="NAME", help="the default is wall_clock")
    add("-p", "--num-preallocated", type=int, metavar="N", help="has no effect")
    return parser


def _builtins(by_line: bool, component: str) -> dict[str, object]:
    config.include_line = config.include_filename = config.full_filepath = True
    return {"profile": LineProfiler(component=component) if by_line else Profiler(component)}


def main(words: list[str] | None = None) -> None:
    parser = _parser()
    options, command = _script.parse(parser, words, ("-s", "--setup", "-o", "--outfile"))
    name = os.path.basename(command[command[0] == "-m"])
    default = name + (".lprof" if options.line_by_line else ".prof")
    path = _script.writable(parser, options.outfile or default)
    profiler: Any = None

    def save() -> None:
        if isinstance(profiler, LineProfiler):
            profiler.dump_stats(path)
        elif profiler:
            dump_stats(path, options.component)
        else:
            return
        print(f"Wrote profile results to {options.outfile or default}")
        if options.view and isinstance(profiler, LineProfiler):
            profiler.print_stats()
        elif options.view:
            import pstats

            pstats.Stats(path).sort_stats("cumulative").print_stats()

    _native.setting_offer("cout_output", "off")
    _script.prepare(command, options.setup, save)
    is_builtin = options.line_by_line or options.builtin
    try:
        _recorded.unit_of(options.component)
    except ValueError as error:
        parser.error(str(error))
    if is_builtin:
        _script.offer_builtins(_builtins, options.line_by_line, options.component)
    profiler = (vars(builtins) if is_builtin else _builtins(False, options.component))["profile"]
    _script.run(command, None if is_builtin else profiler)


if __name__ == "__main__":
    # Children find a function by its module, and this one is about to lose the name __main__.
    from . import __main__ as importable

    importable.main()
