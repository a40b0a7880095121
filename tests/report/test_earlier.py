"""TIMEMORY_DIFF_OUTPUT: the change since the run that wrote a flat file."""

import shutil

import harness
import pytest
from report.views import (
    NESTED,
    REFERENCE,
    SECOND,
    THREADED,
    column,
    file_names,
    flat_rows,
    lap,
    table,
    table_lines,
    thread,
)

# NESTED has main 8 s, step 2 s and 5 s, and io 1 s.
SLOWER = lap("main", lap("new", SECOND, lap("step", 1)), [lap("step", 3 * SECOND)] * 3)
CHANGE = {">>> main": 2.000000001, ">>> |_step": 2}


def changes(result, name="wall.diff.json"):
    return {row["prefix"]: row["entry"]["repr_data"] for row in flat_rows(result.json(name))}


def has_diff(result):
    return any(".diff." in name for name in file_names(result.output))


def test_rows_of_both_runs_give_their_change(act):
    first = act(NESTED, DIFF_OUTPUT="on")
    assert (has_diff(first), first.stderr) == (False, "")
    result = act(SLOWER, DIFF_OUTPUT="on", COUT_OUTPUT="on")
    assert result.stderr == ""
    assert changes(result) == CHANGE
    _, step = table(result, "wall.diff")
    cells = [step[heading] for heading in ("COUNT", "SUM", "MEAN", "MIN", "MAX")]
    assert cells == ["3", "2.000", "0.667", "2.000", "5.000"]
    lines = table_lines(result, "wall.diff")
    assert "ELAPSED REAL TIME VS. OUT/WALL.JSON" in lines[1].upper()
    assert "\n".join(lines) in result.stdout
    assert column(result, "SUM") == ["10.000", "1.000", "0.000", "9.000"]
    listed = result.json("metadata.json")["timemory"]["metadata"]["output"]["text"]
    assert listed == [{"key": "wall", "value": ["out/wall.diff.txt", "out/wall.txt"]}]


def test_a_gain_is_negative_in_the_units_of_this_run(act):
    act(SLOWER, TIMING_UNITS="usec")
    result = act(NESTED, DIFF_OUTPUT="on", TIMING_UNITS="msec")
    assert changes(result) == {">>> main": -2000.000001, ">>> |_step": -2000}
    assert flat_rows(result.json("wall.diff.json"))[1]["entry"]["accum"] == -2 * SECOND


def test_a_file_of_3_3_is_matched_by_path(act):
    script = lap("main", lap("solve", 1), lap("step", lap("solve", SECOND)))
    result = act(script, DIFF_OUTPUT="on", INPUT_PATH=REFERENCE)
    assert changes(result) == {
        ">>> main": 0.767245725,
        ">>> |_step": 0.848661087,
        ">>>   |_solve": 0.879501283,
    }


@pytest.mark.parametrize(
    "setting", [{"TIMELINE_PROFILE": "on"}, {"COLLAPSE_THREADS": "off"}], ids=str
)
def test_all_rows_of_a_path_are_one(act, setting):
    act(THREADED, **setting)
    script = lap("main", 5 * SECOND, [thread(lap("task", 2 * SECOND))] * 2)
    assert changes(act(script, DIFF_OUTPUT="on", **setting)) == {">>> main": 0, ">>> |_task": 1}


def test_each_component_has_its_own(act):
    components = "written_char,trip_count,timestamp"
    act(lap("io", SECOND, "c1000000"), COMPONENTS=components)
    script = [lap("io", SECOND, "c3000000")] * 2
    result = act(script, COMPONENTS=f"{components},wall_clock", DIFF_OUTPUT="on")
    assert changes(result, "written_char.diff.json") == {">>> io": {"value0": 5, "value1": 2}}
    assert changes(result, "trip_count.diff.json") == {">>> io": 1}
    assert (len(list(result.output.glob("*.diff.txt"))), result.stderr) == (2, "")


@pytest.mark.parametrize(
    ("earlier", "now"),
    [
        ({"OUTPUT_PATH": "base"}, {"INPUT_PATH": "base"}),
        ({"OUTPUT_PATH": "base/script"}, {"INPUT_PATH": "base/%tag%"}),
        ({"OUTPUT_PREFIX": "%tag%"}, {"INPUT_PREFIX": "%tag%"}),
        ({"OUTPUT_PREFIX": "a"}, {"OUTPUT_PREFIX": "a"}),
        ({"JSON_OUTPUT": "off", "XML_OUTPUT": "on"}, {}),
        ({"JSON_OUTPUT": "off"}, {"INPUT_EXTENSIONS": "json, .tree.json"}),
        ({"JSON_INDENT": "on"}, {}),
        ({"OUTPUT_PATH": "base"}, {"INPUT_PATH": "base", "TIME_OUTPUT": "on"}),
    ],
    ids=str,
)
def test_where_the_earlier_run_is(act, earlier, now):
    act(NESTED, **earlier)
    result = act(SLOWER, DIFF_OUTPUT="on", **now)
    [path] = result.output.rglob("*wall.diff.json")
    assert changes(result, path) == CHANGE


def test_a_report_in_mid_run_is_no_earlier_run(act):
    script = [lap("main", SECOND), "!", lap("main", 2 * SECOND)]
    assert not has_diff(act(script, DIFF_OUTPUT="on", OUTPUT_PATH="mid"))
    assert changes(act(script, DIFF_OUTPUT="on", OUTPUT_PATH="mid")) == {">>> main": 0}


def test_the_command_writes_it_too(act, tmp_path):
    act(NESTED, OUTPUT_PATH="base")
    result = act(SLOWER, AUTO_OUTPUT="off")
    settings = {"TIMEMORY_DIFF_OUTPUT": "on", "TIMEMORY_INPUT_PATH": "base"}
    harness.timemory("report", "out", "--write-files", cwd=tmp_path, env=settings)
    assert changes(result) == CHANGE


def test_nothing_in_common(act):
    act(NESTED)
    result = act(lap("other", SECOND), DIFF_OUTPUT="on")
    assert (changes(result), table(result, "wall.diff")) == ({}, [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        ((REFERENCE / "wall.json").read_bytes()[:900], "the JSON is truncated"),
        ((REFERENCE / "peak_rss.json").read_bytes(), "it is of another component"),
        (b"<a><b></a>", "the XML is truncated or damaged"),
        (b"[" * 100_000, "it nests more than 32 deep"),
        (b" " * 2_000_001, "it is over the limit of 2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_warning_and_is_replaced(act, tmp_path, content, cause):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "wall.json").write_bytes(content)
    result = act(NESTED, DIFF_OUTPUT="on", MEMORY_LIMIT=20)
    [warning] = result.stderr.splitlines()
    assert warning.startswith(f"timemory: no diff against out/wall.json: {cause}")
    assert not has_diff(result)
    assert len(flat_rows(result.json("wall.json"))) == 3


def test_a_mistyped_folder_gets_a_warning(act):
    result = act(NESTED, DIFF_OUTPUT="on", INPUT_PATH="bsae", COMPONENTS="wall_clock,peak_rss")
    assert (
        result.stderr == "timemory: no diff: TIMEMORY_INPUT_PATH names bsae, which does not exist\n"
    )


@pytest.mark.unsanitized("their frames need more stack")
@pytest.mark.parametrize("extension", ["json", "xml"])
def test_a_host_with_traps_and_little_stack(act, program, run, tmp_path, extension):
    components = "wall_clock,trip_count,cpu_util,peak_rss"
    act(NESTED, lap("idle"), COMPONENTS=components, XML_OUTPUT="on")
    shutil.copy(REFERENCE / "peak_rss.json", tmp_path / "out")
    settings = {"COMPONENTS": components, "DIFF_OUTPUT": "on", "INPUT_EXTENSIONS": extension}
    host = program("strict_host.c", link=[*harness.LINK_SHARED, "-lm"])
    result = run(host, env=harness.variables(settings))
    assert changes(result, "trip_count.diff.json") == {">>> main": 0}
