"""The options of the build. `UPDATE_DOCS=1` rewrites their tables in docs/building.md."""

import json
import os
import re
import shutil
import subprocess
from collections import namedtuple
from pathlib import Path

import harness
import pytest

pytestmark = pytest.mark.unsanitized("it makes builds of its own")

PARENT = Path(__file__).parent / "programs" / "parent"
PAGE = harness.REPOSITORY / "docs" / "building.md"
Option = namedtuple("Option", "name kind default meaning source needs follows")

OF_3_3 = {
    "TIMEMORY_USE_": """MPI MPI_INIT UPCXX PAPI CUDA CUDA_HALF CUPTI NVTX NVML NCCL HIP OMPT
        GPERFTOOLS LIKWID LIKWID_PERFMON LIKWID_NVMON VTUNE TAU CALIPER CRAYPAT ALLINEA_MAP PERFETTO
        XRAY XML PYTHON GOTCHA DYNINST LIBUNWIND STATISTICS ARCH SANITIZER COVERAGE CLANG_TIDY""",
    "TIMEMORY_BUILD_": """C FORTRAN PYTHON TOOLS TIMEM AVAIL ERT DYNINST_TOOLS KOKKOS_TOOLS
        COMPILER_INSTRUMENTATION MALLOCP_LIBRARY MPIP_LIBRARY NCCLP_LIBRARY OMPT_LIBRARY EXAMPLES
        TESTING DOCS LTO PORTABLE DEVELOPER EXTRA_OPTIMIZATIONS EXCLUDE_FROM_ALL""",
    "TIMEMORY_": """REQUIRE_PACKAGES SKIP_BUILD INSTALL_ALL INSTALL_HEADERS INSTALL_CONFIG
        gperftools_COMPONENTS""",
    "": "BUILD_SHARED_LIBS BUILD_STATIC_LIBS CUDACXX",
}


def declared():
    lines = (harness.BUILD / "generated" / "options.tsv").read_text().splitlines()
    options = [Option(*line.split("\t")) for line in lines]
    return [option for option in options if option.kind != "DERIVED"]


def variable(name):
    return name if name.endswith("_LIBS") or name == "CUDACXX" else f"TIMEMORY_{name}"


def release_of_cmake(which):
    program = harness.REPOSITORY / "build" / f"cmake-{which}" / "cmake/data/bin/cmake"
    if not program.exists():
        pytest.skip(f"`make test` installs the {which} CMake")
    return program


class Tree:
    """A build folder. Options add up, as they do in CMake's cache."""

    def __init__(self, folder, program="cmake", sources=harness.REPOSITORY):
        self.folder, self.program, self.sources = folder, program, sources

    def cmake(self, *words, status=0):
        flags = {"CFLAGS": None, "CUDACXX": None, "CMAKE_BUILD_TYPE": None, "MAKEFLAGS": None}
        done = subprocess.run(
            [self.program, *words],
            env=harness.environment(flags),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=1800,
        )
        assert done.returncode == status, done.stdout[-6000:]
        return done.stdout

    def configure(self, *words, status=0, **options):
        words += tuple(f"-D{variable(name)}={value}" for name, value in options.items())
        places = "-S", self.sources, "-B", self.folder
        said = self.cmake("-GNinja", "--no-warn-unused-cli", *places, *words, status=status)
        assert not re.search(r"CMake .*Warning", said), said
        self.reasons = dict(re.findall(r"^ +(\w+) +no +(.*)$", said, re.M))
        self.built = set(re.findall(r"^ +(\w+) +yes ", said, re.M))
        return " ".join(said.split())

    def build(self, *targets):
        self.cmake("--build", self.folder, "-j4", *(["--target", *targets] if targets else []))

    def products(self):
        """What it would put into bin/ and lib/."""
        rules = (self.folder / "build.ninja").read_text()
        made = re.findall(r"^build (?:bin|lib)/([^ :]+)", rules, re.M)
        return {re.sub(r"\.so\.[\d.]+$", ".so", name) for name in made}

    def flags(self, source, target=""):
        commands = json.loads((self.folder / "compile_commands.json").read_text())
        lines = [one["command"] for one in commands if one["file"].endswith(source)]
        return next(line for line in lines if target in line).split()

    def install(self, prefix):
        self.cmake("--install", self.folder, "--prefix", prefix)
        return {path.name for path in prefix.rglob("*") if not path.is_dir()}


def test_every_option_of_3_3_is_declared():
    wanted = {prefix + name for prefix, names in OF_3_3.items() for name in names.split()}
    assert wanted <= {option.name for option in declared()}


def table(headings, rows):
    lines = [f"| {' | '.join(cells)} |".replace("|  |", "| |") for cells in [headings, *rows]]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]]) + "\n"


def needs_of(option):
    others = [f"`{name}`" for name in option.needs.split(";") if name]
    return ", ".join(filter(None, [option.source, *others]))


def test_the_manual_lists_the_options():
    options = declared()
    found = [one for one in options if one.kind in ("SYSTEM", "PART")]
    tables = {}
    for heading, kind in ("Optional systems", "SYSTEM"), ("Parts", "PART"):
        rows = [
            (
                f"`{it.name}`",
                it.meaning + f". Follows `{it.follows}`" * bool(it.follows),
                needs_of(it),
            )
            for it in found
            if it.kind == kind
        ]
        tables[heading] = table(("Option", "Gives", "Needs"), rows)
    for heading, kinds in ("Switches", ("ON", "OFF")), ("Places and lists", ("TEXT",)):
        rows = [
            (
                f"`{it.name}`",
                it.kind.lower() if it.kind != "TEXT" else it.default and f"`{it.default}`",
                it.meaning + f". Needs {needs_of(it)}" * bool(needs_of(it)),
            )
            for it in options
            if it.kind in kinds
        ]
        tables[heading] = table(("Option", "Default", "Meaning"), rows)
    page = PAGE.read_text()
    for heading, text in tables.items():
        place = re.search(rf"^### {heading}\n(?:(?!\|).*\n)*((?:\|.*\n)+)", page, re.M)
        page = page[: place.start(1)] + text + page[place.end(1) :]
    if os.environ.get("UPDATE_DOCS"):
        PAGE.write_text(page)
    assert PAGE.read_text() == page


def test_missing_systems_are_named_and_fail_only_where_required(tmp_path):
    tree = Tree(tmp_path)
    hidden = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY")]
    hidden += [f"-DCMAKE_FIND_ROOT_PATH={tmp_path}/none", "-DCMAKE_Fortran_COMPILER=NOTFOUND"]
    tree.configure(*hidden, MPI_COMPILERS="false", PYTHON_EXECUTABLES="false")
    assert "libpapi-dev" in tree.reasons["TIMEMORY_USE_PAPI"]
    assert "libelf-dev" in tree.reasons["TIMEMORY_BUILD_DYNINST_TOOLS"]
    assert {"libtimemory.so", "timemory", "libtimemory-forward.so"} <= tree.products()

    systems = [one for one in declared() if one.kind == "SYSTEM" and one.source]
    said = tree.configure(*[f"-D{one.name}=ON" for one in systems], status=1)
    assert len(systems) > 20
    for one in systems:
        is_direct = one.needs in ("", "BUILD_SHARED_LIBS")
        assert f"{one.name}=ON needs {one.source if is_direct else ''}" in said


PRODUCTS = {
    "BUILD_C": {"libctimemory.so", "libctimemory.a"},
    "BUILD_TIMEM": {"timem"},
    "BUILD_KOKKOS_TOOLS": {f"timemory/kokkos-tools/kp_timemory{end}.so" for end in ("", "_filter")},
    "BUILD_COMPILER_INSTRUMENTATION": {"libtimemory-compiler-instrument.so"},
    "BUILD_MALLOCP_LIBRARY": {"libtimemory-mallocp.so"},
    "BUILD_OMPT_LIBRARY": {"libtimemory-ompt.so"},
}


def test_only_what_is_asked_for_is_built(tmp_path):
    tree = Tree(tmp_path, release_of_cmake("newest"))
    said = tree.configure(REQUIRE_PACKAGES="on", BUILD_GOTCHA="ON", USE_UPCXX="ON")
    assert re.findall(r"(\w+)=\w+ is ignored", said) == ["TIMEMORY_BUILD_GOTCHA"]
    assert "TIMEMORY_USE_UPCXX has no effect" in said
    assert not tree.built & {one.name for one in declared() if one.kind == "SYSTEM"}
    core = tree.products()

    for name, files in PRODUCTS.items():
        before = tree.products()
        said = tree.configure("-UTIMEMORY_BUILD_GOTCHA", **{name: " Off"})
        assert before - tree.products() == files
        assert tree.reasons[variable(name)] == f"{variable(name)}=OFF" and "ignored" not in said

    tree.configure(BUILD_TOOLS="OFF", BUILD_TIMEM="ON", BUILD_STATIC_LIBS="OFF")
    stand_ins = {f"timemory/{name}/libtimemory.so" for name in ("stubs", "jump")}
    libraries = {f"libtimemory{end}.so" for end in ("", "-counters", "-exchange")}
    assert tree.products() == {"timem", *libraries, *stand_ins}

    # A part that is asked for brings its system along.
    tool = {"LIKWID_FILE": __file__, "GPERFTOOLS_FILE": __file__, "USE_GPERFTOOLS": "ON"}
    tree.configure(
        USE_LIKWID_PERFMON="ON", gperftools_COMPONENTS="Profiler, tcmalloc_minimal", **tool
    )
    assert tree.products() - core == {"libtimemory-forward.so"}
    forwarded = re.findall(
        r"forward-adapter\.dir/(\w+)\.c\.o", (tmp_path / "build.ninja").read_text()
    )
    assert set(forwarded) == {"likwid", "gperftools_cpu", "process_age"}

    # And a system brings the tool that holds its code.
    tree.configure(USE_NCCL="ON", NCCL_FILE=__file__)
    assert "libtimemory-ncclp.so" in tree.products()

    said = tree.configure(USE_LIKWID="OFF", gperftools_COMPONENTS="jemalloc", status=1)
    assert "TIMEMORY_USE_LIKWID_PERFMON=ON cannot go with TIMEMORY_USE_LIKWID=OFF" in said
    assert "TIMEMORY_gperftools_COMPONENTS has 'jemalloc'" in said
    assert "are both off" in tree.configure(BUILD_SHARED_LIBS="OFF", status=1)
    assert "TIMEMORY_USE_MPI is 'maybe'" in tree.configure(USE_MPI="maybe", status=1)


def test_options_of_the_compiler(tmp_path):
    tree = Tree(tmp_path)
    tree.configure(REQUIRE_PACKAGES="ON", USE_ARCH="ON", BUILD_PORTABLE="ON")
    flags = tree.flags("api/mpi.c")
    assert {"-mtune=native", "-O2", "-Os"} <= set(flags) and "-march=native" not in flags

    names = "BUILD_LTO BUILD_EXTRA_OPTIMIZATIONS USE_COVERAGE USE_SANITIZER USE_CLANG_TIDY".split()
    tree.configure(BUILD_PORTABLE="OFF", CLANG_TIDY="/bin/true", **dict.fromkeys(names, "ON"))
    archived, shared = (tree.flags("api/mpi.c", name) for name in ("tim-recorder", "cxx-shared"))
    for flags in archived, shared:
        assert {"-O3", "--coverage", "-fsanitize=address"} <= set(flags) and "-Os" not in flags
        assert os.uname().machine != "x86_64" or {"-march=native", "-mno-avx"} <= set(flags)
        assert any(flag.startswith("-flto") for flag in flags) == (flags is shared)
    assert '--tidy="/bin/true' in "".join(path.read_text() for path in tmp_path.rglob("*.ninja"))

    tree.configure(USE_SANITIZER="OFF", SANITIZER="Thread")
    assert "-fsanitize=thread" not in tree.flags("api/mpi.c")
    said = tree.configure(USE_SANITIZER="AUTO", SANITIZER="Thread, address", status=1)
    assert "a compiler that takes -fsanitize=thread,address" in said


def test_headers_and_manual_alone(tmp_path):
    if not shutil.which("cmark-gfm"):
        pytest.skip("it needs cmark-gfm")
    tree = Tree(tmp_path / "build", release_of_cmake("oldest"))
    tree.configure(SKIP_BUILD="ON", BUILD_DOCS="ON")
    assert tree.products() == set()
    tree.build()
    assert {"timemory.h", "timemory-config.cmake", "mpi.html"} <= tree.install(tmp_path / "all")
    manual = tmp_path / "build" / "html"
    assert 'href="docs/building.html"' in (manual / "README.html").read_text()
    assert '<h3 id="optional-systems">' in (manual / "docs/building.html").read_text()

    tree.configure(INSTALL_HEADERS="OFF", INSTALL_CONFIG="OFF", BUILD_DOCS="OFF")
    assert tree.install(tmp_path / "none") == {"LICENSE"}


def test_nothing_need_be_built_to_install(tmp_path):
    tree = Tree(tmp_path / "build")
    prefix = f"-DCMAKE_INSTALL_PREFIX={tmp_path / 'prefix'}"
    tree.configure(prefix, REQUIRE_PACKAGES="ON", INSTALL_ALL="OFF")
    tree.build("install")
    assert (tmp_path / "prefix/include/timemory/timemory.h").exists()
    assert not list(tree.folder.glob("src/**/*.o"))


# What is asked of the program, and the option that it then has to blame.
REFUSED = {
    "TIMEMORY_WRAP=puts": "TIMEMORY_USE_GOTCHA=OFF",
    "TIMEMORY_MALLOC=on": "TIMEMORY_USE_GOTCHA=OFF",
    "TIMEMORY_SAMPLE=100": "TIMEMORY_USE_LIBUNWIND=OFF",
    "TIMEMORY_FUNCTIONS=main": "no TIMEMORY_USE_LIBELF=ON",
    "TIMEMORY_NVTX=on": "no TIMEMORY_USE_NVTX=ON",
    "TIMEMORY_NCCLP=on": "no TIMEMORY_USE_NCCL=ON",
    "TIMEMORY_GPU=on": "no TIMEMORY_USE_CUPTI=ON",
    "TIMEMORY_OPENMP=on": "TIMEMORY_BUILD_OMPT_LIBRARY=OFF",
    "TIMEMORY_COMPONENTS=wall_clock,perfetto": "TIMEMORY_USE_PERFETTO=OFF",
    "TIMEMORY_COMPONENTS=wall_clock,papi": "TIMEMORY_USE_PAPI=OFF",
    "TIMEMORY_COMPONENTS=wall_clock,tau": "no TIMEMORY_USE_TAU=ON",
}


def test_subproject_with_everything_off_under_the_oldest_cmake(tmp_path, run):
    tree = Tree(tmp_path / "build", release_of_cmake("oldest"), PARENT)
    off = "GOTCHA LIBUNWIND PERFETTO PAPI STATISTICS".split()
    off = [f"USE_{name}" for name in off] + ["BUILD_ERT", "BUILD_OMPT_LIBRARY"]
    tree.configure(f"-DSOURCES={harness.REPOSITORY}", **dict.fromkeys(off, "OFF"))
    assert " -O2 " in (tree.folder / "build.ninja").read_text()
    tree.configure("-DCMAKE_C_FLAGS=-O0", USE_MPI_INIT="ON", USE_COVERAGE="ON")
    tree.build()
    cache = (tree.folder / "CMakeCache.txt").read_text()
    assert not re.search(r"^(BUILD_\w+_LIBS:|CMAKE_BUILD_TYPE:STRING=.)", cache, re.M)
    assert (tree.folder / "libown.a").exists()
    assert not (tree.folder / "compile_commands.json").exists()
    installed = tree.install(tmp_path / "prefix")
    assert {"libtimemory.so", "libtimemory-exchange.so"} <= installed
    assert not {"libtimemory.a", "timemory"} & installed

    program = tree.folder / "marked"
    shown = run(program, env={"TIMEMORY_COUT_OUTPUT": "on"}).stdout
    assert "MEAN" in shown and "STDDEV" not in shown
    assert list(tree.folder.rglob("region.c.gcda")) and not list(tree.folder.rglob("marked*.gcda"))
    asked = {"TIMEMORY_COUT_OUTPUT": "on", "TIMEMORY_PRINT_STATS": "on"}
    assert "STDDEV" in run(program, env=asked).stdout
    for setting, reason in REFUSED.items():
        done = run(program, env=dict([setting.split("=")]))
        assert reason in done.stderr and done.counts() == {"lap": 3}, setting
    # The same revision with other options is another build.
    shutil.copy(harness.LIB / "libtimemory-exchange.so", tree.folder / "timemory/lib")
    assert "of another build" in run(program, env={"TIMEMORY_DIFF_OUTPUT": "on"}).stderr

    tree.configure(BUILD_SHARED_LIBS="OFF")
    shutil.rmtree(tree.folder / "timemory/lib")
    tree.build("marked", "timemory-command")
    assert not list(tree.folder.rglob("*.so")) and run(program).counts() == {"lap": 3}
    command = tree.folder / "timemory/bin/timemory"
    assert "lap" in run(command, "report", "out").stdout
    for words, reason in {
        "ert": "TIMEMORY_BUILD_ERT=OFF",
        "report out --format perfetto -o x": "TIMEMORY_USE_PERFETTO=OFF",
        "report out --format pprof -o x": "no TIMEMORY_USE_ZLIB=ON",
        "run -- true": "BUILD_SHARED_LIBS=OFF",
    }.items():
        assert reason in run(command, *words.split(), status=2).stderr
    assert re.search(r"USE_MPI_INIT +\| true", run(command, "avail", "-S").stdout)
