"""The interface for instrumenters."""

import pytest
from record.script import measured

WALL, TRIP, CPU = "wall_clock", "trip_count", "cpu_clock"
ALWAYS_TOO_SHORT = {"TRACE_COMPONENTS": WALL, "THROTTLE_VALUE": 10**12}


@pytest.mark.parametrize(
    "default, settings, expected",
    [
        (CPU, {"TRACE_COMPONENTS": TRIP, "COMPONENTS": WALL}, TRIP),
        (CPU, {"COMPONENTS": WALL}, CPU),
        ("", {"COMPONENTS": TRIP, "GLOBAL_COMPONENTS": CPU}, TRIP),
        ("", {"GLOBAL_COMPONENTS": CPU}, CPU),
        ("", {}, None),
    ],
)
def test_what_traces_measure(play, default, settings, expected):
    done = play(f"trace_init '{default}' 1; push_components peak_rss; trace a", **settings)
    assert measured(done) == ({"a": {expected}} if expected else {})
    assert [expected in line for line in done.stderr.splitlines()] == [True] * bool(default)


@pytest.mark.parametrize("flag, name", [(1, "interpreter"), (0, "given")])
def test_init_names_the_folder(play, tmp_path, flag, name):
    play(f"trace_init wall_clock {flag} /bin/given; trace a", OUTPUT_PATH=None)
    assert [path.name for path in tmp_path.iterdir()] == [f"timemory-{name}-output"]


def test_the_first_init_and_the_first_finalize_count(play):
    done = play("""
        trace_is_initialized; trace_init wall_clock 1; trace_init trip_count 1
        trace_is_initialized; push_trace a; trace_finalize; trace_is_initialized
        trace b; trace_finalize; trace_init wall_clock 1; trace_is_initialized; _exit""")
    assert done.stdout.split() == ["0", "1", "0", "0"] and len(done.stderr.splitlines()) == 1
    assert (measured(done), done.counts()) == ({"a": {WALL}}, {"a": 1})
    assert (done.output / "wall.txt").exists()


def test_after_library_init_the_library_writes(play):
    done = play("""
        named_init_library x; trace_init wall_clock 1; trace_is_initialized
        trace a; trace_finalize; trace b""")
    assert (done.stdout, done.counts()) == ("0\n", {"a": 1, "b": 1})


def test_push_initializes_and_exit_writes(play):
    done = play("push_trace a; trace_is_initialized; library_is_initialized", COMPONENTS=WALL)
    assert (done.stdout.split(), done.counts()) == (["1", "1"], {"a": 1})
    assert (done.output / "wall.txt").exists()


def test_set_env_does_not_overwrite(play):
    done = play("""
        trace_set_env TIMEMORY_COMPONENTS wall_clock; trace a
        trace_set_env TIMEMORY_COMPONENTS cpu_clock; trace b
        trace_set_env TIMEMORY_TRACE_COMPONENTS trip_count; trace c""")
    assert measured(done) == {"a": {WALL}, "b": {WALL}, "c": {TRIP}}


def test_traces_share_the_tree_with_regions_but_not_their_names(play):
    done = play(
        """push_region a; pop_trace a; push_trace b; lap c; trace c; @1; pop_trace b
        @0; pause; push_trace b; resume; pop_trace b; lap d; pop_trace b; pop_region a""",
        COMPONENTS=WALL,
    )
    assert (done.counts(), done.stderr) == ({"a": 1, "a/b": 1, "a/b/c": 2, "a/b/d": 1}, "")


def test_any_registered_id_works_on_any_thread(play):
    largest = 2**64 - 1
    done = play(
        f"""add_hash_id 0 zero; add_hash_id {largest} old; add_hash_id {largest} largest
        @1; push_trace_hash 0; push_trace_hash 5; push_trace_hash {largest}; pop_trace_hash 5
        pop_trace largest; pop_trace_hash 0; trace after""",
        COMPONENTS=WALL,
    )
    assert (done.counts(), done.stderr) == ({"zero": 1, "zero/largest": 1, "after": 1}, "")


def test_a_table_of_ids(program, run):
    done = run(program("calls.c"), "hash_table", env={"TIMEMORY_COMPONENTS": WALL})
    assert done.counts() == {f"f{i}": 1 for i in range(300)}


def test_throttling_is_by_thread_and_label(play):
    done = play(
        """trace a 4; is_throttled a; trace a; is_throttled a; is_throttled b
        push_trace a; trace b; pop_trace a; @1; is_throttled a; trace a 2; reset_throttle a
        @0; is_throttled a; reset_throttle a; is_throttled a; trace a 9""",
        THROTTLE_COUNT=5,
        **ALWAYS_TOO_SHORT,
    )
    assert done.stdout.split() == ["0", "1", "0", "0", "1", "0"]
    assert done.counts() == {"a": 5 + 2 + 5, "b": 1}


@pytest.mark.parametrize("count, laps", [(None, 10000), (0, 10010)])
def test_the_size_of_a_batch(play, count, laps):
    assert play("trace a 10010", THROTTLE_COUNT=count, **ALWAYS_TOO_SHORT).counts() == {"a": laps}


def test_each_batch_is_judged_by_its_own_mean(play):
    """Were the long lap carried over, the mean would stay above the limit to the end."""
    done = play(
        "push_trace a; nap 300; pop_trace a; trace a; is_throttled a; trace a 8; is_throttled a",
        TRACE_COMPONENTS=WALL,
        THROTTLE_COUNT=2,
        THROTTLE_VALUE=25_000_000,
    )
    assert done.stdout.split() == ["0", "1"]


def test_throttling_a_recursive_trace_leaves_its_outer_lap_open(play):
    done = play(
        "push_trace a; trace a 4; trace b; pop_trace a", THROTTLE_COUNT=2, **ALWAYS_TOO_SHORT
    )
    assert done.counts() == {"a": 1, "a/a": 2, "a/b": 1}
