"""Programs that know nothing of timemory, built for each way of hooking their functions."""

import fcntl
import hashlib
import os
import re
import subprocess
from pathlib import Path

import harness
import pytest

PROGRAMS = Path(__file__).parent / "programs"
SHARED = ["-shared", "-fPIC"]
# By the names that --list gives them. Only Clang makes sleds.
MECHANISMS = {
    "moved": [],
    "pad": ["-fpatchable-function-entry=5"],
    "sled": ["-fxray-instrument", "-fxray-instruction-threshold=1"],
    "hooks": ["-finstrument-functions"],
}

needs_adapter = pytest.mark.skipif(
    not (harness.LIB / "libtimemory-functions.so").exists()
    or not harness.cached("TIMEMORY_HAVE_ZYDIS_4"),
    reason="patching functions needs libelf-dev and libzydis-dev",
)
preloads = pytest.mark.unsanitized("the library is preloaded into programs without its run time")


def build(tmp_path_factory, compiler, source, *flags, name=None):
    """Compiles programs/`source` at -O2 with "gcc" or "clang", without a sanitizer.

    It does so once for all workers, so leave the result as it is.
    """
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    source = PROGRAMS / source
    if source.suffix == ".cpp":
        compiler = {"gcc": "g++", "clang": "clang++"}[compiler]
    common = ["-O2", "-Wall", "-Wextra", "-Werror", "-pthread", "-D_GNU_SOURCE"]
    includes = [f"-I{harness.INCLUDE}", f"-I{harness.REPOSITORY / 'tests'}"]
    command = [compiler, *common, *includes, source, *flags]
    digest = hashlib.sha256(repr((command, name)).encode()).hexdigest()[:16]
    output = shared / f"hooked-{digest}" / (name or source.stem)
    output.parent.mkdir(exist_ok=True)
    with open(output.parent.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not output.exists():
            done = subprocess.run([*command, "-o", output], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
    return output


def run_hooked(run, options, *command, **more):
    """`timemory run OPTIONS -- COMMAND`, which must print what the command alone does."""
    plain = run(*command, **more)
    hooked = run(harness.COMMAND, "run", *options, "--", *command, **more)
    assert hooked.stdout == plain.stdout
    return hooked


def listing(done):
    """What --list said of each function: its mechanism, or the reason why it was declined."""
    taken = re.findall(r"^  (hooks|sled|pad|moved) +(.*)$", done.stderr, re.M)
    declined = re.findall(r"^  declined (.*?): (.*)$", done.stderr, re.M)
    return {name: mechanism for mechanism, name in taken} | dict(declined)


def totals(done):
    """The finished calls of each function, wherever in the tree they are."""
    found = {}
    for row in done.report()["rows"]:
        found[row["path"][-1]] = found.get(row["path"][-1], 0) + row["count"]
    return found
