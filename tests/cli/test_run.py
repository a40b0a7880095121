"""`timemory run`: what it measures, what it leaves alone, and the files that it leaves."""

import os
import re
import shutil
import signal
import subprocess
import time

import harness
import pytest

real_programs = pytest.mark.unsanitized("a sanitized library cannot be preloaded into others")


@pytest.fixture
def subject(program):
    return program("launched.c")


def files_of(done):
    return sorted(path.name for path in done.output.glob("runs/*/*"))


@pytest.mark.unsanitized("it measures memory, and links statically")
@pytest.mark.parametrize("link", [(), ("-static",), ("-static-pie",)], ids=str)
def test_whole_program_is_measured_without_options(launch, program, link):
    done = launch("--label", "first try", "--", program("unaware.c", link=link), status=7)
    document = done.report()
    assert (document["rows"], document["complete"], document["processes"]) == ([], True, 1)
    [whole] = document["programs"]
    assert (whole["label"], whole["exit_status"]) == ("first try", 7)
    assert 0.099 < whole["user"] + whole["system"] <= whole["elapsed"] + 0.05
    assert 64 < whole["peak_rss"] < 75
    assert done.stdout == ""
    assert ("statically linked" in done.stderr) == bool(link)
    text = harness.timemory("report", done.output, env={"COLUMNS": 200}).stdout.decode()
    usage = re.search(r"[\d.]+ m?s elapsed, .* CPU .* \d\d\.\d MB peak memory", done.stderr)
    assert usage[0] in text
    assert "Label     first try\n" in text


def test_markers_get_no_root_row_and_no_tables(launch, subject):
    done = launch("-c", "wall_clock", "-c", "cpu_clock", subject, "init", "work")
    assert done.counts() == done.counts("cpu_clock") == {"work": 3}
    assert done.report()["processes"] == 1
    assert done.stdout == ""
    assert re.search(r"^ +[\d.]+ .s +3 +work$", done.stderr, re.M)
    assert "work" in (done.output / "wall.txt").read_text()


@real_programs
def test_streams_and_arguments_are_the_programs(launch):
    script = 'cat; echo "$@"; echo error >&2; ls /proc/self/fd'
    done = launch("sh", "-c", script, "sh", "--io", "a  b", input="in\n")
    assert done.stdout == "in\n--io a  b\n0\n1\n2\n3\n"
    assert done.stderr.startswith("error\ntimemory: ")


@real_programs
def test_closed_streams_stay_closed(run):
    check = "for n in 0 1 2; do test -e /proc/$$/fd/$n && exit 1; done; exit 5"
    run("sh", "-c", '"$0" run sh -c "$1" <&- >&- 2>&-', harness.COMMAND, check, status=5)


@real_programs
def test_reader_sees_the_program_close_its_output(start):
    process = start(harness.COMMAND, "run", "sh", "-c", "exec >&-; read line")
    assert process.stdout.read() == ""
    assert process.poll() is None


@real_programs
def test_tree_is_one_run_wherever_it_goes(run, launch, subject, tmp_path):
    folder = tmp_path / "a--b %p it's\n"
    (folder / "inner").mkdir(parents=True)
    script = 'cd inner; "$0" init one | "$0" init two; "$0" three fork four'
    done = harness.run_program(folder, harness.COMMAND, "run", "sh", "-c", script, subject)
    assert done.counts().keys() == {"one", "two", "three", "four"}
    assert len(list(done.output.glob("runs/2*"))) == 1
    assert list((folder / "inner").iterdir()) == []
    assert [path.name for path in done.output.glob("wall*.txt")] == ["wall.txt"]

    done = launch("-o", folder / "out", subject, "five")
    command = re.search("More: timemory (.*)", done.stderr)[1]
    assert "five" in run("bash", "-c", f'"$0" {command}', harness.COMMAND).stdout


@real_programs
def test_summary_follows_a_process_to_its_own_folder(launch, subject, tmp_path):
    done = launch("env", "TIMEMORY_OUTPUT_PATH=own", subject, "init", "work")
    assert re.search(r"3 +work\n  More: timemory report out/runs/(.*) own/runs/\1\n", done.stderr)
    assert (tmp_path / "own/wall.txt").exists()


@real_programs
def test_many_processes_leave_one_set_of_views(launch):
    script = f"for i in {' x' * 40}; do /bin/true; cat /dev/null; done"
    assert len(files_of(launch("sh", "-c", script))) == 1
    done = launch("-o", "out/wrapped", "--wrap", "read", "sh", "-c", script)
    folder = done.output / "wrapped"
    assert harness.rows_by_path(harness.report(folder))["read"]["count"] == 40
    assert [path.name for path in folder.glob("wall*.txt")] == ["wall.txt"]
    assert len(list(folder.glob("metadata*"))) == 1


@real_programs
def test_options_become_settings(launch):
    options = "--wrap", "a,b", "--malloc", "--wrap=c*", "--io"
    done = launch(*options, "env", env={"TIMEMORY_WRAP": "old", "LD_PRELOAD": "libm.so.6"})
    variables = dict(line.split("=", 1) for line in done.stdout.splitlines() if "=" in line)
    assert variables["TIMEMORY_WRAP"] == "a,b,c*"
    assert variables["TIMEMORY_MALLOC"] == variables["TIMEMORY_IO"] == "on"
    assert variables["LD_PRELOAD"] == f"libm.so.6:{(harness.LIB / 'libtimemory.so').resolve()}"


@real_programs
def test_warnings_come_once_and_only_if_true_of_the_whole_run(launch):
    script = "cat /dev/null; sleep 0; cat /dev/null"
    done = launch(
        *("--wrap", "nanosleep,no_such_name,vfork", "sh", "-c", f"({script}) 2>&1"),
        env={"TIMEMORY_PRECISION": "high"},
    )
    assert done.stdout == ""
    for text in "'no_such_name' was not wrapped", "vfork is not wrapped", "TIMEMORY_PRECISION":
        assert done.stderr.count(text) == 1
    assert "'nanosleep'" not in done.stderr
    assert not [name for name in files_of(done) if name.startswith(".notes")]


@real_programs
def test_command_does_not_record_itself(launch, subject):
    settings = {"TIMEMORY_WRAP": "fork", "TIMEMORY_RUN_ID": "mine", "TIMEMORY_COUT_OUTPUT": None}
    done = launch(subject, "init", "work", env=settings)
    assert (done.counts(), done.stdout) == ({"work": 3}, "")
    pid = done.report("--by", "process")["rows"][0]["pid"]
    assert (done.output / "runs/mine/.first").read_text().split()[1] == str(pid)


STORES = {
    "in place": {},
    "live path": {"TIMEMORY_LIVE_PATH": "live"},
    "private": {"TIMEMORY_LIVE": "off"},
}


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize(
    "steps, counts",
    [
        ("a open _exit", {"a": 3, "open": 1}),
        ("a _Exit", {"a": 3}),
        ("a _exit-in-handler", {"a": 3}),
        ("a execl", {"a": 3, "second": 3}),
        ("a bad-exec a execvp", {"a": 6, "second": 3}),
        ("a fork b _exit", {"a": 3, "b": 3}),
        ("a fork b execl", {"a": 3, "b": 3, "second": 3}),
        ("a vfork a", {"a": 6, "second": 3}),
    ],
)
def test_exec_and_exit_finish(launch, subject, tmp_path, store, steps, counts):
    if harness.SANITIZER == "thread" and "fork" in steps and store == "live path":
        pytest.skip("ThreadSanitizer allows no thread in the child of a threaded process")
    status = signal.SIGUSR1 if "handler" in steps else 0
    done = launch(subject, *steps.split(), env=STORES[store], status=status)
    assert done.counts() == counts
    assert done.report()["complete"]
    assert all(path.stat().st_size < 8192 for path in done.output.glob("runs/*/*.tim"))
    assert list(tmp_path.glob("live/runs/*")) == []


@pytest.mark.parametrize("store", ["in place", "live path"])
@pytest.mark.parametrize("steps", ["a a kill", "a bad-exec a kill", "a vfork a kill"])
def test_killed_program_keeps_its_laps(launch, subject, tmp_path, store, steps):
    done = launch(subject, *steps.split(), env=STORES[store], status=-signal.SIGKILL)
    assert done.counts()["a"] == 6
    assert not done.report()["complete"]
    assert done.report()["programs"][0]["signal"] == signal.SIGKILL
    assert "killed by signal 9" in done.stderr
    assert list(tmp_path.glob("live/runs/*")) == []


def test_profile_in_shared_memory_is_brought_home(run, launch, subject, tmp_path):
    name = f"test-{os.getpid()}-{time.time_ns()}"
    done = run(subject, "a", "kill", env={"TIMEMORY_RUN_ID": name}, status=-signal.SIGKILL)
    [profile] = done.output.glob("runs/*/*.tim")
    stranded = shutil.move(profile, f"/dev/shm/timemory-{name}-{profile.name}")
    assert launch(subject, "b", env={"TIMEMORY_RUN_ID": name}).counts() == {"a": 3, "b": 3}
    assert not os.path.exists(stranded)


def test_delay_leaves_out_what_began_earlier(launch, subject):
    before = time.time()
    done = launch("--delay", "0.45", subject, "warm-up")
    warm_at, threads = done.stdout.split()
    assert threads == "1" or harness.SANITIZER
    if float(warm_at) - before > 0.45:
        pytest.skip("the machine was too slow to warm up within the delay")
    assert done.counts() == {"step": 1001}
    assert done.stderr.startswith("timemory: " + str(subject)[:10])


@real_programs
def test_delay_holds_for_wrapped_calls_and_for_later_processes(launch):
    script = "cat /dev/null; sleep 0.3; cat /dev/null"
    done = launch("--delay", "3600", "--wrap", "read", "--malloc", "--io", "sh", "-c", script)
    assert [row for row in done.report()["rows"] if row["path"] != ["(process)"]] == []
    assert "ended within the --delay" in done.stderr
    assert launch("--delay", "0.29", "--wrap", "read", "sh", "-c", script).counts()["read"] >= 1


@pytest.mark.parametrize(
    "ranks",
    [
        lambda rank: {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": 2, "PMIX_NAMESPACE": 7},
        lambda rank: {"PMI_RANK": rank, "PMI_SIZE": 2},
        lambda rank: {
            "SLURM_JOB_ID": 5,
            "SLURM_STEP_ID": 0,
            "SLURM_STEP_NUM_TASKS": 2,
            "SLURM_PROCID": rank,
        },
    ],
    ids=["open-mpi", "pmi", "slurm"],
)
def test_ranks_are_one_run_with_one_summary(launch, subject, ranks):
    assert launch(subject, "work", env=ranks(1)).stderr == ""
    done = launch(subject, "work", env=ranks(0))
    assert "(rank 0): exit status 0" in done.stderr
    assert done.counts() == {"work": 6}
    assert len(done.report()["programs"]) == 2


@pytest.mark.parametrize("culprit", [0, 1, 3])
def test_the_rank_that_failed_first_leads_the_ending(launch, start, subject, culprit):
    def place(rank):
        return {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": 4, "PMIX_NAMESPACE": 7}

    launch(subject, "work", env=place(2))
    others = sorted({0, 1, 3} - {culprit})
    runners = [start(harness.COMMAND, "run", subject, "pause", env=place(n)) for n in others]
    assert all(runner.stdout.readline() for runner in runners)
    done = launch(subject, "kill", env=place(culprit), status=-signal.SIGKILL)
    for runner in runners:
        runner.terminate()
        assert runner.wait() == -signal.SIGTERM
    assert (
        f"Ending    rank {culprit}: killed by signal 9 (Killed)\n"
        f"          rank {others[0]} and 1 more: killed by signal 15 (Terminated)\nRanks "
    ) in harness.timemory("report", done.output).stdout.decode()
    assert b"signal 9" in harness.timemory("runs", done.output).stdout


@pytest.mark.parametrize("setting", ["TIMEMORY_FILE_OUTPUT", "TIMEMORY_ENABLED"])
def test_no_files_if_none_are_wanted(launch, subject, setting):
    done = launch(subject, "work", env={setting: "off"})
    assert "peak memory" in done.stderr
    assert "More" not in done.stderr
    assert not done.output.exists()


@real_programs
def test_library_under_a_path_that_the_loader_would_split(run, tmp_path, tmp_path_factory):
    folder = tmp_path / "my libs"
    folder.mkdir()
    for library in harness.LIB.glob("libtimemory.so*"):
        shutil.copy(library, folder, follow_symlinks=False)
    settings = {"LD_LIBRARY_PATH": folder, "TMPDIR": tmp_path_factory.mktemp("links")}
    script = 'unset LD_LIBRARY_PATH; grep -c "my libs" /proc/self/maps'
    done = run(harness.COMMAND, "run", "sh", "-c", script, env=settings)
    assert int(done.stdout) > 0
    assert done.stderr.startswith("timemory: sh")


@real_programs
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_sanitized_program_starts(launch, program, sanitizer):
    sanitized = program("unaware.c", [f"-fsanitize={sanitizer}"], link=())
    if subprocess.run(sanitized, capture_output=True).returncode != 7:
        pytest.skip("the sanitizer does not work on this kernel")
    assert launch("--wrap", "clock", sanitized, status=7).counts()["clock"] > 0


@pytest.mark.parametrize("damage", [b"\xff", b"\x7f"])
def test_damaged_outcome_is_refused_or_shown(launch, subject, damage):
    done = launch("--label", "label", subject)
    [path] = done.output.glob("runs/*/run-*.tim")
    data = bytearray(path.read_bytes())
    data[104:112] = bytes(8)  # without a checksum, the fields are all that is checked
    data[-60:-8] = damage * 52
    path.write_bytes(data)
    assert "exit_status" not in done.report()["programs"][0]
    assert b"no end was seen" in harness.timemory("report", path).stdout
    path.write_bytes(data[:-8] + damage * 8)
    assert b"outcome of the run is badly described" in harness.timemory("report", path).stderr


def test_label_stays_text(launch, subject):
    label = 'a\x1b[2J"\n%s'
    done = launch("--label", label, subject)
    assert done.report()["programs"][0]["label"] == label
    shown = [harness.timemory(name, done.output).stdout.decode() for name in ("report", "runs")]
    for text in done.stderr, *shown:
        assert r'a\x1b[2J"\n%s' in text


@pytest.mark.parametrize(
    "arguments, message",
    [
        ([], "name a program"),
        (["--mallok", "true"], "did you mean '--malloc'"),
        (["--wrap"], "needs a value"),
        (["--wrap=", "true"], "needs a value"),
        (["--delay", "-1", "true"], "not a number of seconds"),
        (["--delay", "nan", "true"], "not a number of seconds"),
        (["--delay", "5m", "true"], "not a number of seconds"),
        (["-c", "wall_clok", "true"], "wall_clock"),
        (["--label", "x" * 2000, "true"], "1024 bytes"),
        (["-o", "/dev/null/out", "true"], "cannot use the output folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_usage_starts_nothing(launch, arguments, message):
    done = launch(*arguments, status=2)
    assert message in done.stderr
    assert not done.output.exists()
