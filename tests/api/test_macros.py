"""The macros of <timemory/timemory.h>, the functions behind them, and the ways to link them."""

import re
import subprocess

import pytest
from harness import LIB, LINK_SHARED
from record.script import measured

pytestmark = pytest.mark.single_threaded

AUTO_TIMER = {"wall_clock", "cpu_clock", "cpu_util", "peak_rss"}
FIELDS = """enabled auto_output file_output text_output json_output cout_output
    precision width scientific""".split()
LINKS = {
    "shared": LINK_SHARED,
    "ctimemory": [f"-L{LIB}", "-lctimemory", f"-Wl,-rpath,{LIB}", "-ltimemory"],
    "static": [LIB / "libtimemory.a", "-ldl"],
    "static ctimemory": [LIB / "libctimemory.a", LIB / "libtimemory.a", "-ldl"],
}


@pytest.mark.parametrize("link", LINKS)
def test_every_macro(program, run, link):
    done = run(program("macros.c", link=LINKS[link]))
    marker = {"wall_clock", "trip_count"}
    expected = {"secret timer": AUTO_TIMER, "secret": marker}
    for function, line in (("prefixed", 100), ("plain", 200)):
        expected[f"{function}/secret timer"] = AUTO_TIMER
        expected[f"{function}/file.c:{line + 2}/secret timer"] = AUTO_TIMER
        expected[f"{function}/secret"] = marker
        expected[f"{function}/file.c:{line + 5}/secret"] = marker
    assert {p: found for p, found in measured(done).items() if "scope" not in p} == expected
    assert done.counts("trip_count")["secret"] == 2
    assert done.stdout.splitlines() == [
        "secret",
        "prefixed",
        "prefixed/file.c:108",
        "prefixed/file.c:109/secret",
        "plain/file.c:206/secret",
    ]


@pytest.mark.unsanitized("sanitizers need the dynamic loader")
def test_a_fully_static_program(program, run):
    done = run(program("macros.c", link=["-static", *LINKS["static"]]))
    assert done.counts()["secret"] == 2 and (done.output / "wall.txt").exists()


def dynamic(library, tool):
    return subprocess.check_output([*tool, LIB / library], text=True)


@pytest.mark.parametrize("name", ["timemory", "ctimemory"])
def test_sonames(name):
    assert f"soname: [lib{name}.so.3.3]" in dynamic(f"lib{name}.so", ["readelf", "-d"])


def test_libctimemory_exports_its_own_functions_alone():
    symbols = dynamic("libctimemory.so", ["nm", "-D", "--defined-only"]).split()[2::3]
    assert len(symbols) == 10 and all(name.startswith("c_timemory_") for name in symbols)


def test_twins_and_handles(program, run):
    done = run(program("macro_functions.c"), "twins", env={"TIMEMORY_COMPONENTS": "trip_count"})
    assert measured(done) == {
        "timer": AUTO_TIMER,
        "timer/tuple": {"wall_clock"},
        "after": {"trip_count"},
    }


def test_auto_timers_add_the_global_components(program, run):
    env = {"TIMEMORY_GLOBAL_COMPONENTS": "trip_count"}
    found = measured(run(program("macro_functions.c"), "twins", env=env))
    assert (found["timer"], found["timer/tuple"]) == (AUTO_TIMER | {"trip_count"}, {"wall_clock"})


def test_labels_belong_to_the_library(program, run):
    assert run(program("macro_functions.c"), "labels").stdout == "text\n"


@pytest.fixture
def with_settings(program, run):
    def run_with(fields, env=None):
        values = [fields.get(name, -1) for name in FIELDS]
        env = {"TIMEMORY_COUT_OUTPUT": None, **(env or {})}
        return run(program("macro_functions.c"), "settings", *values, env=env)

    return run_with


@pytest.mark.parametrize(
    "off, written",
    [
        (None, {"wall.txt", "wall.json", "stdout"}),
        ("enabled", set()),
        ("auto_output", set()),
        ("file_output", {"stdout"}),
        ("text_output", {"wall.json", "stdout"}),
        ("json_output", {"wall.txt", "stdout"}),
        ("cout_output", {"wall.txt", "wall.json"}),
    ],
)
def test_settings_switch_outputs(with_settings, off, written):
    done = with_settings({off: 0})
    files = {name for name in ("wall.txt", "wall.json") if (done.output / name).exists()}
    assert files | ({"stdout"} if "LABEL" in done.stdout else set()) == written


def test_settings_shape_numbers(with_settings):
    done = with_settings({"precision": 5, "width": 30, "scientific": 1})
    assert re.search(r"\| {20,}\d\.\d{5}e-\d\d \|", done.stdout)


def test_the_environment_overrides_the_settings(with_settings):
    done = with_settings(
        {"enabled": 0, "precision": 5}, {"TIMEMORY_ENABLED": "on", "TIMEMORY_PRECISION": 9}
    )
    assert re.search(r" \d\.\d{9} ", done.stdout)
