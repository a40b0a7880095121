"""Where the native files are."""

import os

from . import _locations


def command() -> str:
    return os.path.join(_locations.BIN, "timemory")


def get_include() -> str:
    """The folder for `-I`, which holds timemory/timemory.h."""
    return _locations.INCLUDE


def get_library_dir() -> str:
    """The folder for `-L` and the run path, which holds libtimemory.so and pkgconfig/."""
    return _locations.LIB


def get_cmake_dir() -> str:
    """The value of `timemory_DIR` for `find_package(timemory)`."""
    return _locations.CMAKE
