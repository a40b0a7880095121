"""The commands `python -m timemory.profiler` and `python -m timemory.trace`."""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Callable
from typing import Any

from . import _native, _script
from ._components import names
from ._profiler_config import Config
from ._profiling import Inert, Switch
from ._recorded import dump_stats
from ._settings import FLAG_WORDS

_FLAGS = [
    ("-a", "--include-args", "include_args", "put the arguments into labels"),
    ("-l", "--include-line", "include_line", "put the line number into labels"),
    ("-f", "--include-file", "include_filename", "put the file's name into labels"),
    ("-F", "--full-filepath", "full_filepath", "with -f, its whole path"),
]
_PATTERNS = [
    ("--skip-funcs", "skip_functions", "leave out the functions that match"),
    ("--skip-files", "skip_filenames", "leave out the files that match"),
    ("--only-funcs", "only_functions", "measure only the functions that match"),
    ("--only-files", "only_filenames", "measure only the files that match"),
]


def _flag(text: str) -> bool:
    if (word := text.strip().lower()) in FLAG_WORDS:
        return FLAG_WORDS[word]
    raise argparse.ArgumentTypeError(f"{text!r} is neither on nor off")


def _pattern(text: str) -> str:
    try:
        return re.compile(text).pattern
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no regular expression: {error}") from None


def _parser(module: str, description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"python -m timemory.{module}",
        usage="%(prog)s [options] -- (script | -m module | -c code) [arguments]",
        description=description,
    )
    add = parser.add_argument
    flag: dict[str, Any] = {"nargs": "?", "const": True, "type": _flag, "metavar": "BOOL"}
    many: dict[str, Any] = {"nargs": "+", "action": "extend"}
    add("-c", "--components", **many, default=[], metavar="NAME", help="the default is wall_clock")
    add("-d", "--output-dir", metavar="DIR", help="the default is timemory-<script>-output")
    add("--pstats", metavar="FILE", help="also save the first component for the module pstats")
    add("-b", "--builtin", **flag, help="measure only under @profile, which needs no import")
    add("-s", "--setup", metavar="FILE", help="run this first, unmeasured")
    for letter, option, name, text in _FLAGS:
        add(letter, option, **flag, dest=name, help=text)
    if module == "profiler":
        add(
            "-m",
            "--max-stack-depth",
            type=int,
            metavar="N",
            help="deeper calls stay in their caller",
        )
        add("--trace-c", **flag, help="measure built-in functions too")
    for option, name, text in _PATTERNS:
        add(option, **many, type=_pattern, dest=name, metavar="REGEX", help=text)
    add(
        "-v", "--verbosity", type=int, nargs="?", const=1, metavar="N", help="list what is measured"
    )
    return parser


def _builtins(
    kind: Callable[[list[str]], Switch], components: list[str], config: Config
) -> dict[str, object]:
    vars(sys.modules[kind.__module__].config).update(vars(config))
    return {"profile": kind(components), "noprofile": Inert()}


def main(
    kind: Callable[[list[str]], Switch], config: Config, description: str, words: list[str] | None
) -> None:
    parser = _parser(kind.__module__.rpartition(".")[2], description)
    path_options = ("-s", "--setup", "-d", "--output-dir", "--pstats")
    options, command = _script.parse(parser, words, path_options)
    components = names(options.components)
    if options.pstats:
        options.include_line = options.include_filename = options.full_filepath = True
        options.pstats = _script.writable(parser, options.pstats)
    for name, value in vars(options).items():
        if value is not None and hasattr(config, name):
            setattr(config, name, value)
    if options.output_dir:
        _native.setting_override("output_path", options.output_dir)

    def save() -> None:
        if options.pstats:
            dump_stats(options.pstats, *components[:1])

    _script.prepare(command, options.setup, save)
    if options.builtin:
        _script.offer_builtins(_builtins, kind, components, config)
    _script.run(command, None if options.builtin else kind(components))
