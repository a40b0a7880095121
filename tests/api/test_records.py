"""Records, regions, call sites and hooks."""

import pytest
from harness import LINK_SHARED
from record.script import measured

WALL, TRIP = "wall_clock", "trip_count"
# Enough laps for a node to take the inlined path.
WARM = 60


def test_every_way_to_begin_a_record(program, run):
    assert measured(run(program("calls.c"), "records")) == {
        "current": {"cpu_clock"},
        "types": {WALL, TRIP},
        "enum": {"peak_rss", TRIP},
        "created": {WALL, TRIP},
        "created while paused": {TRIP},
    }


def test_ids_are_unique_across_threads(program, run):
    assert run(program("calls.c"), "unique_ids").counts() == {"a": 4000}


def test_ids_that_are_not_open_on_this_thread_are_ignored(play):
    done = play("""
        begin_record 1 a; begin_record 2 b; end_record 2; end_record 2
        @1; end_record 1; @0; lap c; end_record 1; lap d""")
    assert (list(done.rows()), done.stderr) == (["a", "a/b", "a/c", "d"], "")


def test_pop_ends_the_latest_push_of_its_name(play):
    rows = play("push_region a; nap 20; lap a; pop_region a; lap ''").rows()
    assert list(rows) == ["a", "a/a", ""]
    assert rows["a"]["sum"] - rows["a/a"]["sum"] > 0.019


def test_regions_are_never_throttled(play):
    assert play("lap a 100", THROTTLE_COUNT=5, THROTTLE_VALUE=10**12).counts() == {"a": 100}


def test_a_stray_pop_warns_once_and_changes_nothing(play):
    done = play("""
        push_region a; pop_region stray; pop_region stray; @1; pop_region a
        @0; begin_record 0 record; pop_region record; lap b""")
    assert list(done.rows()) == ["a", "a/record", "a/record/b"]
    assert [line.split('"')[1] for line in done.stderr.splitlines()] == ["stray", "a", "record"]


@pytest.mark.parametrize("laps", [0, WARM])
def test_ends_out_of_order(play, laps):
    done = play(f"""
        {"push_region A; lap B; pop_region A;" * laps}
        push_region A; nap 10; push_region B; pop_region A; lap X; nap 40; pop_region B; lap Y""")
    assert done.counts() == {"A": laps + 1, "A/B": laps + 1, "A/X": 1, "Y": 1}
    rows = done.rows()
    assert rows["A"]["max"] > 0.009 and rows["A/B"]["max"] > 0.039 and done.stderr == ""


def test_a_push_made_while_paused_has_its_pop(play):
    done = play("""
        push_region a; pause; push_region a; resume
        push_region b; begin_record 0 outlives; pop_region b; pop_region a; end_record 0
        lap inside; pop_region a; lap outside""")
    assert (list(done.rows()), done.stderr) == (
        ["a", "a/b", "a/b/outlives", "a/inside", "outside"],
        "",
    )


@pytest.mark.parametrize("language", ["c", "c++"])
def test_call_site_macros(program, run, language):
    done = run(program("sites.c", ["-x", language], ["-x", "none", *LINK_SHARED, "-lstdc++"]))
    assert done.counts() == {
        "main": 1,
        "main/step": 201,
        "main/step/late": 100,
        "main/pair": 1,
        "main/pair/overlap": 1,
        "main/descend": 1,
        "main/descend/descend": 1,
        "main/ends while paused": 1,
    }
    assert done.counts(TRIP) == {"step": 1, "step/late": 1}


def test_scopes_in_cxx(program, run):
    done = run(program("scopes.cpp"))
    assert measured(done) == {
        "current": {WALL},
        "current/list": {WALL},
        "current/list/thrown": {WALL},
        "list": {TRIP},
        "list/one": {TRIP},
        "two": {"cpu_clock", "peak_rss"},
        "after": {WALL},
    }


@pytest.fixture
def hooks(program, run):
    def run_scenario(name):
        done = run(program("hooks.c"), name)
        return done.stdout.splitlines(), done.counts(), done.stderr

    return run_scenario


def test_hooks_replace_creation_and_deletion(hooks):
    calls, counts, warnings = hooks("both")
    assert calls == [
        *["create region: 61 78", "delete 1000"],
        *["create record: 61 78", "delete 1001"],
        *["create types: 4 78 97", "delete 1002"],
        *["create enum: 78 4 90", "delete 1003"],
        *["create direct: 61", "delete 77"],
    ]
    assert counts == {"region": WARM}
    assert len(warnings.splitlines()) == 1 and "nonsense" in warnings


def test_create_hook_alone(hooks):
    assert hooks("create_alone") == (["create a: 78", "create b: 78"], {"after": 1}, "")


def test_delete_hook_alone(hooks):
    """It leaves `kept` open, so what follows is nested in that."""
    assert hooks("delete_alone") == ([], {"a": WARM + 1, "b": 1, "kept": 1, "kept/c": 1}, "")


def test_hooks_may_call_the_built_in_layer(hooks):
    assert hooks("wrapping") == ([], {"[a]": WARM, "[a]/[b]": WARM, "after": 1}, "")


def test_hooks_may_change_at_any_time(hooks):
    assert hooks("changing") == ([], {"a": 1, "[b]": 1, "c": 1}, "")


def test_markers_inside_a_hook_begin_nothing(hooks):
    assert hooks("reentered") == (["create a: 78", "delete 1000"], {"inner": WARM}, "")


def test_a_region_that_the_create_hook_declines_is_not_deleted(hooks):
    assert hooks("declining") == ([], {"after": 1}, "")


def test_what_does_not_reach_the_hooks(hooks):
    assert hooks("bypassed") == ([], {"trace": 1, "timer": 1, "marker": 1, "site": 1}, "")


def test_null_and_wrong_arguments(program, run):
    done = run(program("misuse.c"), env={"TIMEMORY_TRACE_COMPONENTS": WALL})
    assert done.counts() == {"(null)": 6, "outer": 1, "outer/last": 1}
    assert done.stderr == ""


def test_every_call_is_harmless_after_finalization(program, run):
    done = run(program("misuse.c"), "finalize first")
    assert (done.report()["rows"], done.stderr) == ([], "")
