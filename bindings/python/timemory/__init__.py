"""Call-tree profiles of time and memory, shared by the Python and the native code of a process."""

from . import _native

# Importing `typing` would take longer than all of this package.
TYPE_CHECKING = False

__version__ = _native.version

# A name that is imported at its first use, and its module; a sub-module stands for itself.
_LAZY: dict[str, str] = {
    "Profile": "analysis",
    "load": "analysis",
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
}

if TYPE_CHECKING:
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
    from ._settings import settings as settings
    from .analysis import Profile as Profile
    from .analysis import load as load
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'timemory' has no attribute {name!r}")
        from importlib import import_module

        module = import_module(f".{_LAZY[name]}", __name__)
        globals()[name] = module if _LAZY[name] == name else getattr(module, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})
