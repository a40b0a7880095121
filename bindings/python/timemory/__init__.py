"""Call-tree profiles of time and memory, shared by the Python and the native code of a process."""

from . import _native

# Importing `typing` would take longer than all of this package.
TYPE_CHECKING = False

__version__ = _native.version

# A name that is imported at its first use, and its module; a sub-module stands for itself.
_LAZY: dict[str, str] = {}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'timemory' has no attribute {name!r}")
        from importlib import import_module

        module = import_module(f".{_LAZY[name]}", __name__)
        globals()[name] = module if _LAZY[name] == name else getattr(module, name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_LAZY})
