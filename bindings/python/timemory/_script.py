"""Running a script as the interpreter itself would, for the profilers' commands."""

from __future__ import annotations

import argparse
import atexit
import builtins
import io
import os
import pkgutil
import runpy
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from types import ModuleType, TracebackType
from typing import Any

from . import _children, _native, _profiling
from ._lifecycle import init


def parse(
    parser: argparse.ArgumentParser, words: list[str] | None, path_options: tuple[str, ...]
) -> tuple[argparse.Namespace, list[str]]:
    """The options, and the script with its arguments. Without `--`, that is the first file."""
    words = sys.argv[1:] if words is None else words
    if "--" in words and words[0].startswith("-"):
        end = words.index("--")
        options, command = words[:end], words[end + 1 :]
    else:
        files = (
            index
            for index, word in enumerate(words)
            if (word.endswith(".py") or os.path.isfile(word))
            and not word.startswith("-")
            and not (index and words[index - 1] in path_options)
        )
        end = next(files, len(words))
        options, command = words[:end], words[end:]
    parsed = parser.parse_args(options)
    if not command or command in (["-m"], ["-c"]):
        parser.error("name a script, as in: -- script.py arguments")
    for path in filter(None, [parsed.setup, None if command[0] in ("-m", "-c") else command[0]]):
        if not os.access(path, os.R_OK):
            parser.error(f"cannot open {path!r}")
    return parsed, command


def writable(parser: argparse.ArgumentParser, path: str) -> str:
    """Absolute, since the script may change its directory. A long run must not fail at its end."""
    path = os.path.abspath(path)
    if os.path.isdir(path) or not os.access(os.path.dirname(path), os.W_OK):
        parser.error(f"cannot write {path!r}")
    return path


def prepare(command: list[str], setup: str | None, at_end: Callable[[], None]) -> None:
    """`at_end` runs when the script's threads and children have ended, in this process alone."""
    kind, name = command[0], command[1] if command[0] == "-m" else command[0]
    init([name if kind != "-c" else "python", *command[1 + (kind == "-m") :]])
    pid = os.getpid()

    @atexit.register
    def finish() -> None:
        if os.getpid() == pid:
            _profiling.end_all()
            at_end()

    _children.follow()
    is_file = kind not in ("-m", "-c") and pkgutil.get_importer(kind) is None
    folder = os.path.dirname(os.path.realpath(kind)) if is_file else os.path.abspath(kind)
    has_first = not getattr(sys.flags, "safe_path", sys.flags.isolated)
    if has_first:
        sys.path[0] = {"-m": os.getcwd(), "-c": ""}.get(kind, folder)
    elif not is_file and kind not in ("-m", "-c"):
        sys.path.insert(0, folder)
    if setup:
        runpy.run_path(setup, run_name="__main__")


def offer_builtins(make: Callable[..., dict[str, object]], *arguments: Any) -> None:
    """Also in children that import the script anew."""
    import multiprocessing

    vars(builtins).update(make(*arguments))
    _children.errand_lists.append(lambda: [(offer_builtins, (make, *arguments))])
    # That server would import the script without them.
    multiprocessing.set_forkserver_preload([])


def run(command: list[str], profiler: _profiling.Switch | None) -> None:
    """An exception goes on to the interpreter, which ends in its usual way."""
    main = ModuleType("__main__")
    vars(main).update(__builtins__=builtins, __annotations__={})
    sys.modules["__main__"] = sys.modules["__mp_main__"] = main
    try:
        execute = _load(command, main)
        if profiler:
            _native.await_main()
            profiler.start()
        execute()
    except BaseException:
        _hide_our_frames()
        raise


def _load(command: list[str], main: ModuleType) -> Callable[[], object]:
    kind = command[0]
    run_module = getattr(runpy, "_run_module_as_main")  # noqa: B009 - what the interpreter calls
    sys.argv = [kind, *command[1 + (kind in ("-m", "-c")) :]]
    if kind == "-m":
        return lambda: run_module(command[1])
    if kind == "-c":
        code = compile(command[1], "<string>", "exec", dont_inherit=True)
    elif pkgutil.get_importer(kind) is not None:
        return lambda: run_module("__main__", False)
    else:
        path = os.path.join(os.getcwd(), kind)
        vars(main).update(__file__=path, __cached__=None)
        main.__loader__ = SourceFileLoader("__main__", path)
        with io.open_code(path) as file:
            code = compile(file.read(), path, "exec", dont_inherit=True)
    return lambda: exec(code, vars(main))


def _hide_our_frames() -> None:
    hook = sys.excepthook

    def show(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
        each = frames
        while each and each.tb_frame.f_code.co_filename != __file__:
            each = each.tb_next
        while each and each.tb_frame.f_code.co_filename == __file__:
            frames = each = each.tb_next
        hook(kind, error.with_traceback(frames), frames)

    sys.excepthook = show
