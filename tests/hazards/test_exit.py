"""However a program ends, its output and status are its own and the profile has every lap."""

import harness
import pytest

OUTPUT = "the program's output\n"
CLOSED = {"outer": (1, 0), "outer/done": (3, 0), "outer/inner": (1, 0)}
LINK_STATIC = [harness.LIB / "libtimemory.a", "-ldl"]
# ThreadSanitizer would sleep for a second at exit, and then object to threads that were not joined.
THREADS_REMAIN = {"TSAN_OPTIONS": "atexit_sleep_ms=0 report_thread_leaks=0"}


def finished_and_open(done):
    assert done.stderr == ""
    document = done.report()
    assert document["complete"]
    rows = harness.rows_by_path(document)
    return {path: (row["count"], row["open"]) for path, row in rows.items()}


@pytest.mark.parametrize(
    ("scenario", "status"),
    [
        ("main_returns", 0),
        ("main_exits", 7),
        ("finalizes_twice", 0),
        ("finalizes_paused", 0),
        ("exits_paused", 0),
        ("marks_after_finalizing", 0),
    ],
)
def test_open_regions_become_laps(program, run, scenario, status):
    done = run(program("exit.c"), scenario, status=status)
    assert done.stdout == OUTPUT
    assert finished_and_open(done) == CLOSED
    assert "inner" in (done.output / "wall.txt").read_text()


def test_finalizing_twice_prints_one_table(program, run):
    done = run(program("exit.c"), "finalizes_twice", env={"TIMEMORY_COUT_OUTPUT": "on"})
    assert done.stdout.startswith(OUTPUT)
    assert done.stdout.count("inner") == 1


def test_finalizing_while_paused_with_nothing_open(program, run):
    done = run(program("exit.c"), "paused_with_nothing_open")
    assert finished_and_open(done) == {"done": (3, 0)}


def test_exit_on_a_worker_leaves_the_main_thread_open(program, run):
    done = run(program("exit.c"), "worker_exits", status=7, env=THREADS_REMAIN)
    assert done.stdout == OUTPUT
    below = {f"main/{path}": counts for path, counts in CLOSED.items()}
    assert finished_and_open(done) == {"main": (0, 1), **below}


@pytest.mark.unsanitized("sanitizers cannot join the main thread")
def test_the_main_thread_may_end_first(program, run):
    done = run(program("exit.c"), "main_thread_ends_first")
    assert done.stdout == OUTPUT
    assert finished_and_open(done) == {**CLOSED, "last": (2, 0)}


@pytest.mark.parametrize("repeat", range(10))
def test_threads_finalize_while_main_returns(program, run, repeat):
    done = run(program("exit.c"), "all_finalize_at_once", env=THREADS_REMAIN)
    assert finished_and_open(done) == {"work": (20, 0)}
    assert "work" in (done.output / "wall.txt").read_text()


@pytest.mark.parametrize("components", ["wall_clock", "wall_clock,cpu_clock"] * 5)
def test_detached_threads_record_while_main_returns(program, run, components):
    settings = {"TIMEMORY_COMPONENTS": components, **THREADS_REMAIN}
    done = run(program("exit.c"), "detached_threads_record_on", env=settings)
    assert done.stdout == OUTPUT
    rows = finished_and_open(done)
    assert (rows["done"], rows["forever"], rows["forever/sure"]) == ((3, 0), (0, 2), (200, 0))
    busy = rows.get("forever/busy", (0, 0))[0]
    inner = sum(count for path, (count, _) in rows.items() if path.startswith("forever/busy/"))
    assert abs(inner - 2 * busy) <= 4
    assert done.json("wall.json")


@pytest.mark.parametrize("link", [harness.LINK_SHARED, LINK_STATIC], ids=["shared", "static"])
@pytest.mark.parametrize(
    ("scenario", "expected"),
    [
        ("exit_handlers", {"handler": (2, 0), "destructor": (1, 0)}),
        ("first_marker_in_exit_handler", {"handler": (1, 0)}),
        ("finalizes_in_exit_handler", {"handler": (1, 0)}),
    ],
)
def test_regions_in_exit_handlers(program, run, link, scenario, expected):
    assert finished_and_open(run(program("exit.c", link=link), scenario)) == expected


@pytest.mark.parametrize("link", [harness.LINK_SHARED, LINK_STATIC], ids=["shared", "static"])
def test_regions_before_our_constructor(program, run, link):
    done = run(program("exit.c", link=link), "marks_before_our_constructor")
    assert finished_and_open(done) == {"early": (2, 0), "spanning": (1, 0), "spanning/done": (3, 0)}


def test_regions_in_static_and_thread_local_objects(program, run):
    assert finished_and_open(run(program("exit_objects.cpp"))) == {
        "static": (1, 0),
        "static/thread_local": (300, 0),
        "static/thread destructor": (300, 0),
        "destructor": (1, 0),
    }


@pytest.mark.unsanitized("the program itself calls what a signal handler may not")
@pytest.mark.parametrize("repeat", range(10))
def test_exit_in_a_handler_that_interrupted_a_marker(program, run, repeat):
    done = run(program("exit.c"), "exits_in_signal_handler", status=7)
    rows = finished_and_open(done)
    assert rows["outer"] == (1, 0)
    count, _ = rows["outer/work"]
    assert count - int(done.stdout) in (0, 1)
