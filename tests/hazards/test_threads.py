"""Threads that end badly or come in great numbers, and where the work of a parallel loop lands."""

import harness
import pytest

OWN_TREES = 256


def closed_counts(done):
    assert done.stderr == ""
    rows = done.rows()
    assert not [path for path, row in rows.items() if row["open"]]
    return {path: row["count"] for path, row in rows.items()}


def test_threads_return_exit_or_are_cancelled_inside_regions(program, run):
    assert closed_counts(run(program("threads.c"), "end_inside_regions", 400)) == {
        "main": 1,
        "main/outer": 400,
        "main/outer/done": 1200,
        "main/outer/inner": 400,
    }


@pytest.mark.unsanitized("this is about the normal library")
def test_a_users_thread_sanitizer_reports_the_programs_races_and_no_others(program, run):
    races = program("races.c", ["-fsanitize=thread"])
    settings = {"TSAN_OPTIONS": "atexit_sleep_ms=0 exitcode=66"}
    assert closed_counts(run(races, "take_turns", env=settings)) == {"shared": 200}
    report = run(races, "take_turns", "racing", env=settings, status=66).stderr
    assert "global 'unguarded'" in report and "reported 1 warnings" in report


def test_no_call_is_a_cancellation_point(program, run):
    done = run(program("threads.c"), "cancellation_is_pending")
    assert done.counts() == {"outer": 1, "outer/done": 3, "outer/inner": 1}


@pytest.mark.unsanitized("sanitizers do not survive asynchronous cancellation")
def test_asynchronous_cancellation_loses_no_lap(program, run):
    done = run(program("threads.c"), "cancelled_at_any_instant", 40)
    counts = done.counts()
    assert 0 <= counts.pop("outer/spin") - int(done.stdout) <= 40
    assert counts == {"outer": 40, "after": 1}


@pytest.mark.parametrize(
    "rounds",
    [1, pytest.param(4, marks=pytest.mark.unsanitized("the last round is the sanitizer's"))],
)
def test_regions_in_thread_local_destructors(program, run, rounds):
    done = run(program("threads.c"), "thread_local_destructors", rounds)
    assert closed_counts(done) == {"outer": 512, "destructor": 512 * rounds}


def test_short_threads_have_exact_counts_and_flat_memory(program, run):
    count = 4_000 if harness.SANITIZER else 100_000
    done = run(program("threads.c"), "short_threads", count)
    assert closed_counts(done) == {"main": 1, "main/task": count, "main/task/step": 2 * count}
    early, late = map(int, done.stdout.split())
    assert harness.SANITIZER or late - early < 1_000_000


def test_live_threads_past_the_first_are_reported_together(program, run):
    count = 300 if harness.SANITIZER else 2_000
    done = run(program("threads.c"), "live_threads", count)
    assert closed_counts(done) == {"main": 1, "main/task": count, "main/task/step": 2 * count}
    rows = [row for row in done.report("--by", "thread")["rows"] if row["path"][-1] == "task"]
    assert [row["count"] for row in rows] == [1] * (OWN_TREES - 1) + [count - OWN_TREES + 1]
    assert rows[-1]["thread_name"] == "other threads"


def test_regions_of_a_live_thread_stay_open_at_finalization(program, run):
    done = run(program("threads.c"), "finalizes_beside_a_live_thread")
    assert done.stderr == ""
    assert {path: (row["count"], row["open"]) for path, row in done.rows().items()} == {
        "main": (1, 0),
        "main/outer": (0, 1),
        "main/outer/done": (3, 0),
        "main/outer/inner": (0, 1),
    }


def test_a_worker_that_records_first_does_not_become_the_main_thread(program, run):
    assert closed_counts(run(program("threads.c"), "a_worker_records_first")) == {
        "task": 1,
        "task/step": 2,
        "main": 1,
        "main/task": 1,
        "main/task/step": 2,
    }


def test_the_thread_that_initializes_is_the_main_thread(program, run):
    done = run(program("threads.c"), "another_thread_initializes")
    assert closed_counts(done) == {"main": 1, "main/task": 1, "main/task/step": 2}


@pytest.mark.unsanitized("sanitizers need larger stacks")
def test_everything_fits_a_64_kb_stack(program, run):
    settings = {
        "TIMEMORY_COMPONENTS": "wall_clock,page_rss,cpu_util",
        "TIMEMORY_COUT_OUTPUT": "on",
    }
    done = run(program("threads.c"), "small_stack", env=settings)
    assert list(done.counts().values()) == [1] * 1000
    assert "deep" in done.stdout


@pytest.fixture(params=["pool", "openmp"])
def loops(request, program, run):
    if request.param == "openmp" and harness.SANITIZER == "thread":
        pytest.skip("ThreadSanitizer does not see how the OpenMP runtime synchronizes")
    built = program("loops.c", ["-fopenmp"] if request.param == "openmp" else [])
    quick = {"OMP_WAIT_POLICY": "passive", "TSAN_OPTIONS": "atexit_sleep_ms=0"}
    return lambda *arguments, **settings: run(built, *arguments, env={**quick, **settings})


BODIES = {"one": ["a"], "nested": ["a", "a/b"], "row": ["a", "b"]}
# ThreadSanitizer finds a race from the order of accesses, without waiting for it to strike.
LONG_LOOP = 4_000 if harness.SANITIZER == "thread" else 20_000


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize(
    ("rounds", "length"), [(1000, 4), (5, 2 * LONG_LOOP)], ids=["tiny", "long"]
)
def test_loops_under_alternating_parents(loops, body, rounds, length):
    inside = {f"{parent}/{path}": rounds * length for parent in "xy" for path in BODIES[body]}
    done = loops("alternating", body, rounds, length)
    assert closed_counts(done) == {"x": rounds, "y": rounds, **inside}


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("depth", [1, 2, 3, 65535])
def test_one_body_at_several_depths(loops, body, depth):
    rounds, length = 4, LONG_LOOP
    expected = {"x": rounds, "x/y": rounds}
    for parent, times in {"": 1, "x/": 2, "x/y/": 1}.items():
        expected |= {parent + path: times * rounds * length for path in BODIES[body]}
    done = loops("at_every_level", body, rounds, length, TIMEMORY_MAX_DEPTH=depth)
    assert closed_counts(done) == {
        path: count for path, count in expected.items() if path.count("/") < depth
    }


@pytest.mark.parametrize("body", BODIES)
def test_each_loop_of_a_timeline_holds_its_own_laps(loops, body):
    rounds, length = 5, 200
    done = loops("alternating", body, rounds, length, TIMEMORY_TIMELINE_PROFILE="on")
    found = []
    for row in done.report()["rows"]:
        assert row["count"] == 1
        parent, *below = row["path"]
        if below:
            found[-1][1].append("/".join(below))
        else:
            found.append((parent, []))
    assert [parent for parent, _ in found] == ["x", "y"] * rounds
    assert all(sorted(paths) == sorted(BODIES[body] * length) for _, paths in found)
