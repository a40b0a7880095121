"""The Fortran module."""

import harness
import pytest

pytestmark = harness.needs_fortran


@pytest.fixture
def calls(program):
    return program("calls.f90")


def test_regions_records_pausing_and_reports(calls, run, tmp_path):
    done = run(calls, "regions")
    assert done.counts() == {"record": 1, "record/ two words": 1, "": 1, "resumed": 1}
    assert done.stderr == ""
    early = (tmp_path / "early" / "wall.txt").read_text()
    assert "two words" in early
    assert "resumed" not in early


def test_component_stack(calls, run):
    done = run(calls, "components")
    assert done.counts("cpu_clock") == {"default": 1, "popped": 1}
    assert done.counts("wall_clock") == {"added": 1, "removed": 1}
    assert done.counts("peak_rss") == {"added": 1}


@pytest.mark.parametrize(("name", "folder"), [("", "calls"), ("solver", "solver")])
def test_init_names_the_folder(calls, run, tmp_path, name, folder):
    run(calls, "named", name, env={"TIMEMORY_OUTPUT_PATH": None})
    assert [path.name for path in tmp_path.iterdir()] == [f"timemory-{folder}-output"]


def test_trackers_of_each_kind(calls, run):
    done = run(calls, "trackers")
    assert done.rows("data_tracker_integer")["whole"]["sum"] == 5000000002
    assert done.rows("data_tracker_floating")["real"]["sum"] == 0.75
    declared = [row["sum"] for row in done.report()["rows"] if row["component"] == "declared_work"]
    assert declared == [5000000001.75, 0.002222]


def test_settings_tags_and_metadata(calls, run):
    done = run(calls, "settings")
    assert done.stdout.splitlines() == ["0 [msec]", "-2 []", "-2 T", "0 F"]
    info = done.json("metadata.json")["timemory"]["metadata"]["info"]
    ours = {"text": "a b", "int32": -3, "int64": 5000000000, "real32": 0.5, "real64": 0.1}
    assert {key: info[key] for key in ours} == ours


def test_contexts(calls, run):
    assert run(calls, "contexts").counts() == {"cause": 1, "cause/task": 1, "after": 1}


def test_bundles_give_what_they_record(calls, run):
    done = run(calls, "bundles")
    seconds, megabytes, *absent = map(float, done.stdout.split())
    assert done.counts() == {"current": 1, "listed": 1}
    assert seconds == pytest.approx(done.rows()["listed"]["sum"], rel=0.01)
    assert megabytes > 0.1
    assert absent == [0, 0, 0]


@pytest.mark.unsanitized("it replaces malloc")
@pytest.mark.parametrize("components", ["wall_clock", "wall_clock,trip_count"])
def test_markers_allocate_nothing(program, run, components):
    counter = program("count_allocations.c", ["-c"], link=[])
    built = program("allocations.f90", [counter])
    done = run(built, env={"TIMEMORY_COMPONENTS": components, "TIMEMORY_AUTO_OUTPUT": "off"})
    by_markers, by_concatenation = map(int, done.stdout.split())
    assert by_markers == 0
    assert by_concatenation > 0
    assert done.counts()["x" * 100000] == 100
