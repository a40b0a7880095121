"""What pip and `cmake --install` deliver, used from outside the checkout."""

import fcntl
import os
import re
import shlex
import shutil
import sys
import zipfile
from collections import Counter
from pathlib import Path

import harness
import pytest
from parallel.mpis import OPEN_MPI, under
from python import environments
from python.environments import Environment, output_of
from python.pythons import INTERPRETERS

pytestmark = [
    pytest.mark.unsanitized("users install the ordinary build"),
    pytest.mark.skipif(not INTERPRETERS, reason="the build has no Python package"),
    pytest.mark.skipif(
        not environments.WHEELS.exists(), reason="`make test` fetches what pip needs"
    ),
]

PROGRAMS = Path(__file__).parent / "programs"
CONSUMER = harness.REPOSITORY / "tests/project/programs"
ROWS = {"outer": 1, "outer/inner": 1}
UNOPTIMIZED = {"SKBUILD_CMAKE_BUILD_TYPE": "None"}  # it halves the time of a build


def once(folder, fill):
    """Fills the folder in the first worker that asks, while the others wait."""
    with open(folder.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            folder.mkdir()
            fill()
            (folder / "done").touch()
    assert (folder / "done").exists(), "another worker's build has failed"


@pytest.fixture(scope="module")
def wheel(shared_folder):
    """From a git URL, with all that this machine has."""
    folder = shared_folder / "wheel"

    def build():
        url = environments.git_url(folder / "repository")
        builder = Environment(sys.executable, folder / "builder")
        builder.pip("wheel", "--wheel-dir", folder, url, env=UNOPTIMIZED)

    once(folder, build)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def complete(wheel, shared_folder):
    environment = Environment(sys.executable, shared_folder / "with a space" / "venv")
    once(environment.folder.parent, lambda: environment.pip("install", wheel))
    return environment


def install_bare(environment, folder, *arguments):
    """A second install finds the objects of the first."""
    settings = {
        **environments.only_a_c_compiler(folder / "tools"),
        **UNOPTIMIZED,
        "SKBUILD_BUILD_DIR": folder / "build",
        "CMAKE_BUILD_PARALLEL_LEVEL": os.cpu_count(),
    }
    environment.pip("install", *arguments, env=settings)


@pytest.fixture(scope="module")
def bare(shared_folder):
    """From the sdist, under the newest Python, with only a C compiler."""
    folder = shared_folder / "bare"
    environment = Environment(INTERPRETERS[-1].executable, folder / "venv")
    once(folder, lambda: install_bare(environment, folder, environments.unpacked_sdist(folder)))
    return environment


@pytest.fixture(params=["complete", "bare"])
def installed(request):
    return request.getfixturevalue(request.param)


def test_versions_agree(installed):
    question = "import importlib.metadata as m; print(m.version('timemory'))"
    version = harness.timemory("--version").stdout.decode().split()[1]
    assert output_of(installed.python, "-c", question).strip() == version
    assert installed.ask("--version") == version


SHARING = """
import ctypes, sys
if sys.argv[1] == "library first":
    library = ctypes.CDLL("./marked.so")
import timemory
library = ctypes.CDLL("./marked.so")
timemory.settings.output_path = "chosen"
timemory.region.push("python")
library.mark(b"native")
timemory.region.pop("python")
timemory.disable()
library.mark(b"native")
print(len({line.split(None, 5)[5] for line in open("/proc/self/maps") if "libtimemory.so" in line}))
"""


@pytest.mark.parametrize("order", ["package first", "library first"])
def test_a_library_shares_the_tree_and_settings(installed, tmp_path, run, order):
    flags = shlex.split(installed.ask("--cflags", "--libs"))
    source = PROGRAMS / "library.c"
    output_of("cc", "-shared", "-fPIC", source, "-o", tmp_path / "marked.so", *flags)
    assert run(installed.python, "-c", SHARING, order).stdout == "1\n", "copies of the library"
    rows = harness.rows_by_path(harness.report(tmp_path / "chosen"))
    assert {path: row["count"] for path, row in rows.items()} == {"python": 1, "python/native": 1}


def test_find_package(complete, tmp_path, run):
    folder = f"-Dtimemory_DIR={complete.ask('--cmake-dir')}"
    targets = ["-DTARGET=timemory::timemory", "-DMORE=c-shared;cxx-static"]
    output_of("cmake", "-S", CONSUMER / "consumer", "-B", tmp_path, folder, *targets)
    output_of("cmake", "--build", tmp_path)
    for name in ("consumer", "c-shared", "cxx-static"):
        assert run(tmp_path / name, env={"TIMEMORY_OUTPUT_PATH": f"{name}-out"}).counts() == ROWS


def test_pkg_config_and_the_stubs(bare, tmp_path, run):
    question = "import timemory; print(timemory.get_library_dir())"
    libdir = Path(output_of(bare.python, "-c", question).strip())
    search = {"PKG_CONFIG_PATH": bare.ask("--pkg-config-dir")}
    flags = output_of("pkg-config", "--cflags", "--libs", "timemory", env=search).split()
    output_of("cc", CONSUMER / "consumer.c", "-o", tmp_path / "real", *flags)
    stubs = [flag.replace("-ltimemory", "-ltimemory-stubs") for flag in flags]
    output_of("cc", CONSUMER / "consumer.c", "-o", tmp_path / "stubbed", *stubs)

    stubbed = {"LD_LIBRARY_PATH": libdir / "timemory/stubs", "TIMEMORY_OUTPUT_PATH": "stubs"}
    assert not run(tmp_path / "stubbed", env=stubbed).output.exists()
    preloaded = {**stubbed, "LD_PRELOAD": libdir / "libtimemory.so"}
    assert run(tmp_path / "stubbed", env=preloaded).counts() == ROWS
    assert run(tmp_path / "real", env={"LD_LIBRARY_PATH": libdir}).counts() == ROWS


def test_the_wheel_has_every_library_and_few_copies(wheel):
    files = [each for each in zipfile.ZipFile(wheel).infolist() if each.file_size > 30_000]
    assert max(Counter(each.CRC for each in files).values()) == 2
    ours = re.compile(r"(lib[cf]?timemory|kp_timemory).*\.(so|a)")
    built = {str(path.relative_to(harness.LIB)) for path in harness.LIB.rglob("*timemory*")}
    wanted = {f"timemory/lib/{name}" for name in built if ours.fullmatch(Path(name).name)}
    wanted.discard("timemory/lib/libtimemory-itt.so")  # only the Makefile knows where ITT is
    assert len(wanted) > 10
    assert wanted - set(zipfile.ZipFile(wheel).namelist()) == set()


@pytest.mark.parametrize(
    "name",
    [
        "timemory",
        "timemory-avail",
        "timemory-ert",
        "timemory-nvml",
        "timemory-roofline",
        "timemory-run",
        "timem",
        "timem-mpi",
    ],
)
def test_each_name_is_its_own_tool(complete, run, name):
    native = run(harness.BUILD / "bin" / name, "--help")
    assert run(complete.bin / name, "--help").stdout == native.stdout != ""


@pytest.mark.parametrize("words", [("timemory", "run", "--"), ("timem",)], ids=lambda w: w[0])
def test_commands_pass_on_what_the_native_ones_do(complete, run, words):
    script = "grep -E '^Sig(Ign|Blk)' /proc/self/status; env | cut -d= -f1 | sort; exit 3"
    plain = {"LANG": None, "LC_ALL": None, "LC_CTYPE": None}
    native, ours = (
        run(folder / words[0], *words[1:], "sh", "-c", script, env=plain, status=3).stdout
        for folder in (harness.BUILD / "bin", complete.bin)
    )
    assert ours == native != ""


def test_the_command_finds_the_adapters(complete, program, run):
    subject = program("parallel_region.c", ["-fopenmp"], link=())
    done = run(complete.bin / "timemory", "run", "--openmp", "--functions", "--", subject)
    assert any(re.match("main/.*parallel", path) for path in done.counts()), done.stderr


def test_the_command_profiles_the_environments_python(installed, tmp_path, run):
    (tmp_path / "script.py").write_text("def step(): pass\nstep()\nstep()\n")
    done = run(installed.bin / "timemory", "run", "--python", "--", installed.python, "script.py")
    assert [count for path, count in done.counts().items() if path.endswith("step")] == [2]


def test_the_command_works_through_a_link_and_says_when_it_is_lost(complete, tmp_path, run):
    (tmp_path / "timemory-avail").symlink_to(complete.bin / "timemory-avail")
    assert "| wall_clock " in run(tmp_path / "timemory-avail").stdout
    lost = run(shutil.copy(complete.bin / "timemory", tmp_path), status=127)
    assert "--bin-dir" in lost.stderr


def test_install_into_a_target_folder(wheel, tmp_path, run):
    install = [sys.executable, "-m", "pip", "install", "--target", tmp_path, wheel]
    output_of(*install, env=environments.OFFLINE)
    assert "| wall_clock " in run(tmp_path / "bin" / "timemory-avail").stdout


@pytest.fixture(scope="module")
def moved_prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", harness.BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.mark.parametrize(
    "name", ["analyze", "plotter", "python-profiler", "python-trace", "python-line-profiler"]
)
def test_python_commands(complete, moved_prefix, name):
    for folder in (complete.bin, moved_prefix / "bin"):
        assert "usage:" in output_of(folder / f"timemory-{name}", "--help").lower()


def test_cmake_installs_a_package_that_finds_its_prefix(moved_prefix):
    interpreter = INTERPRETERS[0]
    site = {"PYTHONPATH": moved_prefix / interpreter.site.relative_to(harness.BUILD)}
    question = """import timemory as t, timemory._layout as layout
print(t.get_include(), t.get_library_dir(), t.get_cmake_dir(), layout.command())"""
    answers = output_of(interpreter.executable, "-c", question, env=site).split()
    files = ["timemory/timemory.h", "timemory/python/sitecustomize.py", "timemory-config.cmake", ""]
    for answer, file in zip(answers, files, strict=True):
        assert Path(answer).is_relative_to(moved_prefix) and Path(answer, file).exists()


def test_mypy_sees_the_types(complete, tmp_path, run):
    (tmp_path / "user.py").write_text("import timemory\n\ncount: int = timemory.get_include()\n")
    options = ["--strict", "--python-executable", complete.python]
    errors = run(sys.executable, "-m", "mypy", *options, "user.py", status=1).stdout
    assert re.findall(r"user.py:(\d+): error.*\[(.*)\]", errors) == [("3", "assignment")]


def test_the_extras_that_messages_name_exist(complete):
    sources = (harness.REPOSITORY / "bindings/python/timemory").rglob("*.py")
    text = "".join(path.read_text() for path in sources)
    named = set(re.findall(r'require\("[^"]+", "(\w+)"\)', text))
    metadata = next(complete.folder.glob("lib/*/site-packages/timemory-*/METADATA")).read_text()
    assert named and named <= set(re.findall("^Provides-Extra: (.*)", metadata, re.M))


def test_editable_install(bare, tmp_path, run):
    folder = bare.folder.parent
    sources = next(folder.glob("timemory-*/"))
    editable = Environment(bare.base, tmp_path / "venv")
    install_bare(editable, folder, "--editable", sources)
    question = "import timemory; print(timemory.__file__, timemory.get_include())"
    module, include = map(Path, run(editable.python, "-c", question).stdout.split())
    assert module.is_relative_to(sources) and (include / "timemory/timemory.h").exists()
    assert "| wall_clock " in run(editable.bin / "timemory-avail").stdout


NEEDING = {
    "libelf-dev": "timemory run --functions -- true",
    "libdw-dev": "timemory run --sample -- awk 'BEGIN { while (i < 2e7) i++ }'",
    "zlib1g-dev": "timemory run -- true; timemory report out --format pprof -o x",
    "libjansson-dev": "echo {} >x.json; TIMEMORY_CONFIG_FILE=x.json timemory run -- true",
    "libxml2-dev": "echo '<a/>' >x.xml; TIMEMORY_CONFIG_FILE=x.xml timemory run -- true",
    "libncurses-dev": "timemory run -- true; script -qc 'timemory top out' /dev/null",
    "libomp-dev": 'clang -fopenmp "$1/parallel_region.c"; timemory run --openmp -- ./a.out',
}


@pytest.mark.parametrize("package", NEEDING)
def test_a_feature_names_its_missing_package(bare, run, package):
    path = {"PATH": f"{bare.bin}:{os.environ['PATH']}", "TERM": "xterm"}
    done = run("sh", "-c", NEEDING[package], "sh", PROGRAMS, env=path, status=None)
    assert package in done.stdout + done.stderr


@under(OPEN_MPI)
def test_mpi_names_its_missing_package(bare, mpi, tmp_path):
    job = [bare.bin / "timemory", "run", "--mpi", "--", sys.executable, "-c", "import mpi4py.MPI"]
    assert mpi.package in mpi.run(tmp_path, 1, *job).stderr
