"""The size of libtimemory.so, and what it leaves to libtimemory-exchange.so."""

import shutil
import subprocess

import harness
import pytest

pytestmark = pytest.mark.unsanitized("users get the ordinary build")

LIBRARY = harness.LIB / "libtimemory.so.3.3"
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
    link = [f"-L{harness.LIB}", "-ltimemory"]
    steps = program("../../hazards/programs/files_steps.c", link=link)
    env = {"LD_LIBRARY_PATH": "lib", "TIMEMORY_COMPONENTS": "wall_clock,perfetto_trace"}
    done = run(steps, "rows:a:1", "chdir:/", env=env)
    assert done.stderr == ""
    assert list(done.output.glob("*.pftrace"))


@pytest.mark.parametrize("neighbour", ["own", "missing", "foreign"])
def test_a_copy_needs_its_own_neighbour_for_a_diff_and_a_trace(program, run, tmp_path, neighbour):
    folder = tmp_path / "lib"
    folder.mkdir()
    shutil.copy(LIBRARY, folder)
    data = (harness.LIB / "libtimemory-exchange.so").read_bytes()
    if neighbour == "foreign":
        version = LIBRARY.resolve().name.removeprefix("libtimemory.so.").encode()
        data = data.replace(version, b"0" + version[1:])
    if neighbour != "missing":
        (folder / "libtimemory-exchange.so").write_bytes(data)
    linked = program("consumer.c", link=[f"-L{harness.LIB}", "-ltimemory"])
    files, warnings = second_run(run, linked, LD_LIBRARY_PATH=folder)
    assert {"wall.txt", "metadata.json"} <= files
    if neighbour == "own":
        assert (files >= EXCHANGED, warnings) == (True, "")
        return
    assert not files & EXCHANGED
    for result in "diff", "file for Perfetto":
        assert warnings.count(f"no {result} without libtimemory-exchange.so") == 1
    assert ("of another build" in warnings) == (neighbour == "foreign")
