"""The --timemory-* options for argparse. Each takes effect as it is parsed, and for good."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable
from typing import Any

from . import _native, _settings
from ._settings import FLAG_WORDS

__all__ = [
    "add_args_and_parse",
    "add_args_and_parse_known",
    "add_arguments",
    "parse_args",
    "parse_known_args",
    "timemory_argparse",
]

_PREFIX = "--timemory-"
_COMMAND = "timemory-config"
_METAVARS = {"flag": "on|off", "integer": "N", "real": "NUMBER", "percent": "PERCENT"}


def _option_of(name: str) -> str:
    return _PREFIX + name.replace("_", "-")


class _Apply(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: Any,
        option_string: str | None = None,
    ) -> None:
        name = self.dest.removeprefix("timemory_")
        if self.metavar == _METAVARS["flag"] and values.strip().lower() not in ["", *FLAG_WORDS]:
            raise argparse.ArgumentError(
                self, f"{values!r} is neither on nor off; write {_option_of(name)}=on before it"
            )
        try:
            _settings.override(name, values)
        except ValueError as error:
            raise argparse.ArgumentError(self, str(error)) from None
        is_setting = name not in ("args", "config")
        setattr(namespace, self.dest, getattr(_settings.settings, name) if is_setting else values)


def _add(group: Any, name: str, kind: str, description: str, *more: str) -> None:
    group.add_argument(
        *more,
        _option_of(name),
        action=_Apply,
        default=argparse.SUPPRESS,
        metavar=_METAVARS.get(kind, "TEXT"),
        help=description.replace("%", "%%"),
        **({"nargs": "?", "const": "on"} if kind in ("flag", "reserved") else {}),
    )


def _add_all(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("timemory")
    try:
        _add(group, "config", "text", "Config files to read", "-C")
    except argparse.ArgumentError:  # the program has a -C of its own
        _add(group, "config", "text", "Config files to read")
    _add(group, "args", "text", 'Several settings, as in "max_depth=3 flat_profile"')
    for name, kind, description, _ in _native.setting_table():
        _add(group, name.lower(), kind, description)
    for name in _settings.switches():
        _add(group, name, "flag", argparse.SUPPRESS)
    for name in _settings.RESERVED:
        _add(group, name, "reserved", argparse.SUPPRESS)


def _holder(parser: argparse.ArgumentParser, subparser: Any) -> argparse.ArgumentParser:
    if not isinstance(parser, argparse.ArgumentParser):
        raise TypeError(f"expected an ArgumentParser, not {type(parser).__name__}")
    if not subparser:
        return parser
    # A parser may have only one set of sub-commands, and has no public way to ask for it.
    present = (each for each in parser._actions if isinstance(each, argparse._SubParsersAction))
    commands = next(present, None) or parser.add_subparsers()
    holder: argparse.ArgumentParser = commands.add_parser(
        _COMMAND, help="timemory's settings", allow_abbrev=False
    )
    return holder


def add_arguments(
    parser: argparse.ArgumentParser, subparser: bool = True
) -> argparse.ArgumentParser:
    """Adds every option: under the sub-command timemory-config, or to the parser itself."""
    _add_all(_holder(parser, subparser))
    return parser


timemory_argparse = add_arguments


def _respell(word: str, following: str | None, holder: argparse.ArgumentParser) -> str:
    """Makes argparse read an option as the library's own parser does."""
    option, equals, value = word.partition("=")
    name = option.removeprefix(_PREFIX).lower().replace("-", "_")
    kind = _settings.type_of(name) if option.startswith(_PREFIX) else None
    if not kind:
        return word
    if kind == "flag":
        if _option_of(name) not in holder._option_string_actions:  # a tag's, or a plug-in's
            _add(holder, name, kind, argparse.SUPPRESS)
        if not equals and (following or "").strip().lower() not in FLAG_WORDS:
            return f"{_option_of(name)}=on"
    return _option_of(name) + equals + value


def _prepare(
    parser: argparse.ArgumentParser | None, subparser: bool | None, args: Iterable[str] | None
) -> tuple[argparse.ArgumentParser, list[str]]:
    words = sys.argv[1:] if args is None else list(args)
    if isinstance(args, str) or not all(isinstance(word, str) for word in words):
        raise TypeError("args must be a list of str")
    parser = argparse.ArgumentParser(allow_abbrev=False) if parser is None else parser
    end = words.index("--") if "--" in words else len(words)
    holder = _holder(parser, _COMMAND in words[:end] if subparser is None else subparser)
    _add_all(holder)
    for i in range(end):
        words[i] = _respell(words[i], words[i + 1] if i + 1 < end else None, holder)
    return parser, words


def add_args_and_parse(
    parser: argparse.ArgumentParser | None = None,
    subparser: bool | None = None,
    args: Iterable[str] | None = None,
) -> argparse.Namespace:
    """Adds the options and parses. By default the word timemory-config may be there or not."""
    parser, words = _prepare(parser, subparser, args)
    return parser.parse_args(words)


def add_args_and_parse_known(
    parser: argparse.ArgumentParser | None = None,
    subparser: bool | None = None,
    args: Iterable[str] | None = None,
) -> argparse.Namespace:
    """The same, but leaves the words that are not known in sys.argv, for another parser."""
    parser, words = _prepare(parser, subparser, args)
    namespace, sys.argv[1:] = parser.parse_known_args(words)
    return namespace


def parse_args(args: Iterable[str] | argparse.Namespace | None = None) -> argparse.Namespace:
    """Parses a command line of these options alone. What is parsed already is returned."""
    return args if isinstance(args, argparse.Namespace) else add_args_and_parse(args=args)


def parse_known_args(args: Iterable[str] | None = None) -> tuple[argparse.Namespace, list[str]]:
    """Applies these options, and returns their values and the other words, --help among them."""
    quiet = argparse.ArgumentParser(allow_abbrev=False, add_help=False)
    parser, words = _prepare(quiet, False, args)
    return parser.parse_known_args(words)
