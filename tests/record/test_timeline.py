"""Timelines, from programs whose laps are known to both exported formats."""

import itertools
import os
import signal
import subprocess
import time

import harness
import pytest
from record.timelines import export, parse_perfetto, process_of, processes_of

PER_RECORD = 340
PFTRACE = "perfetto_trace_timemory.pftrace"
UNTRACED = {"TRACE": None}
SMALLEST_RING = {"TRACE_BUFFER_KB": 16}


@pytest.fixture
def scenario(program, run):
    def traced(*arguments, status=0, **settings):
        env = harness.variables({"TRACE": "on", **settings})
        return run(program("timeline.c"), *arguments, env=env, status=status)

    return traced


def shape(laps):
    return [(lap.name, lap.depth) for lap in laps]


def numbered(first, end):
    return [(str(number % 7), 1) for number in range(first, end)]


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_events_lie_between_the_times_that_the_program_saw(scenario, clock):
    done = scenario("naps", CLOCK=clock)
    laps = process_of(done.output).laps()
    events = [time for lap in laps for time in (lap.begin, lap.end)]
    seen = list(map(int, done.stdout.split()))
    assert len(events) == 6
    # One offset between the two clocks must suit them all.
    earliest = max(before - event for before, event in zip(seen[::2], events, strict=True))
    latest = min(after - event for after, event in zip(seen[1::2], events, strict=True))
    assert earliest <= latest + 20_000
    total = sum(lap.end - lap.begin for lap in laps)
    assert total == pytest.approx(done.rows()["nap"]["sum"] * 1e9, abs=3)


def test_every_kind_of_marker_and_path(play):
    body = """push_region region; begin_record 1 record; site_begin 2 site; push_trace trace
              bundle_begin 3 bundle wall_clock; marker 4 marker 78; free_marker 4; bundle_end 3
              pop_trace trace; site_end 2; end_record 1; pop_region region;"""
    done = play("trace_init wall_clock 0 timeline;" + body * 100, TRACE="on")
    names = ["region", "record", "site", "trace", "bundle", "marker"]
    assert shape(process_of(done.output).laps()) == list(zip(names, range(6), strict=True)) * 100


@pytest.mark.parametrize("laps", [679, 680, 5000])
def test_a_ring_keeps_the_latest_laps_and_counts_the_rest(scenario, laps):
    done = scenario("numbered", laps, **SMALLEST_RING)
    kept = PER_RECORD + laps % PER_RECORD + 1
    dropped = laps + 1 - kept
    assert done.report()["trace"] == {"events": kept, "dropped": dropped}
    assert sum(done.counts().values()) == laps + 1
    process = process_of(done.output)
    assert shape(process.laps()) == [("main", 0), *numbered(dropped, laps)]
    text = " ".join(harness.timemory("report", done.output).stdout.decode().split())
    if dropped:
        gap = process.levels("dropped events, thread 0")
        assert gap == [(0, dropped), (process.laps()[1].end, 0)]
        assert f"Timeline {kept:,} events kept; the earliest {dropped:,} (" in text
    else:
        assert not process.counters and "Timeline 680 events, none dropped" in text


def test_a_kill_leaves_every_lap_and_the_open_ones_have_no_end(scenario):
    done = scenario("killed", 1000, status=-signal.SIGKILL)
    laps = process_of(done.output).laps()
    assert shape(laps) == [("main", 0), *numbered(0, 1000), ("stuck", 1)]
    assert [lap.name for lap in laps if lap.end is None] == ["main", "stuck"]
    assert done.report()["trace"] == {"events": 1000, "dropped": 0}


def check_rounds(process):
    """Of the scenario `endless`, which may be read at any moment."""
    main, *laps = process.laps()
    assert (main.name, main.end, len(process.threads)) == ("main", None, 1)
    assert sum(lap.end is None for lap in laps) <= 2
    assert all(lap.depth <= (1 if lap.name == "round" else 2) for lap in laps)
    levels = [point for points in process.counters.values() for point in points]
    gap_ends = {when for when, level in levels if level == 0}
    ended = sorted(
        (lap for lap in laps if lap.end is not None), key=lambda lap: (lap.end, -lap.depth)
    )
    for earlier, lap in itertools.pairwise(ended):
        follower = {"round": ("0",), "6": ("round", "0"), "4": ("5", "0")}.get(earlier.name)
        assert lap.name in (follower or (str(int(earlier.name) + 1),)) or lap.end in gap_ends
    return len(ended)


@pytest.mark.parametrize("by_checkpoint", [False, True])
def test_a_ring_that_turns_while_it_is_read(program, tmp_path, by_checkpoint):
    settings = {"TRACE": "on", "TRACE_BUFFER_KB": 64, "OUTPUT_PATH": tmp_path / "out"}
    if by_checkpoint:
        settings |= {"LIVE_PATH": tmp_path / "live", "CHECKPOINT_INTERVAL": 0.02}
    env = harness.environment(harness.variables(settings))
    with subprocess.Popen(
        [program("timeline.c"), "endless"], env=env, stdout=subprocess.PIPE
    ) as process:
        try:
            process.stdout.readline()
            time.sleep(0.05)
            while not (files := list(tmp_path.glob("out/runs/*/[!.]*.tim"))):
                assert process.poll() is None
                time.sleep(0.01)
            assert sum(check_rounds(*export(*files, "perfetto").values()) for _ in range(10)) > 0
        finally:
            process.kill()
    (mapped,) = tmp_path.glob(f"{'live' if by_checkpoint else 'out'}/runs/*/*.tim")
    document = harness.report(mapped)
    assert check_rounds(process_of(mapped)) == document["trace"]["events"] >= 7 * PER_RECORD
    in_flight = sum(document["trace"].values()) - sum(row["count"] for row in document["rows"])
    assert in_flight in (-1, 0, 1)


def test_each_thread_has_a_track_and_late_ones_share(scenario):
    done = scenario("threads", 75, 4, 3)
    process = process_of(done.output)
    assert process.counts() == {"main": 1, "work": 900}
    assert all(shape(process.laps(f"thread {n}")) == [("work", 0)] * 3 for n in range(1, 256))
    later = [name for name, _ in process.threads][256:]
    assert later and set(later) <= {f"other threads {n}" for n in range(256, 260)}


@pytest.mark.parametrize("limit", [{"PERFETTO_BUFFER_SIZE_KB": 244}, {"MEMORY_LIMIT": 1}])
def test_all_rings_together_are_bounded_and_cost_no_row(scenario, limit):
    done = scenario("threads", 1, 4, 20000, **limit)
    assert (done.counts(), done.stderr) == ({"main": 1, "main/work": 80000}, "")
    trace = done.report()["trace"]
    assert sum(trace.values()) == 80001
    assert 30 * PER_RECORD < trace["events"] <= (30 + 2 * 4 + 3) * PER_RECORD
    process = process_of(done.output)
    assert all(len(process.laps(f"thread {n}")) >= PER_RECORD for n in range(1, 5))


def test_a_forked_child_has_its_own_laps_on_the_same_axis(scenario):
    parent, child = sorted(processes_of(scenario("forking").output), key=lambda p: -len(p.laps()))
    assert parent.counts() == {"main": 1, "before": 51, "parent": 500}
    assert child.counts() == {"child": 500, "before": 1}
    assert parent.laps()[50].end < child.laps()[0].begin
    assert child.laps()[-1].end < parent.laps()[-1].begin


def test_laps_that_overlap_get_another_track(play):
    done = play("push_region a; push_region b; pop_region a; pop_region b; lap c", TRACE="on")
    process = process_of(done.output)
    (a, c), (b,) = process.laps(), process.laps("thread 0, overlapping")
    assert shape([a, b, c]) == [("a", 0), ("b", 0), ("c", 0)]
    assert a.begin < b.begin < a.end < b.end < c.begin


def test_a_queue_needs_only_as_many_tracks_as_it_is_long(play):
    calls = [("@0",)]
    for number in range(1020):
        calls += [("begin_record", number, "job")] * (number < 1000)
        calls += [("end_record", number - 20)] * (number >= 20)
    process = process_of(play(calls, TRACE="on").output)
    assert process.counts() == {"job": 1000} and len(process.threads) == 21


def test_what_is_not_measured_has_no_event_and_clearing_removes_none(play):
    done = play(
        """lap untraced 50; set TIMEMORY_TRACE on; lap cleared; results_clear wall_clock
           pause; lap paused; resume; push_region outer; lap too_deep; pop_region outer
           set TIMEMORY_TRACE off; lap untraced 50; set TIMEMORY_TRACE on; lap again""",
        MAX_DEPTH=1,
    )
    assert shape(process_of(done.output).laps()) == [("cleared", 0), ("outer", 0), ("again", 0)]


def test_a_counter_is_the_reading_at_the_end_of_each_lap(scenario):
    process = process_of(scenario("climbing").output)
    ends = sorted(lap.end for lap in process.laps())
    expected = list(zip(ends, [2.5, 5, 7.5, 7.5], strict=True))
    assert process.counters == {("altimeter, thread 0", "m"): expected}


@pytest.mark.unsanitized("its memory is in the figures")
def test_memory_makes_a_curve(scenario):
    process = process_of(scenario("growing", 0, COMPONENTS="page_rss").output)
    levels = [level for _, level in process.counters["page_rss, thread 0", "MB"]]
    assert [b - a for a, b in itertools.pairwise(levels)] == pytest.approx([20, 20, 0], abs=1)


@pytest.mark.unsanitized("its memory is in the figures")
def test_the_main_threads_ring_is_no_part_of_a_regions_memory(scenario):
    done = scenario("growing", 300000, COMPONENTS="page_rss")
    assert done.report()["trace"]["events"] == 300008
    assert abs(done.rows("page_rss")["many laps"]["sum"]) < 1


def test_hostile_labels_stay_text(scenario):
    plain = ["", '"},{"ph":"E', "</script>", "=1+1", "\\", "größe", "x" * 20000]
    done = scenario("labelled", *plain, "\x1b[2J\n", os.fsdecode(b"\xff"))
    for form, control in ("perfetto", "?[2J?"), ("chrome", "\x1b[2J\n"):
        (process,) = export(done.output, form).values()
        assert [lap.name for lap in process.laps()] == [*plain, control, "\ufffd"]


def test_the_component_writes_the_file_at_the_end(scenario):
    done = scenario("numbered", 100, COMPONENTS="perfetto", **UNTRACED)
    (process,) = parse_perfetto((done.output / PFTRACE).read_bytes()).values()
    assert shape(process.laps()) == [("main", 0), *numbered(0, 100)]
    assert process.counts() == done.laps_by_label() and done.stderr == ""


@pytest.mark.parametrize("members", ["perfetto_trace", "perfetto_trace trip_count wall_clock"])
def test_the_component_in_a_bundle(scenario, members):
    done = scenario("bundled", members, **UNTRACED)
    (process,) = parse_perfetto((done.output / PFTRACE).read_bytes()).values()
    assert process.counts() == done.counts() == {"bundled": 3}
    assert done.stdout.split() == members.split()


@pytest.mark.unsanitized("it has signal handlers of its own")
def test_after_a_crash_the_profile_has_the_timeline(scenario):
    settings = {"COMPONENTS": "perfetto", "ENABLE_SIGNAL_HANDLER": "on", **UNTRACED}
    done = scenario("crashing", status=-signal.SIGABRT, **settings)
    assert process_of(done.output).counts() == {"main": 1, "step": 100}
    assert not (done.output / PFTRACE).exists()
    assert harness.timemory("report", "--write-files", done.output).returncode == 0
    (process,) = parse_perfetto((done.output / PFTRACE).read_bytes()).values()
    assert process == process_of(done.output)


@pytest.mark.parametrize("form", ["perfetto", "chrome"])
def test_a_profile_without_a_timeline_is_refused(scenario, tmp_path, form):
    done = scenario("numbered", 3, **UNTRACED)
    assert "trace" not in done.report()
    refused = harness.timemory("report", "--format", form, "-o", tmp_path / "trace", done.output)
    assert refused.returncode == 2 and b"--trace" in refused.stderr
    assert not (tmp_path / "trace").exists()


@pytest.mark.unsanitized("the library is preloaded")
@pytest.mark.parametrize(
    "option, name", [("--wrap=nanosleep", "nanosleep"), ("--functions=^print_time", "print_time")]
)
def test_timemory_run_traces_calls(program, run, option, name):
    command = ["run", "--trace", "--budget=off", option, program("timeline.c", ["-O0"]), "naps"]
    done = run(harness.COMMAND, *command)
    if "this build" in done.stderr:
        pytest.skip(done.stderr)
    process = process_of(done.output)
    assert process.counts() == done.laps_by_label()
    assert {(name, 0), (name, 1), ("nap", 0)} == set(shape(process.laps()))
    (hint,) = (line.split()[2:] for line in done.stderr.splitlines() if "Timeline:" in line)
    assert harness.timemory(*hint, cwd=done.output.parent).returncode == 0
    assert [*parse_perfetto((done.output.parent / "trace.pftrace").read_bytes()).values()] == [
        process
    ]
    assert not (done.output / PFTRACE).exists()
