"""What timemory-plotter and timemory-analyze share."""

import html
import os
import re
import signal
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

TROUBLE = 2

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class Command:
    """Turns bad input into one line each on stderr, and in the end into the exit status."""

    def __init__(self, name: str, stops_at_failure: bool) -> None:
        self._name = name
        self._stops_at_failure = stops_at_failure
        self._status = 0
        self._paths: set[str] = set()

    def run(self, work: Callable[[], None]) -> int:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: self._say(message)
                work()
                sys.stdout.flush()
        except BrokenPipeError:  # the reader has seen enough; so must the flush at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (OSError, ValueError, ModuleNotFoundError) as error:
            self._fail(error)
        except KeyboardInterrupt:
            return 128 + signal.SIGINT
        return self._status

    def each(self, items: Iterable[_Item], step: Callable[[_Item], _Result]) -> Iterator[_Result]:
        """The results of the steps that succeed."""
        for item in items:
            try:
                yield step(item)
            except (OSError, ValueError) as error:
                if self._stops_at_failure or isinstance(error, BrokenPipeError):
                    raise
                self._fail(error)

    def new_path(self, stem: str, ending: str) -> str:
        """Numbered if this command has used the name. It is no link; its folder exists."""
        path, number = stem + ending, 1
        while path in self._paths:
            number += 1
            path = f"{stem}-{number}{ending}"
        self._paths.add(path)
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        if os.path.islink(path):
            os.remove(path)
        return path

    def _fail(self, error: Exception) -> None:
        self._say(error)
        self._status = TROUBLE

    def _say(self, message: object) -> None:
        for line in str(message).splitlines():
            print(f"{self._name}: {printable(line)}", file=sys.stderr)


def printable(text: str) -> str:
    """With control characters spelt out."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def stem_of(path: str) -> str:
    return re.sub(r"(\.tree)?\.(json|xml|tim)$", "", os.path.basename(os.path.abspath(path)))


def echo_dart(path: str, kind: str) -> None:
    """CTest attaches the file to the test's result."""
    name = html.escape(printable(os.path.basename(path)))
    # CTest takes the path as it stands, without resolving entities.
    place = printable(os.path.abspath(path))
    print(f'<DartMeasurementFile name="{name}" type="{kind}">{place}</DartMeasurementFile>')
