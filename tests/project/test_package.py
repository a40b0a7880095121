"""The installed package, used from outside the checkout after its prefix has been moved."""

import re
import shutil
import subprocess
from pathlib import Path

import harness
import pytest
from python.environments import output_of
from python.pythons import INTERPRETERS

pytestmark = pytest.mark.unsanitized("users link the ordinary build")

PROGRAMS = Path(__file__).parent / "programs"
ROWS = {"outer": 1, "outer/inner": 1}
SHOW_MAPS = """#include <stdio.h>
int main(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    #pragma omp parallel num_threads(1)
    for (int letter; (letter = getc(maps)) != EOF;)
        putchar(letter);
}
"""


def needed(binary):
    return set(re.findall(r"NEEDED.*\[(.*)\]", output_of("readelf", "-d", binary)))


@pytest.fixture(scope="module")
def libdir(prefix):
    return prefix / harness.cached("CMAKE_INSTALL_LIBDIR")


def configure(prefix, folder, wanted, target, *more):
    command = ["cmake", "-S", PROGRAMS / "consumer", "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}"]
    return [*command, f"-DWANTED={wanted}", f"-DTARGET={target}", *more]


@pytest.mark.parametrize(
    ("wanted", "target", "shared"),
    [
        ("", "timemory::timemory", True),
        ("", "timemory::timemory-c-shared", True),
        ("", "timemory::timemory-cxx-static", False),
        ("headers;c;papi", "timemory", True),
        ("c;static", "renamed", False),
    ],
)
def test_find_package(prefix, tmp_path, run, wanted, target, shared):
    rename = [f"-Dtimemory_FIND_COMPONENTS_INTERFACE={target}"] if target == "renamed" else []
    output_of(*configure(prefix, tmp_path / "build", wanted, target, *rename))
    output_of("cmake", "--build", tmp_path / "build")
    program = tmp_path / "build" / "consumer"
    assert any("timemory" in name for name in needed(program)) == shared
    assert run(program).counts() == ROWS


def build_in(language, prefix, folder, wanted, more):
    options = [f"-DLANGUAGE={language}", f"-DMORE={more}"]
    output_of(*configure(prefix, folder, wanted, "timemory", *options))
    output_of("cmake", "--build", folder)
    return folder


@harness.needs_fortran
def test_project_with_only_fortran(prefix, tmp_path, run):
    built = build_in("Fortran", prefix, tmp_path / "build", "fortran;static", "fortran-shared")
    assert [name for name in needed(built / "consumer") if "timemory" in name] == []
    assert "libftimemory.so.3.3" in needed(built / "fortran-shared")
    for name in ("consumer", "fortran-shared"):
        assert run(built / name, env={"TIMEMORY_OUTPUT_PATH": name}).counts() == ROWS


def test_project_with_only_cxx_and_the_stand_ins(prefix, libdir, tmp_path, run):
    measures = {"consumer": False, "stubs-static": False, "cxx-static": True}
    measures |= {"jump-shared": True, "jump-static": True}
    built = build_in("CXX", prefix, tmp_path / "build", "stubs", ";".join(list(measures)[1:]))
    real = libdir / "libtimemory.so.3.3"
    for name, expected in measures.items():
        done = run(built / name, env={"TIMEMORY_OUTPUT_PATH": name, "TIMEMORY_JUMP_LIBRARY": real})
        assert (done.output.exists() and done.counts()) == (expected and ROWS), name
    assert run(built / "consumer", env={"LD_PRELOAD": real}).counts() == ROWS


def test_targets_of_tools(prefix, tmp_path, run):
    output_of(*configure(prefix, tmp_path / "build", "", "timemory::timemory", "-DTOOLS=ON"))
    output_of("cmake", "--build", tmp_path / "build", "--target", "mallocp", "instrumented")
    assert run(tmp_path / "build" / "instrumented").counts() == {"main": 1, "main/twice": 2}
    patched = run(
        prefix / "bin" / "timemory-run", "-I", "^main$", "--", tmp_path / "build" / "mallocp"
    )
    assert patched.counts() == {"main": 1}
    program = tmp_path / "build" / "mallocp"
    assert any("mallocp" in name for name in needed(program))
    assert run(program).counts("malloc_gotcha") == {"malloc": 1, "free": 1}


def test_cxx_example(prefix, tmp_path, run):
    examples, built = harness.REPOSITORY / "examples", tmp_path / "build"
    output_of("cmake", "-S", examples, "-B", built, f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", built, "--target", "sorting")
    done = run(built / "sorting")
    totals = {path: row["sum"] for path, row in done.rows("comparisons").items()}
    assert totals["shuffled/stable_sort"] > totals["sorted/stable_sort"] > 0
    assert done.counts()["shuffled/sort"] == 3


@harness.needs_fortran
def test_fortran_example(prefix, tmp_path, run):
    examples, built = harness.REPOSITORY / "examples", tmp_path / "build"
    output_of("cmake", "-S", examples, "-B", built, f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", built, "--target", "poisson")
    done = run(built / "poisson")
    sweeps, errors = (
        {row["path"][-1]: row["sum"] for row in done.rows(f"data_tracker_{kind}").values()}
        for kind in ("integer", "floating")
    )
    assert done.counts()["64 cells/sweep"] == sweeps["64 cells"]
    ratio = errors["16 cells"] / errors["32 cells"]
    assert ratio == pytest.approx(4, rel=0.05), "the scheme is of second order"


@harness.needs_fortran
def test_fortran_source_needs_only_libtimemory(prefix, libdir, tmp_path, run):
    source = shutil.copy(prefix / "include/timemory/fortran/timemory.f90", tmp_path)
    command = [harness.FORTRAN, "-std=f2008", "-pedantic-errors", source, PROGRAMS / "consumer.f90"]
    output_of(*command, f"-L{libdir}", "-ltimemory", cwd=tmp_path)
    assert run(tmp_path / "a.out", env={"LD_LIBRARY_PATH": libdir}).counts() == ROWS


def test_find_package_names_an_unknown_component(prefix, tmp_path):
    command = configure(prefix, tmp_path, "c;nonsense", "timemory")
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    assert "no component 'nonsense'" in done.stderr


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(libdir, tmp_path, run, static):
    settings = {"PKG_CONFIG_PATH": libdir / "pkgconfig"}
    query = ["pkg-config", "--cflags", "--libs", "timemory", *["--static"] * static]
    flags = output_of(*query, env=settings).split() + ["-static"] * static
    output_of("cc", PROGRAMS / "consumer.c", "-o", tmp_path / "consumer", *flags)
    assert run(tmp_path / "consumer", env={"LD_LIBRARY_PATH": libdir}).counts() == ROWS


def test_installed_command_runs(prefix):
    assert "3.3.0" in output_of(prefix / "bin" / "timemory", "--version")
    assert "| wall_clock " in output_of(prefix / "bin" / "timemory-avail")
    assert "--cpu-types" in output_of(prefix / "bin" / "timemory-ert", "--help")
    assert "--sample-interval" in output_of(prefix / "bin" / "timemory-nvml", "--help")
    assert output_of(prefix / "bin" / "timem", "echo", "timed") == "timed\n"
    paths = re.findall(r"PATH.*\[(.*)\]", output_of("readelf", "-d", prefix / "bin" / "timemory"))
    assert [path.split("/")[0] for path in paths] == ["$ORIGIN"]


def test_nothing_leads_back_to_the_build_or_the_first_prefix(prefix):
    files = [path for path in prefix.rglob("*") if path.is_file()]
    binaries = [path for path in files if path.read_bytes().startswith(b"\x7fELF")]
    paths = re.findall(r"PATH.*\[(.*)\]", output_of("readelf", "-d", *binaries))
    assert {each.split("/")[0] for path in paths for each in path.split(":")} == {"$ORIGIN"}
    assert all(path.resolve().is_relative_to(prefix) for path in files)
    # At the start of a path only, since the checkout may be /timemory.
    either = "|".join(map(re.escape, [str(harness.REPOSITORY), str(prefix.parent)]))
    places = re.compile(rf"""(?:^|[\s"'=;:,(]|-[IL])(?:{either})""")
    described = [path for path in files if path.suffix in (".cmake", ".pc", ".py", ".1")]
    assert [path for path in described if places.search(path.read_text())] == []


def test_the_moved_command_loads_the_moved_library_and_adapters(prefix, libdir, tmp_path, run):
    (tmp_path / "maps.c").write_text(SHOW_MAPS)
    output_of("cc", "-fopenmp", "maps.c", "-o", "maps", cwd=tmp_path)
    done = run(prefix / "bin/timemory", "run", "--openmp", "--functions", "--", "./maps")
    ours = set(map(Path, re.findall(r"/\S*/libtimemory\S*", done.stdout)))
    assert len(ours) >= 3 and {path.parent for path in ours} == {libdir}
    assert any(re.match("main/.*parallel", path) for path in done.counts())


@pytest.mark.skipif(not INTERPRETERS, reason="the build has no Python package")
def test_the_moved_command_profiles_python(prefix, tmp_path, run):
    (tmp_path / "script.py").write_text("def step(): pass\nstep()\nstep()\n")
    python = INTERPRETERS[0].executable
    done = run(prefix / "bin/timemory", "run", "--python", "--", python, "script.py")
    assert [count for path, count in done.counts().items() if path.endswith("step")] == [2]


def test_library_needs_libc_alone(libdir):
    parts_of_libc = {"libpthread.so.0", "libdl.so.2"}
    libraries = {name for name in needed(libdir / "libtimemory.so.3.3") if "ld-linux" not in name}
    assert libraries - parts_of_libc == {"libc.so.6"}
    assert "GLIBC_PRIVATE" not in output_of("readelf", "-V", libdir / "libtimemory.so.3.3")


LOAD_HOOK = "__gmon_start__"


def exported(library):
    lines = output_of("nm", "-D", "--defined-only", library).splitlines()
    return {line.split()[2].split("@")[0] for line in lines if line.split()[1] != "A"}


def test_exports_are_the_listed_ones(libdir):
    listed = re.findall(r"(\w+);", (harness.REPOSITORY / "src/api/exports.map").read_text())
    assert exported(libdir / "libtimemory.so.3.3") == set(listed)
    foreign = {name for name in listed if not re.match(r"(c_|cxx_)?timemory_|kokkosp_", name)}
    assert foreign == {LOAD_HOOK}
    macros = {name for name in listed if name.startswith("c_")}
    assert exported(libdir / "libctimemory.so.3.3") == macros


def versioned(library):
    """Each export as its kind, and its name with its version."""
    lines = output_of("nm", "-D", "--defined-only", library).splitlines()
    return {(line.split()[1] == "T", line.split()[2]) for line in lines}


def test_stand_ins_match_the_real_library(libdir):
    real = versioned(libdir / "libtimemory.so")
    real.remove((False, f"{LOAD_HOOK}@@TIMEMORY_3.3"))
    real = {symbol for symbol in real if "kokkosp_" not in symbol[1]}  # Kokkos looks them up
    assert versioned(libdir / "libtimemory-stubs.so") == real
    assert versioned(libdir / "libtimemory-jump.so") < real
    for name in ("stubs", "jump"):
        library = libdir / "timemory" / name / "libtimemory.so"
        assert library.samefile(libdir / f"libtimemory-{name}.so")
        assert "soname: [libtimemory.so.3.3]" in output_of("readelf", "-d", library)


def test_static_library_defines_only_our_names(libdir):
    lines = output_of("nm", "-g", "--defined-only", libdir / "libtimemory.a").splitlines()
    names = {line.split()[2] for line in lines if len(line.split()) == 3}
    ours = r"(c_|cxx_)?tim(emory)?_|kokkosp_"
    assert {name for name in names if not re.match(ours, name)} == {LOAD_HOOK}
