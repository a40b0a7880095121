"""Flat and callers views, sorting, matching, pruning, components side by side, and colour."""

import re

import harness
import pytest
from cli.reports import on_terminal, refusal, text

pytestmark = pytest.mark.single_threaded

# "copy" runs in two places, and "solve" inside itself.
PROGRAM = """
    +main 1
      +read 4 +copy 10 -copy -read
      +solve 30 +copy 2 -copy +copy 3 -copy +solve 50 -solve -solve
    -main
"""


@pytest.fixture
def out(script):
    return script(PROGRAM)


def figures(out, *options, keys=("count", "sum", "self")):
    """Each row's path and figures, in order, with times in milliseconds."""
    rows = harness.rows_by_path(harness.report(out, *options))
    return [
        (path, *(row[key] if key == "count" else round(row[key] * 1000) for key in keys))
        for path, row in rows.items()
    ]


def paths(out, *options):
    return [path for path, *_ in figures(out, *options)]


def test_flat_counts_a_recursion_once_and_sorts_by_self_time(out):
    assert figures(out, "--flat") == [
        ("solve", 2, 85, 80),
        ("copy", 3, 15, 15),
        ("read", 1, 14, 4),
        ("main", 1, 100, 1),
    ]
    assert figures(out, "--flat", "--match", "copy", keys=("min", "p50", "max")) == [
        ("copy", 2, 3, 10)
    ]


def test_callers_split_a_region_by_where_it_ran(out):
    assert figures(out, "--callers", "--match", "^copy$") == [
        ("copy", 3, 15, 15),
        ("copy/read", 1, 10, 10),
        ("copy/solve", 2, 5, 5),
    ]
    assert "copy/read/main" in paths(out, "--callers", "--depth", "3")


@pytest.mark.parametrize(
    ("key", "order"),
    [
        ("total", "main solve copy read"),
        ("self", "solve copy read main"),
        ("count", "copy solve main read"),
        ("mean", "main solve read copy"),
        ("max", "main solve read copy"),
        ("p99", "main solve read copy"),
        ("name", "copy main read solve"),
    ],
)
def test_sorting(out, key, order):
    assert paths(out, "--flat", "--sort", key) == order.split()


def test_a_tree_is_sorted_among_siblings(out):
    assert paths(out, "--sort", "total") == [
        "main",
        "main/solve",
        "main/solve/solve",
        "main/solve/copy",
        "main/read",
        "main/read/copy",
    ]


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        (["--match", "^rea"], ["main", "main/read"]),
        (["--match", "absent"], []),
        (["--depth", "2"], ["main", "main/read", "main/solve"]),
        (["--min-percent", "12"], ["main", "main/read", "main/solve", "main/solve/solve"]),
    ],
)
def test_pruning_changes_no_figure_and_is_stated(out, options, kept):
    assert figures(out, *options) == [row for row in figures(out) if row[0] in kept]
    assert f"Not shown: {6 - len(kept)} rows" in text(out, *options)


def test_views_keep_threads_apart(script):
    out = script("+a { +w 10 -w } { +w 30 -w } -a +b { +w 5 -w } -b")
    (row,) = harness.report(out, "--flat", "--match", "w")["rows"]
    assert (row["threads"], row["sum"], row["slowest"]) == (3, 0.045, 0.03)
    rows = harness.report(out, "--flat", "--match", "w", "--by", "thread")["rows"]
    assert {row["thread"]: row["sum"] for row in rows} == {1: 0.01, 2: 0.03, 3: 0.005}


def test_components_side_by_side(script):
    out = script(PROGRAM, env={"TIMEMORY_COMPONENTS": "wall_clock,peak_rss,trip_count"})
    lines = text(out, "--component", "trip_count, Wall_Clock").splitlines()
    assert ["region", "trip_count", "wall_clock"] in map(str.split, lines)
    assert [line.split()[-3:] for line in lines if "copy" in line and "─" in line] == [
        ["1", "10.0", "ms"],
        ["2", "5.00", "ms"],
    ]
    assert re.search(r"region +wall_clock +peak_rss +trip_count", text(out, "--component", "all"))
    only = harness.report(out, "--component", "peak_rss")
    assert {row["component"] for row in only["rows"]} == {"peak_rss"}


def test_side_by_side_has_the_slowest_thread_in_timeline_mode(script):
    settings = {"TIMEMORY_COMPONENTS": "wall_clock,trip_count", "TIMEMORY_TIMELINE_PROFILE": "on"}
    out = script("{ +w 10 -w +w 90 -w } { +w 90 -w +w 20 -w }", env=settings)
    assert text(out, "--component", "all").splitlines()[-1].split() == ["w", "110", "ms", "4"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--component", "cpu_clock"], "no component 'cpu_clock'; it has wall_clock"),
        (["--sort", "size"], "total, self"),
        (["--match", "("], "("),
        (["--min-percent", "101"], "percentage"),
        (["--depth", "1.5"], "whole number"),
        (["--format", "hatchet", "--flat"], "cannot go with --flat"),
        (["--scaling", "--by", "rank"], "cannot go with --by"),
        (["--color", "red"], "never"),
    ],
)
def test_bad_options_name_the_cause(out, options, cause):
    assert cause in refusal("report", out, *options)


def test_colour_is_for_terminals_that_want_it(out):
    plain = on_terminal("report", out, env={"NO_COLOR": 1})
    coloured = on_terminal("report", out)
    assert "\x1b" not in plain and "\x1b[" in coloured
    assert re.sub("\x1b\\[[0-9;]*m", "", coloured) == plain
    assert on_terminal("report", out, env={"NO_COLOR": ""}) == coloured
    assert on_terminal("report", out, env={"TERM": "dumb"}) == plain
    assert on_terminal("report", out, "--color", "never") == plain
    assert "\x1b" not in text(out) and "\x1b[" in text(out, "--color", "always")
