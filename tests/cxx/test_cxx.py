"""<timemory/timemory.hpp>."""

import re
import shutil
import subprocess
from pathlib import Path

import harness
import pytest

HERE = Path(__file__).parent
QUICK = ["-std=c++14", "-O0", "-g1"]
SCENARIOS = {
    name: re.findall(r"SCENARIO\((\w+)\)", (HERE / "programs" / name).read_text())
    for name in ("bundles.cpp", "components.cpp")
}


@pytest.fixture
def scenario(program, run):
    def start(name, *arguments, **options):
        [source] = [source for source, names in SCENARIOS.items() if name in names]
        return run(program(source, QUICK), name, *arguments, **options)

    return start


@pytest.mark.single_threaded
def test_reference_bundles(program, run):
    done = run(program("../reference/bundles.cpp", QUICK))
    inner = {"inner_0": 2, "inner_1": 1, "main/basic": 1, "chosen": 1, "mixed": 1}
    nested = {f"outer/{label}": laps for label, laps in inner.items()}
    assert done.counts() == {"outer": 1, **nested, "hooked": 1}
    assert list(done.sums("data_tracker_integer").values()) == [42]
    assert re.fullmatch(r">>>  unstored : \d\.\d{6} sec wall \[laps: 1\]\n", done.stdout)
    assert done.stderr == ""


@pytest.mark.single_threaded
def test_reference_custom(program, run):
    done = run(program("../reference/custom.cpp", QUICK))
    assert (done.counts("cells"), done.sums("cells")) == ({"refine": 2}, {"refine": 200})
    table = (done.output / "cells.txt").read_text()
    assert re.search(r">>> refine +\| +2 \|.* 200 \|", table)
    assert "STDDEV" not in table


def test_labels(scenario):
    counts = scenario("labels").counts()
    [full] = [label for label in counts if "@" in label]
    assert re.fullmatch(r"labels@bundles\.cpp:(\d+)/line \1", full)
    assert counts == {"n=-3/2.5s(1,2)1": 1, "labels": 1, full: 1, "labels/xa": 2, "labels/xb": 1}


def test_reading_values(scenario):
    assert scenario("reading").counts() == {"running": 1}


def test_members_chosen_at_run_time(scenario):
    done = scenario("lists")
    assert list(done.counts()) == ["by name", "initialized", "configured"]
    assert list(done.counts("trip_count")) == ["by number", "configured", "own"]


def test_quirks(scenario):
    done = scenario("quirks")
    nested = {"outer/eager": 1, "outer/manual": 2, "outer/first": 1, "outer/second": 1}
    counts = {path: laps for path, laps in done.counts().items() if laps}
    assert counts == {"outer": 1, **nested, "flat": 2}
    assert list(done.sums("trip_count").values()) == [1]
    assert re.fullmatch(r">>>  eager : .*\n", done.stdout)


def test_trackers(scenario):
    done = scenario("trackers")
    expected = {"solve": 12, "solve/rank": 105, "solve/rank/tag": 1}
    assert done.sums("data_tracker_integer") == expected
    assert done.sums("residual") == {"solve": 0.5}


def test_tags(scenario):
    done = scenario("tags")
    assert done.counts() == {"mesh": 1, "all": 1}
    assert done.counts("trip_count") == {"trips only": 1, "all": 1}
    assert (done.counts("peak_rss"), done.counts("page_rss")) == ({"all": 1}, {})


def test_settings_and_metadata(scenario):
    done = scenario("settings")
    info = done.json("metadata.json")["timemory"]["metadata"]["info"]
    assert (info["cells"], info["step"], info["origin"]) == (12, 0.5, "(0,1)")
    assert (done.counts("cpu_util"), done.stderr) == ({"timed": 1}, "")


def test_every_setting_has_a_function():
    types = {"FLAG": "bool", "INTEGER": "int64_t", "CAPPED": "int64_t", "POSITIVE": "double"}
    table = (harness.REPOSITORY / "src/settings/table.def").read_text()
    wanted = {
        f"TIMEMORY_SETTING({types.get(kind, 'std::string')}, {name.lower()})"
        for name, kind in re.findall(r"^TIM_SETTING\((\w+), (\w+)", table, re.M)
    }
    listed = (harness.INCLUDE / "timemory/cxx/settings.def").read_text().splitlines()
    assert len(wanted) > 50
    assert wanted - set(listed) == set()


def test_every_component_has_a_type():
    enumerators = (harness.INCLUDE / "timemory/enum.h").read_text()
    names = {name.lower() for name in re.findall(r"TIMEMORY_(\w+)_idx = \d", enumerators)}
    headers = "".join(path.read_text() for path in harness.INCLUDE.glob("timemory/cxx/*.hpp"))
    types = set(
        re.findall(r"^(?:TIMEMORY_BUILTIN\(|TIMEMORY_USER_BUNDLE\(|using )(\w+)", headers, re.M)
    )
    assert names - types == {"sys_clock", "native_components_end"}


def test_values_of_own_components(scenario):
    done = scenario("values")
    assert done.sums("only_value") == {"stored": 4.5}
    assert re.search(
        r"stored +\| +3 \|.* usec +\| +6\.000 \|", (done.output / "ticks.txt").read_text()
    )
    assert "STDDEV" in (done.output / "ticks.txt").read_text()
    rows = done.report()["rows"]
    pair = [row["sum"] for row in rows if row["component"] == "only_record"]
    assert pair == [6000, 3000]
    traffic = [(len(row["path"]), row["value"]) for row in rows if row["component"] == "traffic"]
    assert sorted(traffic) == [(1, "received"), (1, "sent"), (2, "received"), (2, "sent")]
    table = (done.output / "traffic.txt").read_text()
    assert len(re.findall(r"sent +\| KB +\| +3\.000 ", table)) == 2


def test_order_and_arguments_of_hooks(scenario):
    assert scenario("order").stderr == ""


def test_measure_and_sample_reach_only_what_takes_their_arguments(scenario):
    assert scenario("readings").stderr == ""


def test_a_component_with_only_record_gets_its_other_calls(scenario):
    assert scenario("without_start").sums("placed") == {"whole": 3, "whole/part": 1}


def test_each_value_has_its_own_unit(scenario):
    done = scenario("units")
    table = (done.output / "cargo.txt").read_text()
    assert re.search(r"way +\| km +\| +5\.000 .*load +\| t +\| +7\.000 ", table, re.S)
    assert done.stderr == ""


def test_a_failing_component_costs_only_its_own_laps(scenario):
    done = scenario("failures")
    assert "'thrower'" in done.stderr and "that name is taken" in done.stderr
    assert (done.counts("only_value"), done.counts()) == ({"mixed": 1}, {})
    assert not any(done.counts("thrower").values())


def test_first_use_on_several_threads(scenario):
    done = scenario("threads")
    assert (done.sums("only_value"), done.stderr) == ({"work/first use": 6}, "")


@pytest.mark.single_threaded
def test_one_component_in_two_libraries(program, run):
    library = program("twice.cpp", [*QUICK, "-shared", "-fPIC", "-fvisibility=hidden"])
    done = run(program("twice.cpp", [*QUICK, "-DMAIN"], [library, *harness.LINK_SHARED]))
    assert (done.sums("visits"), done.stderr) == ({"library": 2, "program": 2}, "")


@pytest.mark.single_threaded
def test_macros_defined_first(program, run, tmp_path):
    built = program("defaults.cpp", [*QUICK, "-fno-exceptions", "-fno-rtti"])
    run(built)
    assert not (tmp_path / "out").exists()
    done = run(built, env={"TIMEMORY_ENABLED": "on"})
    assert [row["component"] for row in done.report()["rows"]] == ["trip_count"]
    assert (done.output / "trip_count.json").read_text().startswith('{\n  "timemory": {')
    settings = done.json("metadata.json")["timemory"]["metadata"]["settings"]
    assert settings["TIMEMORY_INPUT_EXTENSIONS"]["value"] == "xml,json"
    assert settings["TIMEMORY_PLOT_OUTPUT"]["value"] is True
    assert settings["TIMEMORY_PYTHON_EXE"]["value"] == "true"
    off = {"TIMEMORY_ENABLED": "on", "TIMEMORY_TAG_PROJECT_PYTHON": "off"}
    assert not list(run(built, env={**off, "TIMEMORY_OUTPUT_PATH": "off"}).output.glob("trip*"))


@pytest.mark.unsanitized("it is slow to compile")
def test_the_xml_archive(program, run):
    archive = "-DTIMEMORY_OUTPUT_ARCHIVE=cereal::XMLOutputArchive"
    done = run(program("defaults.cpp", [*QUICK, archive]), env={"TIMEMORY_ENABLED": "on"})
    assert "<laps>1</laps>" in (done.output / "trip_count.xml").read_text()
    assert (done.output / "trip_count.json").read_text().startswith('{"timemory":{')


@pytest.mark.parametrize("source", SCENARIOS)
@pytest.mark.parametrize("how", ["off", "stubs", "compiled out"])
def test_nothing_crashes_when_nothing_measures(program, run, tmp_path, source, how):
    if how != "off" and harness.SANITIZER:
        pytest.skip("under a sanitizer: there is no library code to check")
    settings = {
        "off": {"TIMEMORY_ENABLED": "off"},
        "stubs": {"LD_PRELOAD": harness.LIB / "libtimemory-stubs.so"},
    }
    if how == "compiled out":
        built = program(source, [*QUICK, "-DTIMEMORY_DISABLED"], [])
    else:
        built = program(source, QUICK)
    for name in SCENARIOS[source]:
        run(built, name, "silent", env=settings.get(how))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.unsanitized("it only compiles")
@pytest.mark.parametrize(
    ("compiler", "standard"),
    [("g++", 20), ("clang++", 14), ("clang++", 20)],
)
def test_no_warnings(compiler, standard):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    flags = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wundef", "-fsyntax-only"]
    folders = [f"-I{harness.INCLUDE}", f"-I{HERE.parent}"]
    sources = [HERE / "programs" / name for name in SCENARIOS]
    done = subprocess.run(
        [compiler, f"-std=c++{standard}", *flags, *folders, *sources],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
