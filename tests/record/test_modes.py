"""Tree, flat and timeline profiles, and the maximum depth."""

import pytest
from record.script import listed

NESTED = "push_region a; lap b 2; push_region a; lap c; pop_region a; pop_region a; lap b"


@pytest.mark.parametrize(
    "settings, rows",
    [
        ({}, [("a", 1), ("a/b", 2), ("a/a", 1), ("a/a/c", 1), ("b", 1)]),
        ({"FLAT_PROFILE": 1}, [("a", 2), ("b", 3), ("c", 1)]),
        ({"TIMELINE_PROFILE": 1}, [(p, 1) for p in ("a", "a/b", "a/b", "a/a", "a/a/c", "b")]),
        ({"FLAT_PROFILE": 1, "TIMELINE_PROFILE": 1}, [(p, 1) for p in "abbacb"]),
        ({"MAX_DEPTH": 2}, [("a", 1), ("a/b", 2), ("a/a", 1), ("b", 1)]),
        ({"MAX_DEPTH": 1}, [("a", 1), ("b", 1)]),
        ({"MAX_DEPTH": 1, "FLAT_PROFILE": 1}, [("a", 2), ("b", 3), ("c", 1)]),
        ({"MAX_DEPTH": 0}, []),
    ],
)
def test_modes(play, settings, rows):
    done = play(f"named_init_library x; {NESTED}", **settings)
    assert (listed(done), done.stderr) == (rows, "")


def test_flat_values_stay_inclusive(play):
    rows = play("push_region a; push_region a; push_region b; nap 20", FLAT_PROFILE=1).rows()
    assert rows["a"]["sum"] > 0.039 and rows["a"]["sum"] >= 2 * rows["b"]["sum"] * 0.999


def test_deeper_time_stays_in_the_ancestor(play):
    rows = play("push_region a; push_region b; nap 20; pop_region b", MAX_DEPTH=1).rows()
    assert list(rows) == ["a"] and rows["a"]["self"] > 0.019


def test_a_workers_depth_includes_the_main_threads(play):
    done = play("push_region a; @1; push_region b; lap c; pop_region b", MAX_DEPTH=2)
    assert listed(done) == [("a", 1), ("a/b", 1)]


@pytest.mark.parametrize(
    "name, value, usual, rows",
    [
        ("FLAT_PROFILE", 1, 0, [("a", 1), ("a/b", 61), ("b", 2), ("open", 1), ("c", 1)]),
        (
            "TIMELINE_PROFILE",
            1,
            0,
            [("a", 1), ("a/b", 61), ("a/b", 1), ("a/b", 1), ("a/open", 1), ("c", 1)],
        ),
        ("MAX_DEPTH", 1, 9, [("a", 1), ("a/b", 61), ("c", 1)]),
    ],
)
def test_a_change_applies_to_regions_that_begin_later(play, name, value, usual, rows):
    done = play(f"""
        push_region a; lap b 60; set TIMEMORY_{name} {value}; lap b 2; push_region open
        set TIMEMORY_{name} {usual}; pop_region open; lap b; pop_region a; lap c""")
    assert listed(done) == rows
