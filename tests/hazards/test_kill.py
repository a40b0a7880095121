"""A profile is valid at every instant: after SIGKILL, and while its process runs."""

import mmap
import os
import random
import shutil
import statistics
import struct
import time

import harness
import pytest
from hazards.processes import KILLED, Running, Steps, profiles, wait_until

THREADS = 3
LAPS_PER_ROW = 40
LAPS = 4000
STARTING, RECORDING, FINALIZING, FINALIZED = range(1, 5)
KILLS = {STARTING: 25, RECORDING: 500, FINALIZING: 25}
if harness.SANITIZER:
    KILLS = dict.fromkeys(KILLS, 5 if harness.SANITIZER == "thread" else 20)


class Progress:
    """The memory that programs/kill_grower.c shares with the test."""

    LAYOUT = struct.Struct(f"{1 + THREADS}l")

    def __init__(self, folder):
        self.path = folder / "progress"
        self.path.write_bytes(bytes(self.LAYOUT.size))
        with self.path.open("r+b") as file:
            self.memory = mmap.mmap(file.fileno(), 0)

    def phase(self):
        return self.LAYOUT.unpack(self.memory)[0]

    def finished(self):
        return self.LAYOUT.unpack(self.memory)[1:]

    def reach(self, phase, process):
        """Polls without sleeping, since some phases are over in microseconds."""
        while self.phase() < phase:
            assert process.poll() is None, process.stderr.read()
            os.sched_yield()
        return time.perf_counter()


def laps_per_thread(document):
    """Also checks that the laps are a thread's first ones, with none missing or in a wrong row."""
    rows = harness.rows_by_path(document)
    rows.pop("main", None)
    totals = [0] * THREADS
    for path, row in rows.items():
        totals[int(path.removeprefix("main/").split("-")[0])] += row["count"]
        assert row["open"] <= 1
        if row["count"]:
            assert 0 <= row["min"] <= row["max"] < 60
            assert row["sum"] <= row["max"] * row["count"] * 1.001
    wanted = {
        f"main/{thread}-{first // LAPS_PER_ROW}": min(LAPS_PER_ROW, total - first)
        for thread, total in enumerate(totals)
        for first in range(0, total, LAPS_PER_ROW)
    }
    assert {path: row["count"] for path, row in rows.items() if row["count"]} == wanted
    return totals


def check_remains(output, progress):
    for path in output.glob("*.json"):
        harness.strict_json(path.read_bytes())
    if progress.phase() == STARTING and not profiles(output):
        return
    assert len(profiles(output)) == 1
    document = harness.report(output)
    for reported, finished in zip(laps_per_thread(document), progress.finished(), strict=True):
        assert reported - finished in (0, 1)  # a lap ends just before the program counts it
    if progress.phase() != FINALIZING:
        assert document["complete"] == (progress.phase() == FINALIZED)
    if progress.phase() == RECORDING:
        assert harness.rows_by_path(document)["main"]["open"] == 1


@pytest.mark.parametrize("phase", [STARTING, RECORDING, FINALIZING])
def test_a_kill_at_any_instant(program, tmp_path, phase):
    def kill_after(folder, seconds):
        """With None, lets the phase end, and returns how long it took."""
        folder.mkdir()
        progress = Progress(folder)
        with Running(folder, program("kill_grower.c"), progress.path, LAPS) as process:
            start = progress.reach(phase, process)
            if seconds is None:
                seconds = progress.reach(phase + 1, process) - start
            while time.perf_counter() < start + seconds and progress.phase() == phase:
                os.sched_yield()
            process.kill()
            assert (process.wait(), process.stderr.read()) == (KILLED, "")
        check_remains(folder / "out", progress)
        shutil.rmtree(folder)
        return seconds

    # One run that was held up would make most kills come late.
    length = statistics.median(kill_after(tmp_path / "whole", None) for _ in range(5))
    chance = random.Random(phase)
    for number in range(KILLS[phase]):
        kill_after(tmp_path / str(number), length * chance.random())


@pytest.mark.parametrize("components", ["wall_clock", "wall_clock,cpu_util"])
def test_reading_a_running_process(program, tmp_path, components):
    progress = Progress(tmp_path)
    settings = {"TIMEMORY_COMPONENTS": components}
    with Running(tmp_path, program("kill_grower.c"), progress.path, env=settings) as process:
        progress.reach(RECORDING, process)
        wait_until(lambda: all(progress.finished()))
        for _ in range(3):
            before = progress.finished()
            document = harness.report(tmp_path / "out")
            assert not document["complete"]
            for thread, after in enumerate(progress.finished()):
                rows = harness.rows_by_path(document)
                own = [row for path, row in rows.items() if path.startswith(f"main/{thread}-")]
                assert before[thread] <= sum(row["count"] for row in own) <= after + 1
                whole = before[thread] // LAPS_PER_ROW
                assert [row["count"] for row in own[:whole]] == [LAPS_PER_ROW] * whole


@pytest.mark.parametrize("clock", ["auto", "monotonic"])
@pytest.mark.parametrize(("end", "status"), [("kill", KILLED), ("_exit:0", 0)])
def test_a_dead_process_has_true_times_and_open_regions(program, tmp_path, clock, end, status):
    start = time.monotonic()
    done = Steps(program, tmp_path).run(
        f"push:outer push:nap nap:50 pop:nap push:last {end}",
        env={"TIMEMORY_CLOCK": clock},
        status=status,
    )
    elapsed = time.monotonic() - start
    rows = done.rows()
    assert {path: (row["count"], row["open"]) for path, row in rows.items()} == {
        "outer": (0, 1),
        "outer/nap": (1, 0),
        "outer/last": (0, 1),
    }
    assert 0.049 <= rows["outer/nap"]["sum"] <= elapsed
    assert not done.report()["complete"]
    table = harness.timemory("report", done.output).stdout.decode()
    assert "at least" in table
