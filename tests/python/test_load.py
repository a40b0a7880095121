"""timemory.load, and a Profile's forms."""

import os
import pickle
import shutil
import signal
import textwrap

import harness
import pytest
from python.package import in_this_process
from report.views import NESTED, REFERENCE, SECOND, THREADED, lap, run_ranks, thread

pytestmark = in_this_process


def sums(profile):
    return {"/".join(row["path"]): row["sum"] for row in profile.rows}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, []),
        ({"by": "thread", "component": "trip_count"}, ["--by=thread", "--component=trip_count"]),
        ({"component": ("trip_count", "wall_clock")}, ["--component=trip_count,wall_clock"]),
        ({"flat": True, "sort": "name"}, ["--flat", "--sort=name"]),
        ({"match": "-|^main$"}, ["--match=-|^main$"]),
        ({"under": "task"}, ["--under=task"]),
        ({"depth": 1}, ["--depth=1"]),
        ({"min_percent": 90.5}, ["--min-percent=90.5"]),
    ],
)
def test_rows_and_text_are_the_commands(timemory, act, options, words):
    output = act(THREADED, COMPONENTS="wall_clock,trip_count").output
    profile = timemory.load(output, **options)
    assert profile.rows == harness.report(output, *words)["rows"]
    assert (profile.complete, profile.processes) == (True, 1)
    assert f"{profile}\n" == harness.timemory("report", output, *words).stdout.decode()
    assert profile.to_html().lower().startswith("<!doctype html>")


def test_every_kind_of_path(timemory, act, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    act(lap("old", SECOND))
    output = act(lap("new", 2 * SECOND)).output
    assert sums(timemory.load(b"out")) == {"new": 2}
    assert sums(timemory.load(output, all_runs=True)) == {"old": 1, "new": 2}
    assert timemory.load(*output.glob("runs/*/*.tim"), output).processes == 2
    for name in "-x.json", os.fsdecode(b"two\nlines \xff.json"):
        shutil.copy(output / "wall.json", name)
        assert sums(timemory.load(name)) == {"new": 2}
    assert sums(timemory.load("-x.json", "out/wall.tree.json")) == {"new": 4}
    assert timemory.load(REFERENCE).rows == harness.report(REFERENCE)["rows"]


@pytest.mark.parametrize("name", ["", "wall.json"])
def test_a_profile_outlives_its_files(timemory, act, name):
    output = act(lap("earlier", SECOND)).output
    profile = timemory.load(output / name)
    act(lap("afterwards", SECOND))
    assert "earlier" in str(profile) and "afterwards" not in profile.to_html()
    shutil.rmtree(output)
    assert '"earlier"' in pickle.loads(pickle.dumps(profile)).to_html()


@pytest.mark.parametrize(
    ("path", "options", "error", "message"),
    [
        ("absent", {}, FileNotFoundError, "^absent: No such file"),
        ("", {}, FileNotFoundError, "No such file"),
        ("out/wall.txt", {}, ValueError, "^out/wall.txt: "),
        ("out\0", {}, ValueError, "null"),
        (3, {}, TypeError, "os.PathLike"),
        ("out", {"by": "core"}, ValueError, "core"),
        ("out", {"match": "("}, ValueError, "regular expression"),
        ("out", {"component": "peak_rss"}, ValueError, "peak_rss"),
        ("out", {"component": [3]}, TypeError, "str"),
        ("out", {"depth": "2"}, TypeError, "must be an int"),
        ("out", {"start": 1}, ValueError, "--interval"),
        ("out", {"end": 1}, ValueError, "--interval"),
    ],
)
def test_errors(timemory, act, tmp_path, monkeypatch, path, options, error, message):
    monkeypatch.chdir(tmp_path)
    act(NESTED)
    with pytest.raises(error, match=message):
        timemory.load(path, **options)


def test_a_warning_of_the_command_is_given_once(timemory, act, tmp_path, monkeypatch):
    noisy = tmp_path / "noisy"
    noisy.write_text(f'#!/bin/sh\necho "timemory: take care" >&2\nexec {harness.COMMAND} "$@"')
    noisy.chmod(0o755)
    monkeypatch.setattr("timemory._layout.command", lambda: noisy)
    with pytest.warns(RuntimeWarning, match="^take care$") as caught:
        str(timemory.load(act(NESTED).output))
    assert [warning.filename for warning in caught] == [__file__]


def test_a_live_profile_stands_still_and_the_command_is_not_measured(each_python, tmp_path):
    script = each_python.write("""
        import ctypes, os, sys, timemory
        library = ctypes.CDLL("libtimemory.so.3.3")
        library.timemory_push_region(b"earlier")
        library.timemory_pop_region(b"earlier")
        profile = timemory.load("out", component="wall_clock")
        library.timemory_push_region(b"afterwards")
        library.timemory_pop_region(b"afterwards")
        assert [row["path"] for row in profile.rows] == [["earlier"]], profile.rows
        assert not profile.complete and "afterwards" not in str(profile) + profile.to_html()
        assert not {"pandas", "hatchet", "matplotlib"} & sys.modules.keys()
    """)
    interpreter = each_python.interpreter
    words = ["run", "-o", "out", "--malloc", "--", interpreter.executable, "-Werror", script]
    result = harness.run_program(tmp_path, harness.COMMAND, *words, env=interpreter.environment())
    assert result.report()["processes"] == 1


def test_a_killed_process(timemory, python):
    source = """
        import ctypes, os, timemory
        ctypes.CDLL("libtimemory.so.3.3").timemory_push_region(b"stuck")
        os.kill(os.getpid(), 9)
    """
    profile = timemory.load(python(source, status=-signal.SIGKILL).output)
    assert not profile.complete and "incomplete" in repr(profile)
    (line,) = profile.to_pandas().itertuples()
    assert (line.region, line.open, line.mean == line.mean) == ("stuck", 1, False)
    assert list(profile.to_hatchet().dataframe["name"]) == ["stuck"]


def test_pandas(timemory, act):
    output = act(NESTED, COMPONENTS="wall_clock,read_char").output
    frame = timemory.load(output).to_pandas()
    wall = frame[frame.component == "wall_clock"]
    assert wall[["path", "region", "depth", "count", "sum", "self"]].values.tolist() == [
        [("main",), "main", 0, 1, 8, 1],
        [("main", "step"), "step", 1, 2, 7, 6],
        [("main", "step", "io"), "io", 2, 1, 1, 1],
    ]
    assert set(frame.value) == {"", "read_char", "read_rate"}
    kinds = frame.dtypes.astype(str)
    assert list(kinds[["region", "depth", "count", "p99"]]) == [
        "string", "int64", "Int64", "float64"
    ]  # fmt: skip
    empty = timemory.load(output, match="nothing").to_pandas()
    assert empty.empty and empty.dtypes.equals(frame.dtypes)
    assert timemory.load(REFERENCE).to_pandas().threads.isna().all()


def test_pandas_with_ranks(timemory, act):
    output = run_ranks(act, lap("work", SECOND), lap("work", 3 * SECOND)).output
    merged = timemory.load(output).to_pandas()
    assert merged[["ranks", "rank_min", "rank_max", "slowest_rank"]].values.tolist() == [
        [2, 1, 3, 1]
    ]
    apart = timemory.load(output, by="thread").to_pandas()
    assert apart[["rank", "thread", "sum"]].values.tolist() == [[0, 0, 1], [1, 0, 3]]


def cells(graph, column="sum.wall_clock (inc)"):
    """By path, rank and thread."""
    data = graph.dataframe.reset_index()
    paths = ["/".join(each.frame["name"] for each in node.path()) for node in data.node]
    owners = [data[level] for level in graph.dataframe.index.names[1:]]
    return sorted(zip(paths, *owners, data[column], strict=True))


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_hatchet_agrees_with_its_own_reader(timemory, act):
    hatchet = pytest.importorskip("hatchet")
    output = act(NESTED, COMPONENTS="wall_clock,trip_count").output
    ours, theirs = timemory.load(output).to_hatchet(), hatchet.GraphFrame.from_timemory(str(output))
    assert isinstance(ours, hatchet.GraphFrame) and ours.graph == theirs.graph
    assert ours.default_metric == theirs.default_metric
    for column in "sum.wall_clock", "sum.wall_clock (inc)", "max.wall_clock (inc)", "count":
        assert cells(ours, column) == cells(theirs, column)
    kept = ours.filter(lambda row: row["name"] != "step", num_procs=1)
    assert cells(kept) == [("main", 2), ("main/io", 1)]


def test_hatchet_with_threads_and_ranks(timemory, act):
    output = run_ranks(
        act, lap("main", SECOND), lap("main", 3 * SECOND, thread(lap("task", SECOND)))
    )
    assert cells(timemory.load(output.output, by="rank").to_hatchet()) == [
        ("main", 0, 1), ("main", 1, 3), ("main/task", 0, 0), ("main/task", 1, 1)
    ]  # fmt: skip
    graph = timemory.load(output.output, by="thread").to_hatchet()
    assert [cell for cell in cells(graph) if cell[-1]] == [
        ("main", 0, 0, 1), ("main", 1, 0, 3), ("main/task", 1, 1, 1)
    ]  # fmt: skip
    assert "1.000 task" in graph.tree(rank=1, thread=1)


def test_hatchet_keeps_labels_processes_and_laps_apart(timemory, act):
    labels = ["f@a.c:1", "f@a.c:2", "[f][a.py:3]"]
    output = act([lap(label, SECOND) for label in labels]).output
    assert cells(timemory.load(output).to_hatchet()) == [(label, 1) for label in sorted(labels)]
    act(lap("f@a.c:1", 2 * SECOND))
    both = timemory.load(output, all_runs=True, by="process", match=":1").to_hatchet()
    assert cells(both) == [("f@a.c:1", 0, 1), ("f@a.c:1", 1, 2)]
    act(NESTED, TIMELINE_PROFILE="on")
    assert cells(timemory.load(output).to_hatchet()) == [
        ("main", 8), ("main/step", 2), ("main/step", 5), ("main/step/io", 1)
    ]  # fmt: skip
    with pytest.raises(ValueError, match="no rows"):
        timemory.load(output, match="nothing").to_hatchet()


def test_a_missing_library_is_named_with_its_command(each_python):
    source = f"""
        import sys, timemory
        sys.modules.update(pandas=None, hatchet=None)
        profile = timemory.load({str(REFERENCE)!r})
        for convert in profile.to_pandas, profile.to_hatchet:
            try:
                convert()
            except ModuleNotFoundError as error:
                print(error)
    """
    assert each_python(source).stdout == textwrap.dedent("""\
        this needs pandas; install it with: pip install pandas
        this needs hatchet; install it with: pip install llnl-hatchet 'pandas<4'
    """)
