"""However a program was linked, each call is counted once and reaches what it would have."""

import functools
import shutil
import subprocess
import sys

import harness
import pytest
from intercept.building import (
    LIBRARY,
    LINKED,
    PRELOADED,
    PROGRAMS,
    SHARED,
    build,
    needing,
    run_both,
    totals,
)

pytestmark = pytest.mark.unsanitized("the programs are built without it")

NO_PIE = ["-fno-pie", "-no-pie"]
# The flags of both the library and the program, and those of the program alone.
LINKINGS = {
    "lazy": (["-Wl,-z,lazy,-z,relro,--hash-style=gnu"], []),
    "lazy-norelro-sysv-nopie": (["-Wl,-z,lazy,-z,norelro,--hash-style=sysv"], NO_PIE),
    "now-relro": (["-Wl,-z,now,-z,relro"], []),
    "now-cet-nopie": (["-Wl,-z,now,-z,ibtplt", "-fcf-protection"], NO_PIE),
    "lazy-cet": (["-Wl,-z,lazy,-z,ibtplt,-z,noseparate-code", "-fcf-protection"], []),
    "noplt": (["-fno-plt", "-Wl,-z,now"], []),
    "noplt-norelro-nopie": (["-fno-plt", "-Wl,-z,norelro"], NO_PIE),
    "gold": (["-fuse-ld=gold"], []),
    "lld": (["-fuse-ld=lld"], []),
    "mold": (["-fuse-ld=mold"], []),
}
NAMES = "lib_*,strlen,sin,time"
COUNTS = {
    "lib_next": 7,
    "lib_in_tables": 3,
    "lib_indirect": 4,
    "lib_versioned": 8,
    "lib_calls_next": 1,
    "lib_calls_next/lib_next": 10,
    "lib_address_of_next": 1,
    "lib_recognizes": 2,
    "strlen": 3,
    "sin": 3,
    "time": 4,
}


@pytest.fixture(scope="session")
def linked(tmp_path_factory):
    @functools.cache
    def library(compiler, linking):
        folder = tmp_path_factory.mktemp("provider")
        flags = [*LINKINGS[linking][0], f"-Wl,--version-script={PROGRAMS / 'provider.map'}"]
        build(compiler, "provider.c", folder / "libprovider.so", *SHARED, *flags)
        return folder

    @functools.cache
    def link(compiler, linking, *more):
        common, own = LINKINGS[linking]
        flags = [*common, *own, *needing(library(compiler, linking), "provider", "m"), *more]
        return build(compiler, "linking.c", tmp_path_factory.mktemp("linked") / "linking", *flags)

    return link


def assert_exact(done):
    assert done.stderr == ""
    assert done.counts() == COUNTS


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("linking", LINKINGS)
def test_preloaded_or_opened_by_the_program(linked, run, compiler, linking):
    if linking in ("gold", "lld", "mold") and not shutil.which(f"ld.{linking}"):
        pytest.skip(f"needs the linker {linking}")
    for env in PRELOADED, {"LOAD": LIBRARY}:
        assert_exact(run_both(run, NAMES, linked(compiler, linking), env=env))


@pytest.mark.parametrize(
    "compiler, linking", [("gcc", "lazy"), ("clang", "now-cet-nopie"), ("gcc", "noplt")]
)
@pytest.mark.parametrize("how", ["shared", "static"])
def test_linked_into_the_program(linked, run, compiler, linking, how):
    static = ["-Wl,-u,timemory_push_region", harness.LIB / "libtimemory.a"]
    program = linked(compiler, linking, *(LINKED if how == "shared" else static))
    assert_exact(run_both(run, NAMES, program, env={}))
    everything = totals(run_both(run, "*", program, env={}))
    assert (everything["lib_next"], everything["strlen"], everything["fopen"]) == (17, 3, 1)


@pytest.mark.parametrize("variable", ["LD_BIND_NOW", "LD_BIND_NOT"])
def test_the_loader_is_told_when_to_bind(linked, run, variable):
    assert_exact(run_both(run, NAMES, linked("gcc", "lazy"), env={**PRELOADED, variable: 1}))


@pytest.mark.parametrize("compiler, flags", [("g++", []), ("clang++", NO_PIE)])
def test_virtual_functions(run, tmp_path, compiler, flags):
    build(compiler, "shapes.cpp", tmp_path / "libshapes.so", *SHARED, "-DLIBRARY")
    flags = [*flags, *needing(tmp_path, "shapes")]
    done = run_both(run, "shape::*", build(compiler, "shapes.cpp", tmp_path / "shapes", *flags))
    assert done.counts() == {"shape::corners() const": 2, "shape::sides() const": 1}


def test_a_program_built_for_gprof_keeps_its_own_profile(linked, run, tmp_path):
    program = linked("gcc", "lazy", "-pg")
    assert_exact(run_both(run, NAMES, program))
    (tmp_path / "gmon.out").unlink()
    assert totals(run(program, env={**PRELOADED, "TIMEMORY_WRAP": "*"}))["lib_next"] == 17
    assert (tmp_path / "gmon.out").stat().st_size > 0


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_program_built_with_a_sanitizer(linked, run, compiler, sanitizer):
    program = linked(compiler, "lazy", f"-fsanitize={sanitizer}", *LINKED)
    done = run_both(run, "lib_*", program, env={})
    assert done.stderr == ""
    assert done.counts() == {path: n for path, n in COUNTS.items() if path.startswith("lib_")}
    assert totals(run_both(run, "*", program, env={}))["lib_next"] == 17


def test_under_valgrind(linked, run):
    valgrind = ["valgrind", "--quiet", "--error-exitcode=9"]
    program = linked("gcc", "lazy", "-DHAS_WRITABLE_CODE", *LINKED)
    assert_exact(run(*valgrind, program, env={"TIMEMORY_WRAP": NAMES}))


SCRIPT = """
import ctypes, decimal, hashlib, json, sqlite3, subprocess, threading
thread = threading.Thread(target=lambda: print(hashlib.sha256(b"a").hexdigest()))
thread.start()
thread.join()
print(decimal.Decimal(2).sqrt(), sqlite3.connect(":memory:").execute("select 1.5 * 3").fetchall())
print([ctypes.CDLL(None).a64l(b"ab") for _ in range(5)])
print(subprocess.run(["sh", "-c", "echo b a | tr ' ' '\\n' | sort"], capture_output=True).stdout)
"""


def test_everything_in_python_and_its_children(run):
    env = {**PRELOADED, "TIMEMORY_FLAT_PROFILE": "on"}
    done = run_both(run, "*", sys.executable, "-I", "-S", "-c", SCRIPT, env=env)
    assert totals(done, "--all-runs")["a64l"] == 5


def test_everything_in_a_compiler(run):
    done = run_both(run, "*", "gcc", "-O2", "-S", "-o", "-", PROGRAMS / "provider.c")
    assert "lib_calls_next:" in done.stdout
    assert done.report("--all-runs")["processes"] == 2


def test_nothing_private_to_glibc_is_imported():
    symbols = subprocess.run(["nm", "-D", LIBRARY], capture_output=True, text=True, check=True)
    assert "dl_iterate_phdr@GLIBC_" in symbols.stdout
    assert "GLIBC_PRIVATE" not in symbols.stdout
