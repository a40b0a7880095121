"""timemory top: snapshots, and the live view in a real terminal."""

import os
import re
import shlex
import shutil
import subprocess
import time
import uuid
from pathlib import Path

import harness
import pytest
from hazards.processes import mounted, profiles, wait_until

pytestmark = pytest.mark.single_threaded  # the command has one; its races are with other processes
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}


@pytest.fixture
def job(program, start):
    def started(*commands, env=None, launcher=()):
        process = start(
            *launcher, program("watched.c"), env={"TIMEMORY_COUT_OUTPUT": "off", **(env or {})}
        )
        tell(process, *commands)
        return process

    return started


def tell(process, *commands):
    """Returns the pid of the process that obeyed."""
    for command in commands:
        process.stdin.buffer.write(os.fsencode(command) + b"\n")
        process.stdin.flush()
        pid = int(process.stdout.readline())
    return pid


def snapshot(target, **env):
    done = harness.timemory("top", str(target), env=env)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def busiest(page):
    """Self and total in percent, and laps per second, by the region's own label."""
    rows = re.findall(r"<?([\d.]+)% +<?([\d.]+)% +([\d.,]+|-)  (.+?)(?:  in .*)?$", page, re.M)
    return {
        label.strip(): (float(own), float(total), float(rate.replace(",", "").replace("-", "0")))
        for own, total, rate, label in rows
    }


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
def test_a_snapshot_has_each_threads_place_and_the_recent_work(job, tmp_path, clock):
    begun = time.monotonic()
    process = job("rows 50", "push main", "cycle", "push stuck", env={"TIMEMORY_CLOCK": clock})
    page = snapshot(tmp_path / "out")
    assert "1 process running; 2 threads" in page and "\x1b" not in page
    figure, unit = re.search(rf"{process.pid} +0 +([\d.]+) (\w+) +stuck  in main \(", page).groups()
    assert 0.49 < float(figure) * SECONDS[unit] < time.monotonic() - begun
    assert re.search(rf"{process.pid} +1 .* ((short|long)  in )?cycle", page)

    rows = busiest(page)
    assert set(rows) == {"main", "stuck", "cycle", "short", "long"}  # the rows are from earlier
    assert rows["main"][0] < 1 and rows["main"][1] == rows["stuck"][1] == rows["stuck"][0]
    assert rows["stuck"][0] == pytest.approx(100, abs=0.5) and rows["stuck"][2] == 0
    parts = rows["short"][0] + rows["long"][0] + rows["cycle"][0]
    assert parts == pytest.approx(rows["cycle"][1], abs=1)
    assert rows["long"][0] > rows["short"][0] > 0 and 2 < rows["long"][2] < 28


def test_watching_changes_no_file(job, tmp_path):
    def state():
        return {p: p.is_file() and p.read_bytes() for p in tmp_path.rglob("*")}

    job("push main")
    before = state()
    assert "main" in snapshot(tmp_path / "out")
    assert state() == before


@pytest.mark.parametrize("launcher", [(), (harness.COMMAND, "run")])
def test_a_pid_stands_for_its_job(job, launcher):
    process = job("push parent", launcher=launcher)
    child = tell(process, "fork", "push child")
    page = snapshot(process.pid)
    assert "2 processes running" in page and re.search(rf"{child} +0 .* child", page)


@pytest.mark.parametrize("place", ["ramfs", "live path"])
def test_a_profile_that_is_mapped_elsewhere_is_found(job, tmp_path, place):
    def check(output, settings):
        process = job("push early", env=settings | {"TIMEMORY_OUTPUT_PATH": output})
        wait_until(lambda: profiles(output))
        tell(process, "push late")
        for target in (output, process.pid):
            page = snapshot(target)
            assert "late  in early" in page and "checkpoint" not in page
        for path in [*Path("/dev/shm").glob(f"timemory-{run_id}-*"), *profiles(tmp_path / "live")]:
            path.unlink()
        page = snapshot(output)
        assert re.search(r"! Only a checkpoint of 1 process, [\d.]+ m?s old", page)
        assert re.search(r"≥\S+ m?s +\(checkpoint\) early", page) and "late" not in page
        assert busiest(page)["early"][1] > 50

    run_id = uuid.uuid4().hex
    if place == "live path":
        check(tmp_path / "out", {"TIMEMORY_LIVE_PATH": "live"})
    else:
        with mounted(tmp_path / "ramfs", "ramfs") as output:
            check(output, {"TIMEMORY_RUN_ID": run_id})


def test_a_job_that_has_ended(job, tmp_path):
    process = job("push main", "push stuck")
    process.kill()
    process.wait()
    page = snapshot(tmp_path / "out", LC_ALL="C")
    assert "1 process died" in page and "(died) stuck  in main" in page and page.isascii()
    assert "The job has ended. More: timemory report" in page
    job("push main").communicate("")
    assert "1 process finished" in snapshot(tmp_path / "out")


def test_bad_input(start, tmp_path):
    (tmp_path / "bad.tim").write_text("no profile")
    bystander = start("cat")
    for arguments, message in [
        ([], "name one output folder or process"),
        (["a", "b"], "name one output folder or process"),
        (["absent"], "absent: No such file"),
        (["bad.tim"], "bad.tim: not a timemory profile"),
        (["99999999"], "no such process or path"),
        ([str(bystander.pid)], "has a profile mapped"),
    ]:
        done = harness.timemory("top", *arguments, cwd=tmp_path)
        assert (done.returncode, done.stdout) == (2, b"") and message in done.stderr.decode()


class Terminal:
    """A tmux server of the test's own, whose one window runs `timemory top out`."""

    def __init__(self, folder):
        self.folder = folder

    def tmux(self, *arguments, check=True):
        return subprocess.run(
            ["tmux", "-u", "-f", "/dev/null", "-S", "tmux.socket", *arguments],
            cwd=self.folder,
            env=harness.environment({"LC_ALL": "C.UTF-8", "NO_COLOR": None, "TMUX": None}),
            capture_output=True,
            check=check,
            timeout=60,
        ).stdout.decode()

    def open(self, variables=""):
        top = f"{variables} {shlex.quote(str(harness.COMMAND))} top out"
        script = f'a=$(stty -g); {top}; s=$?; [ "$a" = "$(stty -g)" ] && echo "status $s"; read x'
        self.tmux("new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", script)

    def shows(self, pattern, *options):
        deadline = time.monotonic() + 60
        while not re.search(pattern, page := self.tmux("capture-pane", "-p", *options), re.M):
            assert time.monotonic() < deadline, page
            time.sleep(0.05)
        return page

    def press(self, *keys):
        self.tmux("send-keys", *keys)


@pytest.fixture
def terminal(tmp_path):
    if not shutil.which("tmux"):
        pytest.skip("there is no tmux")
    if harness.cached("TIMEMORY_NCURSES_INCLUDE_DIR").endswith("NOTFOUND"):
        pytest.skip("the build has no ncurses")
    opened = Terminal(tmp_path)
    yield opened
    opened.tmux("kill-server", check=False)


def test_the_live_view_follows_a_job_to_its_end(job, terminal):
    process = job("push main")
    terminal.open()
    terminal.shows(rf"{process.pid} +0 .* main$")
    tell(process, "rows 3000", "push later")  # the file grows
    terminal.shows(rf"{process.pid} +0 .* later  in main")
    child = tell(process, "fork", "push child")
    assert "2 processes running" in terminal.shows(rf"{child} +0 .* child")
    tell(process, "end")
    process.communicate("")
    page = terminal.shows(r"2 processes finished\nThe job has ended(.|\n)*q quit")
    assert "later" in busiest(page)
    terminal.press("q")
    assert "quit" not in terminal.shows("status 0")


def test_keys_and_resizing(job, terminal):
    job("cycle", *(f"thread task {n}" for n in range(40)))
    terminal.open()
    terminal.shows(r"now in +1-9 of 41$(.|\n)*self▾.* 1-7 of 43$|self▾.* 1-\d of 43$")
    terminal.press("s", "s")
    terminal.shows(r"laps/s▾.*\n.*(short|long)  in cycle\n.*(short|long)  in cycle$")
    terminal.press("s", "Down", "Down")
    terminal.shows(r"region▾ +3-\d+ of 43\n.*short  in cycle\n.*task 0$")
    terminal.press("End")
    terminal.shows(r"-43 of 43$(.|\n)*task 39\nq quit")
    terminal.press("Tab", "NPage")
    terminal.shows(r"now in +(9|10)-\d+ of 41$")
    for width, height in [(1, 1), (20, 5), (44, 12)]:
        terminal.tmux("resize-window", "-x", str(width), "-y", str(height))
    terminal.shows(r"\A.{30,44}s\n(.*\n){10}q quit")
    terminal.tmux("resize-window", "-x", "120", "-y", "100")
    page = terminal.shows(r"\A.{119}s\n(.*\n){98}q quit")
    assert " of 4" not in page and page.count("task") == 80


@pytest.mark.parametrize("variables", ["", "NO_COLOR=1"])
def test_colour_and_harmless_labels(job, terminal, variables):
    label = os.fsdecode("\x1b]2;owned\x07\x1b[2J\r%n 計算".encode() + b"\xff")
    job(f"thread {label}", "thread " + "長" * 500, "thread e" + "\u0301" * 1500)
    terminal.open(variables)
    page = terminal.shows(r"Busiest(.|\n)*q quit")
    assert page.count(r"\x1b]2;owned\x07\x1b[2J\x0d%n 計算\xff") == 2
    assert len(re.findall(r"長+…長+$", page, re.M)) == 2
    assert "owned" not in terminal.tmux("display-message", "-p", "#{pane_title}")
    coloured = re.search(r"\x1b\[(\d+;)*3[0-7]m", terminal.shows("quit", "-e"))
    assert bool(coloured) == (not variables)


LEAKS = pytest.mark.unsanitized("a newterm that fails leaks inside ncurses")


@pytest.mark.parametrize("name", ["dumb", pytest.param("no-such-terminal", marks=LEAKS)])
def test_a_terminal_that_cannot_be_drawn_on_gets_a_snapshot(job, terminal, name):
    job("push main")
    terminal.open(f"TERM={name}")
    page = terminal.shows("status 0")
    assert f"cannot draw on a terminal of type '{name}'" in page and "main" in busiest(page)
