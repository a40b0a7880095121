"""Runs scripts under the interpreters that the build has a package for."""

import functools
import shutil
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
        _precompile(self)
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
def _precompile(interpreter):
    command = [interpreter.executable, "-m", "compileall", "-q", interpreter.site]
    subprocess.run(command, env=harness.environment({}), check=True)


@functools.cache
def _address_sanitizer():
    command = [harness.cached("CMAKE_C_COMPILER"), "-print-file-name=libasan.so"]
    return subprocess.check_output(command, text=True).strip()


def _configured():
    if harness.cached("TIMEMORY_BUILD_PYTHON") == "OFF":
        return []
    return list(filter(None, harness.cached("TIMEMORY_PYTHON_EXECUTABLES").split(";")))


def _describe(name):
    question = "import sys; print(*sys.version_info[:2], sys.executable)"
    major, minor, path = subprocess.check_output([name, "-Sc", question], text=True).split(" ", 2)
    return Interpreter(path.strip(), (int(major), int(minor)))


def _skipped(name, reason):
    return pytest.param(None, id=name, marks=pytest.mark.skip(reason=reason))


def parameters(interpreters):
    found = [pytest.param(each, id="{}.{}".format(*each.version)) for each in interpreters]
    return found or [_skipped("none", "the build has no Python package")]


# The first has the packages of tests/requirements.txt.
INTERPRETERS = [
    each for each in map(_describe, filter(shutil.which, _configured())) if each.site.exists()
]
ABSENT = [
    _skipped("absent", f"there is no {name}; `make test` makes it with micromamba")
    for name in _configured()
    if not shutil.which(name)
]
