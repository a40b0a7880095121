"""The optional libraries."""

from importlib import import_module
from typing import Any

# What each extra of pyproject.toml installs. Asked for 'timemory[plot]', a pip that did not install
# this package would fetch the original one of that name.
PACKAGES = {
    "pandas": "pandas",
    "hatchet": "llnl-hatchet 'pandas<4'",
    "plot": "'matplotlib>=3.7'",
    "notebook": "ipython",
    "mpi": "mpi4py",
}


def require(module: str, extra: str) -> Any:
    """Imports the module, or says how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs {error.name}; install it with: pip install {PACKAGES[extra]}",
            name=error.name,
        ) from None
