"""The cell magic %%timemory."""

import argparse
import ast
import itertools
import shlex
import threading
from types import CodeType
from typing import Any, NoReturn

from . import _native
from ._components import names
from ._extras import require
from .analysis import load
from .bundle import marker
from .profiler import Profiler
from .trace import Tracer

_VALUE = "_timemory_cell_value"
_runs = itertools.count(1)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise require("IPython.core.error", "notebook").UsageError(f"%%timemory: {message}")


_parser = _Parser("%%timemory", description="Shows the profile of this cell.", add_help=False)
_add = _parser.add_argument
_add("-c", "--components", nargs="+", action="extend", metavar="NAME", help="else wall_clock")
_add("-l", "--lines", action="store_true", help="measure lines instead of functions")
_add("-o", "--output", metavar="VARIABLE", help="keep the Profile in this variable")
_add("-q", "--quiet", action="store_true", help="show no report")


def load_ipython_extension(shell: Any) -> None:
    """For `%load_ext timemory`."""

    @require("IPython.core.magic", "notebook").no_var_expand  # type: ignore[untyped-decorator]
    def timemory(line: str, cell: str) -> object:
        return _profile_cell(shell, _parse(line), cell)

    timemory.__doc__ = _parser.format_help()
    shell.register_magic_function(timemory, "cell")


def _parse(line: str) -> argparse.Namespace:
    try:
        options = _parser.parse_args(shlex.split(line, comments=True))
    except ValueError as error:
        _parser.error(str(error))
    options.components = names(options.components or ()) or ["wall_clock"]
    for name in options.components:
        if not _native.component_find(name):
            _parser.error(f"there is no component '{name}'")
    if options.output is not None and not options.output.isidentifier():
        _parser.error(f"'{options.output}' cannot be a variable")
    if not _native.is_enabled():
        _parser.error("timemory is disabled, or has been finalized")
    if _native.setting_get("file_output") == "false":
        _parser.error("the profile is read from its file, and TIMEMORY_FILE_OUTPUT is off")
    return options


def _compile(shell: Any, cell: str) -> CodeType:
    """A last expression is kept as the cell's value."""
    source = shell.transform_cell(cell)
    name = shell.compile.cache(source, shell.execution_count)  # for tracebacks, and for --lines
    tree = shell.transform_ast(shell.compile.ast_parse(source, name))
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        kept = ast.Assign([ast.Name(_VALUE, ast.Store())], last.value)
        tree.body[-1] = ast.fix_missing_locations(ast.copy_location(kept, last))
    code: CodeType = shell.compile(tree, name, "exec")
    return code


def _kernel_threads() -> list[int]:
    """Their waiting for messages would be the largest part of a profile."""

    def is_the_kernels(thread: threading.Thread) -> bool:
        owner = getattr(thread, "_target", None) or type(thread)
        package = str(getattr(owner, "__module__", "")).partition(".")[0]
        # ipykernel hides its threads from debuggers in this way.
        return package in ("IPython", "ipykernel") or getattr(thread, "pydev_do_not_trace", False)

    others = (each for each in threading.enumerate() if each is not threading.current_thread())
    return [each.ident for each in others if each.ident and is_the_kernels(each)]


def _profile_cell(shell: Any, options: argparse.Namespace, cell: str) -> object:
    code = _compile(shell, cell)
    variables = shell.user_global_ns, shell.user_ns
    label = f"%%timemory {next(_runs)}"
    profiler = (Tracer if options.lines else Profiler)(options.components)
    _native.mute_threads(*_kernel_threads())
    were_nested = _native.nest_lines(True)  # or they would be outside the cell's region
    try:
        with marker(options.components, key=label), profiler:
            exec(code, *variables)
    finally:
        _native.nest_lines(were_nested)
        _native.mute_threads()  # an ident may be used again
        value = shell.user_ns.pop(_VALUE, None)
        profile = load(_native.run_folder(), under=label)
        if options.output:
            shell.user_ns[options.output] = profile
        if not options.quiet:
            require("IPython.display", "notebook").display(profile)
    return value
