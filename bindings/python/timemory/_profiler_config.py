"""What a profiler measures, and how it labels that."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Sequence
from typing import Any

_PACKAGE = os.path.dirname(__file__) + os.sep
# A range that began inside a measured call would end up beside what it encloses.
_ANNOTATORS = ("/nvtx/nvtx.py", "/nvtx/colors.py", "/torch/cuda/nvtx.py")


class Config:
    """A profiler reads it when it starts."""

    include_args: bool = False
    include_line: bool = False
    include_filename: bool = False
    full_filepath: bool = False
    include_internal: bool = False  # timemory's own functions
    trace_c: bool = False  # built-in functions
    max_stack_depth: int = 65535
    verbosity: int = 0
    # Regular expressions, found anywhere in a function's name or its file's path.
    skip_functions: list[str]
    skip_filenames: list[str]
    only_functions: list[str]
    only_filenames: list[str]

    def __init__(self) -> None:
        self.skip_functions, self.skip_filenames = [], []
        self.only_functions, self.only_filenames = [], []

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith(("skip_", "only_")) and name.endswith(("_functions", "_filenames")):
            value = [value] if isinstance(value, str) else list(value)
            for pattern in value:
                re.search(pattern, "")
        elif not isinstance(getattr(Config, name, None), int):
            raise AttributeError(f"{name!r} is not an option of the profiler")
        elif not isinstance(value, int):
            raise TypeError(f"{name} is a bool or an int, not {value!r}")
        vars(self)[name] = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Config) and vars(self) == vars(other)

    def copy(self) -> Config:
        """A pattern that was appended to a list is checked now, and not in the program's midst."""
        twin = Config()
        for name, value in vars(self).items():
            setattr(twin, name, value)
        return twin

    def accepts(self, function: str, file: str) -> bool:
        is_accepted = (
            (self.include_internal or not (file.startswith(_PACKAGE) or file.endswith(_ANNOTATORS)))
            and not _matches(self.skip_functions, function)
            and not _matches(self.skip_filenames, file)
            and (not self.only_functions or _matches(self.only_functions, function))
            and (not self.only_filenames or _matches(self.only_filenames, file))
        )
        if self.verbosity > (0 if is_accepted else 1):
            verb = "measuring" if is_accepted else "skipping"
            print(f"timemory: {verb} {function} in {file}", file=sys.stderr)
        return is_accepted

    def place(self, file: str, line: int, with_line: bool = False, with_file: bool = False) -> str:
        """As in [solver.py:12], with those of the parts that are switched on."""
        parts = []
        if with_file or self.include_filename:
            parts.append(file if self.full_filepath or with_file else os.path.basename(file))
        if with_line or self.include_line:
            parts.append(str(line))
        return f"[{':'.join(parts)}]" if parts else ""


def _matches(patterns: Sequence[str], text: str) -> bool:
    return any(re.search(pattern, text) for pattern in patterns)
