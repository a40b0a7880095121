"""Intervals against known laps, the stored profiles that have them, and damaged ones."""

import json
import random
import re
import statistics
import struct
from collections import Counter, defaultdict
from pathlib import Path

import harness
import pytest
from cli.reports import text
from stored import each_record

STORED = Path(__file__).parent / "fixtures" / "v1-intervals"
KILLED = STORED / "killed.tim"
INTERVALS, SERIES = 64, 65


def records(data, wanted):
    """The offset of each record of a type."""
    return (one.at for one in each_record(data) if one.kind == wanted)


def rows_of(*arguments):
    return harness.rows_by_path(harness.report(*arguments), "work")


def test_each_figure_is_right_or_unknown(program, run):
    done = run(program("history.c"), env={"TIMEMORY_INTERVAL": 0.05})
    laps = defaultdict(list)
    for name, amount in map(str.split, done.stdout.splitlines()):
        laps[name].append(int(amount))
    known = Counter()
    for name, row in done.rows("work").items():
        series, rest = row["series"], laps[name]
        for i, count in enumerate(series["count"]):
            these, rest = rest[:count], rest[count:]
            assert series["sum"][i] == sum(these)
            if not these:
                assert series["mean"][i] is None
                continue
            assert series["mean"][i] == pytest.approx(statistics.mean(these))
            deviation = statistics.stdev(these) if count > 1 else 0
            for key, true in [("min", min(these)), ("max", max(these)), ("stddev", deviation)]:
                assert series[key][i] in (None, pytest.approx(true, rel=5e-4)), (name, key, i)
                known[name, key] += series[key][i] is not None
        assert rest == []
    assert min(known["grows", "max"], known["shrinks", "min"], known["steady", "stddev"]) >= 3


@pytest.mark.parametrize("name", ["finished", "killed"])
def test_stored_intervals_read_alike(name):
    expected = json.loads((STORED / f"{name}.json").read_text())
    document = harness.report(STORED / f"{name}.tim")
    assert document["intervals"]["edges"] == pytest.approx(expected["intervals"]["edges"])
    for row, stored in zip(document["rows"], expected["rows"], strict=True):
        for key, figures in stored["series"].items():
            assert row["series"][key] == pytest.approx(figures)


def test_the_page_is_enough_to_read_intervals():
    data = KILLED.read_bytes()
    (at,) = records(data, INTERVALS)
    times = [time for time, _ in struct.iter_unpack("=qQ", data[at + 16 : at + 2048])]
    places = sorted((place for place, time in enumerate(times) if time), key=times.__getitem__)
    found = [
        [struct.unpack_from("=q", data, series + 16 + 48 * place + 8)[0] for place in places]
        for series in records(data, SERIES)
    ]
    for row in rows_of(KILLED).values():
        sums = row["series"]["sum"]
        assert [sum(sums[: i + 1]) for i in range(len(places))] in found


def test_two_spans_make_the_whole():
    whole = harness.report(KILLED)
    early, late = harness.report(KILLED, "--to", "0.33"), harness.report(KILLED, "--from", "0.33")
    edge = min(whole["intervals"]["edges"], key=lambda edge: abs(edge - 0.33))
    assert early["intervals"]["edges"][-1] == edge == late["intervals"]["edges"][0]
    for row, first, second in zip(whole["rows"], early["rows"], late["rows"], strict=True):
        assert first["count"] * second["count"] > 0
        for key in ["count", "sum"]:
            assert first[key] + second[key] == row[key]
            assert first["series"][key] + second["series"][key] == row["series"][key]
    assert f"from 0.000 s to {edge:.3f} s" in text(KILLED, "--to", "0.33")
    assert harness.report(KILLED, "--from", "0", "--to", "99") == whole


def test_a_narrow_span_is_the_interval_around_it():
    first, last = harness.report(KILLED)["intervals"]["edges"][3:5]
    for begin in [first + 0.001, last - 0.002]:
        chosen = harness.report(KILLED, "--from", str(begin), "--to", str(begin + 0.001))
        assert chosen["intervals"]["edges"] == [first, last]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--from", "5"], "past the end of the profile, at 0."),
        (["--from", "0.2", "--to", "0.2"], "--to must be later than --from"),
        (["--to", "0"], "--to must be later than --from"),
        (["--from", "-1"], "'-1' is not a number of seconds"),
        (["--to", ""], "'' is not a number of seconds"),
        (["--to", "1", "--write-files=files"], "cannot go with --from, --to"),
    ],
)
def test_a_bad_span_is_refused(tmp_path, options, message):
    done = harness.timemory("report", KILLED, *options, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, b"")
    assert message in done.stderr.decode()


def test_only_lasting_changes_are_pointed_out():
    shown = text(STORED / "finished.tim")
    changes = re.findall(r"^! (\w+) (rose|fell) at about ([\d.]+) s", shown, re.M)
    assert [change[:2] for change in changes] == [("grows", "rose"), ("shrinks", "fell")]
    stored = json.loads((STORED / "finished.json").read_text())
    means = harness.rows_by_path(stored, "work")["grows"]["series"]["mean"]
    first_large = next(i for i, mean in enumerate(means) if mean and mean > 400)
    assert {change[2] for change in changes} == {f"{stored['intervals']['edges'][first_large]:.3f}"}
    assert re.search(r"^grows +[▂▃ ]{20,}[▇█ ]{20,} +\d", shown, re.M)


@pytest.mark.parametrize("columns", [40, 80, 300])
def test_the_chart_fits_the_terminal_in_ascii(columns):
    shown = text(STORED / "finished.tim", columns=columns, locale="C")
    chart = shown[shown.index("work over time") :]
    assert chart.isascii()
    assert re.search(r"^grows +[.: ]+[*# ]+\d", chart, re.M)
    assert max(map(len, chart.splitlines())) <= columns


def damaged(tmp_path, kind, offset, code, value):
    data = bytearray(KILLED.read_bytes())
    struct.pack_into(code, data, list(records(data, kind))[-1] + offset, value)
    (tmp_path / "damaged.tim").write_bytes(data)
    return tmp_path / "damaged.tim"


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ((INTERVALS, 8, "=q", 0), "the intervals are badly described"),
        ((INTERVALS, 8, "=q", -5), "the intervals are badly described"),
        ((INTERVALS, 16, "=q", 12345), "an interval ends at an impossible time"),
        ((INTERVALS, 16, "=q", -50_000_000), "an interval ends at an impossible time"),
        ((INTERVALS, 0, "=I", 1 << 8 | INTERVALS), "impossible length"),
        ((SERIES, 0, "=I", 1 << 8 | SERIES), "impossible length"),
        ((SERIES, 0, "=B", INTERVALS), "the intervals are described twice"),
        ((SERIES, 4, "=I", 1), "a region has two histories"),
    ],
)
def test_a_damaged_record_is_named(tmp_path, damage, message):
    done = harness.timemory("report", damaged(tmp_path, *damage))
    assert done.returncode == 2
    assert message in done.stderr.decode()


@pytest.mark.parametrize(
    "damage",
    [(16 + 48 * 3, "=Q", 10**9), (16 + 48 * 3, "=Q", 2), (16 + 48 * 3 + 44, "=I", 7)],
    ids=["too many laps", "too few", "of another edge"],
)
def test_an_impossible_mark_costs_one_history(tmp_path, damage):
    rows, whole = rows_of(damaged(tmp_path, SERIES, *damage)), rows_of(KILLED)
    assert rows == {**whole, "single": {**whole["single"], "series": None}}


def test_an_edge_cut_short_by_a_kill_joins_two_intervals(tmp_path):
    rows, whole = rows_of(damaged(tmp_path, INTERVALS, 16 + 16 * 3, "=q", 0)), rows_of(KILLED)
    sums = whole["grows"]["series"]["sum"]
    assert rows["grows"]["series"]["sum"] == [*sums[:3], sums[3] + sums[4], *sums[5:]]


@pytest.mark.single_threaded
def test_damage_never_crashes(tmp_path):
    original = KILLED.read_bytes()
    generator = random.Random(7)
    starts = [*records(original, INTERVALS), *records(original, SERIES)]
    words = [48, 72, *(start + 8 * i for start in starts for i in range(1, 32))]
    extremes = [0, 1, 2**63 - 1, 2**63, 2**64 - 1, 0x7FF8 << 48, (2**63 - 1) // 10**8 * 10**8]
    statuses = Counter()
    for attempt in range(90):
        data = bytearray(original)
        for at in generator.sample(words, 6) + [words[attempt % 2]] * (attempt % 5 == 0):
            struct.pack_into("=Q", data, at, generator.choice(extremes))
        (tmp_path / "damaged.tim").write_bytes(data)
        options = [["--format", "json"], [], ["--from", "0.1", "--to", "0.5"]][attempt % 3]
        done = harness.timemory("report", tmp_path / "damaged.tim", *options)
        statuses[done.returncode] += 1
        if done.returncode == 0 and attempt % 3 == 0:
            harness.strict_json(done.stdout)
    assert set(statuses) == {0, 2}
