"""Prints what a build needs to use this package's libtimemory."""

import argparse
import os
import shlex

from . import __version__
from ._locations import BIN, CMAKE, INCLUDE, LIB

_OPTIONS = [
    ("--cflags", "the compiler's flags", shlex.quote(f"-I{INCLUDE}")),
    ("--libs", "the linker's flags", shlex.join([f"-L{LIB}", f"-Wl,-rpath,{LIB}", "-ltimemory"])),
    ("--cmake-dir", "the value for timemory_DIR", CMAKE),
    ("--pkg-config-dir", "the entry for PKG_CONFIG_PATH", os.path.join(LIB, "pkgconfig")),
    ("--bin-dir", "the folder of the `timemory` command", BIN),
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m timemory", description=__doc__)
    parser.add_argument("--version", action="version", version=__version__)
    for option, meaning, answer in _OPTIONS:
        parser.add_argument(
            option, help=meaning, dest="answers", action="append_const", const=answer
        )
    answers = parser.parse_args().answers
    if not answers:
        parser.error("say what to print")
    print(*answers)


if __name__ == "__main__":
    main()
