"""The size of libtimemory.so, and what it leaves to libtimemory-exchange.so."""

import re
import shutil
import subprocess
from pathlib import Path

import harness
import pytest
from parallel.mpis import OPEN_MPI, PROGRAMS, under

pytestmark = pytest.mark.unsanitized("users get the ordinary build")

LIBRARY = harness.LIB / "libtimemory.so.3.3"
EXCHANGE = harness.LIB / "libtimemory-exchange.so"
WITHOUT_RPATH = (f"-L{harness.LIB}", "-ltimemory")
DIFF_AND_TRACE = {"TIMEMORY_DIFF_OUTPUT": "on", "TIMEMORY_COMPONENTS": "perfetto_trace"}
EXCHANGED = {"wall.diff.txt", "perfetto_trace_timemory.pftrace"}


def is_debians_gcc_for_x86_64():
    """Other distributions turn on hardening that adds code."""
    compiler = [harness.cached("CMAKE_C_COMPILER"), "-v"]
    text = subprocess.run(compiler, capture_output=True, text=True, check=True).stderr
    return "Target: x86_64" in text and "gcc version" in text and "(Debian " in text


def test_the_stripped_library_is_under_half_a_megabyte(tmp_path):
    flags = harness.cached("CMAKE_BUILD_TYPE"), harness.cached("CMAKE_C_FLAGS")
    if flags != ("Release", "") or not is_debians_gcc_for_x86_64():
        pytest.skip("the limit is for the default build with Debian's GCC on x86-64")
    subprocess.run(["strip", "-o", tmp_path / "stripped", LIBRARY], check=True)
    assert (tmp_path / "stripped").stat().st_size < 500_000


def second_run(run, program, **env):
    run(program, env=env)
    done = run(program, env={**DIFF_AND_TRACE, **env})
    assert done.counts() == {"outer": 1, "outer/inner": 1}
    return {path.name for path in done.output.iterdir()}, done.stderr


def test_a_static_program_needs_no_other_library(program, run):
    static = program("consumer.c", link=[harness.LIB / "libtimemory.a"])
    files, warnings = second_run(run, static)
    assert (files >= EXCHANGED, warnings) == (True, "")


def test_a_relative_library_path_outlasts_a_change_of_folder(program, run, tmp_path):
    (tmp_path / "lib").symlink_to(harness.LIB)
    steps = program("../../hazards/programs/files_steps.c", link=WITHOUT_RPATH)
    env = {"LD_LIBRARY_PATH": "lib", "TIMEMORY_COMPONENTS": "wall_clock,perfetto_trace"}
    done = run(steps, "rows:a:1", "chdir:/", env=env)
    assert done.stderr == ""
    assert list(done.output.glob("*.pftrace"))


@pytest.fixture
def copied(tmp_path):
    """A copy of libtimemory-exchange.so, beside one of libtimemory."""
    folder = tmp_path / "lib"
    folder.mkdir()
    shutil.copy(LIBRARY, folder)
    return Path(shutil.copy(EXCHANGE, folder))


@pytest.mark.parametrize("neighbour", ["own", "missing", "foreign"])
def test_a_copy_needs_its_own_neighbour_for_a_diff_and_a_trace(program, run, copied, neighbour):
    if neighbour == "foreign":
        copied.write_bytes(re.sub(rb"(?<=build )[0-9a-f]{40}", b"0" * 40, copied.read_bytes()))
    if neighbour == "missing":
        copied.unlink()
    linked = program("consumer.c", link=WITHOUT_RPATH)
    files, warnings = second_run(run, linked, LD_LIBRARY_PATH=copied.parent)
    assert {"wall.txt", "metadata.json"} <= files
    if neighbour == "own":
        assert (files >= EXCHANGED, warnings) == (True, "")
        return
    assert not files & EXCHANGED
    for result in "diff", "file for Perfetto":
        assert warnings.count(f"no {result} without libtimemory-exchange.so") == 1
    assert ("of another build" in warnings) == (neighbour == "foreign")


@pytest.mark.parametrize(
    ("settings", "arguments", "result"),
    [
        ({"TIMEMORY_DIFF_OUTPUT": "on"}, [], "wall.diff.txt"),
        ({"TIMEMORY_GLOBAL_COMPONENTS": "page_rss; Perfetto"}, [], "*.pftrace"),
        ({}, ["perfetto_trace"], "*.pftrace"),
    ],
)
def test_a_program_outlasts_its_installation(program, run, copied, settings, arguments, result):
    uninstalled = program("uninstalled.c", link=WITHOUT_RPATH)
    env = {"LD_LIBRARY_PATH": copied.parent}
    run(uninstalled, copied, env=env)
    shutil.copy(EXCHANGE, copied)
    done = run(uninstalled, copied, *arguments, env={**env, **settings})
    assert done.stderr == "" and list(done.output.glob(result))


@under(OPEN_MPI)
def test_a_job_outlasts_its_installation(mpi, compiled, copied, tmp_path):
    shutil.copy(harness.LIB / f"libtimemory-mpi-{mpi.abi}.so", copied.parent)
    ranks = mpi.build(compiled, PROGRAMS / "ranks.c", link=WITHOUT_RPATH)
    steps = ["lap", "MPI_Barrier", "0:uninstall", "MPI_Finalize"]
    done = mpi.run(tmp_path, 2, ranks, *steps, env={"LD_LIBRARY_PATH": copied.parent})
    assert (copied.exists(), done.stderr, done.counts()) == (False, "", {"lap": 2})
    assert list(done.output.glob("runs/*/ranks-*.tim"))
