"""Markers that are misplaced, oddly named or endless, and clocks that misbehave."""

import shutil
import subprocess

import harness
import pytest

MEBIBYTE = 1 << 20


@pytest.mark.parametrize("rounds", [1, 100])
@pytest.mark.parametrize(
    ("script", "paths"),
    [
        ("ABaXxbLl", ["A", "A/B", "A/X", "L"]),
        ("ABCabcLl", ["A", "A/B", "A/B/C", "L"]),
        ("ABCbXxcaLl", ["A", "A/B", "A/B/C", "A/B/X", "L"]),
        ("ABAaXxabLl", ["A", "A/B", "A/B/A", "A/B/X", "L"]),
        ("A(Pp)Xxa", ["A", "A/X"]),
        ("A(P)Xxpa", ["A", "A/X"]),
        ("A(A)aXxa", ["A", "A/X"]),
        ("(P)AXxpaLl", ["A", "A/X", "L"]),
        ("A(a)Ll", ["A", "L"]),
    ],
)
def test_ends_out_of_order_or_across_a_pause_are_silent(program, run, script, paths, rounds):
    done = run(program("regions.c"), "script", script, rounds)
    assert done.stderr == ""
    assert done.counts() == dict.fromkeys(paths, rounds)


def test_a_stray_end_warns_once_and_changes_nothing(program, run):
    done = run(program("regions.c"), "script", "sAsXxas", 100)
    assert done.stderr.count("\n") == 1
    assert '"S"' in done.stderr
    assert done.counts() == {"A": 100, "A/X": 100}


def test_regions_never_ended_close_at_finalization(program, run):
    done = run(program("regions.c"), "script", "ABaLl", 1)
    assert done.stderr == ""
    assert done.counts() == {"A": 1, "A/B": 1, "A/L": 1}


def test_overlapping_records_keep_their_own_intervals(program, run):
    done = run(program("regions.c"), "overlapping_intervals")
    rows = done.rows()
    assert (done.stderr, done.counts()) == ("", {"first": 1, "first/second": 1})
    assert rows["first"]["sum"] > 0.019
    assert rows["first/second"]["sum"] > 0.039


@pytest.mark.single_threaded
def test_an_endless_relay_of_records_stays_shallow(program, run):
    done = run(program("regions.c"), "relay", 1_100_000)
    assert (done.stderr, done.counts()) == ("", {"leg": 1, "leg/leg": 1_099_999, "later": 1})


@pytest.mark.parametrize("components", ["wall_clock", "wall_clock,cpu_clock"] * 3)
def test_laps_survive_markers_in_signal_handlers(program, run, components):
    done = run(program("regions.c"), "interrupted", env={"TIMEMORY_COMPONENTS": components})
    assert done.stderr == ""
    rounds, signals = map(int, done.stdout.split())
    counts = done.counts()
    own = {path: count for path, count in counts.items() if not path.endswith("handler")}
    assert sum(counts.values()) - sum(own.values()) <= 3 * signals
    assert own.pop("outer") == rounds
    assert all(path.startswith("outer/n") and path.count("/") == 1 for path in own)
    assert sum(own.values()) == rounds


def test_odd_labels_stay_text(program, run):
    labels = ["", " ", "\"quoted\" \\ 'too'", "%s%n", "a\nb\t\x01\x1b[31m\x7f", "né 日本 😀"]
    invalid = b"bad \xff \xc3".decode(errors="surrogateescape")
    settings = {"TIMEMORY_COUT_OUTPUT": "on"}
    done = run(program("regions.c"), "given_labels", *labels, invalid, env=settings)
    assert done.stderr == ""
    assert done.counts() == dict.fromkeys(["(null)", *labels, "bad \ufffd \ufffd"], 40)
    assert all(harness.strict_json(path.read_bytes()) for path in done.output.glob("*.json"))
    assert "%s%n" in done.stdout
    assert "\x1b" not in done.stdout


def test_labels_past_a_mebibyte_are_cut_with_one_warning(program, run):
    done = run(program("regions.c"), "long_labels")
    assert done.stderr.count("\n") == 1
    assert str(MEBIBYTE) in done.stderr
    lengths = {len(path): count for path, count in done.counts().items()}
    assert lengths == {MEBIBYTE - 1: 3, MEBIBYTE: 9}


def test_a_reused_label_buffer(program, run):
    expected = {"a" * n + last: count for n in range(40) for last, count in (("a", 64), ("b", 32))}
    assert run(program("regions.c"), "reused_buffer").counts() == expected


AT_EDGES = {"a" * length: 16 * 9 for length in range(1, 41)}


def test_labels_at_the_edges_of_pages_and_heap_blocks(program, run):
    assert run(program("regions.c"), "labels_at_edges").counts() == AT_EDGES


@pytest.mark.unsanitized("this is about the normal library")
def test_a_users_address_sanitizer_stays_quiet(program, run):
    done = run(program("regions.c", ["-fsanitize=address"]), "labels_at_edges")
    assert (done.stderr, done.counts()) == ("", AT_EDGES)


@pytest.mark.unsanitized("this is about the normal library")
@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_a_users_valgrind_stays_quiet(program, run):
    done = run("valgrind", "-q", "--leak-check=full", program("regions.c"), "labels_at_edges")
    assert (done.stderr, done.counts()) == ("", AT_EDGES)


@pytest.mark.single_threaded
def test_recursion_10000_deep(program, run):
    deepest = 2_000 if harness.SANITIZER else 10_000
    done = run(program("regions.c"), "recursion", deepest)
    assert done.stderr == ""
    # Each row spells out its path, which makes too much to parse whole.
    command = [harness.COMMAND, "report", "--format", "json", done.output]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as reader:
        lines = (line.strip(b" ,\n") for line in reader.stdout if b'"path"' in line)
        rows = [(line.count(b'"r"'), b'"count": 2,' in line) for line in lines]
    assert reader.returncode == 0
    assert rows == [(depth + 1, True) for depth in range(deepest)] + [(0, False)]


@pytest.mark.parametrize("workers", [pytest.param(0, marks=pytest.mark.single_threaded), 3])
@pytest.mark.parametrize("labels", ["unique", "macro", "timeline"])
def test_memory_stops_at_the_limit(program, run, labels, workers):
    laps, limit = 60_000 // max(workers, 1), 2
    timeline = labels == "timeline"
    settings = {"TIMEMORY_MEMORY_LIMIT": limit, "TIMEMORY_TIMELINE_PROFILE": int(timeline)}
    done = run(program("regions.c"), "endless", labels, laps, workers, env=settings)
    assert done.stderr.count("\n") == 1
    assert "2 MB (TIMEMORY_MEMORY_LIMIT)" in done.stderr

    rows = done.report()["rows"]
    assert [row["path"] for row in rows if "(overflow)" in row["path"]] == [["(overflow)"]]
    assert sum(row["count"] for row in rows) == 120_000 + 3
    known = [row["count"] for row in rows if row["path"] == ["main", "known"]]
    assert known == [1 if timeline else 2]

    start, half, end = map(int, done.stdout.split())
    if not harness.SANITIZER:
        assert half - start < limit * 1_000_000 + 1_500_000
        assert end - half < 500_000


@pytest.mark.parametrize("folder", ["out", "/dev/null/out"])
def test_errno_is_kept(program, run, folder):
    settings = {"TIMEMORY_OUTPUT_PATH": folder, "TIMEMORY_MEMORY_LIMIT": 2}
    done = run(program("regions.c"), "keeps_errno", env=settings)
    assert "TIMEMORY_MEMORY_LIMIT" in done.stderr


@pytest.mark.unsanitized("the sanitizer has its own allocator")
def test_markers_never_call_malloc(program, run):
    counts = run(program("regions_allocator.c")).counts()
    assert counts["n0/lap"] == 80


def assert_nap_agrees(done):
    least, most = map(float, done.stdout.split())
    assert least * 0.99 < done.rows()["nap"]["sum"] < most * 1.01


@pytest.mark.parametrize("clock", ["auto", "counter", "monotonic"])
def test_every_clock_agrees_with_the_programs(program, run, clock):
    assert_nap_agrees(run(program("clocks.c"), "timed_nap", env={"TIMEMORY_CLOCK": clock}))


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_a_clock_that_steps_back(program, run, clock):
    settings = {"TIMEMORY_CLOCK": clock, "TIMEMORY_COMPONENTS": "wall_clock,monotonic_clock"}
    done = run(program("clocks.c"), "steps_back", env=settings)
    assert done.counts() == {"stepped": 51, "nap": 1, "left open": 1}
    for row in done.report()["rows"]:
        assert all(0 <= row[key] < 50 for key in ("sum", "min", "max", "p50", "p99", "stddev"))
    assert_nap_agrees(done)


@pytest.mark.unsanitized("the sanitizer may read the counter itself")
def test_no_usable_cycle_counter(program, run):
    settings = {"TIMEMORY_CLOCK": "monotonic"}
    done = run(program("clocks.c"), "has_no_counter", env=settings, status=None)
    if done.status == 77:
        pytest.skip("this machine cannot turn the counter off")
    assert done.status == 0
    assert_nap_agrees(done)
