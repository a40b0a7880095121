"""Statistics and percentiles against laps whose lengths are known exactly."""

import math
import random
import statistics

import harness
import pytest
from pytest import approx


def distributions():
    generator = random.Random(7)
    laps = {
        "constant": [1234] * 500,
        "zeros": [0] * 60 + [5] * 40,
        "uniform": [generator.randrange(1000, 2000) for _ in range(3000)],
        "wide": [int(10 ** generator.uniform(0, 11)) for _ in range(3000)],
        "two_modes": [generator.choice([100] * 19 + [10**7]) for _ in range(2000)],
        "rising": [int(1.01**step) + 50 for step in range(2000)],
        # The squares of these would cancel to nothing in a double.
        "long_and_steady": [10**12 + generator.randrange(100) for _ in range(1000)],
    }
    for count in (1, 2, 3, 7, 8, 36, 37, 38):
        laps[f"just_{count}"] = [generator.randrange(10**6) for _ in range(count)]
    return laps


def check(rows, laps):
    assert list(rows) == list(laps)
    for label, lengths in laps.items():
        row, seconds = rows[label], sorted(length / 1e9 for length in lengths)
        assert row["count"] == len(seconds)
        assert row["sum"] == approx(sum(seconds), rel=1e-12)
        assert (row["min"], row["max"]) == approx((seconds[0], seconds[-1]), rel=1e-12, abs=0)
        spread = statistics.stdev(lengths) / 1e9 if len(lengths) > 1 else 0
        assert row["stddev"] == approx(spread, rel=1e-4, abs=1e-18), label
        for percent in (50, 90, 99):
            exact = seconds[math.ceil(percent * len(seconds) / 100) - 1]
            assert row[f"p{percent}"] == approx(exact, rel=0.02, abs=0), (label, percent)


def script(laps, part=slice(None)):
    return "".join(f"{label} {ns}\n" for label, lengths in laps.items() for ns in lengths[part])


@pytest.fixture
def play(program, run):
    def go(text, **settings):
        settings = {"TIMEMORY_CLOCK": "monotonic", **settings}
        return run(program("known_laps.c"), input=text, env=settings)

    return go


def test_one_thread(play):
    laps = distributions()
    check(play(script(laps)).rows(), laps)


def test_pooled_over_threads(play):
    laps = distributions()
    parts = [script(laps, slice(start, None, 3)) for start in range(3)]
    rows = play("thread 0\n".join(parts)).rows()
    check(rows, laps)
    thirds = [sum(laps["wide"][start::3]) / 1e9 for start in range(3)]
    assert (rows["wide"]["threads"], rows["wide"]["slowest"]) == (3, approx(max(thirds)))


def test_pooled_over_processes(play):
    laps = distributions()
    for start in range(3):
        done = play(script(laps, slice(start, None, 3)))
    check(harness.rows_by_path(done.report("--all-runs")), laps)


def test_percentiles_are_unknown_rather_than_wrong_without_memory(play):
    laps = {f"label_{number}": [10**power for power in range(10)] * 6 for number in range(200)}
    rows = play(script(laps), TIMEMORY_MEMORY_LIMIT=1).rows()
    assert {row["count"] for row in rows.values()} == {60}
    assert rows["label_0"]["p50"] == approx(1e-5, rel=0.02)
    assert rows["label_199"]["p50"] is None
