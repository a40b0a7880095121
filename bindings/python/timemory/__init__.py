"""Call-tree profiles of time and memory, shared by the Python and the native code of a process."""

import sys

from . import _children as _children
from . import _native

if sys.version_info < (3, 11):
    from . import _daemons as _daemons

# Importing `typing` would take longer than all of this package.
TYPE_CHECKING = False

__version__ = _native.version

# A name that is imported at its first use, and its module; a sub-module stands for itself.
_LAZY: dict[str, str] = {
    "Profile": "analysis",
    "load": "analysis",
    "load_ipython_extension": "_notebook",
    "get_cmake_dir": "_layout",
    "get_include": "_layout",
    "get_library_dir": "_layout",
    "disable": "_lifecycle",
    "enable": "_lifecycle",
    "enabled": "_lifecycle",
    "finalize": "_lifecycle",
    "init": "_lifecycle",
    "initialize": "_lifecycle",
    "is_enabled": "_lifecycle",
    "timemory_finalize": "_lifecycle",
    "timemory_init": "_lifecycle",
    "toggle": "_lifecycle",
    "settings": "_settings",
    "clear": "_results",
    "get": "_results",
    "get_text": "_results",
    "size": "_results",
    "disable_signal_detection": "_signals",
    "enable_signal_detection": "_signals",
    "set_exit_action": "_signals",
    "mpi_finalize": "_mpi",
    "mpi_init": "_mpi",
    "manager": "_manager",
    "add_arguments": "options",
    "timemory_argparse": "options",
    "version": "_native",
    "declare_work": "_native",
    "start_mallocp": "_native",
    "start_mpip": "_native",
    "start_ncclp": "_native",
    "start_ompt": "_native",
    "stop_mallocp": "_native",
    "stop_mpip": "_native",
    "stop_ncclp": "_native",
    "stop_ompt": "_native",
    "component": "component",
    "hardware_counters": "hardware_counters",
    "options": "options",
    "storage": "storage",
    "units": "units",
    "bundle": "bundle",
    "line_profiler": "line_profiler",
    "profiler": "profiler",
    "region": "region",
    "trace": "trace",
    "util": "util",
    "marker": "bundle",
    "auto_timer": "bundle",
    "FILE": "_labels",
    "FUNC": "_labels",
    "LINE": "_labels",
}

if TYPE_CHECKING:
    from . import bundle as bundle
    from . import component as component
    from . import hardware_counters as hardware_counters
    from . import line_profiler as line_profiler
    from . import options as options
    from . import profiler as profiler
    from . import region as region
    from . import storage as storage
    from . import trace as trace
    from . import units as units
    from . import util as util
    from ._labels import FILE as FILE
    from ._labels import FUNC as FUNC
    from ._labels import LINE as LINE
    from ._layout import get_cmake_dir as get_cmake_dir
    from ._layout import get_include as get_include
    from ._layout import get_library_dir as get_library_dir
    from ._lifecycle import disable as disable
    from ._lifecycle import enable as enable
    from ._lifecycle import enabled as enabled
    from ._lifecycle import finalize as finalize
    from ._lifecycle import init as init
    from ._lifecycle import initialize as initialize
    from ._lifecycle import is_enabled as is_enabled
    from ._lifecycle import timemory_finalize as timemory_finalize
    from ._lifecycle import timemory_init as timemory_init
    from ._lifecycle import toggle as toggle
    from ._manager import manager as manager
    from ._mpi import mpi_finalize as mpi_finalize
    from ._mpi import mpi_init as mpi_init
    from ._native import declare_work as declare_work
    from ._native import start_mallocp as start_mallocp
    from ._native import start_mpip as start_mpip
    from ._native import start_ncclp as start_ncclp
    from ._native import start_ompt as start_ompt
    from ._native import stop_mallocp as stop_mallocp
    from ._native import stop_mpip as stop_mpip
    from ._native import stop_ncclp as stop_ncclp
    from ._native import stop_ompt as stop_ompt
    from ._native import version as version
    from ._notebook import load_ipython_extension as load_ipython_extension
    from ._results import clear as clear
    from ._results import get as get
    from ._results import get_text as get_text
    from ._results import size as size
    from ._settings import settings as settings
    from ._signals import disable_signal_detection as disable_signal_detection
    from ._signals import enable_signal_detection as enable_signal_detection
    from ._signals import set_exit_action as set_exit_action
    from .analysis import Profile as Profile
    from .analysis import load as load
    from .bundle import auto_timer as auto_timer
    from .bundle import marker as marker
    from .options import add_arguments as add_arguments
    from .options import timemory_argparse as timemory_argparse
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'timemory' has no attribute {name!r}")
        module = _children.import_between_forks(f"{__name__}.{_LAZY[name]}")
        globals()[name] = module if _LAZY[name] == name else getattr(module, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})
