"""A component from another file, through every kind of marker and into every output."""

import signal
import subprocess

import harness
import pytest

pytestmark = pytest.mark.single_threaded

SHARED = ["-shared", "-fPIC"]
WAYS = {"pushed": 2, "macro": 1, "record": 1, "types": 1, "slot": 1, "bundle": 1, "trace": 1}


@pytest.fixture
def plugin(program):
    return program("odometer.c", SHARED)


@pytest.fixture
def host(program, run):
    def start(*arguments, plugins, link=harness.LINK_SHARED, components="odometer", **options):
        settings = {"TIMEMORY_PLUGINS": plugins, "TIMEMORY_COMPONENTS": components}
        return run(program("plugin_host.c", link=link), *arguments, env=settings, **options)

    return start


def test_every_marker_and_output(host, plugin):
    done = host("every_way", plugins=plugin)
    assert done.stderr == "timemory: traces measure odometer\n"
    assert done.counts("odometer") == WAYS
    row = done.rows("odometer")["pushed"]
    assert (row["unit"], row["sum"], row["mean"], row["p50"]) == ("km", 3, 1.5, 1.5)
    assert "odometer, in km" in harness.timemory("report", done.output).stdout.decode()

    table = (done.output / "odometer.txt").read_text()
    (line,) = (line for line in table.splitlines() if "pushed" in line)
    assert "DISTANCE COVERED" in table
    assert [cell.strip() for cell in line.split("|")][2:7] == ["2", "0", "odometer", "km", "3.000"]
    flat = done.json("odometer.json")["timemory"]["odometer"]
    assert (flat["properties"]["value"], flat["unit_value"], flat["unit_repr"]) == (81, 1000, "km")
    entry = flat["ranks"][0]["graph"][0]["entry"]
    assert (entry["accum"], entry["repr_data"]) == (3000, 3)


@pytest.mark.filterwarnings("ignore:The 'future.infer_string' option", "ignore:The inplace keyword")
def test_hatchet(host, plugin):
    hatchet = pytest.importorskip("hatchet")
    output = host("regions", plugins=plugin, components="wall_clock,odometer").output
    assert list(hatchet.GraphFrame.from_timemory(str(output)).dataframe["sum.odometer"]) == [3]


def test_a_killed_process(host, plugin):
    done = host("killed", plugins=plugin, status=-signal.SIGKILL)
    assert done.rows("odometer")["lap"]["sum"] == 3


def test_bad_files_are_named_and_the_rest_load(host, plugin, tmp_path):
    (tmp_path / "text.so").write_text("not a library\n" * 20)
    (tmp_path / "with space.so").symlink_to(plugin)
    done = host("regions", plugins=f"./missing.so, ./text.so ;./with space.so::{plugin}")
    missing, text = done.stderr.splitlines()
    assert missing.startswith("timemory: TIMEMORY_PLUGINS: ./missing.so: ")
    assert text.startswith("timemory: TIMEMORY_PLUGINS: ./text.so: ")
    assert done.counts("odometer") == {"lap": 2}


def test_a_second_copy_is_refused(host, plugin, tmp_path):
    (tmp_path / "copy.so").write_bytes(plugin.read_bytes())
    done = host("regions", plugins=f"{plugin}:./copy.so")
    assert done.stderr == "timemory: cannot register component 'odometer': that name is taken\n"
    assert done.counts("odometer") == {"lap": 2}


def test_a_plugin_that_the_host_closes(host, plugin):
    assert host("closes", plugin, plugins=None).counts("odometer") == {"lap": 2}


def test_a_plugin_that_uses_timemory_while_loading(host, program):
    plugin = program("odometer.c", [*SHARED, "-DUSES_TIMEMORY_WHILE_LOADING"])
    assert host("regions", plugins=plugin).counts("odometer")["lap"] == 2


@pytest.mark.unsanitized("two copies of the library break the one-definition check")
def test_a_host_with_the_static_library(host, plugin):
    done = host("regions", plugins=plugin, link=[harness.LIB / "libtimemory.a"])
    assert (done.stderr, done.counts("odometer")) == ("", {"lap": 2})


@pytest.mark.unsanitized("sanitizers need a dynamic program")
def test_a_fully_static_host_says_why_not(host, plugin):
    link = [harness.LIB / "libtimemory.a", "-static"]
    done = host("regions", plugins=plugin, link=link, components="wall_clock")
    assert "TIMEMORY_PLUGINS: a statically linked program" in done.stderr
    assert done.counts() == {"lap": 2}


@pytest.mark.unsanitized("users link the ordinary build")
def test_the_example_against_the_installed_package(host, tmp_path):
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    examples = harness.REPOSITORY / "examples"
    for arguments in (
        ["--install", harness.BUILD, "--prefix", prefix],
        ["-S", examples, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}"],
        ["--build", build, "--target", "disk_used"],
    ):
        subprocess.run(["cmake", *arguments], check=True)
    done = host("regions", plugins=build / "disk_used.so", components="disk_used")
    assert (done.stderr, done.counts("disk_used")) == ("", {"lap": 2})
    assert done.rows("disk_used")["lap"]["unit"] == "MB"
