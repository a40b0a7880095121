"""The optional libraries."""

from importlib import import_module
from typing import Any


def require(module: str, extra: str) -> Any:
    """Imports the module, or says how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {error.name}; install it with: pip install 'timemory[{extra}]'",
            name=error.name,
        ) from None
