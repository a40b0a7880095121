"""The core, built with MinGW and run under Wine."""

import re
import shutil
import subprocess
from pathlib import Path

import harness
import pytest

COMPILER = "x86_64-w64-mingw32-gcc"
WINE = Path("/usr/lib/wine/wine64")
WINE_SERVER = WINE.with_name("wineserver64")
WINE_DLLS = Path("/usr/lib/x86_64-linux-gnu/wine/x86_64-windows")
PROGRAMS = Path(__file__).with_name("windows")
REFERENCE = harness.REPOSITORY / "tests" / "report" / "reference"

pytestmark = [
    pytest.mark.unsanitized("it has a build of its own"),
    pytest.mark.skipif(
        not (shutil.which(COMPILER) and WINE.exists()),
        reason="it needs gcc-mingw-w64-x86-64-win32 and wine64",
    ),
]


def call(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The library, with the programs beside its DLL."""
    build, root = tmp_path_factory.mktemp("mingw"), tmp_path_factory.mktemp("installed")
    options = {
        "CMAKE_SYSTEM_NAME": "Windows",
        "CMAKE_C_COMPILER": COMPILER,
        "CMAKE_BUILD_TYPE": "None",
        "CMAKE_INSTALL_PREFIX": root,
        "TIMEMORY_BUILD_DEVELOPER": "ON",
    }
    call(
        "cmake",
        "-GNinja",
        harness.REPOSITORY,
        "-B",
        build,
        *(f"-D{k}={v}" for k, v in options.items()),
    )
    call("ninja", "-C", build, "-j2", "install")

    def link(source, name, *libraries):
        flags = ["-O1", "-Wall", "-Wextra", "-Werror", f"-I{root}/include", f"-L{root}/lib"]
        call(COMPILER, *flags, source, "-o", root / "bin" / name, *libraries)

    for name, source in {"sample": REFERENCE / "sample.c", "scenes": PROGRAMS / "scenes.c"}.items():
        link(source, f"{name}-dll.exe", "-ltimemory", "-Wl,-Bstatic", "-lpthread")
        link(
            source, f"{name}-static.exe", "-static", "-ltimemory", "-lsynchronization", "-lpthread"
        )
    link(PROGRAMS / "farewell.c", "farewell.dll", "-shared", "-ltimemory")
    return root


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Wine's own set-up copies 700 MB. This has a few DLLs, and none that reaches a network."""
    root = tmp_path_factory.mktemp("wine")
    system = root / "drive_c" / "windows" / "system32"
    system.mkdir(parents=True)
    for name in ["kernel32", "kernelbase", "msvcrt", "ntdll"]:
        shutil.copy(WINE_DLLS / f"{name}.dll", system)
    (root / "dosdevices").mkdir()
    (root / "dosdevices" / "c:").symlink_to("../drive_c")
    (root / "dosdevices" / "z:").symlink_to("/")
    (root / ".update-timestamp").write_text("disable\n")
    variables = {
        "WINEPREFIX": root,
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,services.exe=",
        "WINEDEBUG": "-all",
        "DISPLAY": None,
        "LC_ALL": "C.UTF-8",
    }

    def server(option):
        quiet = subprocess.DEVNULL
        environment = harness.environment(variables)
        return subprocess.run([WINE_SERVER, option], env=environment, stdout=quiet, stderr=quiet)

    assert server("-p120").returncode == 0
    yield variables
    server("-k")


@pytest.fixture
def wine(installed, prefix, tmp_path):
    def run(program, *arguments, status=0, **settings):
        program = installed / "bin" / f"{program}.exe"
        env = {**prefix, **{f"TIMEMORY_{name}": value for name, value in settings.items()}}
        return harness.run_program(tmp_path, WINE, program, *arguments, env=env, status=status)

    return run


def drive_path(path):
    return "Z:" + str(path).replace("/", "\\")


both_libraries = pytest.mark.parametrize("kind", ["dll", "static"])


@both_libraries
def test_sample_gives_the_tree_of_3_3(wine, kind):
    def outline(document):
        (component,) = document["timemory"].values()
        rows = component["ranks"][0]["graph"]
        return [(row["prefix"], row["depth"], row["entry"]["laps"]) for row in rows]

    def cells(table):
        return [[cell.strip() for cell in line.rsplit(b"|", 12)[:5]] for line in table[5:11]]

    result = wine(f"sample-{kind}", COUT_OUTPUT="on")
    assert result.stderr == ""
    for label in ["wall", "peak_rss"]:
        expected = harness.strict_json((REFERENCE / f"{label}.json").read_bytes())
        assert outline(result.json(f"{label}.json")) == outline(expected)
        table = (result.output / f"{label}.txt").read_bytes()
        assert b"\r" not in table and table.decode() in result.stdout
        expected = (REFERENCE / f"{label}.txt").read_bytes()
        assert cells(table.splitlines()) == cells(expected.splitlines())
    assert result.report()["complete"]
    assert result.counts()["main/parallel/task"] == 4
    assert result.rows()["main/step/solve"]["sum"] > 0.11
    assert not list(result.output.rglob("*.tmp"))


@pytest.mark.parametrize("clock", ["auto", "counter"])
def test_clocks_and_memory_match_known_work(wine, clock):
    processor = ["cpu_clock", "process_cpu_clock", "thread_cpu_clock"]
    modes = ["user_mode_time", "kernel_mode_time"]
    components = ",".join(["wall_clock", "peak_rss", "page_rss", *processor, *modes])
    result = wine("scenes-dll", "work", COMPONENTS=components, CLOCK=clock, MEMORY_UNITS="MB")
    assert result.stderr == ""
    document = result.report()

    def total(component, path="spin"):
        return harness.rows_by_path(document, component)[path]["sum"]

    least_wall, most_wall, least_busy, most_busy = map(float, result.stdout.split())
    assert least_wall * 0.99 <= total("wall_clock") <= most_wall * 1.01
    for busy in [*map(total, processor), sum(map(total, modes))]:
        assert least_busy - 0.045 <= busy <= most_busy + 0.045  # user and kernel each step by 0.01
    assert total("peak_rss", "touch") == pytest.approx(40, abs=5)
    assert total("page_rss", "touch") == pytest.approx(40, abs=5)
    assert total("page_rss", "release") == pytest.approx(-40, abs=5)


@both_libraries
def test_a_thread_ends_its_regions_and_keeps_its_last_error(wine, kind):
    result = wine(f"scenes-{kind}", "threads")
    assert result.counts() == {"main": 1, "main/task": 30000, "main/left open": 300}
    assert (result.output / "wall.txt").exists()


def test_a_terminated_process_keeps_its_laps(wine):
    result = wine("scenes-dll", "terminated", status=3)
    assert not result.report()["complete"]
    assert result.counts() == {"main": 0, **{f"main/row {i}": 1 for i in range(3000)}}


def test_exit_does_not_wait_for_the_lock_of_an_ended_thread(wine):
    result = wine("scenes-dll", "exit_under_lock")
    assert result.counts() == {"main": 1, "farewell": 1}
    assert "farewell" in (result.output / "wall.txt").read_text()


def test_a_dll_forwards_to_the_copy_in_the_program(wine):
    assert wine("scenes-static", "unloaded").counts() == {"host": 1, "host/in the DLL": 1}


@pytest.mark.parametrize("live", ["on", "off"])
def test_paths_may_have_drives_backslashes_any_letters_and_any_length(wine, tmp_path, live):
    folder = tmp_path / "größe 測定" / ("long" * 40) / ("path" * 40)
    config = tmp_path / "設定.cfg"
    config.write_bytes(b"TIMEMORY_OUTPUT_PREFIX = sub\\x\r\n")
    table = folder / "sub" / "x-wall.txt"
    for _ in range(2):
        result = wine(
            "scenes-dll",
            "markers",
            OUTPUT_PATH=drive_path(folder) + "\\",
            CONFIG_FILE=drive_path(config),
            LIVE=live,
        )
        assert result.stderr == ""
        assert "größe" in table.read_text()
        table.write_text("to be replaced")
    assert harness.rows_by_path(harness.report(folder, "--all-runs"))["größe"]["count"] == 10


def test_placeholders_make_names_that_windows_allows(wine, tmp_path):
    arguments = ["markers", 'a "b" c:\\d\\', "é"]
    settings = {"OUTPUT_PREFIX": "%argt%", "TIME_OUTPUT": "on", "TIME_FORMAT": "%F_%T"}
    wine("scenes-dll", *arguments, OUTPUT_PATH="測定", **settings)
    (table,) = tmp_path.glob("測定/*/*wall.txt")
    assert table.name == "scenes-dll_markers_a _b_ c_d_éwall.txt"
    assert re.fullmatch(r"\d{4}-\d\d-\d\d_\d\d\.\d\d\.\d\d", table.parent.name)
    (profile,) = tmp_path.glob("測定/runs/*/*.tim")
    assert " ".join(["/bin/scenes-dll.exe", *arguments]).encode() + b"\0" in profile.read_bytes()


def test_what_needs_linux_says_so(wine):
    components = ["read_bytes", "num_minor_page_faults", "malloc_gotcha"]
    result = wine(
        "scenes-dll",
        "linux_only",
        COMPONENTS=",".join(["wall_clock", "papi_vector", *components]),
        SAMPLE=100,
        WRAP="malloc",
        MALLOC="on",
    )
    features = ["signal detection", "a sampler", "wrapping a function"]
    for subject in [*components, *features, "TIMEMORY_SAMPLE", "TIMEMORY_WRAP", "TIMEMORY_MALLOC"]:
        assert re.search(rf"{subject}.*it needs Linux", result.stderr), result.stderr
    assert re.search("papi_vector.*with Windows as its target", result.stderr)
    assert {row["component"] for row in result.report()["rows"]} == {"wall_clock"}


def test_the_dll_needs_only_windows_and_exports_only_our_names(installed):
    headers = call("x86_64-w64-mingw32-objdump", "-p", installed / "bin" / "libtimemory.dll")
    needed = set(re.findall(r"DLL Name: (\S+)", headers))
    assert needed == {"KERNEL32.dll", "msvcrt.dll", "api-ms-win-core-synch-l1-2-0.dll"}
    exported = set(re.findall(r"^\t\[ *\d+\] (\w+)$", headers, re.M))
    listed = (harness.REPOSITORY / "src" / "api" / "exports.map").read_text()
    assert exported == set(re.findall(r"^ +((?:c_|cxx_)?timemory_\w+);", listed, re.M))
