"""Numbers and text that the program supplies."""

import harness
import pytest

pytestmark = pytest.mark.single_threaded

KINDS = ["integer", "unsigned", "floating"]


@pytest.fixture
def act(program, run):
    return lambda scenario, **settings: run(program("trackers.c"), scenario, env=settings)


def sums(done, kind):
    return done.sums(f"data_tracker_{kind}")


def test_shortcuts(act):
    done = act("shortcuts")
    assert [sums(done, kind)["n"] for kind in KINDS] == [-3, 2**64 - 1, 0.25]
    assert all((done.output / f"data_{kind}.txt").exists() for kind in KINDS)


def test_each_rule_and_each_type_to_its_own_tracker(act):
    done = act("rules")
    assert [sums(done, kind) for kind in KINDS] == [
        {"sum": -12, "max": -1, "min": -9, "mean": -4, "replace": -2},
        {"sum": 12, "max": 9, "min": 1, "mean": 4, "replace": 2},
        {"sum": 6, "max": 4.5, "min": 0.5, "mean": 2, "replace": 1},
    ]


def test_marks_and_rows(act):
    done = act("marks_and_rows")
    assert sums(done, "integer") == {
        "marks": 7,
        "marks/inside": 100,
        "marks/row": 2,
        "marks/row/row": 2,
    }
    row = done.rows("data_tracker_integer")["marks"]
    assert (row["count"], row["self"]) == (2, 7)
    assert b"share" not in harness.timemory("report", done.output).stdout


def test_a_number_that_does_not_fit_is_left_out(act):
    done = act("out_of_range")
    for kind in KINDS:
        assert sums(done, kind) == done.counts(f"data_tracker_{kind}") == {"n": 1}
        assert f"'data_tracker_{kind}': Numerical" in done.stderr


def test_a_tracker_of_ones_own(act):
    row = act("own").rows("sent")["n"]
    assert (row["count"], row["sum"], row["unit"]) == (2, 3, "MB")


def test_printer(act):
    assert act("printer").stderr == "running\n"
    assert act("printer", TIMEMORY_PRINTER_ENABLED="on").stderr.splitlines() == [
        "[step]> ?n=-3(null)0.5",
        "running",
        "[step]> stored",
        *["[step]> " + "x" * 511] * 20,
    ]
