"""fork, clone, vfork, exec and the calls that are made of them."""

import re

import harness
import pytest
from hazards.processes import Steps, counts_in, names_in, pid_of, profiles

PARENT = {"outer": 1, "outer/step": 200}
CHILD = {"outer": 0, "outer/step": 50, "after": 2}
WORKING_CHILD = {"outer": 0, "outer/work": 10}
# A thread of the parent is not a leak in the child, and may hold the sanitizer's locks at the fork.
FORKING = {"ASAN_OPTIONS": "detect_leaks=0", "TSAN_OPTIONS": "die_after_fork=0:atexit_sleep_ms=0"}

raw_clone = pytest.param("raw", marks=pytest.mark.unsanitized("it must see every fork"))
real_vfork = pytest.mark.skipif(
    harness.SANITIZER == "thread", reason="ThreadSanitizer turns vfork into fork"
)


@pytest.fixture
def family(program, run):
    def run_quietly(*arguments, env=None):
        done = run(program("fork_family.c"), *arguments, env={**FORKING, **(env or {})})
        assert done.stderr == ""
        return done

    return run_quietly


def assert_processes(folder, *wanted):
    found = [counts_in(profile) for profile in profiles(folder)]
    assert sorted(sorted(each.items()) for each in found) == sorted(
        sorted(each.items()) for each in wanted
    )


@pytest.mark.parametrize("how", ["fork", raw_clone])
@pytest.mark.parametrize("live", ["on", "off"])
def test_a_child_starts_an_empty_profile_under_the_open_path(family, how, live):
    done = family("child", how, env={"TIMEMORY_LIVE": live})
    assert_processes(done.output, PARENT, CHILD)
    document = done.report()
    assert (document["processes"], document["complete"]) == (2, True)
    assert all(row["open"] == 0 for row in document["rows"])
    assert done.counts() == {"outer": 1, "outer/step": 250, "after": 2}


def test_a_child_adds_its_pid_to_the_names_of_its_files(family):
    done = family("child")
    (child,) = (pid_of(each) for each in profiles(done.output) if counts_in(each) == CHILD)
    assert sorted(path.name for path in done.output.glob("*.txt")) == [
        f"wall-{child}.txt",
        "wall.txt",
    ]
    assert "after" in (done.output / f"wall-{child}.txt").read_text()
    assert "after" not in (done.output / "wall.txt").read_text()


def test_a_child_measures_other_components_too(family):
    done = family("child", env={"TIMEMORY_COMPONENTS": "wall_clock,page_rss"})
    assert done.counts("page_rss") == {"outer": 1, "outer/step": 250, "after": 2}


def test_a_child_ends_every_kind_of_inherited_marker_without_a_lap(family):
    path = ["record", "record/site", "record/site/trace", "record/site/trace/region"]
    own = {"record/site/trace/region/inside": 1, "record/site/between": 1}
    done = family("end_every_kind", env={"TIMEMORY_TRACE_COMPONENTS": "wall_clock"})
    assert_processes(done.output, dict.fromkeys(path, 1), dict.fromkeys(path, 0) | own)


@pytest.mark.parametrize("how", ["fork", "finalize", raw_clone])
def test_a_child_that_records_nothing_writes_nothing(family, how):
    done = family("quiet_child", how)
    assert_processes(done.output, PARENT)
    assert not list(done.output.glob("*-*"))


@pytest.mark.parametrize("how", ["fork", raw_clone])
def test_a_grandchild_inherits_the_path_of_both(family, how):
    path = {"outer": 0, "outer/middle": 0}
    grandchild = path | {"outer/middle/step": 50, "outer/after": 2}
    done = family("grandchild", how)
    assert_processes(done.output, PARENT, {"outer": 0, "outer/middle": 1}, grandchild)
    assert done.report()["processes"] == 3


@pytest.mark.parametrize("how", ["fork", raw_clone])
def test_a_grandchild_of_a_child_that_records_nothing(family, how):
    assert_processes(family("grandchild", "idle", how).output, PARENT, CHILD)


def test_a_child_of_a_worker_inherits_the_whole_path(family):
    child = {"outer": 0, "outer/job": 0, "outer/job/work": 10}
    assert_processes(family("from_worker").output, PARENT | {"outer/job": 1}, child)


@pytest.mark.parametrize("first", ["records_first", "threads_first"])
def test_a_childs_new_threads_follow_the_thread_that_forked(family, first):
    child = WORKING_CHILD | {"outer/phase": 1, "outer/phase/work": 10, "after": 2, "work": 10}
    if first == "records_first":
        child["outer/step"] = 1
    assert_processes(family("child_with_threads", first).output, PARENT, child)


@pytest.mark.parametrize("run_id", [None, "one"])
def test_a_child_that_records_before_its_parent_is_of_the_same_run(family, run_id):
    done = family("child_before_any_marker", env={"TIMEMORY_RUN_ID": run_id})
    assert done.counts() == {"work": 10, "parent": 1}
    assert "parent" in (done.output / "wall.txt").read_text()


def test_a_child_of_a_finalized_process_writes_nothing(family):
    assert_processes(family("child_after_finalization").output, {"parent": 1})


def test_a_child_outlives_its_parent(family):
    assert_processes(family("child_outlives_parent").output, {"outer": 1, "outer/step": 100}, CHILD)


def test_a_child_fills_in_its_pid_but_keeps_the_parents_directory(family, tmp_path):
    family("child_that_moves", env={"TIMEMORY_OUTPUT_PATH": "out-%p"})
    folders = list(tmp_path.glob("out-*"))
    assert sorted(map(counts_in, folders), key=str) == [WORKING_CHILD, PARENT]
    assert all(folder.name == f"out-{pid_of(*profiles(folder))}" for folder in folders)


def test_a_childs_table_follows_what_it_printed(family):
    done = family("child_that_prints", env={"TIMEMORY_COUT_OUTPUT": "on"})
    assert done.stdout.startswith("the child's own line\n")
    assert done.stdout.count("own line") == 1


def test_a_child_of_a_process_with_checkpoints(family, tmp_path):
    done = family("child", env={"TIMEMORY_LIVE_PATH": "live"})
    assert_processes(done.output, PARENT, CHILD)
    assert not profiles(tmp_path / "live")


@pytest.mark.unsanitized("it must see every fork")
def test_a_raw_child_starts_no_thread_since_libc_may_be_locked(program, run):
    done = run(program("fork_family.c"), "child", "raw", env={"TIMEMORY_LIVE_PATH": "live"})
    assert re.fullmatch(r"timemory: cannot start a thread for checkpoints: .*\n", done.stderr)
    assert_processes(done.output, PARENT, CHILD)


@pytest.mark.parametrize("how", ["fork", "exec", "reports", raw_clone])
def test_forking_while_other_threads_record(family, how):
    children = 25
    done = family("among_busy_threads", children, how, env={"TIMEMORY_RUN_ID": "one"})
    counts = done.counts()
    assert counts.pop("work") == 10 * children
    assert counts.pop("executed", 0) == (children if how == "exec" else 0)
    assert sum(counts.values()) == int(done.stdout)
    assert len(profiles(done.output)) == 1 + children * (2 if how == "exec" else 1)


def test_system_popen_and_posix_spawn(family):
    done = family("spawners")
    assert_processes(done.output, PARENT, *3 * [{"executed": 1}])
    assert len(names_in(done.output / "runs")) == 4 + len([".lock"])
    assert "outer" in (done.output / "wall.txt").read_text()
    assert len(list(done.output.glob("wall-*.txt"))) == 3


@real_vfork
@pytest.mark.parametrize("end", ["_exit", "exit"])
@pytest.mark.parametrize("deed", ["nothing", "meddle"])
def test_a_vfork_child_leaves_its_parents_profile_alone(family, tmp_path, end, deed):
    done = family("vforked", deed, end)
    assert_processes(done.output, PARENT)
    assert done.report()["complete"]
    assert re.search(r"step +\| +200 ", (done.output / "wall.txt").read_text())
    assert names_in(tmp_path) == ["out"]


def test_a_childs_pool_thread_keeps_following_the_thread_that_forked(family):
    child = WORKING_CHILD | {"outer/phase": 1, "outer/phase/work": 10, "work": 10}
    assert_processes(family("child_with_a_pool").output, PARENT, child)


@real_vfork
def test_a_vfork_childs_laps_of_existing_rows_do_not_grow_the_file(family):
    done = family("vforked_among_rows")
    before, after = done.stdout.split()
    assert before == after
    assert done.counts() == {f"row{number}": 1 + 50 for number in range(200)}


def test_vfork_and_exec(family):
    assert_processes(family("vforked", "exec").output, PARENT, {"executed": 1})


@real_vfork
def test_a_vfork_child_does_not_create_its_parents_profile(family):
    done = family("vforked_before_any_region")
    assert_processes(done.output, {"parent": 1})
    assert pid_of(*profiles(done.output)) == int(done.stdout)


def test_exec_takes_the_first_free_number(program, tmp_path):
    done = Steps(program, tmp_path).run(
        "lap:first:1 exec lap:second:2 finalize exec lap:third:3", env={"TIMEMORY_RUN_ID": "one"}
    )
    found = profiles(done.output)
    assert len({pid_of(each) for each in found}) == 1
    assert [(each.stem[-2:], counts_in(each)) for each in found] == [
        ("-0", {"first": 1}),
        ("-1", {"second": 2}),
        ("-2", {"third": 3}),
    ]
    assert "third" in (done.output / "wall.txt").read_text()


def test_exec_without_a_run_id_starts_a_new_run(program, tmp_path):
    done = Steps(program, tmp_path).run("lap:first:1 exec lap:second:2")
    assert done.counts() == {"second": 2}
    assert counts_in(done.output, "--all-runs") == {"first": 1, "second": 2}
    assert "second" in (done.output / "wall.txt").read_text()
