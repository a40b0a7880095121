import shutil
from pathlib import Path

import pytest
from python.package import command, timemory  # noqa: F401
from python.pythons import ABSENT, INTERPRETERS, Python, parameters
from report.views import act  # noqa: F401


@pytest.fixture(params=parameters(INTERPRETERS[:1]))
def python(request, tmp_path):
    """python(source, *arguments, env={...}) runs a script; see pythons.Python."""
    return Python(request.param, tmp_path)


@pytest.fixture(params=parameters(INTERPRETERS) + ABSENT)
def each_python(request, tmp_path):
    """The same, once for each version. Only the standard library is there."""
    return Python(request.param, tmp_path)


@pytest.fixture
def raising(tmp_path):
    """Lets the test's scripts import raising.py."""
    shutil.copy(Path(__file__).with_name("raising.py"), tmp_path)


@pytest.fixture
def library(program):
    """The path of programs/library.c, built as a shared library."""
    return program("library.c", ["-shared", "-fPIC"])
