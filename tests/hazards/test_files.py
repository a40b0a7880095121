"""Where the profile and the reports go, whatever the program and its neighbours do."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import uuid
from pathlib import Path

import harness
import pytest
from hazards.processes import (
    KILLED,
    Steps,
    counts_in,
    mounted,
    names_in,
    pid_of,
    profiles,
    rows_named,
    wait_until,
)

SMALLEST_MAPPING = 64 << 10
OFTEN = {"TIMEMORY_CHECKPOINT_INTERVAL": "0.01"}


@pytest.fixture
def steps(program, tmp_path):
    return Steps(program, tmp_path)


@pytest.fixture
def mount(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda kind, *options: stack.enter_context(mounted(tmp_path / kind, kind, *options))


@pytest.fixture
def run_id():
    """An id by which a test finds, and afterwards removes, its files in node-local memory."""
    name = uuid.uuid4().hex
    yield name
    for path in node_local(name):
        path.unlink()


def node_local(run_id):
    return list(Path("/dev/shm").glob(f"timemory-{run_id}-*"))


def mapped_files(process):
    return set(
        re.findall(r" (/.*\.(?:tim|tmp))$", Path(f"/proc/{process.pid}/maps").read_text(), re.M)
    )


def wait_for_copy(folder, counts):
    wait_until(lambda: profiles(folder) and counts_in(*profiles(folder)) == counts)


def tables_in(folder):
    return {path.name: path.read_text() for path in folder.glob("*.txt")}


# Names and runs


def test_the_profile_is_mapped_in_the_output_folder_and_compacted_at_the_end(steps, mount):
    output = mount("tmpfs")
    with steps.start("lap:a:3 wait lap:a:1", env={"TIMEMORY_OUTPUT_PATH": output}) as process:
        process.reach_wait()
        (profile,) = profiles(output)
        assert profile.name == f"{os.uname().nodename}-{process.pid}-0.tim"
        assert [Path(path).name for path in mapped_files(process)] == [profile.name]
        assert profile.stat().st_blocks * 512 >= profile.stat().st_size >= SMALLEST_MAPPING
        assert counts_in(output) == {"a": 3}
        assert process.finish() == ""
    assert names_in(profile.parent) == [profile.name]
    assert profile.stat().st_size < 4096
    assert counts_in(output) == {"a": 4}


def test_a_later_run_keeps_the_profiles_and_replaces_the_views_whole(steps):
    output = steps.run("lap:first:1").output
    (first,) = profiles(output)
    before = first.read_bytes()
    with (output / "wall.txt").open() as held:
        done = steps.run("lap:second:2")
        assert "first" in held.read()
    assert first.read_bytes() == before
    assert done.counts() == {"second": 2}
    assert counts_in(output, "--all-runs") == {"first": 1, "second": 2}
    assert list(tables_in(output)) == ["wall.txt"]
    assert "first" not in tables_in(output)["wall.txt"]


def test_only_the_first_process_of_a_run_writes_the_plain_names(steps):
    steps.run("lap:first:1", env={"TIMEMORY_RUN_ID": "job"})
    done = steps.run("lap:second:2", env={"TIMEMORY_RUN_ID": "job"})
    assert {profile.parent.name for profile in profiles(done.output)} == {"job"}
    assert done.counts() == {"first": 1, "second": 2}
    assert "first" in tables_in(done.output)["wall.txt"]
    assert "second" in next(done.output.glob("wall-*.txt")).read_text()


def slurm(step, rank, tasks):
    names = ["SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"]
    return dict(zip(names, [77, step, rank, tasks], strict=True))


def test_each_slurm_step_is_a_run_and_rank_0_writes_the_plain_names(steps, tmp_path):
    for step in range(2):
        for rank in (1, 0, 2):
            inherited = {"TIMEMORY_RUN_ID": f"launcher{rank}"}
            done = steps.run(f"lap:rank{rank}:{step + 1}", env=slurm(step, rank, 3) | inherited)
    runs = [profile.parent.name for profile in profiles(done.output)]
    assert runs == 3 * ["slurm-77.0"] + 3 * ["slurm-77.1"]
    assert done.counts() == {"rank0": 2, "rank1": 2, "rank2": 2}
    assert "rank0" in tables_in(done.output)["wall.txt"]
    assert len(tables_in(done.output)) == 1 + 4


def test_launches_in_a_step_of_one_task_are_separate_runs(steps):
    steps.run("lap:first:1", env=slurm(0, 0, 1))
    assert steps.run("lap:second:1", env=slurm(0, 0, 1)).counts() == {"second": 1}


@pytest.mark.parametrize("run", [None, "shared"])
def test_32_processes_with_one_output_folder(steps, tmp_path, run):
    with contextlib.ExitStack() as stack:
        processes = [
            stack.enter_context(
                steps.start(f"wait lap:own{n}:{n + 1} wait finalize wait", {"TIMEMORY_RUN_ID": run})
            )
            for n in range(32)
        ]
        for _ in range(3):
            for process in processes:
                process.reach_wait()
            for process in processes:
                process.resume()
        assert [(each.wait(), each.stderr.read()) for each in processes] == 32 * [(0, "")]
    output = tmp_path / "out"
    assert counts_in(output, "--all-runs") == {f"own{n}": n + 1 for n in range(32)}
    assert len({profile.parent for profile in profiles(output)}) == (1 if run else 32)
    tables = tables_in(output)
    assert len(tables) == 32
    for n, process in enumerate(processes):
        table = tables.get(f"wall-{process.pid}.txt", tables["wall.txt"])
        assert re.findall(r"own\d+", table) == [f"own{n}"]
    for path in output.glob("*.json"):
        harness.strict_json(path.read_bytes())


def test_a_process_that_closed_our_lock_yields_the_plain_names_to_their_new_holder(steps, tmp_path):
    with steps.start("lap:first:1 close_all wait") as first:
        first.reach_wait()
        with steps.start("lap:second:1 finalize wait") as second:
            second.reach_wait()
            assert first.finish() == second.finish() == ""
    tables = tables_in(tmp_path / "out")
    assert "second" in tables["wall.txt"]
    assert "first" in tables[f"wall-{first.pid}.txt"]


def test_a_neighbour_that_moves_out_does_not_break_the_lock(steps, tmp_path):
    with steps.start("init wait close_all wait set:TIMEMORY_OUTPUT_PATH:other") as mover:
        mover.reach_wait()
        mover.resume()
        mover.reach_wait()
        with steps.start("lap:holder:1 wait") as holder:
            holder.reach_wait()
            assert mover.finish() == ""
            steps.run("lap:late:1")
            assert holder.finish() == ""
    tables = tables_in(tmp_path / "out")
    assert "holder" in tables.pop("wall.txt")
    assert ["late" in table for table in tables.values()] == [True]


# The output folder


@pytest.mark.parametrize("live", ["on", "off"])
def test_a_relative_folder_is_resolved_at_initialization(steps, tmp_path, live):
    (tmp_path / "sub").mkdir()
    done = steps.run("init chdir:sub close_all rows:a:1000 report", env={"TIMEMORY_LIVE": live})
    assert (done.counts(), done.stderr) == (rows_named("a", 1000), "")
    assert "a999" in tables_in(done.output)["wall.txt"]
    assert names_in(tmp_path / "sub") == []


def test_a_working_directory_that_is_gone(steps, tmp_path):
    (tmp_path / "sub").mkdir()
    done = steps.run("chdir:sub rmdir:../sub lap:kept:1", env={"TIMEMORY_COUT_OUTPUT": "on"})
    assert "cannot create a profile in 'out': No such file or directory" in done.stderr
    assert "kept" in done.stdout


def test_a_folder_name_that_is_too_long(steps, tmp_path):
    done = steps.run_unchanged("lap:a:1 exit:3", env={"TIMEMORY_OUTPUT_PATH": "long/" * 900})
    assert "File name too long" in done.stderr
    assert names_in(tmp_path) == ["bare"]


@pytest.mark.parametrize(("end", "status"), [("", 0), ("kill", KILLED)])
def test_the_profile_moves_with_the_setting(steps, tmp_path, end, status):
    done = steps.run(
        f"lap:a:2 set:TIMEMORY_OUTPUT_PATH:new/place close_all rows:b:1000 {end}",
        env={"TIMEMORY_RUN_ID": "job"},
        status=status,
    )
    assert done.stderr == ""
    assert counts_in(tmp_path / "new/place") == {"a": 2} | rows_named("b", 1000)
    assert names_in(tmp_path) == ["new"]


def test_initialization_after_the_first_region_renames_the_default_folder(steps, tmp_path):
    steps.run("lap:a:1 init lap:a:1", env={"TIMEMORY_OUTPUT_PATH": None})
    assert names_in(tmp_path) == ["timemory-steps-output"]
    assert counts_in(tmp_path / "timemory-steps-output") == {"a": 2}


def test_another_name_for_the_same_folder_changes_nothing(steps):
    done = steps.run("lap:a:1 set:TIMEMORY_OUTPUT_PATH:./out", env={"TIMEMORY_RUN_ID": "job"})
    assert [profile.stem[-2:] for profile in profiles(done.output)] == ["-0"]
    assert list(tables_in(done.output)) == ["wall.txt"]


def test_the_profile_moves_to_another_file_system(steps, tmp_path, mount):
    new = mount("tmpfs") / "new"
    with steps.start(f"lap:a:2 set:TIMEMORY_OUTPUT_PATH:{new} wait lap:a:1", OFTEN) as process:
        process.reach_wait()
        wait_for_copy(new, {"a": 2})
        assert process.finish() == ""
    assert counts_in(new) == {"a": 3}
    assert names_in(tmp_path) == ["tmpfs"]


def test_the_profile_moves_back_and_forth_during_checkpoints(steps, mount):
    other = mount("tmpfs")
    there_and_back = f"set:TIMEMORY_OUTPUT_PATH:{other}/x nap:1 set:TIMEMORY_OUTPUT_PATH:out "
    done = steps.run(
        f"rows:a:2000 {there_and_back * 20}", env={"TIMEMORY_CHECKPOINT_INTERVAL": "0.0001"}
    )
    assert (done.counts(), done.stderr) == (rows_named("a", 2000), "")
    assert len(profiles(done.output)) == 1 and not profiles(other / "x")


def test_the_profile_returns_to_a_folder_that_was_removed_meanwhile(steps, mount, tmp_path):
    """The final copy then gets the name that the mapped file had."""
    away = f"set:TIMEMORY_OUTPUT_PATH:{mount('tmpfs')}/x"
    with steps.start(f"lap:a:2 {away} wait set:TIMEMORY_OUTPUT_PATH:out lap:b:3") as process:
        process.reach_wait()
        shutil.rmtree(tmp_path / "out")
        assert process.finish() == ""
    (profile,) = profiles(tmp_path / "out")
    assert counts_in(profile) == {"a": 2, "b": 3}


@pytest.mark.parametrize("live_path", [None, "live"])
def test_an_output_folder_that_is_removed_meanwhile(steps, tmp_path, live_path):
    with steps.start("lap:a:2 wait rows:b:1000", {"TIMEMORY_LIVE_PATH": live_path}) as process:
        process.reach_wait()
        shutil.rmtree(tmp_path / "out")
        assert process.finish() == ""
    assert counts_in(tmp_path / "out") == {"a": 2} | rows_named("b", 1000)
    assert "b999" in tables_in(tmp_path / "out")["wall.txt"]


def test_an_output_folder_that_becomes_a_file(steps, tmp_path):
    with steps.start("lap:a:2 wait") as process:
        process.reach_wait()
        shutil.rmtree(tmp_path / "out")
        (tmp_path / "out").touch()
        assert re.search("cannot write the profile .*: Not a directory", process.finish())


def test_a_read_only_output_folder(steps, mount):
    settings = {"TIMEMORY_OUTPUT_PATH": mount("tmpfs", "ro") / "out"}
    done = steps.run_unchanged("rows:a:1000 print:done _exit:0", env=settings)
    assert re.fullmatch(r"timemory: cannot create .*: Read-only file system; .*\n", done.stderr)
    steps.run_unchanged("rows:a:1000 print:done exit:3", env=settings)
    assert "a999" in steps.run("rows:a:1000", env=settings | {"TIMEMORY_COUT_OUTPUT": "on"}).stdout


@pytest.mark.parametrize("kilobytes", [4, 64, 200, 600])
def test_a_disk_that_fills_up(steps, mount, kilobytes):
    output = mount("tmpfs", f"size={kilobytes}k")
    done = steps.run_unchanged(
        "lap:a:2 rows:b:5000 lap:a:2 print:done exit:3", env={"TIMEMORY_OUTPUT_PATH": output}
    )
    assert "No space left on device" in done.stderr
    assert not list(output.rglob("*.tmp"))
    if kilobytes >= 64:
        assert done.counts().items() <= ({"a": 4} | rows_named("b", 5000)).items()
        assert done.counts()["a"] == 4
        assert not done.report()["complete"]


def test_a_disk_that_is_full_for_a_while(steps, mount):
    output = mount("tmpfs", "size=8m")
    with steps.start("init wait rows:a:1000 wait", {"TIMEMORY_OUTPUT_PATH": output}) as process:
        process.reach_wait()
        with pytest.raises(OSError, match="No space"):
            (output / "ballast").write_bytes(bytes(8 << 20))
        process.resume()
        process.reach_wait()
        (output / "ballast").unlink()
        assert re.fullmatch(r"timemory: cannot extend .*\n", process.finish())
    assert counts_in(output) == rows_named("a", 1000)
    assert harness.report(output)["complete"]


# Where it is mapped


def test_without_live_memory_is_private(steps, tmp_path):
    with steps.start("lap:a:2 wait", env={"TIMEMORY_LIVE": "off"} | OFTEN) as process:
        process.reach_wait()
        assert not mapped_files(process)
        assert not profiles(tmp_path / "out")
        assert process.finish() == ""
    assert counts_in(tmp_path / "out") == {"a": 2}


def test_without_file_output_there_is_no_profile(steps, tmp_path):
    settings = {"TIMEMORY_FILE_OUTPUT": "off"}
    steps.run("lap:a:2 kill", env=settings, status=KILLED)
    assert names_in(tmp_path) == []
    done = steps.run("lap:printed:2 report", env=settings | {"TIMEMORY_COUT_OUTPUT": "on"})
    assert done.stdout.count("printed") == 2
    assert names_in(done.output) == ["functions.json", "metadata.json"]


def test_turning_file_output_off_later_removes_the_profile(steps):
    done = steps.run("lap:a:2 set:TIMEMORY_FILE_OUTPUT:off")
    assert names_in(done.output) == ["functions.json", "metadata.json"]


@pytest.mark.parametrize("end", ["", "report finalize"])
def test_disabled_nothing_is_written(steps, tmp_path, end):
    settings = {"TIMEMORY_ENABLED": "off", "TIMEMORY_COUT_OUTPUT": "on"}
    assert steps.run_unchanged(f"init lap:a:2 {end}", env=settings).stderr == ""
    assert names_in(tmp_path) == ["bare"]


def test_live_path_moves_the_mapping(steps, tmp_path):
    with steps.start("lap:a:2 wait lap:a:1", env={"TIMEMORY_LIVE_PATH": "live"}) as process:
        process.reach_wait()
        assert mapped_files(process) == {str(*profiles(tmp_path / "live"))}
        wait_for_copy(tmp_path / "out", {"a": 2})  # long before the interval of a minute
        assert process.finish() == ""
    assert counts_in(tmp_path / "out") == {"a": 3}
    assert not profiles(tmp_path / "live")


def test_live_path_may_be_the_output_folder(steps):
    done = steps.run("lap:a:2 report kill", env={"TIMEMORY_LIVE_PATH": "./out"}, status=KILLED)
    assert done.counts() == {"a": 2}


def test_an_unusable_live_path_gets_one_warning(steps):
    done = steps.run("lap:a:2", env={"TIMEMORY_LIVE_PATH": "/dev/null/live"})
    assert re.fullmatch(r"timemory: TIMEMORY_LIVE_PATH: .*: Not a directory\n", done.stderr)
    assert done.counts() == {"a": 2}


@pytest.mark.parametrize("killed", [False, True])
def test_a_folder_that_cannot_be_mapped_gets_checkpoints(steps, mount, run_id, killed):
    output = mount("ramfs")
    settings = {"TIMEMORY_OUTPUT_PATH": output, "TIMEMORY_RUN_ID": run_id} | OFTEN
    with steps.start("push:all lap:a:2 wait lap:a:3 wait", env=settings) as process:
        for laps in (2, 5):
            process.reach_wait()
            assert mapped_files(process) == {str(*node_local(run_id))}
            wait_for_copy(output, {"all": 0, "all/a": laps})
            if laps == 2:
                process.resume()
        if not killed:
            assert process.finish() == ""
    assert counts_in(output) == {"all": 0 if killed else 1, "all/a": 5}
    assert harness.report(output)["complete"] != killed
    assert pid_of(*profiles(output)) == process.pid
    assert len(node_local(run_id)) == killed


def test_the_checkpoint_thread_blocks_signals(steps):
    done = steps.run("init signals", env={"TIMEMORY_LIVE_PATH": "live"})
    assert done.stdout == "1 taking signals, some blocking\n"


@pytest.mark.unsanitized("it has a thread of its own, or opens files at exit")
@pytest.mark.parametrize("meanwhile", ["", "limit_descriptors:8 use_up_descriptors"])
def test_the_checkpoint_thread_does_not_outlive_the_program(steps, meanwhile):
    done = steps.run_unchanged(
        f"goodbye_at_exit lap:a:2 pthread_exit {meanwhile} nap:50 lap:b:3",
        env={"TIMEMORY_LIVE_PATH": "live"} | OFTEN,
    )
    assert (done.counts(), done.stderr) == ({"a": 2, "b": 3}, "")
    assert done.report()["complete"]


def test_checkpoints_go_on_after_the_main_thread_has_ended(steps, tmp_path):
    settings = {"TIMEMORY_LIVE_PATH": "live"} | OFTEN
    with steps.start("init pthread_exit nap:50 lap:late:1 wait exit:0", env=settings) as process:
        process.reach_wait()
        wait_for_copy(tmp_path / "out", {"late": 1})
        assert process.finish() == ""


# Descriptors and the standard streams


def test_our_descriptors_are_close_on_exec_and_out_of_the_way(steps):
    done = steps.run_unchanged(
        "lap:a:1 open:own inheritable", env={"TIMEMORY_COMPONENTS": "wall_clock,page_rss"}
    )
    assert done.counts("page_rss") == {"a": 1}


def test_the_host_closes_every_descriptor_and_reuses_the_numbers(steps, tmp_path):
    done = steps.run_unchanged(
        "lap:a:1 reuse rows:b:1000 report check_reused reuse finalize check_reused",
        env={"TIMEMORY_COMPONENTS": "wall_clock,page_rss"},
    )
    assert done.counts() == done.counts("page_rss") == {"a": 1} | rows_named("b", 1000)
    assert done.stderr == ""
    assert list(tables_in(done.output)).count("wall.txt") == 1


def test_the_host_reuses_descriptors_during_checkpoints(steps):
    done = steps.run_unchanged(
        "rows:a:2000 " + "reuse nap:1 check_reused close_all nap:1 " * 50,
        env={"TIMEMORY_LIVE_PATH": "live", "TIMEMORY_CHECKPOINT_INTERVAL": "0.0001"},
    )
    assert (done.counts(), done.stderr) == (rows_named("a", 2000), "")


@pytest.mark.parametrize("how", ["close", "fclose", "break"])
@pytest.mark.parametrize("early", [False, True])
def test_stdout_and_stderr_that_lead_nowhere(steps, how, early):
    lose = f"{how}:1 {how}:2"
    start = f"{lose} init" if early else f"init {lose}"
    done = steps.run_unchanged(
        f"{start} pop:stray lap:a:2 exit:3", env={"TIMEMORY_COUT_OUTPUT": "on"}
    )
    assert done.counts() == {"a": 2}
    assert list(tables_in(done.output)) == ["wall.txt"]


def test_a_file_that_took_the_number_of_a_closed_stream_is_left_alone(steps, tmp_path):
    done = steps.run("fclose:2 open:own pop:stray")
    assert done.stdout == "descriptor 2\n"
    assert (tmp_path / "own").read_text() == ""


def test_the_hosts_own_broken_pipe_ends_it_after_the_reports_are_written(steps):
    done = steps.run_unchanged("break:1 print:lost lap:a:2", env={"TIMEMORY_COUT_OUTPUT": "on"})
    assert done.status == -signal.SIGPIPE
    assert list(tables_in(done.output)) == ["wall.txt"]


def test_tables_appear_in_order_with_the_hosts_buffered_output(steps):
    done = steps.run(
        "goodbye_at_exit print:first lap:row:1 report print:second",
        env={"TIMEMORY_COUT_OUTPUT": "on"},
    )
    found = re.findall(r"first|second|goodbye|>>> row", done.stdout)
    assert found == ["first", ">>> row", "second", "goodbye", ">>> row"]


def test_a_locale_with_a_decimal_comma(steps, tmp_path):
    if not (shutil.which("localedef") and Path("/usr/share/i18n/locales/de_DE").exists()):
        pytest.skip("the package locales is not installed")
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de"], check=True)
    settings = {"LOCPATH": tmp_path, "LC_ALL": "de", "TIMEMORY_CHECKPOINT_INTERVAL": "0.5"}
    done = steps.run_unchanged(
        "locale goodbye_at_exit push:a nap:20 pop:a finalize",
        env=settings | {"LSAN_OPTIONS": "detect_leaks=0"},  # setlocale leaks its LOCPATH
    )
    assert (done.stdout, done.stderr) == ("goodbye 0,5\n", "")
    assert done.rows()["a"]["sum"] >= 0.019
    table = tables_in(done.output)["wall.txt"]
    assert re.search(r"\d\.\d", table)
    assert not re.search(r"\d,\d", table)
    for name in ("wall.json", "wall.tree.json", "wall.flamegraph.json", "metadata.json"):
        assert done.json(name)
