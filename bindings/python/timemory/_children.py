"""Child processes join their parent's run."""

from __future__ import annotations

import _thread
import os
import sys
import time

from . import _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

# A child that multiprocessing starts afresh unpickles this first, before it has its parent's
# sys.path and main module.
_JOIN = """
import pickle, sys
sys.path.append(home)
from timemory import _children
_children.join(folder, settings, pickle.loads(errands))
"""

# Each gives calls for such a child to make, as (function, arguments).
errand_lists: list[Callable[[], list[tuple[Callable[..., object], tuple[Any, ...]]]]] = []
any_were_started = False
_is_following = False


class _Orders:
    def __reduce__(self) -> tuple[Any, ...]:
        import pickle

        from ._settings import chosen

        global any_were_started
        any_were_started = True
        runs, run = os.path.split(_native.run_folder())
        settings = {name: _native.setting_get(name) for name in chosen()}
        # Relative, since the setting is a pattern and the folders above may look like one.
        settings.update(output_path=os.path.relpath(os.path.dirname(runs)), run_id=run)
        settings.update(auto_output="off")
        return exec, (
            _JOIN,
            {
                "home": os.path.dirname(os.path.dirname(__file__)),
                "folder": os.getcwd(),
                "settings": settings,
                "errands": pickle.dumps([errand for each in errand_lists for errand in each()]),
            },
        )


def join(
    folder: str,
    settings: dict[str, str],
    errands: list[tuple[Callable[..., object], tuple[Any, ...]]],
) -> None:
    os.chdir(folder)
    for name, text in settings.items():
        if text != _native.setting_get(name):
            _native.setting_override(name, text)
    _native.run_folder()  # this resolves the path, before the child can change its directory
    follow()
    _watch_exit()  # a fork server may not have imported this module
    for function, arguments in errands:
        function(*arguments)


def follow() -> None:
    """From now on for the start methods spawn and forkserver, too."""
    global _is_following
    if _is_following:
        return
    _is_following = True
    from multiprocessing import spawn

    original = spawn.get_preparation_data

    def get_preparation_data(name: str) -> dict[str, Any]:
        return {**original(name), "timemory": _Orders()}

    spawn.get_preparation_data = get_preparation_data


def follow_if_used() -> None:
    if "multiprocessing" in sys.modules:
        follow()


_importing_threads: list[int] = []


def import_between_forks(name: str) -> object:
    """The child of a fork in its midst would wait for ever for the module's lock. A program cannot
    foresee that, since it has only used an attribute."""
    _importing_threads.append(_thread.get_ident())
    try:
        __import__(name)
    finally:
        _importing_threads.remove(_thread.get_ident())
    return sys.modules[name]


def _await_imports() -> None:
    """For two seconds at most: such an import may need a lock that the forking thread holds."""
    for _ in range(2000):
        if set(_importing_threads) <= {_thread.get_ident()}:
            return
        time.sleep(0.001)


def _note_fork() -> None:
    global any_were_started
    any_were_started = True


_exit = os._exit


def _finalize_and_exit(status: int) -> NoReturn:
    """The way in which forked children end runs no destructor."""
    if isinstance(status, int):
        _native.finalize_abruptly()
    _exit(status)


def _watch_exit() -> None:
    if os._exit is _exit:
        os._exit = _finalize_and_exit


os.register_at_fork(before=_await_imports, after_in_parent=_note_fork, after_in_child=_watch_exit)
