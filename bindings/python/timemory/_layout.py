"""Where the native files are."""

import os

_PACKAGE = os.path.dirname(os.path.abspath(__file__))


def prefix() -> str:
    """The folder with bin/ and include/: the package itself in a wheel."""
    if os.path.isdir(os.path.join(_PACKAGE, "bin")):
        return _PACKAGE
    return os.path.normpath(os.path.join(_PACKAGE, "../../../.."))


def command(name: str = "timemory") -> str:
    return os.path.join(prefix(), "bin", name)
