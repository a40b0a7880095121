"""Initialization, pausing, the environment and finalization."""

import errno

import pytest
from harness import report, rows_by_path

NO_ID = str(2**64 - 1)


def folders(tmp_path):
    return sorted(path.name for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    "script, folder",
    [
        ("lap a", "timemory-output"),
        ("named_init_library /bin/one; named_init_library two; lap a", "timemory-one-output"),
        ("lap a; named_init_library late", "timemory-late-output"),
    ],
)
def test_the_first_initialization_names_the_folder(play, tmp_path, script, folder):
    play(script, OUTPUT_PATH=None)
    assert folders(tmp_path) == [folder]
    assert rows_by_path(report(tmp_path / folder))["a"]["count"] == 1


def test_init_takes_argv_and_parses_no_options(program, run, tmp_path):
    run(program("calls.c"), "init_with_options", env={"TIMEMORY_OUTPUT_PATH": None})
    assert folders(tmp_path) == ["timemory-solver-output"]
    assert (tmp_path / "timemory-solver-output" / "wall.txt").exists()


def test_only_the_first_initialization_rereads_the_environment(play):
    done = play("""
        lap a; set_quietly TIMEMORY_COMPONENTS trip_count; lap b; named_init_library x; lap c
        set_quietly TIMEMORY_COMPONENTS wall_clock; named_init_library y; lap d""")
    assert done.counts() == {"a": 1, "b": 1}
    assert done.counts("trip_count") == {"c": 1, "d": 1}


@pytest.mark.parametrize("init", ["named_init_library x", "trace_init '' 1"])
def test_is_initialized_from_then_on(play, init):
    query = "library_is_initialized"
    done = play(f"{query}; lap a; {query}; {init}; {query}; finalize_library; {query}")
    assert done.stdout.split() == ["0", "0", "1", "1"]


def test_finalize_ends_what_is_open_and_writes_at_once(play):
    done = play("push_region a; begin_record 0 b; site_begin 1 c; finalize_library; _exit")
    assert done.counts() == {"a": 1, "a/b": 1, "a/b/c": 1}
    assert done.report()["complete"] and (done.output / "wall.json").exists()


def test_finalize_turns_collection_off_for_good(play):
    done = play("""
        push_region a; finalize_library; resume; enabled; begin_record 0 b; print_id 0
        pop_region a; lap c; pop_region stray; finalize_library""")
    assert (done.counts(), done.stdout.split(), done.stderr) == ({"a": 1}, ["0", NO_ID], "")


@pytest.mark.parametrize("automatic", [True, False])
def test_exit_without_finalize(play, automatic):
    done = play("lap a; push_region b", AUTO_OUTPUT=automatic)
    assert (done.output / "wall.txt").exists() == automatic
    assert done.counts() == {"a": 1, "b": 1}


def test_finalize_while_paused_writes_what_was_collected(play):
    done = play("lap a 2; pause; finalize_library; _exit")
    assert done.counts() == {"a": 2} and (done.output / "wall.txt").exists()


def test_finalize_includes_the_laps_of_a_living_thread(play):
    done = play("lap a; @1; lap b 70; @0; finalize_library; @1; lap b")
    assert done.counts() == {"a": 1, "b": 70}


def test_pause_is_for_all_threads_and_does_not_nest(play):
    done = play("""
        pause; pause; enabled; @1; lap a; begin_record 0 b; print_id 0; site_begin 1 c; site_end 1
        resume; @0; enabled; lap d""")
    assert (done.counts(), done.stdout.split(), done.stderr) == ({"d": 1}, ["0", NO_ID, "1"], "")


def test_what_is_open_keeps_running_while_paused(play):
    rows = play("""
        push_region a; begin_record 0 b; site_begin 1 c; pause; nap 20
        site_end 1; end_record 0; pop_region a; resume; lap d""").rows()
    assert list(rows) == ["a", "a/b", "a/b/c", "d"]
    assert rows["a/b/c"]["sum"] > 0.019


def test_rereading_the_environment_does_not_resume(play):
    assert play("lap a; pause; set TIMEMORY_WIDTH 9; lap b").counts() == {"a": 1}


def test_set_environ_overwrites_and_rereads_only_if_asked(play):
    done = play("""
        set_if_unset TIMEMORY_COMPONENTS trip_count; lap a
        set_if_unset TIMEMORY_COMPONENTS wall_clock; lap b
        set_quietly TIMEMORY_COMPONENTS wall_clock; lap c; set UNRELATED 1; lap d""")
    assert (list(done.rows("trip_count")), list(done.rows())) == (["a", "b", "c"], ["d"])


def test_disabled_by_the_environment(play, tmp_path):
    done = play("enabled; lap a; begin_record 0 b; print_id 0; finalize_library", ENABLED="off")
    assert (done.stdout.split(), done.stderr, folders(tmp_path)) == (["0", NO_ID], "", [])


def test_enabled_and_disabled_mid_run(play):
    done = play(
        "push_region a; set TIMEMORY_ENABLED 1; lap b; pop_region a; set TIMEMORY_ENABLED 0; lap c",
        ENABLED="off",
    )
    assert (done.counts(), done.stderr) == ({"b": 1}, "")


def test_write_report_mid_run(program, run, tmp_path):
    def laps(folder):
        (component,) = done.json(f"{folder}/wall.json")["timemory"].values()
        rows = component["ranks"][0]["graph"]
        return {row["prefix"].split()[-1].lstrip("|_"): row["entry"]["laps"] for row in rows}

    (tmp_path / "file").touch()
    done = run(program("calls.c"), "write_report")
    assert laps("../early") == {"open": 0, "step": 2}
    assert laps(".") == {"open": 1, "step": 5}
    refusals = ["EINVAL", "E2BIG", "ENOENT", "ENOTDIR", "ESHUTDOWN"]
    assert done.stdout.split() == [str(-getattr(errno, name)) for name in refusals]
