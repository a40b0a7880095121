"""The text form of `timemory report`."""

import os
import re
import signal
import unicodedata

import harness
import pytest
from cli.reports import FINISHED, FLAGS, PARTIAL, on_terminal, patch, profiles, text

SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1, "min": 60}
LONG = "start " + "middle " * 100 + "end"
HOSTILE = [
    "\x1b[2J\x1b]0;title\x07",
    "two\nlines\r\t",
    "\x9b31m",
    "a\u202eb",
    os.fsdecode(b"\xff\xc3"),
]
WIDE = ["日本語", "語" * 99, "x" + "語" * 99 + "x", "e\u0301" * 99]


def width(line):
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) == "W" else 1
        for c in line
    )


def table(report, component="wall_clock"):
    """The lines of a table: its titles, and its rows."""
    lines = report.split(f"\n\n{component}\n")[1].split("\n\n")[0].splitlines()
    rule = next(i for i, line in enumerate(lines) if re.fullmatch(r"[─ ]+|[- ]+", line))
    return lines[:rule], lines[rule + 1 :]


def cells(report, component="wall_clock"):
    """The rows of a roomy table, keyed by their indented labels."""
    rows = [re.split(r"(?<=[^ │]) {2,}", line) for line in table(report, component)[1]]
    return {label: rest for label, *rest in rows}


def seconds(cell):
    """What a cell shows, to compare with a figure that it must round to three digits."""
    number, unit = cell.split()
    return pytest.approx(float(number) * SECONDS[unit], rel=0.0051, abs=0.51e-9)


def elapsed(report):
    return seconds(re.search(r"^Elapsed +(\S+ \S+) in ", report, re.M)[1]).expected


def words(report):
    return " ".join(report.split())


def test_heading(record):
    done = record("threads", 2, 1, env={"TIMEMORY_RUN_ID": "monday"})
    command, run, time, overhead, blank = text(done.output, columns=1000).splitlines()[:5]
    assert re.fullmatch(r"Command +/.*/profiles threads 2 1", command)
    assert (run, blank) == ("Run       monday", "")
    assert re.fullmatch(r"Elapsed +[\d.]+ m?s in 1 process, with 3 threads", time)
    shown = re.fullmatch(r"Overhead +<?([\d.]+)% \(estimated\)", overhead)[1]
    assert float(shown) == pytest.approx(done.report()["overhead_percent"], abs=0.1)


def test_the_tree_shows_the_figures_of_the_json_form(record):
    done = record("nested")
    report = text(done.output)
    assert words(*table(report)[0]) == "region count total self share median p99"
    shown = cells(report)
    assert list(shown) == ["main", "├─step", "│ ├─inner", "│ └─nap", "└─last"]
    for (count, total, own, share, median, p99), row in zip(
        shown.values(), done.rows().values(), strict=True
    ):
        assert count == f"{row['count']:,}"
        assert [row[key] for key in ("sum", "self", "p50", "p99")] == [
            seconds(cell) for cell in (total, own, median, p99)
        ]
        percent = 100 * row["sum"] / elapsed(report)
        assert float(share.strip("<%")) == pytest.approx(percent, rel=0.006, abs=0.1)
    below_command = report.split("\n", 1)[1]  # that line has the test's own path
    assert "!" not in below_command and "open" not in below_command


def test_time_summed_over_threads_is_kept_apart(record):
    done = record("threads", 2, 10)
    report = text(done.output)
    groups, titles = map(words, table(report)[0])
    assert groups == "slowest thread sum over N threads per lap"
    assert titles == "region count total share N total self median p99"
    count, slowest, share, threads, total, *_ = cells(report)["├─work"]
    row = done.rows()["main/work"]
    assert (count, threads) == ("3", "3")
    assert (row["slowest"], row["sum"]) == (seconds(slowest), seconds(total))
    percent = 100 * row["slowest"] / elapsed(report)
    assert float(share.strip("%")) == pytest.approx(percent, rel=0.006, abs=0.1)


@pytest.mark.parametrize(
    ("group", "titles"), [("thread", "pid thread"), ("process", "pid"), ("rank", "rank")]
)
def test_owners_get_columns(record, group, titles):
    done = record("forks", 0)
    report = text(done.output, "--by", group)
    assert "in the longest of 3 processes" in report
    assert words(table(report)[0][-1]).startswith(f"region {titles} count")
    keys = titles.split()
    assert [line.split()[1 : len(keys) + 1] for line in table(report)[1]] == [
        [str(row[key]) for key in keys] for row in done.report("--by", group)["rows"]
    ]


def test_later_threads_are_called_others(record):
    rows = table(text(record("threads", 299, 0).output, "--by", "thread"))[1]
    assert rows[-1].split()[:3] == ["└─tidy", "others", "44"]


def test_open_regions_are_marked(record):
    done = record("killed", status=-signal.SIGKILL)
    report = text(done.output)
    pid = done.report("--by", "process")["rows"][0]["pid"]
    assert f"! Process {pid} did not finish" in report
    shown = cells(report)
    assert list(shown) == ["main (open)", "└─step (open)", "  └─stuck (open)", "    └─last event"]
    count, total, _, _, median, _ = shown["  └─stuck (open)"]
    assert (count, total[0], median) == ("0", "≥", "-")
    assert done.rows()["main/step/stuck"]["open_at_least"] == seconds(total[1:])
    assert "≥" not in "".join(shown["    └─last event"])
    assert "(open) a lap has not ended" in words(report) and "≥ at least" in words(report)


def test_only_the_first_unfinished_processes_are_described(record):
    for _ in range(9):
        done = record("killed", status=-signal.SIGKILL)
    report = text(done.output, "--all-runs")
    assert len(re.findall(r"! Process \d+ did not finish", report)) == 8
    assert "! 9 processes did not finish" in report
    assert "main (9 open)" in report


def test_a_partial_file_is_said(record):
    output = record("nested").output
    patch(*profiles(output), FLAGS, FINISHED | PARTIAL)
    assert re.search(r"! Process \d+ left a partial file", text(output))


def test_overflow_is_said(record):
    settings = {"TIMEMORY_MEMORY_LIMIT": 1, "TIMEMORY_AUTO_OUTPUT": "off"}
    report = text(record("many_rows", 20000, env=settings).output)
    assert re.search(r"! Process \d+ reached the memory limit", report)
    assert "(overflow)" in cells(report)


def test_no_regions_is_said(record):
    assert "\n\nNo regions were recorded.\nWithout markers" in text(record("nothing").output)


def test_each_kind_of_value_gets_the_columns_that_suit_it(record):
    components = "page_rss cpu_util current_peak_rss timestamp trip_count"
    done = record("memory", env={"TIMEMORY_GLOBAL_COMPONENTS": components})
    report = text(done.output)
    for title, columns in {
        "page_rss": "total self share median p99",
        "cpu_util": "overall self median p99",
        "current_peak_rss: stop peak rss": "min mean max median p99",
        "timestamp": "first last",
        "trip_count": "total median p99",
    }.items():
        assert words(*table(report, title)[0]) == f"region count {columns}"
    _, total, _, share, *_ = cells(report, "page_rss")["touch"]
    assert (total.split()[1], share) == ("MB", "100%")
    assert float(total.split()[0]) == pytest.approx(done.rows("page_rss")["touch"]["sum"], 0.0051)


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_nothing_but_printable_text_reaches_the_terminal(record, locale):
    report = text(record("labels", *HOSTILE).output, columns=1000, locale=locale)
    assert report.replace("\n", "").isprintable()
    spelt = [
        r"\x1b[2J\x1b]0;title\x07",
        r"two\nlines\x0d\t",
        r"\u009b31m",
        r"a\u202eb",
        r"\xff\xc3",
    ]
    assert list(cells(report)) == spelt
    assert report.splitlines()[0].endswith(" ".join(spelt))


def test_ascii_on_request_and_utf8_without_a_locale(record):
    record("nested")
    output = record("labels", "é😀").output
    plain = text(output, "--all-runs", locale="C")
    assert plain.isascii() and "\n| `-nap " in plain and r"\u00e9\U0001f600" in plain
    for name in (None, "xx_XX.UTF-8"):
        done = harness.timemory(
            "report", output, env={"LC_ALL": None, "LC_CTYPE": None, "LANG": name}
        )
        assert "\né😀 " in done.stdout.decode()


@pytest.mark.parametrize("columns", [40, 41, 61, 80, 100, 133])
def test_wide_and_long_labels_keep_the_columns_straight(record, columns):
    report = text(record("labels", "short", LONG, *WIDE, *HOSTILE).output, columns=columns)
    assert max(map(width, report.splitlines())) == columns
    (titles,), rows = table(report)
    edge = width(titles[: titles.index("count") + len("count")])
    assert [width(re.match(r".*? 1(?= )", row)[0]) for row in rows] == [edge] * 11
    assert re.match(r"start .*….*end ", rows[1])


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
@pytest.mark.parametrize("options", [[], ["--by", "thread"]])
def test_everything_at_once_stays_within_any_width(record, options, locale):
    settings = {"TIMEMORY_GLOBAL_COMPONENTS": "wall_clock timestamp read_char"}
    record("killed", env=settings, status=-signal.SIGKILL)
    record("labels", LONG, *WIDE)
    record("threads", 299, 0)
    output = record("deep", 120).output
    for columns in (*range(40, 84, 4), 100, 250):
        report = text(output, "--all-runs", *options, columns=columns, locale=locale)
        assert max(map(width, report.splitlines())) <= columns
        assert re.search(r"^main( \(open\)|\*)", report, re.M)


def test_eighty_columns_hold_every_figure_of_a_threaded_run(record):
    _, titles = table(text(record("threads", 2, 1).output, columns=80))[0]
    assert titles.split()[-2:] == ["median", "p99"]


def test_very_deep_rows_give_their_depth(record):
    report = text(record("deep", 10000, env={"TIMEMORY_AUTO_OUTPUT": "off"}).output, columns=80)
    rows = table(report)[1]
    assert len(rows) == 10001 and max(map(width, rows)) <= 80
    assert rows[2].startswith("  └─recurse ") and rows[-2].lstrip().startswith("[9999] recurse ")
    assert "[n] the depth" in words(report)


def test_the_width_is_the_terminals_else_columns_else_100(record):
    output = record("labels", LONG).output
    for columns, expected in [(None, 100), ("", 100), ("wide", 100), (-5, 100), (70, 70), (5, 40)]:
        assert max(map(width, text(output, columns=columns).splitlines())) == expected

    shown = on_terminal("report", output, env={"COLUMNS": 120, "NO_COLOR": 1})
    assert max(map(width, shown.splitlines())) == 66
