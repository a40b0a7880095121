"""Reading and clearing the results while the program runs."""

import json
import signal

import pytest
from record.script import listed

WARM = 100
BOTH = "wall_clock,trip_count"
PROGRAM = "results.c"


@pytest.mark.parametrize("by_thread", [False, True])
@pytest.mark.parametrize("component", ["wall_clock", "cpu_util", "current_peak_rss"])
def test_rows_equal_those_of_the_report(play, component, by_thread):
    done = play("prints", component, *["by thread"] * by_thread, COMPONENTS=component)
    reported = done.report(*["--by", "thread"] * by_thread)["rows"]
    read = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(read) >= 3 + 2 * by_thread
    for ours, theirs in zip(read, reported, strict=True):
        assert (ours.pop("label"), ours.pop("depth") + 1) == (
            theirs["path"][-1],
            len(theirs["path"]),
        )
        assert ours.pop("thread") == theirs.get("thread", 0)
        assert ours.pop("unit") == theirs["unit"]
        name = ours.pop("value")
        assert name == theirs.get("value", name) != "(null)"
        assert ours == pytest.approx({key: theirs[key] for key in ours}, rel=0.01, abs=1e-12)


@pytest.mark.parametrize("live", ["on", "off"])
def test_before_the_start_in_a_child_and_after_the_end(play, live):
    done = play("edges", LIVE=live)
    assert (done.counts(), done.stderr) == (
        {"lap": 2, "open": 1, "open/later": 1, "open/child": 1},
        "",
    )


@pytest.mark.parametrize("components", ["wall_clock", BOTH])
def test_counts_are_exact_while_other_threads_record(play, components):
    assert list(play("while_others_record", COMPONENTS=components).counts()) == ["busy"]


AFTER = {"again": 3, "woken": 2, "running": 1}
ALL = {"again": WARM + 3, "woken": WARM + 2, "running": 1} | dict.fromkeys(
    ["gone", "ended", "idle"], WARM
)


@pytest.mark.parametrize(("end", "status"), [("exit", 0), ("kill", -signal.SIGKILL)])
@pytest.mark.parametrize(
    ("components", "cleared", "wall", "trips"),
    [("wall_clock", [], AFTER, {}), (BOTH, [], AFTER, AFTER), (BOTH, ["trip_count"], ALL, AFTER)],
)
def test_clearing_reaches_every_thread(play, end, status, components, cleared, wall, trips):
    done = play("clears", end, *cleared, status=status, COMPONENTS=components)
    assert (done.counts(), done.counts("trip_count")) == (wall, trips)
    assert done.rows()["running"]["sum"] > 0.009
    if end == "exit":
        assert ("gone" in (done.output / "wall.txt").read_text()) == ("gone" in wall)


@pytest.mark.parametrize("laps", [1, 4, 20, 1000])
def test_statistics_start_afresh(play, laps):
    done = play("percentiles", laps)
    value, time = done.rows("data_tracker_integer")["value"], done.rows()["time"]
    assert (value["min"], value["max"], value["sum"]) == (1, laps, laps * (laps + 1) / 2)
    assert value["p50"] == pytest.approx(-(-laps // 2), rel=0.03)
    assert value["p90"] == pytest.approx(-(-9 * laps // 10), rel=0.03)
    assert time["count"] == laps
    assert time["min"] <= time["p50"] <= min(time["max"], 2.1 * time["mean"])


def test_a_timelines_open_rows_are_cleared_every_time(play):
    rows = listed(play("timeline", TIMELINE_PROFILE="on"))
    assert rows == [("outer", 1), ("outer/pushed", 1), ("outer/pushed/inner", 1)]


def test_trees_that_threads_hand_on(play):
    assert play("reused_trees").counts() == {"short": 10}


@pytest.mark.unsanitized("their own memory grows")
@pytest.mark.parametrize("components", ["wall_clock", BOTH])
def test_memory_is_flat(play, components):
    before, after = map(int, play("many_clears", COMPONENTS=components).stdout.split())
    assert after - before < 256 << 10
