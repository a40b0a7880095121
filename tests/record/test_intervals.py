"""Statistics per interval, against programs that say when their work changed.

A loaded machine makes the recorder pass over edges, so no test counts on a particular one.
"""

import itertools
import math
import re
import signal
import subprocess
import time

import harness
import pytest
from cli.reports import text


@pytest.fixture
def scenario(program, run):
    def recorded(*arguments, interval=0.05, env=None, **options):
        settings = {"TIMEMORY_INTERVAL": interval, **(env or {})}
        return run(program("intervals.c"), *arguments, env=settings, **options)

    return recorded


def laps_between(document, path, first, last):
    """In the intervals that lie wholly between two times since 1970."""
    start, edges = document["intervals"]["start"], document["intervals"]["edges"]
    counts = harness.rows_by_path(document)[path]["series"]["count"]
    inside = [
        count
        for count, (begin, end) in zip(counts, itertools.pairwise(edges), strict=True)
        if first <= start + begin and start + end <= last
    ]
    assert inside
    return sum(inside)


def check_that_intervals_add_up(document):
    edges = document["intervals"]["edges"]
    assert edges == sorted(set(edges))
    assert document["rows"]
    for row in document["rows"]:
        series = row["series"]
        assert {len(figures) for figures in series.values()} == {len(edges) - 1}
        assert sum(series["count"]) == row["count"]
        if row["unit"] != "%":
            exact = isinstance(row["sum"], int)
            total = row["sum"] if exact else pytest.approx(row["sum"], rel=1e-12)
            assert sum(series["sum"]) == total
        for low, mean, high in zip(series["min"], series["mean"], series["max"], strict=True):
            assert low is None or row["min"] * (1 - 1e-12) <= low <= mean * (1 + 1e-12)
            assert high is None or row["max"] * (1 + 1e-12) >= high >= mean * (1 - 1e-12)


@pytest.mark.parametrize("killed", [False, True])
def test_a_slowdown_shows_when_it_happened(scenario, killed):
    done = scenario("slow_down", *["die"] * killed, status=-signal.SIGKILL * killed)
    moment, fast, slow = map(float, done.stdout.split())
    document = done.report()
    check_that_intervals_add_up(document)
    assert harness.rows_by_path(document)["main/step"]["count"] == fast + slow
    assert laps_between(document, "main/step", 0, moment - 0.03) <= fast
    assert laps_between(document, "main/step", moment, moment + 9) <= slow

    when = moment - document["intervals"]["start"]
    shown = text(done.output)
    said = re.search(r"^! main/step slowed down at about ([\d.]+) s", shown, re.M)
    assert float(said[1]) == pytest.approx(when, abs=0.3)

    early = harness.rows_by_path(done.report("--to", str(when - 0.3)))
    late = harness.rows_by_path(done.report("--from", str(when + 0.3)))
    assert early["main/step"]["mean"] < 0.025 <= late["main/step"]["mean"]
    # A lap counts whole where it ends, and an open one at the end.
    assert (early["main"]["count"], early["main"]["open"]) == (0, 0)
    assert (late["main"]["count"], late["main"]["open"]) == (not killed, killed)
    assert (late["main"]["self"], late["main/step"]["p50"]) == (None, None)


def test_every_component_adds_up_over_busy_and_passing_threads(scenario):
    components = "wall_clock,thread_cpu_clock,thread_cpu_util,voluntary_context_switch"
    done = scenario("threads", interval=0.02, env={"TIMEMORY_COMPONENTS": components})
    for options in [(), ("--by", "thread")]:
        document = done.report(*options)
        assert len(document["intervals"]["edges"]) > 3
        assert len({row["component"] for row in document["rows"]}) == 4
        check_that_intervals_add_up(document)
    assert done.counts()["visit"] == 1200


def test_a_running_process_adds_up_and_old_intervals_merge(program, tmp_path):
    env = harness.environment({"TIMEMORY_INTERVAL": 0.01, "TIMEMORY_OUTPUT_PATH": tmp_path})
    with subprocess.Popen([program("intervals.c"), "steady", "60"], env=env) as job:
        try:
            sizes, edges, full_at = set(), [0], math.inf
            while edges[-1] < full_at + 1:
                time.sleep(0.2)
                assert job.poll() is None
                if harness.timemory("report", tmp_path, "--from", "0").returncode != 0:
                    continue
                document = harness.report(tmp_path)
                if document["rows"]:
                    check_that_intervals_add_up(document)
                edges = document["intervals"]["edges"]
                if len(edges) >= 128:
                    full_at = min(full_at, edges[-1])
                    sizes |= {path.stat().st_size for path in tmp_path.glob("runs/*/*.tim")}
        finally:
            job.kill()
    assert len(sizes) == 1
    assert len(edges) <= 129
    lengths = [end - begin for begin, end in itertools.pairwise(edges)]
    assert min(lengths[1:10]) > 0.019
    assert lengths[0] < edges[-1] / 4, "the start of the run has lost its edges"


@pytest.mark.unsanitized("they look for the parent's threads in the child")
def test_a_forked_child_is_aligned_with_its_parent(scenario):
    done = scenario("late_child")
    forked, ended, count = map(float, done.stdout.split())
    document = done.report()
    assert document["processes"] == 2
    check_that_intervals_add_up(document)
    assert laps_between(document, "child", 0, forked) == 0
    assert laps_between(document, "child", ended + 0.02, ended + 9) == 0
    assert 0 < laps_between(document, "child", forked, ended) <= count
    assert laps_between(document, "parent", forked, ended) == 0


def test_clearing_empties_the_earlier_intervals(scenario):
    done = scenario("clear")
    document = done.report()
    check_that_intervals_add_up(document)
    assert done.counts() == {"step": 100}
    assert laps_between(document, "step", 0, float(done.stdout) + 0.18) == 0


def test_rows_past_the_limit_have_no_history_but_lose_no_lap(scenario):
    done = scenario("many_rows", env={"TIMEMORY_MEMORY_LIMIT": 4})
    assert "intervals have used up their share of TIMEMORY_MEMORY_LIMIT" in done.stderr
    rows = done.rows()
    assert [row["count"] for row in rows.values()] == [3] * 200
    kept = [path for path, row in rows.items() if row["series"]]
    assert len(kept) == 4_000_000 // 8 // 6144
    assert all(sum(rows[path]["series"]["count"]) == 3 for path in kept)
    for path, row in harness.rows_by_path(done.report("--from", "0.3")).items():
        assert (row["count"] is None, row["sum"] is None) == (path not in kept,) * 2
    shown = text(done.output, "--from", "0.3")
    assert "Some rows have no history" in shown
    assert re.search(r"^row199( +-)+$", shown, re.M)


def test_a_checkpoint_has_the_intervals(scenario, tmp_path):
    settings = {"TIMEMORY_LIVE_PATH": tmp_path / "live", "TIMEMORY_CHECKPOINT_INTERVAL": 0.1}
    done = scenario("slow_down", "die", env=settings, status=-signal.SIGKILL)
    document = done.report()
    assert len(document["intervals"]["edges"]) > 5
    check_that_intervals_add_up(document)


def test_private_memory_has_intervals_too(scenario):
    document = scenario("steady", 0.4, interval=0.02, env={"TIMEMORY_LIVE": "off"}).report()
    assert len(document["intervals"]["edges"]) > 2
    check_that_intervals_add_up(document)


@pytest.mark.unsanitized("the sanitizer's own thread outlives the main one")
def test_the_helper_thread_does_not_keep_a_program_alive(scenario):
    assert scenario("main_thread_exits").counts()["step"] > 0


@pytest.mark.unsanitized("preloads the library")
def test_the_launcher_and_events_below_regions(program, run):
    options = ["-o", "out", "--interval", "0.02", "--io"]
    done = run(harness.COMMAND, "run", *options, "--", program("intervals.c"), "writes")
    document = done.report()
    assert document["intervals"]["length"] == 0.02
    check_that_intervals_add_up(document)
    events = [r for r in document["rows"] if r["path"] == ["outer"] and r["count"] == 50]
    assert events
    assert all(max(row["series"]["count"]) < 50 for row in events)


@pytest.mark.parametrize("interval", [None, 0])
def test_a_profile_without_intervals_says_how_to_get_them(scenario, interval):
    done = scenario("steady", 0.01, interval=interval)
    assert done.stderr == ""
    assert "intervals" not in done.report()
    assert "series" not in done.rows()["step"]
    refused = harness.timemory("report", done.output, "--from", "1")
    assert (refused.returncode, refused.stdout) == (2, b"")
    assert b"has no intervals" in refused.stderr and b"--interval" in refused.stderr


def test_several_runs_have_no_time_in_common(scenario):
    scenario("steady", 0.01)
    done = scenario("steady", 0.01)
    assert "intervals" not in done.report("--all-runs")
    refused = harness.timemory("report", done.output, "--all-runs", "--to", "1")
    assert (refused.returncode, refused.stdout) == (2, b"")
    assert b"one run" in refused.stderr


@pytest.mark.parametrize("typed", ["0", "0.001", "-1", "nan", "1s", "1e10"])
def test_the_launcher_refuses_a_bad_length(tmp_path, typed):
    done = harness.timemory("run", "--interval", typed, "true", cwd=tmp_path)
    assert done.returncode == 2
    assert f"'{typed}' is not a number of seconds from 0.01" in done.stderr.decode()
