"""The flat and the tree JSON."""

import random
import statistics
import time
from datetime import UTC, datetime, timedelta, timezone

import pytest
from report.views import (
    BUILT_IN,
    NESTED,
    SECOND,
    THREADED,
    column,
    component,
    flat_rows,
    lap,
    table,
    thread,
    tree_nodes,
)


def test_statistics_are_those_of_the_laps(act):
    generator = random.Random(1)
    laps = [generator.randrange(1, 3 * SECOND) for _ in range(60)]
    work = [lap("work", ns) for ns in laps]
    (row,) = flat_rows(act(work[:20], thread(work[20:50]), thread(work[50:])).json("wall.json"))
    seconds = [ns / SECOND for ns in laps]
    assert row["entry"]["value"] == row["entry"]["accum"] == sum(laps)
    expected = {
        "cereal_class_version": 0,
        "sum": sum(seconds),
        "count": 60,
        "min": min(seconds),
        "max": max(seconds),
        "sqr": sum(x * x for x in seconds),
        "mean": statistics.mean(seconds),
        "stddev": statistics.stdev(seconds),
    }
    assert row["stats"] == pytest.approx(expected, rel=1e-12)


def test_cycle_counts_become_whole_nanoseconds(act):
    script = [[lap(f"r{laps}")] * laps for laps in range(1, 30)]
    for row in flat_rows(act(script, CLOCK="counter", TIMING_UNITS="ns").json("wall.json")):
        stats = row["stats"]
        assert row["entry"]["value"] == row["entry"]["repr_data"] == stats["sum"]
        assert stats["min"] <= stats["mean"] <= stats["max"]
        assert stats["mean"] * stats["count"] == pytest.approx(stats["sum"], rel=1e-12)
        spread = stats["stddev"] ** 2 * (stats["count"] - 1)
        assert stats["sqr"] == pytest.approx(spread + stats["sum"] * stats["mean"], rel=1e-12)


def test_hashes(act):
    script = [lap("a", lap("b", lap("a", lap("c"))), lap("c")), lap("b"), lap("c", lap("b"))]
    result = act(script, COMPONENTS="wall_clock,trip_count")
    rows = flat_rows(result.json("wall.json"))
    path, by_place = [], {}
    for row in rows:
        path[row["depth"] :] = [row["hash"]]
        assert 0 < row["hash"] < 2**64
        assert row["rolling_hash"] == sum(path) % 2**64
        assert by_place.setdefault((row["prefix"][-1], row["depth"]), row["hash"]) == row["hash"]
    assert len(set(by_place.values())) == len(by_place) == 7

    hashes = [row["hash"] for row in rows]
    assert [node["hash"] for node in tree_nodes(result.json("wall.tree.json"))] == [0, *hashes]
    functions = result.json("functions.json")["timemory"]["functions"]
    assert {label: sorted(listed) for label, listed in functions.items()} == {
        label: sorted(by_place[place] for place in by_place if place[0] == label) for label in "abc"
    }
    assert flat_rows(act(lap("x"), lap("a")).json("wall.json"))[1]["hash"] == hashes[0]


def test_exclusive_values(act):
    nodes = tree_nodes(act(NESTED).json("wall.tree.json"))
    assert [node["exclusive"]["entry"]["value"] // SECOND for node in nodes] == [-8, 1, 6, 1]
    step = {"sum": 6, "count": 2, "min": 3, "max": 3, "sqr": 28, "mean": 3, "stddev": 0}
    assert nodes[2]["exclusive"]["stats"] == step


def test_rows_are_whole_across_many_buffers(act):
    script = [lap(f"region {i}", i) for i in range(1, 4001)]
    result = act(script)
    nodes = tree_nodes(result.json("wall.tree.json"))[1:]
    assert all(node["exclusive"] == node["inclusive"] for node in nodes)
    assert [node["inclusive"]["entry"]["accum"] for node in nodes] == list(range(1, 4001))
    assert len(table(result)) == len(flat_rows(result.json("wall.json"))) == 4000


def test_the_key_of_the_tree_depends_on_whether_any_worker_recorded(act):
    for script, key in (NESTED, "graph"), (THREADED, "mpi"), (thread(lap("alone")), "mpi"):
        assert {"graph", "mpi"} & set(component(act(script).json("wall.tree.json"))) == {key}


@pytest.mark.parametrize(("collapse", "threads"), [("on", [[1, 2]]), ("off", [[1], [2]])])
def test_the_tree_merges_threads_as_the_setting_says(act, collapse, threads):
    result = act(THREADED, COMPONENTS="wall_clock,thread_cpu_clock", COLLAPSE_THREADS=collapse)
    for label in "wall", "thread_cpu":
        nodes = tree_nodes(result.json(f"{label}.tree.json"))
        assert [node["tid"] for node in nodes] == [[0], [0], *threads]
    assert component(result.json("thread_cpu.json"))["thread_scope_only"] is True


def test_every_component_reports_a_region_that_is_still_open(act):
    result = act(lap("open", lap("done", SECOND), "!"), COMPONENTS=",".join(BUILT_IN))
    result.output = result.output.parent / "mid"
    for key, label in BUILT_IN.items():
        assert list(result.json(f"{label}.json")["timemory"]) == [key]
        assert [row["entry"]["laps"] for row in flat_rows(result.json(f"{label}.json"))] == [0, 1]
        assert len(tree_nodes(result.json(f"{label}.tree.json"))) == 3
        assert list(table(result, label)[0].values())[-1] == "-"
        assert b"null" not in (result.output / f"{label}.tree.json").read_bytes()


@pytest.mark.parametrize(
    ("name", "rate", "keys"),
    [
        ("read_char", "read_rate", ["first", "second"]),
        ("written_char", "written_rate", ["value0", "value1"]),
    ],
)
def test_an_amount_and_its_rate(act, name, rate, keys):
    def pair(*values):
        return pytest.approx(dict(zip(keys, values, strict=True)), rel=0.01)

    script = lap("outer", "c2000000", SECOND, lap("inner", "c4000000", 4 * SECOND))
    result = act(script, COMPONENTS=name)
    data = component(result.json(f"{name}.json"))
    assert data["type"] == [name, rate]
    assert data["unit_repr"] == dict(zip(keys, ["MB", "MB/sec"], strict=True))
    assert data["unit_value"] == pair(10**6, 0.001)
    inner = flat_rows(result.json(f"{name}.json"))[1]
    assert inner["entry"]["value"] == inner["entry"]["accum"] == pair(4e6, 4 * SECOND)
    assert inner["entry"]["repr_data"] == inner["stats"]["max"] == pair(4, 1)
    assert inner["entry"]["repr_display"] == f"4.000 MB {name}, 1.000 MB/sec {rate}"
    outer = tree_nodes(result.json(f"{name}.tree.json"))[1]
    assert outer["exclusive"]["entry"]["repr_data"] == pair(2, 2)


def test_a_utilization_is_the_ratio_of_its_sums(act):
    script = [lap("work", "c1000000", 10**6), lap("work", "c1000000", 10**7)]
    result = act(script, COMPONENTS="thread_cpu_util")
    data = component(result.json("thread_cpu_util.json"))
    assert (data["unit_value"], data["unit_repr"]) == (1, "%")
    (row,) = flat_rows(result.json("thread_cpu_util.json"))
    busy, elapsed = row["entry"]["value"].values()
    assert busy > 0 and elapsed == 11 * 10**6
    assert row["entry"]["repr_data"] == pytest.approx(100 * busy / elapsed)
    mean = (row["stats"]["min"] + row["stats"]["max"]) / 2
    assert row["stats"]["mean"] == pytest.approx(mean)
    (cells,) = table(result, "thread_cpu_util")
    assert float(cells["MEAN"]) == pytest.approx(mean, abs=0.051)
    assert float(cells["SUM"]) == pytest.approx(100 * busy / elapsed, abs=0.051)


def test_a_component_without_statistics(act):
    row = flat_rows(act(NESTED, COMPONENTS="trip_count").json("trip_count.json"))[1]
    assert row["entry"] == {"laps": 2, "value": 2, "repr_data": 2, "repr_display": 2}
    empty = {key: {} for key in ("sum", "min", "max", "sqr", "mean", "stddev")}
    assert row["stats"] == {**empty, "count": 0}


@pytest.mark.parametrize(
    ("setting", "zone"), [("UTC0", UTC), ("XYZ-3", timezone(timedelta(hours=3), "XYZ"))]
)
def test_timestamps(act, setting, zone):
    before = time.time_ns()
    result = act(NESTED, COMPONENTS="timestamp", env={"TZ": setting})
    rows = flat_rows(result.json("timestamp.json"))
    assert len(rows) == 4
    for row, cell in zip(rows, column(result, "SUM", "timestamp"), strict=True):
        date, ns = cell.split(" / ")
        assert before <= int(ns) <= time.time_ns()
        seconds = int(ns) // SECOND
        assert date == datetime.fromtimestamp(seconds, zone).strftime("%a %b %d %T %Y %Z")
        row["entry"].pop("cereal_class_version", None)
        assert row["entry"] == {"laps": 1, "time_since_epoch": seconds}
