"""Work filed under a region that was captured earlier, or on another thread."""

import pytest
from record.script import listed

WARM = 100
PROGRAM = "contexts.c"


def each(count, paths):
    return dict.fromkeys(paths.split(), count)


ROWS = {
    "pool": each(1, "task a b b/c elsewhere") | each(2000, "a/task b/task b/c/task"),
    "nested": each(1, "a b main")
    | each(2, "a/x")
    | each(2 * WARM, "main/before b/y top a/x/z main/after"),
    "chained": each(1, "main main/link main/link/link main/link/link/task"),
    "main_thread_in_a_context": each(1, "source main")
    | each(WARM, "source/worker main/worker")
    | each(WARM + 1, "source/body"),
    "outer_ends_inside": each(1, "source") | each(WARM, "a a/b source/x source/x/y top a/after"),
    "many_threads": each(1, "a b main") | each(150, "a/task b/task") | each(300, "main/before"),
}


@pytest.mark.parametrize("scenario", ROWS)
def test_rows(play, scenario):
    done = play(scenario)
    assert (done.counts(), done.stderr) == (ROWS[scenario], "")


def test_ending_the_lap_of_another_fiber_moves_nothing(play):
    expected = each(2 * WARM, "request request/wait")
    expected |= each(WARM, "request/wait/poll request/reply idle")
    assert play("fibers_of_one_row").counts() == expected


@pytest.mark.unsanitized("they do not follow swapcontext")
def test_fibers_that_yield_with_regions_open(play):
    expected = each(1, "a b scheduler") | each(6 * WARM + 2, "scheduler/poll")
    for top in "ab":
        expected |= each(WARM, f"{top}/request {top}/request/wait {top}/request/reply {top}/idle")
    assert play("fibers_that_yield").counts() == expected


@pytest.mark.parametrize(
    ("settings", "rows"),
    [
        ({"TIMELINE_PROFILE": 1}, 2 * [("source", 1), ("source/task", 1), ("source/task/deep", 1)]),
        ({"FLAT_PROFILE": 1}, [("source", 2), ("task", 2), ("deep", 2)]),
        ({"MAX_DEPTH": 2}, [("source", 2), ("source/task", 2)]),
        ({"MAX_DEPTH": 1}, [("source", 2)]),
    ],
)
def test_settings_apply_across_a_context(play, settings, rows):
    assert listed(play("for_settings", **settings)) == rows


def test_a_disabled_program_gets_no_files(play):
    assert not play("for_settings", ENABLED="off").output.exists()


@pytest.mark.parametrize("lazy", [False, True])
def test_a_child_forked_inside_a_context_can_leave_it(play, lazy):
    expected = each(1, "source main main/inner main/stale main/fresh main/fresh/task")
    assert play("forks", *["lazy"] * lazy).counts() == expected | each(
        1, "source/inside" * (not lazy)
    )


def test_unbalanced_calls(play):
    done = play("unbalanced")
    assert done.counts() == each(1, "source source/open main main/still")
    assert "has entered no context" in done.stderr


@pytest.mark.unsanitized("their own memory grows")
def test_memory_is_flat(play):
    before, after = map(int, play("millions").stdout.split())
    assert after - before < 1 << 20
