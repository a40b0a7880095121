"""The text table and the settings that format it."""

import re

import pytest
from report.views import (
    NESTED,
    SECOND,
    THREADED,
    column,
    flat_rows,
    lap,
    table,
    table_lines,
    thread,
)

STATISTICS = ["MIN", "MAX", "VAR", "STDDEV"]
NUMBERS = ["SUM", "MEAN", *STATISTICS]
STANDARD = ["LABEL", "COUNT", "DEPTH", "METRIC", "UNITS", *NUMBERS, "% SELF"]


def test_every_cell_of_a_row(act):
    cells = ">>> |_step,2,1,wall,sec,7.000,3.500,2.000,5.000,4.500,2.121,85.7".split(",")
    assert table(act(NESTED))[1] == dict(zip(STANDARD, cells, strict=True))


@pytest.mark.parametrize(
    ("setting", "hidden"),
    [(name, [name]) for name in STANDARD[1:-1] if name != "VAR"]
    + [("VARIANCE", ["VAR"]), ("SELF", ["% SELF"]), ("STATS", STATISTICS)],
)
def test_a_column_can_be_hidden(act, setting, hidden):
    expected = [{key: row[key] for key in row if key not in hidden} for row in table(act(NESTED))]
    ours = table(act(NESTED, **{f"PRINT_{setting}": "off"}))
    assert ours == expected
    assert list(ours[0]) == [heading for heading in STANDARD if heading not in hidden]


def test_the_title_wraps_in_a_table_of_labels_alone(act):
    names = "COUNT DEPTH METRIC UNITS SUM MEAN STATS SELF".split()
    result = act(lap("a", 1), **{f"PRINT_{name}": "off" for name in names})
    assert table_lines(result) == [
        "|--------|",
        "| ELAPSE |",
        "| D REAL |",
        "|  TIME  |",
        "|--------|",
        "| LABEL  |",
        "|--------|",
        "| >>> a  |",
        "|--------|",
    ]


@pytest.mark.parametrize(
    ("settings", "total", "variance"),
    [
        ({"PRECISION": 0}, "7", "5"),
        ({"PRECISION": 6}, "7.000000", "4.500000"),
        ({"PRECISION": 6, "TIMING_PRECISION": 1}, "7.0", "4.5"),
        ({"MEMORY_PRECISION": 1, "MEMORY_SCIENTIFIC": "on"}, "7.000", "4.500"),
        ({"SCIENTIFIC": "on"}, "7.000e+00", "4.500e+00"),
        ({"TIMING_SCIENTIFIC": "on", "PRECISION": 1}, "7.0e+00", "4.5e+00"),
        ({"SCIENTIFIC": "on", "TIMING_SCIENTIFIC": "off"}, "7.000", "4.500"),
        ({"TIMING_UNITS": "msec"}, "7000.000", "4500000.000"),
    ],
)
def test_number_formats(act, settings, total, variance):
    row = table(act(NESTED, **settings))[1]
    assert (row["SUM"], row["VAR"], row["% SELF"]) == (total, variance, "85.7")


@pytest.mark.parametrize(
    ("settings", "wall", "memory"),
    [
        ({"WIDTH": 12}, 12, 12),
        ({"WIDTH": 12, "TIMING_WIDTH": 9}, 9, 12),
        ({"MEMORY_WIDTH": 1000}, 6, 1000),
    ],
)
def test_least_width_of_numbers(act, settings, wall, memory):
    result = act(NESTED, COMPONENTS="wall_clock,peak_rss", **settings)
    for label, width in ("wall", wall), ("peak_rss", memory):
        widths = [len(part) - 2 for part in table_lines(result, label)[4].split("|")[6:-1]]
        assert widths == [width] * len(NUMBERS) + [6]


def test_memory_formats(act):
    settings = {"MEMORY_UNITS": "KiB", "MEMORY_PRECISION": 1, "MEMORY_SCIENTIFIC": "on"}
    result = act(lap("a"), COMPONENTS="current_peak_rss", **settings)
    row = table(result, "current_peak_rss")[0]
    raw = flat_rows(result.json("current_peak_rss.json"))[0]["entry"]["value"]["first"]
    assert row["UNITS"] == "kib"
    assert re.fullmatch(r"\d\.\de\+0\d", row["MEAN"])
    assert float(row["MEAN"]) == pytest.approx(raw / 1024, rel=0.06)


def test_units_apply_to_json_and_precision_does_not(act):
    result = act(lap("a", 1234567), TIMING_UNITS="ms", PRECISION=1)
    assert (table(result)[0]["UNITS"], table(result)[0]["SUM"]) == ("msec", "1.2")
    data = result.json("wall.json")["timemory"]["wall_clock"]
    assert (data["unit_value"], data["unit_repr"]) == (10**6, "msec")
    (row,) = flat_rows(result.json("wall.json"))
    assert (row["entry"]["value"], row["entry"]["repr_data"]) == (1234567, 1.234567)
    assert row["stats"]["sqr"] == pytest.approx(1.234567**2)
    assert result.json("wall.flamegraph.json")["traceEvents"][0]["dur"] == 1234.567


@pytest.mark.parametrize(
    ("width", "cells"),
    [
        (None, [">>> " + "é" * 113 + "...", ">>> |_abcdef"]),
        (12, [">>> ééééé...", ">>> |_abcdef"]),
        (11, [">>> éééé...", ">>> |_ab..."]),
        (5, [">>...", ">>..."]),
        (0, [">>> " + "é" * 200, ">>> |_abcdef"]),
    ],
)
def test_long_labels_are_cut_and_numbers_never(act, width, cells):
    result = act(lap("é" * 200, lap("abcdef", 1000 * SECOND)), MAX_WIDTH=width, PRECISION=9)
    assert column(result, "LABEL") == cells
    assert column(result, "SUM") == ["1000.000000000"] * 2
    assert flat_rows(result.json("wall.json"))[0]["prefix"] == ">>> " + "é" * 200


@pytest.mark.parametrize(
    ("every", "body"), [(0, "rrrr"), (1, "r-r-r-r"), (2, "rr-rr"), (3, "rrr-r")]
)
def test_rules_between_rows(act, every, body):
    lines = table_lines(act([lap(name, 1) for name in "abcd"], SEPARATOR_FREQ=every))
    assert "".join("-" if line == lines[4] else "r" for line in lines[5:-1]) == body


def test_self_is_zero_when_children_exceed_the_row_or_it_took_no_time(act):
    result = act(lap("main", SECOND, thread(lap("task", 3 * SECOND)), lap("empty")))
    assert column(result, "% SELF") == ["0.0", "100.0", "0.0"]


def test_a_region_without_a_finished_lap_shows_dashes(act):
    result = act(lap("open", lap("done", SECOND), "!"))
    result.output = result.output.parent / "mid"
    still_open, done = table(result)
    assert list(still_open.values()) == [">>> open", "0", "0", "wall", "sec"] + ["-"] * 7
    assert done["SUM"] == "1.000"


def test_thread_tags_have_one_width(act):
    result = act(lap("main", [thread(lap("task", 1))] * 11), COLLAPSE_THREADS="off")
    expected = ["|00>>> main"] + [f"|{number:02}>>> |_task" for number in range(1, 12)]
    assert column(result, "LABEL") == expected
    assert [row["prefix"] for row in flat_rows(result.json("wall.json"))] == expected


def test_late_threads_share_a_tag(act):
    result = act(lap("main", [thread(lap("task", 1))] * 260), COLLAPSE_THREADS="off")
    last_two = [(row["LABEL"], row["COUNT"]) for row in table(result)[-2:]]
    assert last_two == [("|255>>> |_task", "1"), ("|other threads>>> |_task", "5")]


def test_thread_clocks_are_never_collapsed(act):
    result = act(THREADED, COMPONENTS="wall_clock,thread_cpu_clock")
    assert column(result, "LABEL") == [">>> main", ">>> |_task"]
    assert column(result, "LABEL", "thread_cpu") == ["|0>>> main", "|1>>> |_task", "|2>>> |_task"]


@pytest.mark.parametrize(
    ("settings", "rows"),
    [
        ({"FLAT_PROFILE": 1}, [("main", 1, 8), ("step", 2, 7), ("io", 1, 1)]),
        (
            {"TIMELINE_PROFILE": 1},
            [("main", 1, 8), ("|_step", 1, 2), ("|_step", 1, 5), ("  |_io", 1, 1)],
        ),
        (
            {"TIMELINE_PROFILE": 1, "FLAT_PROFILE": 1},
            [("main", 1, 8), ("step", 1, 2), ("step", 1, 5), ("io", 1, 1)],
        ),
        ({"MAX_DEPTH": 2}, [("main", 1, 8), ("|_step", 2, 7)]),
        ({"MAX_DEPTH": 1}, [("main", 1, 8)]),
    ],
)
def test_modes(act, settings, rows):
    result = act(NESTED, **settings)
    expected = [(f">>> {label}", count, total) for label, count, total in rows]
    assert [(r["LABEL"], int(r["COUNT"]), float(r["SUM"])) for r in table(result)] == expected
    flat = flat_rows(result.json("wall.json"))
    assert [(r["prefix"], r["entry"]["laps"], r["stats"]["sum"]) for r in flat] == expected


@pytest.mark.parametrize(
    ("name", "label", "headings"),
    [
        ("num_minor_page_faults", "minor_page_flts", [h for h in STANDARD if h != "UNITS"]),
        ("current_peak_rss", "current_peak_rss", [h for h in STANDARD if h != "SUM"]),
        ("trip_count", "trip_count", ["LABEL", "COUNT", "DEPTH", "METRIC", "SUM"]),
        ("timestamp", "timestamp", ["LABEL", "DEPTH", "METRIC", "SUM"]),
    ],
)
def test_components_choose_their_columns(act, name, label, headings):
    assert list(table(act(NESTED, COMPONENTS=name), label)[0]) == headings


def test_counters_have_no_decimals(act):
    assert column(act(NESTED, COMPONENTS="trip_count"), "SUM", "trip_count") == ["1", "2", "1"]


def test_several_values_take_a_line_each(act):
    script = [lap("copy", "c3000000", SECOND), lap("copy", "c3000000", 3 * SECOND)]
    amount, rate = table(act(script, COMPONENTS="written_char"), "written_char")
    assert list(amount.values())[:7] == [
        ">>> copy",
        "2",
        "0",
        "written_char",
        "MB",
        "6.000",
        "3.000",
    ]
    assert list(rate.values())[:7] == ["", "", "", "written_rate", "MB/sec", "1.500", "2.000"]
    assert (rate["MIN"], rate["MAX"]) == ("1.000", "3.000")
