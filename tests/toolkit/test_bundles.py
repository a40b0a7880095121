"""Bundles in C. The scenarios check what they read back; the rows are checked here."""

import re

import pytest
from record.script import listed

WARM = 100
PROGRAM = "bundles.c"


ROWS = {
    "explicit_and_reused": (
        {"first": 4, "first/inner": 3, "second": 1, "after": 1},
        {"first": 4, "second": 1},
    ),
    "lightweight": ({"beside": 1, "light": 5, "light/between": 1}, {"light": 5}),
    "half_explicit": (
        {"pushed": 1, "popped": 3, "popped/inner": 1, "after": 1},
        {"pushed": 1, "popped": 3},
    ),
    "one_member": ({"bundle": 1, "after": 1}, {"bundle": 3}),
    "members": ({"added": 2, "user": WARM + 2}, {"added": 1, "current": 1, "user": 1}),
    "moved": ({"moved": 2 * WARM + 2, "moved/inner": 2, "after": 1}, {"moved": WARM + 1}),
    "inert": ({"live": 2, "after": 2}, {"live": 2}),
    "out_of_order": (dict.fromkeys(["a", "a/b", "a/x", "y"], WARM), {"b": WARM // 2}),
    "other_threads": ({"meddled": 2 * WARM + 2, "passed": 3}, {"meddled": WARM + 1, "passed": 3}),
    "forks": (
        {"outer": 3, "outer/inner": WARM + 1, "outer/child": WARM, "outer/parent": WARM},
        {"outer": 3},
    ),
    "running_at_finalization": ({"outer": 1, "outer/inner": WARM + 1}, {"outer": 1}),
}


@pytest.mark.parametrize("scenario", ROWS)
def test_rows(play, scenario):
    done = play(scenario)
    assert (done.counts(), done.counts("trip_count")) == ROWS[scenario]
    assert done.stderr == ""


def test_the_owner_can_stop_what_another_thread_has_looked_into(play):
    assert play("other_threads", "stop").counts() == ROWS["other_threads"][0]


def test_finalizing_on_another_thread_leaves_laps_open_but_readable(play):
    rows = play("running_at_finalization", "elsewhere").rows()
    found = {path: (row["count"], row["open"]) for path, row in rows.items()}
    assert found == {"outer": (0, 1), "outer/inner": (WARM, 1)}


@pytest.mark.parametrize(("flat", "default"), [("off", "outer/default"), ("on", "default")])
def test_scope_options_override_the_settings(play, flat, default):
    expected = [("outer", 1), (default, 2), ("outer/tree", 2), ("flat", 2)]
    expected += 2 * [("outer/timeline", 1), ("both", 1)]
    assert sorted(listed(play("scopes", FLAT_PROFILE=flat))) == sorted(expected)


@pytest.mark.parametrize(("units", "per_second"), [("sec", 1), ("msec", 1000)])
def test_what_is_read_back_agrees_with_the_programs_clock(play, units, per_second):
    done = play("read_back", TIMING_UNITS=units)
    rows = done.rows()
    assert done.counts() == {"full": 1, "after": 2, "inlined": WARM + 1}
    for line, label in zip(done.stdout.splitlines(), ["full", "inlined"], strict=True):
        least, read, most = map(float, line.split())
        assert 0.99 * least <= read / per_second <= 1.01 * most
        assert rows[label]["max"] >= 0.99 * least


def test_combine_format_and_reset(play):
    assert re.fullmatch(
        r">>>  five : 12(\.0+)? trip_count \[laps: 12\]\n", play("arithmetic").stdout
    )


@pytest.mark.parametrize(("setting", "plain"), [("off", 0), ("on", WARM)])
def test_reports_at_the_end(play, setting, plain):
    first, loud, *rest = play("reports", DESTRUCTOR_REPORT=setting).stdout.splitlines()
    assert first == "before"
    assert re.fullmatch(r">>>  lo\?ud : [\d.]+ sec wall, 1(\.0+)? trip_count \[laps: 1\]", loud)
    assert [line.split()[1] for line in rest] == ["plain"] * plain


def test_wrong_types(play):
    done = play("wrong_types")
    assert done.counts() == {"newer": 2, "misspelt": 2}
    unknown, misspelt = done.stderr.splitlines()
    assert "TIMEMORY_BUNDLE_TYPE" in unknown
    assert "trip_cuont" in misspelt


def test_any_calls_in_any_order_leave_the_tree_balanced(play):
    done = play("any_order")
    assert done.counts()["outer/last"] == 1
    assert not any(row["open"] for row in done.report()["rows"])


def test_any_calls_in_any_order_across_finalization(play):
    counts = play("any_order", "finalize").counts()
    assert counts["outer"] == 1
    assert "outer/last" not in counts


def test_destroying_from_the_wrong_thread_or_a_hook_leaks_nothing(play):
    done = play("wrong_destroyers")
    assert done.counts() == {"lost": 1, "hooked": 1}
    assert "outside the thread that pushed it" in done.stderr


def test_signal_handlers_cost_the_program_no_lap(play):
    done = play("signal_handlers")
    counts = done.counts()
    assert counts.pop("work") == int(done.stdout)
    assert set(counts) <= {"handler", "work/handler"}


def test_every_lap_counts_past_the_memory_limit(play):
    counts = play("past_the_limit", MEMORY_LIMIT=2, AUTO_OUTPUT="off").counts("trip_count")
    assert sum(counts.values()) == 30000
    assert counts["(overflow)"] > 10000


@pytest.mark.unsanitized("their own memory grows")
@pytest.mark.parametrize("scenario", ["millions", "made_here_destroyed_there"])
def test_memory_is_flat(play, scenario):
    before, after = map(int, play(scenario).stdout.split())
    assert after - before < 1 << 20
