"""End-to-end tests. They run against the build that the variable BUILD names."""

import functools
from pathlib import Path

import harness
import pytest


def pytest_runtest_setup(item):
    marker = item.get_closest_marker("unsanitized")
    if marker and harness.SANITIZER:
        pytest.skip(f"under a sanitizer: {marker.args[0]}")


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    @functools.cache
    def build(source, flags, link):
        output = tmp_path_factory.mktemp("program") / source.stem
        return harness.compile_program(source, output, flags, link)

    return build


@pytest.fixture
def program(compiled, request):
    """program("name.c") builds that file from the programs folder beside the test, once."""

    def build(name, flags=(), link=harness.LINK_SHARED):
        return compiled(Path(request.path).parent / "programs" / name, tuple(flags), tuple(link))

    return build


@pytest.fixture
def run(tmp_path):
    """run(program, *arguments, env={...}) in the test's own folder; see harness.run_program."""
    return functools.partial(harness.run_program, tmp_path)
