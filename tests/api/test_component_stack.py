"""Which components a region measures."""

import pytest
from record.script import measured

pytestmark = pytest.mark.single_threaded

WALL, TRIP, CPU, PEAK = "wall_clock", "trip_count", "cpu_clock", "peak_rss"


@pytest.mark.parametrize(
    "script, expected",
    [
        ("", {WALL}),
        ("set_default 'trip_count, CPU_clock'", {TRIP, CPU}),
        ("set_default trip_count; set_default ''", {WALL}),
        ("add_components real_clock:trip_count; add_components trip_count", {WALL, TRIP}),
        ("add_components trip_count; remove_components 'wall_clock peak_rss'", {TRIP}),
        ("push_components trip_count", {TRIP}),
        ("push_components trip_count; add_components cpu_clock", {TRIP, CPU}),
        ("push_components trip_count; add_components cpu_clock; pop_components", {WALL}),
        ("push_components cpu_clock; push_components trip_count; pop_components", {CPU}),
        ("set_default trip_count; pop_components; pop_components", {TRIP}),
        ("push_components cpu_clock; set_default trip_count", {CPU}),
        ("push_components cpu_clock; set_default trip_count; pop_components", {TRIP}),
        ("lap earlier 60; set_default trip_count", {TRIP}),
        (
            "push_components cpu_clock;" + "push_components ''; " * 40 + "pop_components;" * 40,
            {CPU},
        ),
    ],
    ids=lambda value: str(value)[:80] if isinstance(value, str) else "",
)
def test_edits(play, script, expected):
    done = play(f"{script}; lap a")
    assert (measured(done)["a"], done.stderr) == (expected, "")


@pytest.mark.parametrize(
    "settings, expected",
    [
        ({"COMPONENTS": CPU, "GLOBAL_COMPONENTS": PEAK}, CPU),
        ({"COMPONENTS": "", "GLOBAL_COMPONENTS": PEAK}, PEAK),
        ({"TRACE_COMPONENTS": CPU}, TRIP),
    ],
)
def test_the_environment_overrides_the_default_but_no_edit(play, settings, expected):
    script = "set_default trip_count; lap a; add_components wall_clock; lap b"
    done = play(f"{script}; push_components wall_clock; lap c", **settings)
    assert measured(done) == {"a": {expected}, "b": {expected, WALL}, "c": {WALL}}


def test_an_open_region_keeps_its_components(play):
    done = play("push_region a; push_components trip_count; lap b; pop_region a")
    assert measured(done) == {"a": {WALL}, "b": {TRIP}}


def test_a_region_without_components_is_no_part_of_any_path(play):
    done = play("push_components ''; push_region a; pop_components; lap b; pop_region a")
    assert (measured(done), done.stderr) == ({"b": {WALL}}, "")


def test_a_worker_copies_the_stack_at_its_first_use_of_it(play):
    done = play("""
        set_default cpu_clock; @1; begin_record_types 0 own wall_clock; end_record 0
        @0; push_components trip_count; @1; lap copied
        @0; add_components peak_rss; @1; lap independent; pop_components; lap bottom
        @0; lap main""")
    assert measured(done) == {
        "own": {WALL},
        "copied": {TRIP},
        "independent": {TRIP},
        "bottom": {CPU},
        "main": {TRIP, PEAK},
    }


def test_the_stack_to_copy_is_the_first_that_was_used(play):
    done = play("named_init_library x; @1; set_default trip_count; @0; lap a")
    assert measured(done) == {"a": {TRIP}}


def test_push_components_enum(program, run):
    assert measured(run(program("calls.c"), "push_enumerators")) == {
        "counted": {WALL, CPU},
        "counted, with more behind": {TRIP},
        "counted and terminated": {WALL, TRIP},
        "terminated": {CPU, WALL, TRIP},
        "terminated by a larger value": {PEAK},
        "default": {WALL},
    }


@pytest.mark.parametrize(
    "name, words",
    [("wall_clok", ["'wall_clok'", "'wall_clock'"]), ("tau", ["'tau_marker'", "unavailable"])],
)
def test_a_component_that_cannot_measure_gets_one_warning(play, name, words):
    done = play(
        f"""lap a; set TIMEMORY_WIDTH 9; lap a; @1; push_components '{name} trip_count'; lap a
        begin_record_types 0 b {name}; end_record 0; add_components {name}; trace a""",
        COMPONENTS=f"{name},trip_count",
    )
    (warning,) = done.stderr.splitlines()
    assert all(word in warning for word in words)
    assert measured(done) == {"a": {TRIP}} and done.counts(TRIP) == {"a": 4}


def test_a_component_that_is_switched_off_is_skipped_silently(play):
    done = play("set_default 'wall_clock trip_count'; lap a", WALL_ENABLED="off")
    assert (measured(done), done.stderr) == ({"a": {TRIP}}, "")
