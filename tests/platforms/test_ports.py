"""Builds for aarch64, for musl and with Clang, and runs a choice of the other tests there."""

import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import harness
import pytest

pytestmark = pytest.mark.unsanitized("it makes builds of its own")

FAMILY = harness.REPOSITORY / "tests/platforms/programs/family.c"
# Each is a file below tests/, and the tests in it without their prefix.
AARCH64 = {
    "intercept/test_signatures": """results_are_identical[scalars-names0-inlined]
        a_function_that_takes_scalable_vectors_is_declined""",
    "intercept/test_escapes": """an_exception_after_a_tail_call[gcc] a_backtrace_reaches_main[gcc]
        a_handler_finds_its_registers[gcc] a_long_jump_leaves_outer_calls_open[gcc]""",
    "intercept/test_linking": "the_loader_is_told_when_to_bind",
    "intercept/test_loading": "a_plugin_finds_its_siblings_by_its_own_search_path",
    "intercept/test_gotcha": "calls_nest_and_keep_their_results",
    "intercept/test_heap": "peaks_and_leftovers",
    "intercept/test_io": "duplicated_descriptors",
    "hazards/test_fork": "a_grandchild_inherits_the_path_of_both[fork]",
    "sample/test_unwinding": "garbage_is_survived",
}
MUSL = {
    "hazards/test_copies": """a_plugin_that_holds_the_recorder_stays_loaded
        two_local_plugins_share_a_tree""",
    "hazards/test_fork": "a_child_of_a_worker_inherits_the_whole_path",
    "hazards/test_threads": "threads_return_exit_or_are_cancelled_inside_regions",
    "intercept/test_signatures": "results_are_identical[scalars-names0-inlined]",
    "intercept/test_gotcha": "calls_nest_and_keep_their_results",
    "intercept/test_heap": "the_c_family[None] peaks_and_leftovers",
    "intercept/test_io": "a_number_that_is_used_again cancellation",
}


def check(*command, env=None):
    """Unlike Python's own limit, `timeout` also ends what a hung command has started."""
    done = subprocess.run(
        ["timeout", "--verbose", "--kill-after=10", "15m", *command],
        cwd=harness.REPOSITORY,
        env=env,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-6000:]


def need(*programs):
    if not all(map(shutil.which, programs)):
        pytest.skip(f"it needs {' and '.join(programs)}")


def build(folder, targets, *options):
    """Without optimization unless `options` ask for it, since that is much quicker."""
    common = ["-DCMAKE_BUILD_TYPE=None", "-DTIMEMORY_BUILD_DEVELOPER=ON"]
    common += ["-DTIMEMORY_BUILD_PYTHON=OFF", "-DTIMEMORY_BUILD_FORTRAN=OFF"]
    check("cmake", "-G", "Ninja", "-S", ".", "-B", folder, *common, *options)
    check("ninja", "-C", folder, "-j2", *targets)
    return folder


def toolchain(name):
    return f"-DCMAKE_TOOLCHAIN_FILE={harness.REPOSITORY}/cmake/toolchains/{name}.cmake"


def pass_all(folder, chosen, **variables):
    """Their profiles are read by the command of the build under test, so on another platform.

    If one of them is skipped then so is the caller, which therefore does this last.
    """
    tests = [f"tests/{file}.py::test_{name}" for file in chosen for name in chosen[file].split()]
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    env |= {"BUILD": str(folder), "READER": str(harness.READER), "PYTHONPATH": "tests", **variables}
    options = ["-q", "-pplatforms.foreign", "-pno:cacheprovider", f"--basetemp={folder}/tests"]
    results = folder / "results.xml"
    check(sys.executable, "-m", "pytest", *options, f"--junitxml={results}", *tests, env=env)
    cases = ElementTree.parse(results).findall(".//testcase")
    assert len(cases) >= len(tests)
    skips = [(case.get("name"), skip) for case in cases for skip in case.iter("skipped")]
    if skips:
        pytest.skip("; ".join(f"{name}: {skip.get('message')}" for name, skip in skips))


def test_aarch64_with_signed_addresses_and_large_pages(tmp_path, run):
    need("aarch64-linux-gnu-g++", "qemu-aarch64")
    targets = ["timemory-cxx-shared", "timemory-cxx-static", "timemory-compiler-instrument"]
    # Unoptimized, wrapped calls would not take their inlined path.
    quick = "-Og -Wno-maybe-uninitialized -mbranch-protection=standard"
    flags = [f"-DCMAKE_{kind}_FLAGS={quick}" for kind in ("C", "ASM")]
    build(tmp_path, targets, toolchain("aarch64"), *flags)

    # Without a libelf for aarch64, functions go by their addresses: main, and lap below it.
    hooked, lib = tmp_path / "hooked", tmp_path / "lib"
    link = [f"-L{lib}", "-ltimemory-compiler-instrument", f"-Wl,-rpath,{lib}"]
    flags = ["-O2", "-finstrument-functions", "-mbranch-protection=standard"]
    check("aarch64-linux-gnu-gcc", *flags, FAMILY, "-o", hooked, *link)
    emulator = ["qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu"]
    counts = run(*emulator, hooked, env={"TIMEMORY_CLOCK": "counter"}).counts()
    assert [(path.count("/"), count) for path, count in counts.items()] == [(0, 1), (1, 3)]
    pass_all(tmp_path, AARCH64, QEMU_PAGESIZE="65536")


def test_musl(tmp_path, run):
    need("musl-gcc")
    folder = build(
        tmp_path / "build", ["timemory-command", "timemory-cxx-static"], toolchain("musl")
    )

    compile_it = ["musl-gcc", "-Wall", "-Werror", "-pthread", f"-I{harness.INCLUDE}", FAMILY, "-o"]
    marked = {"work": 2, "work/thread": 1, "work/child": 1}
    check(*compile_it, tmp_path / "static", "-DMARKS", "-static", folder / "lib/libtimemory.a")
    assert run(tmp_path / "static").counts() == marked

    plain = tmp_path / "plain"
    check(*compile_it, plain)
    done = run(folder / "bin/timemory", "run", "--wrap", "getppid", "--", plain)
    assert done.counts() == {"getppid": 4}
    assert "uses musl, and" in run(harness.COMMAND, "run", "--", plain).stderr
    assert "uses glibc, and" in run(folder / "bin/timemory", "run", "--", "true").stderr
    pass_all(folder, MUSL)


def test_clang_gives_no_warning(tmp_path):
    """The library alone: clang-tidy compiles the other files, with warnings as errors."""
    need("clang")
    build(tmp_path, ["timemory-cxx-shared"], "-DCMAKE_C_COMPILER=clang")
