"""Runs scripts under the interpreters that the build has a package for."""

import functools
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

import harness
import pytest


@dataclass(frozen=True)
class Interpreter:
    executable: str
    version: tuple

    @property
    def site(self):
        return harness.LIB / "python{}.{}".format(*self.version) / "site-packages"

    def environment(self, env=None):
        sanitized = {
            "LD_PRELOAD": _address_sanitizer(),
            "ASAN_OPTIONS": "detect_leaks=0",  # the interpreter frees little at its end
            "PYTHONMALLOC": "malloc",
        }
        return {"PYTHONPATH": self.site, **(sanitized if harness.SANITIZER else {}), **(env or {})}


@dataclass
class Python:
    """An interpreter in a test's folder. Options are those of harness.run_program."""

    interpreter: Interpreter
    folder: Path

    def write(self, source, name="script.py"):
        (self.folder / name).write_text(textwrap.dedent(source).lstrip("\n"))
        return name

    def launch(self, *arguments, env=None, **options):
        environment = self.interpreter.environment(env)
        return harness.run_program(
            self.folder, self.interpreter.executable, *arguments, env=environment, **options
        )

    def __call__(self, source, *arguments, **options):
        return self.launch(self.write(source), *arguments, **options)


@functools.cache
def _address_sanitizer():
    command = [harness.cached("CMAKE_C_COMPILER"), "-print-file-name=libasan.so"]
    return subprocess.check_output(command, text=True).strip()


def _built():
    for name in filter(None, harness.cached("TIMEMORY_PYTHON_EXECUTABLES").split(";")):
        question = "import sys; print(*sys.version_info[:2], sys.executable)"
        major, minor, path = subprocess.check_output([name, "-c", question], text=True).split(
            " ", 2
        )
        interpreter = Interpreter(path.strip(), (int(major), int(minor)))
        if interpreter.site.exists():
            yield interpreter


# The first has the packages of tests/requirements.txt.
INTERPRETERS = list(_built())


def parameters(interpreters):
    missing = pytest.param(None, marks=pytest.mark.skip(reason="the build has no Python package"))
    return [pytest.param(each, id="{}.{}".format(*each.version)) for each in interpreters] or [
        missing
    ]
