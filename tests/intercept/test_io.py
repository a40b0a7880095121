"""TIMEMORY_IO: the names of files, and where the rows go."""

import os
import re

import harness
import pytest
from intercept.io_rows import IO, MEGABYTE, amounts, beneath, figures


@pytest.fixture
def play(program, run):
    def scenario(*arguments, env=None, **options):
        return run(program("io_files.c"), *arguments, env={**IO, **(env or {})}, **options)

    return scenario


@pytest.fixture
def rows_of(play, tmp_path):
    return lambda *arguments, **options: amounts(play(*arguments, **options).report(), tmp_path)


def test_duplicated_descriptors(rows_of):
    assert beneath(rows_of("duplicates"), "write") == [("a", 4, 39), ("b", 2, 24)]


def test_a_number_that_is_used_again(rows_of):
    closers = "close fclose close_range syscall closedir pclose closefrom".split()
    expected = [("first", 1, 1), *((f"after {closer}", 1, 1) for closer in closers)]
    assert beneath(rows_of("reuse"), "write") == sorted(expected)


def test_a_close_that_no_hook_sees(rows_of):
    assert beneath(rows_of("close_unseen"), "write") == [("a", 1, 1), ("b", 1, 2)]


def test_kinds_of_file(rows_of, tmp_path):
    with open(tmp_path / "inherited", "w") as file:
        rows = rows_of("kinds", file.fileno(), pass_fds=[file.fileno()])
    assert beneath(rows, "write") == [
        ("draft", 1, 5),
        ("final", 1, 6),
        ("gone", 1, 4),
        ("inherited", 1, 1),
        ("pipe", 1, 2),
        ("socket", 1, 3),
    ]
    assert beneath(rows, "fwrite") == [("(memory stream)", 2, 15)]


@pytest.mark.parametrize("name", [b'a\n"b\\\x1b[2J\xff', b"_ZN1a1bEv", b"x (deleted)", b"n" * 255])
def test_odd_names(play, tmp_path, name):
    done = play("named", os.fsdecode(name))
    assert amounts(done.report(), tmp_path)[f"write/{name.decode(errors='replace')}"] == (1, 1)
    assert b"\x1b" not in harness.timemory("report", done.output).stdout
    done.json("file_io.json")


def test_failed_calls_have_no_bytes_and_keep_errno(rows_of):
    rows = rows_of("failures")
    assert beneath(rows, "open") == [("folder", 1, 0), ("missing", 1, 0)]
    assert beneath(rows, "fopen") == [("/dev/null", 1, 0), ("missing", 1, 0)]
    assert rows["openat/folder/missing"] == rows["read/folder"] == (1, 0)
    assert rows["write/(not open)"] == rows["close/(not open)"] == (1, 0)
    assert rows["fprintf//dev/null"] == (1, 0)
    assert {size for _, size in rows.values()} == {0}


@pytest.mark.unsanitized("its own wrappers read the path")
def test_a_path_that_cannot_be_read(rows_of):
    rows = rows_of("bad_path")
    assert rows["open/(unknown)"] == rows["fopen/(unknown)"] == (1, 0)


def test_names_are_limited_and_nothing_is_lost(rows_of):
    rows = rows_of("many", env={"TIMEMORY_AUTO_OUTPUT": "off"})
    assert rows["write"] == (12002, 24005)
    assert rows["write/early"] == (2, 5)
    assert rows["open/(other paths)"] == (500, 0)
    assert rows["close/(other pipes and sockets)"] == (1000, 0)
    # The first thousand were named when they were missing.
    assert rows["write/(other files)"] == (1001, 2002)


def test_fork(rows_of):
    rows = rows_of("forks")
    assert beneath(rows, "parent/write") == [("child", 1, 4), ("shared", 3, 11)]
    assert rows["parent"] == (5, 15)


def test_cancellation(rows_of):
    rows = rows_of("cancellation")
    assert beneath(rows, "read") == [("pipe", 1, 0), ("pipe", 1, 1)]
    assert rows["lseek/a"] == (1, 0)


def test_time_is_that_of_the_call(play, tmp_path):
    document = play("waits").report()
    waited = figures(document, tmp_path, "time")["wait/read"]["sum"]
    assert 0.02 < waited <= harness.rows_by_path(document)["wait"]["sum"] * 1.01


def test_regions_include_what_is_below(play, tmp_path):
    document = play("regions").report()
    assert amounts(document, tmp_path) == {
        **dict.fromkeys(["write", "write/a"], (1, 1)),
        "outer": (101, 101010),
        **dict.fromkeys(["outer/write", "outer/write/a"], (1, 10)),
        **dict.fromkeys(["outer/inner", "outer/inner/write", "outer/inner/write/a"], (100, 101000)),
    }
    rows = figures(document, tmp_path)
    outer = [rows["outer"][key] * MEGABYTE for key in ("self", "min", "max", "mean", "slowest")]
    assert outer == pytest.approx([0, 10, 2000, 101010 / 101, 101010])
    assert rows["outer"]["stddev"] * MEGABYTE == pytest.approx(585.84, abs=0.01)
    assert rows["outer"]["p50"] * MEGABYTE == pytest.approx(1000, rel=0.02)
    assert rows["outer/write/a"]["self"] * MEGABYTE == pytest.approx(10)
    assert list(harness.rows_by_path(document)) == ["outer", "outer/inner", "outer/idle"]


def test_the_other_forms_show_regions_too(play):
    done = play("regions", env={"TIMEMORY_MEMORY_UNITS": "B"})
    text = harness.timemory("report", done.output).stdout.decode()
    assert re.search(r"^outer +101 +101 KB", text, re.M)
    table = (done.output / "file_io.txt").read_text()
    assert re.search(r">>> outer +\| +101 \| +0 \| bytes +\| byte +\| +101010", table)
    graph = done.json("file_io.json")["timemory"]["file_io"]["ranks"][0]["graph"]
    (outer,) = (row["entry"] for row in graph if row["prefix"] == ">>> outer")
    assert (outer["laps"], outer["value"][0]) == (101, 101010)


def test_workers_are_under_the_main_threads_region(play, tmp_path):
    done = play("threads")
    rows = amounts(done.report(), tmp_path)
    assert rows["write"] == (1, 1)
    assert rows["parallel/write/a"] == (4001, 12007)
    assert rows["parallel/task"] == (4, 20)
    assert rows["parallel"] == (4005, 12027)
    parallel = figures(done.report(), tmp_path)["parallel"]
    assert (parallel["threads"], round(parallel["slowest"] * MEGABYTE)) == (5, 3005)

    apart = [row for row in done.report("--by", "thread")["rows"] if row.get("value") == "bytes"]
    counts = sorted((r["thread"], r["count"]) for r in apart if r["path"] == ["parallel", "write"])
    assert counts == [(0, 1), (1, 1000), (2, 1000), (3, 1000), (4, 1000)]
    assert [(r["thread"], r["count"]) for r in apart if r["path"] == ["parallel"]] == [(0, 1)]


def test_flat_profile(rows_of):
    rows = rows_of("regions", env={"TIMEMORY_FLAT_PROFILE": "on"})
    assert rows == {"write": (102, 101011), "write/a": (102, 101011)}


def test_rows_that_are_too_deep_stay_in_their_ancestor(rows_of):
    assert rows_of("regions", env={"TIMEMORY_MAX_DEPTH": 1}) == {
        "write": (1, 1),
        "outer": (101, 101010),
    }


def test_so_do_those_of_workers(rows_of):
    assert rows_of("threads", env={"TIMEMORY_MAX_DEPTH": 1}) == {
        "write": (1, 1),
        "parallel": (4005, 12027),
    }


def test_pausing(rows_of):
    assert rows_of("pauses") == {"write": (2, 5), "write/a": (1, 1), "write/b": (1, 4)}


def test_past_the_memory_limit_nothing_is_lost(rows_of):
    rows = rows_of("overflows", env={"TIMEMORY_MEMORY_LIMIT": 1})
    top = [amount for path, amount in rows.items() if "/" not in path]
    assert [sum(column) for column in zip(*top, strict=True)] == [10000, 30000]
    assert 0 < rows["(overflow)"][0] < 10000


def test_our_own_output_is_not_counted(rows_of):
    assert rows_of("nothing", env={"TIMEMORY_COUT_OUTPUT": "on", "TIMEMORY_BANNER": "on"}) == {}


@pytest.mark.parametrize("switch", ["TIMEMORY_IO", "TIMEMORY_FILE_IO_ENABLED"])
def test_switched_off(rows_of, switch):
    assert rows_of("regions", env={switch: "off"}) == {}


def test_listing_the_component_adds_no_laps(play, rows_of):
    listed = {"TIMEMORY_COMPONENTS": "wall_clock,file_io"}
    assert rows_of("regions", env=listed)["outer"] == (101, 101010)
    assert "set TIMEMORY_IO" in play("regions", env={**listed, "TIMEMORY_IO": None}).stderr
