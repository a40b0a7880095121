"""What can be learnt from, and saved of, a job that did not finish."""

import os
import re
import shutil
import signal
import socket
import subprocess
import time
import uuid
from pathlib import Path

import harness
import pytest
from hazards.processes import KILLED, Steps, counts_in, mounted, names_in, profiles, wait_until

preloads = pytest.mark.unsanitized("the library is preloaded into sh")


@pytest.fixture
def steps(program, tmp_path):
    return Steps(program, tmp_path)


@pytest.fixture(params=["ramfs", "live path"])
def away(request, tmp_path):
    """Settings under which the profile is mapped outside the output folder."""
    run_id = uuid.uuid4().hex
    settings = {"TIMEMORY_RUN_ID": run_id, "TIMEMORY_OUTPUT_PATH": tmp_path / "out"}
    if request.param == "live path":
        yield settings | {"TIMEMORY_LIVE_PATH": tmp_path / "live"}
        return
    with mounted(tmp_path / "ramfs", "ramfs") as output:
        yield settings | {"TIMEMORY_OUTPUT_PATH": output}
    wipe_node(settings)


def wipe_node(settings):
    """As a batch system does after a job."""
    for path in Path("/dev/shm").glob(f"timemory-{settings['TIMEMORY_RUN_ID']}-*"):
        path.unlink()
    if "TIMEMORY_LIVE_PATH" in settings:
        shutil.rmtree(settings["TIMEMORY_LIVE_PATH"], ignore_errors=True)


def text(*arguments, env=None):
    done = harness.timemory("report", *arguments, env=env)
    assert done.returncode == 0, done.stderr
    return " ".join(done.stdout.decode().split())


def places(process):
    return {
        thread["thread"]: [region["label"] for region in thread["regions"]]
        for thread in process["threads"]
    }


def recorded(output):
    return [path for path in profiles(output) if not path.name.startswith("run-")]


def test_each_thread_is_found_where_it_was(program, run):
    start = time.monotonic()
    done = run(program("kill_stuck.c"), status=KILLED)
    elapsed = time.monotonic() - start
    (process,) = done.report()["unfinished"]
    assert process["state"] == "died" and process["host"] == socket.gethostname()
    assert places(process) == {0: ["main", "join"], 2: ["work", "lock\x1b[2J"], 3: []}
    main, worker, _ = ([r["at_least"] for r in t["regions"]] for t in process["threads"])
    assert elapsed > main[0] > worker[0] >= worker[1] + 0.019 and worker[1] >= 0.029 > main[1]
    report = text(done.output)
    assert f"! Process {process['pid']} did not finish: it died." in report
    assert re.search(
        r"thread 2 ≥ ?[\d.]+ m?s work ≥ ?[\d.]+ m?s lock\\x1b\[2J thread 3 in no", report
    )


@pytest.mark.single_threaded
@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_a_running_process_is_told_from_a_dead_one(steps, tmp_path, clock):
    start = time.monotonic()
    with steps.start(
        "lap:a:1 nap:20 lap:b:1 push:stuck wait", {"TIMEMORY_CLOCK": clock}
    ) as process:
        process.reach_wait()
        time.sleep(0.1)
        (found,) = harness.report(tmp_path / "out")["unfinished"]
        assert (found["pid"], found["state"]) == (process.pid, "running")
        assert 0.099 < found["threads"][0]["regions"][0]["at_least"] < time.monotonic() - start
        assert "did not finish: it is still running." in text(tmp_path / "out")
        process.kill()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # a zombie counts as dead
        assert harness.report(tmp_path / "out")["unfinished"][0]["state"] == "died"


@pytest.mark.single_threaded
def test_a_process_on_another_host_may_be_either(steps):
    done = steps.run("push:stuck kill", status=KILLED)
    (path,) = profiles(done.output)
    host = socket.gethostname().encode()
    path.write_bytes(path.read_bytes().replace(b"\0%s\0" % host, b"\0%s\0" % (b"~" * len(host))))
    assert done.report()["unfinished"][0]["state"] == "unknown"
    assert "it died, or is still running on ~" in text(done.output)


@pytest.mark.single_threaded
def test_a_finished_job_has_nothing_unfinished(steps):
    assert "unfinished" not in steps.run("lap:a:1").report()


@pytest.mark.single_threaded
def test_run_tells_how_long_the_silence_was(program, run):
    command = [harness.COMMAND, "run", program("files_steps.c"), "push:stuck", "nap:100", "kill"]
    done = run(*command, status=KILLED)
    (found,) = done.report()["unfinished"]
    assert 0.099 < found["ended_after"] < done.report()["programs"][0]["elapsed"]
    assert re.search(r"did not finish: killed by signal 9 .*s after the last", text(done.output))


# Checkpoints


def test_a_checkpoint_has_an_age_and_gives_way_to_its_original(steps, away):
    output = away["TIMEMORY_OUTPUT_PATH"]
    start = time.time()
    with steps.start("push:all lap:a:2 wait lap:a:3 wait", env=away) as process:
        process.reach_wait()
        wait_until(lambda: profiles(output))
        seen = time.time()
        process.resume()
        process.reach_wait()
        assert counts_in(output) == {"all": 0, "all/a": 5}
    assert re.search(r"\ba 5 ", text(output, env=away).replace("─", " "))
    assert "checkpoint" not in text(output, env=away)
    assert counts_in(*profiles(output)) == {"all": 0, "all/a": 2}
    (original,) = [
        *Path("/dev/shm").glob(f"timemory-{away['TIMEMORY_RUN_ID']}-*"),
        *profiles(steps.folder / "live"),
    ]
    assert re.search(r"\ba 5 ", text(output, original, env=away).replace("─", " "))

    wipe_node(away)
    least = time.time() - seen
    (found,) = harness.report(output)["unfinished"]
    assert least <= found["checkpoint_age"] <= time.time() - start
    assert places(found) == {0: ["all"]}
    assert re.search(r"This is a checkpoint from [\d.]+ m?s ago", text(output))


@pytest.fixture
def job(program, tmp_path, away):
    started = []

    def start(script):
        """The script runs the steps as "$0". Returns once they wait."""
        process = subprocess.Popen(
            [harness.COMMAND, "run", "sh", "-c", script, program("files_steps.c")],
            cwd=tmp_path,
            env=harness.environment(away),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            process_group=0,
        )
        started.append(process)
        assert process.stdout.readline() == b"waiting\n"
        return process

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def send(process, target, number, output):
    if target == "child":
        os.kill(harness.report(output)["unfinished"][0]["pid"], number)
    else:
        (os.killpg if target == "group" else os.kill)(process.pid, number)


@preloads
@pytest.mark.parametrize(
    ("target", "start"), [("run", "exec"), ("child", "exec"), ("group", "exec"), ("group", "")]
)
def test_a_time_limit_loses_nothing(job, away, target, start):
    output = away["TIMEMORY_OUTPUT_PATH"]
    process = job(f'{start} "$0" push:all lap:a:5 wait; :')
    wait_until(lambda: profiles(output))
    send(process, target, signal.SIGTERM, output)
    assert process.wait() == -signal.SIGTERM
    wipe_node(away)
    assert counts_in(output) == {"all": 0, "all/a": 5}
    found = harness.report(output)["unfinished"][-1]
    assert found["state"] == "died" and "checkpoint_age" not in found
    assert "|_a" in (output / "wall.txt").read_text()


@preloads
@pytest.mark.parametrize("target", ["run", "group"])
def test_laps_are_saved_between_sigterm_and_sigkill(job, away, target):
    output = away["TIMEMORY_OUTPUT_PATH"]
    process = job('trap "" TERM; exec "$0" push:all lap:a:2 wait lap:a:3 wait lap:b:1 wait')

    def go_on():
        process.stdin.write(b"\n")
        assert process.stdout.readline() == b"waiting\n"

    wait_until(lambda: recorded(output))
    go_on()
    send(process, target, signal.SIGTERM, output)
    wait_until(lambda: counts_in(*recorded(output)) == {"all": 0, "all/a": 5})
    go_on()
    wait_until(lambda: "all/b" in counts_in(*recorded(output)))
    send(process, target, signal.SIGKILL, output)
    assert process.wait() == KILLED
    wipe_node(away)
    assert counts_in(output) == {"all": 0, "all/a": 5, "all/b": 1}


@preloads
def test_both_signals_for_the_child_alone_lose_nothing(job, away):
    output = away["TIMEMORY_OUTPUT_PATH"]
    process = job('trap "" TERM; exec "$0" push:all lap:a:2 wait lap:a:3 wait')
    wait_until(lambda: profiles(output))
    send(process, "child", signal.SIGTERM, output)
    process.stdin.write(b"\n")
    assert process.stdout.readline() == b"waiting\n"
    send(process, "child", signal.SIGKILL, output)
    assert process.wait() == KILLED
    wipe_node(away)
    assert counts_in(output) == {"all": 0, "all/a": 5}


@preloads
def test_a_program_that_ends_cleanly_after_sigterm_is_complete(job, away):
    output = away["TIMEMORY_OUTPUT_PATH"]
    process = job('trap "" TERM; exec "$0" lap:a:2 wait rows:r:2000')
    wait_until(lambda: recorded(output))
    process.terminate()
    process.stdin.write(b"\n")
    assert process.wait() == 0
    assert harness.report(output)["complete"] and len(counts_in(output)) == 2001


# --write-files


@pytest.mark.single_threaded
@pytest.mark.parametrize("path", ["out", "out/runs", "out/runs/[!.]*", "out/runs/*/*.tim"])
def test_the_files_are_those_of_a_clean_exit(steps, tmp_path, path):
    def table(folder):
        rows = (folder / "wall.txt").read_text().splitlines()
        return [[cell.strip() for cell in row.split("|")][:-8] for row in rows if ">>>" in row]

    work = "init push:a lap:b:3 pop:a lap:c:2"
    settings = {"TIMEMORY_COMPONENTS": "wall_clock,peak_rss"}
    clean = steps.run(work, env=settings | {"TIMEMORY_OUTPUT_PATH": "clean"})
    killed = steps.run(f"{work} kill", env=settings, status=KILLED)
    assert names_in(killed.output) == ["runs"]
    done = harness.timemory("report", "--write-files", *tmp_path.glob(path))
    assert done.returncode == 0 and b"did not finish" in done.stdout
    assert names_in(killed.output) == names_in(clean.output)
    assert table(killed.output) == table(clean.output) and len(table(clean.output)) == 3
    graph = killed.json("wall.json")["timemory"]["wall_clock"]["ranks"][0]["graph"]
    assert [row["entry"]["laps"] for row in graph] == [1, 3, 2]
    assert (
        "--write-files"
        in killed.json("metadata.json")["timemory"]["metadata"]["info"]["WRITTEN_BY"]
    )


@pytest.mark.single_threaded
def test_the_files_leave_a_running_job_its_names(steps, tmp_path):
    with steps.start("init lap:a:1 wait") as process:
        process.reach_wait()
        assert harness.timemory("report", "--write-files", tmp_path / "out").returncode == 0
        assert [path.name for path in tmp_path.glob("out/*.txt")] == [f"wall-{process.pid}.txt"]


@pytest.mark.single_threaded
def test_the_files_need_a_folder(steps, tmp_path):
    (path,) = profiles(steps.run("push:a lap:b:1 kill", status=KILLED).output)
    shutil.copy(path, tmp_path / "moved.tim")
    for option, status, message in [
        ("--write-files", 2, b"not in an output folder"),
        ("--write-files=moved.tim/x", 2, b"cannot write"),
        ("--write-files=new/folder", 0, b"wrote the files to 'new/folder'"),
    ]:
        done = harness.timemory("report", option, "moved.tim", cwd=tmp_path)
        assert done.returncode == status and message in done.stderr
    assert "|_b" in (tmp_path / "new/folder/wall.txt").read_text()
