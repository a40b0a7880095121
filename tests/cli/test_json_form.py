"""`timemory report --format json`, the stable form for scripts."""

import math
import os
import signal
import subprocess

import harness
import pytest
from cli.reports import FINISHED, FLAGS, PARTIAL, patch, profiles

STATISTICS = ["mean", "min", "max", "stddev", "p50", "p90", "p99"]
KEYS = ["path", "component", "unit", "count", "open", "sum", "self", *STATISTICS]
KEYS += ["threads", "slowest"]


def owned(document, *keys):
    """Each row's last label, the values of `keys`, and its count."""
    rows = document["rows"]
    assert all(set(row) - {*KEYS, "thread_name", "ranks"} == set(keys) for row in rows)
    return [(row["path"][-1], *(row[key] for key in keys), row["count"]) for row in rows]


def test_keys_order_and_figures(record):
    document = record("nested").report()
    assert list(document) == ["format", "complete", "processes", "overhead_percent", "rows"]
    assert (document["format"], document["complete"], document["processes"]) == (1, True, 1)
    assert 0 < document["overhead_percent"] < 100
    assert all(list(row) == KEYS and row["unit"] == "sec" for row in document["rows"])

    rows = harness.rows_by_path(document)
    assert [(path, row["count"]) for path, row in rows.items()] == [
        ("main", 1),
        ("main/step", 1),
        ("main/step/inner", 1234),
        ("main/step/nap", 1),
        ("main/last", 2),
    ]
    _, step, inner, nap, last = rows.values()
    assert 0.0099 < nap["sum"] < step["sum"] < 60
    assert step["self"] == pytest.approx(step["sum"] - inner["sum"] - nap["sum"], abs=1e-9)
    assert inner["mean"] == pytest.approx(inner["sum"] / 1234)
    assert inner["min"] <= inner["p50"] <= inner["p90"] <= inner["p99"] <= inner["max"]
    assert last["stddev"] == pytest.approx((last["max"] - last["min"]) / math.sqrt(2), abs=1e-9)
    assert (inner["threads"], inner["slowest"]) == (1, inner["sum"])


def test_a_profile_without_regions(record):
    document = record("nothing").report()
    assert (document["complete"], document["rows"]) == (True, [])


def test_percentiles_of_known_laps(record):
    done = record("known_laps")
    bounds = [map(float, line.split()) for line in done.stdout.splitlines()]
    least, most = map(sorted, zip(*bounds, strict=True))
    row = done.rows()["lap"]
    for key, rank in [("min", 1), ("p50", 100), ("p90", 180), ("p99", 198), ("max", 200)]:
        assert least[rank - 1] * 0.97 <= row[key] <= most[rank - 1] * 1.03, key


def test_components_their_order_and_units(record):
    components = "read_char num_minor_page_faults page_rss cpu_util wall_clock"
    settings = {
        "TIMEMORY_GLOBAL_COMPONENTS": components,
        "TIMEMORY_TIMING_UNITS": "msec",
        "TIMEMORY_MEMORY_UNITS": "KB",
    }
    output = record("memory", env=settings).output
    done = harness.timemory("report", output, "--format=json", env=settings)
    rows = harness.strict_json(done.stdout)["rows"]
    assert [(row["component"], row.get("value"), row["unit"]) for row in rows] == [
        ("wall_clock", None, "sec"),
        ("cpu_util", None, "%"),
        ("num_minor_page_faults", None, ""),
        ("page_rss", None, "MB"),
        ("read_char", "read_char", "MB"),
        ("read_char", "read_rate", "MB/sec"),
    ]
    assert isinstance(rows[2]["sum"], int) and rows[2]["sum"] > 0
    assert 25 < rows[3]["sum"] < 1000


def test_value_names_lose_the_padding_that_the_33_files_keep(record):
    done = record("memory", env={"TIMEMORY_GLOBAL_COMPONENTS": "current_peak_rss"})
    names = [row["value"] for row in done.report()["rows"] if "value" in row]
    assert names == ["start peak rss", "stop peak rss"]
    header = done.json("current_peak_rss.json")["timemory"]["current_peak_rss"]
    assert header["type"] == ["start peak rss", " stop peak rss"]


def test_a_ratio_is_not_added_up(record):
    row = record("known_laps", env={"TIMEMORY_GLOBAL_COMPONENTS": "cpu_util"}).rows("cpu_util")[
        "lap"
    ]
    assert row["min"] <= row["sum"] <= row["max"] and row["sum"] > 0


def test_a_killed_process(record):
    document = record("killed", status=-signal.SIGKILL).report()
    assert not document["complete"]
    rows = harness.rows_by_path(document)
    assert {path: (row["count"], row["open"]) for path, row in rows.items()} == {
        "main": (0, 1),
        "main/step": (3, 1),
        "main/step/stuck": (0, 1),
        "main/step/stuck/last event": (1, 0),
    }
    main, step, stuck, last = rows.values()
    assert 0.019 < stuck["open_at_least"] <= step["open_at_least"] <= main["open_at_least"] < 60
    assert stuck["sum"] == 0 and [stuck[key] for key in STATISTICS] == [None] * 7
    assert step["sum"] == pytest.approx(3 * step["mean"])
    assert step["slowest"] == pytest.approx(step["sum"] + step["open_at_least"])
    assert "open_at_least" not in last


def test_only_elapsed_time_has_a_figure_for_open_laps(record):
    settings = {"TIMEMORY_GLOBAL_COMPONENTS": "cpu_clock"}
    row = record("killed", env=settings, status=-signal.SIGKILL).rows("cpu_clock")["main"]
    assert list(row) == KEYS and (row["open"], row["sum"], row["mean"]) == (1, 0, None)


def test_a_running_process(program, tmp_path):
    settings = {"TIMEMORY_OUTPUT_PATH": tmp_path, "TIMEMORY_COUT_OUTPUT": "off"}
    with subprocess.Popen(
        [program("profiles.c"), "waiting"],
        env=harness.environment(settings),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        assert process.stdout.readline() == b"ready\n"
        during = harness.report(tmp_path)
    after = harness.report(tmp_path)
    assert (during["complete"], after["complete"]) == (False, True)
    assert [(row["count"], row["open"]) for row in during["rows"]] == [(0, 1), (2, 0)]
    assert [(row["count"], row["open"]) for row in after["rows"]] == [(1, 0), (2, 0)]


def test_a_partial_file_is_not_complete(record):
    done = record("nested")
    patch(*profiles(done.output), FLAGS, FINISHED | PARTIAL)
    assert not done.report()["complete"]


def test_threads_are_summed_unless_kept_apart(record):
    done = record("threads", 2, 5)
    apart = done.report("--by", "thread")
    pid = apart["rows"][0]["pid"]
    workers = [(label, pid, thread, 1) for label in ("work", "tidy") for thread in range(3)]
    assert owned(apart, "pid", "thread") == [("main", pid, 0, 1), *workers]

    times = [row["sum"] for row in apart["rows"][1:4]]
    work = done.rows()["main/work"]
    assert (work["count"], work["threads"]) == (3, 3)
    assert (work["sum"], work["slowest"]) == pytest.approx((sum(times), max(times)))


def test_later_threads_share_a_named_row(record):
    rows = record("threads", 299, 0).report("--by", "thread")["rows"]
    work = [row for row in rows if row["path"] == ["main", "work"]]
    assert [row["thread"] for row in work] == list(range(257))
    assert [row.get("thread_name") for row in work] == [None] * 256 + ["other threads"]
    assert work[-1]["count"] == 300 - 256


def test_a_timeline_stays_in_order_of_time(record):
    done = record("labels", *"abab", env={"TIMEMORY_TIMELINE_PROFILE": "on"})
    assert [row["path"] for row in done.report("--by", "thread")["rows"]] == [[x] for x in "abab"]


@pytest.mark.parametrize("killed_child", [0, 2])
def test_forked_children_belong_to_the_run(record, killed_child):
    done = record("forks", killed_child)
    parent, first, second = map(int, done.stdout.split())
    document = done.report()
    assert (document["processes"], document["complete"]) == (3, not killed_child)
    assert owned(document) == [("main", 1), ("child", 3)]
    assert owned(done.report("--by", "rank"), "rank") == [("main", 0, 1), ("child", 0, 3)]
    assert owned(done.report("--by", "process"), "pid") == [
        ("main", parent, 1),
        ("main", first, 0),
        ("child", first, 1),
        ("main", second, 0),
        ("child", second, 2),
    ]


def test_ranks_are_kept_apart_in_their_order(record):
    step = {"SLURM_JOB_ID": 7, "SLURM_STEP_ID": 0, "SLURM_NTASKS": 3, "SLURM_STEP_NUM_TASKS": 3}
    for rank in (2, 0, 1):
        done = record("labels", *["step"] * (rank + 1), env={**step, "SLURM_PROCID": rank})
    assert owned(done.report()) == [("step", 6)]
    assert owned(done.report("--by", "rank"), "rank") == [("step", n, n + 1) for n in range(3)]


def test_any_label_stays_text(record):
    labels = ['"quoted" \\', "\x1b[2J\n\x7f\x9b", "</script>", "日本語", "", "x" * 100000]
    done = record("labels", *labels, os.fsdecode(b"bad \xff"))
    assert [row["path"] for row in done.report()["rows"]] == [[x] for x in [*labels, "bad \ufffd"]]


def test_deep_paths_are_whole(record):
    rows = record("deep", 300).report()["rows"]
    assert [row["path"] for row in rows] == [["recurse"] * n for n in range(1, 301)] + [["after"]]
