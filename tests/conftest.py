"""End-to-end tests. They run against the build that the variable BUILD names."""

import fcntl
import functools
import hashlib
import os
import sys
from pathlib import Path

import harness
import pytest

# Or each worker of each run would parse and rewrite all tests again.
sys.dont_write_bytecode = False


def pytest_runtest_setup(item):
    marker = item.get_closest_marker("unsanitized")
    if marker and harness.SANITIZER:
        pytest.skip(f"under a sanitizer: {marker.args[0]}")
    if harness.SANITIZER == "thread" and item.get_closest_marker("single_threaded"):
        pytest.skip("under ThreadSanitizer: it has one thread")


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """A temporary folder that all of pytest's workers see."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session")
def compiled(shared_folder):
    """compiled(source, flags, link) builds once for all workers, so leave its result as it is."""

    @functools.cache
    def build(source, flags, link):
        digest = hashlib.sha256(repr((source, flags, link)).encode()).hexdigest()[:16]
        output = shared_folder / f"program-{digest}" / source.stem
        output.parent.mkdir(exist_ok=True)
        with open(output.parent.with_suffix(".lock"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not output.exists():
                harness.compile_program(source, output, flags, link)
        return output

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
