"""A merged file and a summary say what the ranks' own files say. No MPI is needed for that."""

import json
import os
import pty
import random
import struct
import subprocess

import harness
import pytest

RANKS = 7
STORED = harness.REPOSITORY / "tests/profile/fixtures/v1-ranks"
WITH_HEAP = {"TIMEMORY_COMPONENTS": "wall_clock, cpu_util, peak_rss", "TIMEMORY_MALLOC": "on"}


def task(rank, size=RANKS):
    return {
        "SLURM_JOB_ID": 1,
        "SLURM_STEP_ID": 0,
        "SLURM_STEP_NUM_TASKS": size,
        "SLURM_PROCID": rank,
    }


@pytest.fixture
def job(program, run):
    settings = {} if harness.SANITIZER else WITH_HEAP
    for rank in range(RANKS):
        done = run(program("varied.c"), "job", rank, env={**task(rank), **settings})
    files = done.output.glob("runs/*/*.tim")
    return done, sorted(files, key=lambda path: struct.unpack_from("=i", path.read_bytes(), 36))


@pytest.fixture
def fold(program, run, tmp_path):
    tool = program(
        "fold.c", [f"-I{harness.REPOSITORY / 'src'}"], [harness.BUILD / "src/libtim-tools.a"]
    )

    def folded(files, summarizes):
        run(tool, "merged.tim", int(summarizes), *files, env={"ASAN_OPTIONS": "detect_leaks=0"})
        return tmp_path / "merged.tim"

    return folded


def test_the_merged_file_gives_the_same_reports(job, fold):
    done, files = job
    merged = fold(files, False)
    for options in ([], ["--by", "thread"], ["--by", "rank"]):
        assert harness.report(merged, *options) == done.report(*options)
    assert harness.report(merged, done.output)["rows"] != done.report()["rows"]  # never offered


def test_the_summary_gives_the_same_figures(job, fold):
    done, files = job
    summary, whole = harness.report(fold(files, True)), done.report()
    assert (summary["processes"], summary["ranks"]) == (RANKS, RANKS)
    assert summary["overhead_percent"] == pytest.approx(whole["overhead_percent"])
    for row, expected in zip(summary["rows"], whole["rows"], strict=True):
        for key, value in expected.items():
            is_near = isinstance(value, float | dict)
            tolerance = 0.02 if key in ("p50", "p90", "p99") else 1e-9
            assert row[key] == (pytest.approx(value, rel=tolerance) if is_near else value), (
                row,
                key,
            )


def test_imbalance_agrees_with_the_rows_of_each_rank(job):
    done, _ = job
    each = done.report("--by", "rank")["rows"]

    def key(row):
        return row["path"], row["component"], row.get("value")

    for row in done.report()["rows"]:
        sums = {one["rank"]: one["sum"] for one in each if key(one) == key(row) and one["threads"]}
        expected = {"count": len(sums), "min": min(sums.values()), "max": max(sums.values())}
        expected |= {
            "mean": sum(sums.values()) / len(sums),
            "slowest_rank": max(sums, key=sums.get),
        }
        assert row["ranks"] == pytest.approx(expected), row


@pytest.mark.single_threaded
@pytest.mark.parametrize("name", ["detailed", "summary"])
def test_damage_never_crashes(tmp_path, name):
    original = (STORED / f"{name}.tim").read_bytes()
    chance = random.Random(7)
    for case in range(60):
        data = bytearray(original)
        struct.pack_into("=Q", data, 128 + 16 + 104, 0)  # the first image's checksum
        for _ in range(chance.choice([1, 8])):
            data[chance.randrange(128, min(len(data), 6000))] = chance.choice([0, 1, 0x7F, 0xFF])
        (tmp_path / "damaged.tim").write_bytes(data[: len(data) // 2] if case == 0 else data)
        done = harness.timemory("report", tmp_path / "damaged.tim")
        assert done.returncode == 2 if case == 0 else done.returncode in (0, 2), done.stderr


@pytest.mark.unsanitized("it only repeats reading")
def test_many_files_show_progress_on_a_terminal(program, run, tmp_path):
    (original,) = run(program("varied.c"), "job", 0, env=task(0)).output.glob("runs/*/*.tim")
    data = bytearray(original.read_bytes())
    (tmp_path / "many").mkdir()
    for rank in range(2000):
        struct.pack_into("=ii", data, 32, rank + 1, rank)
        (tmp_path / "many" / f"{rank}.tim").write_bytes(data)
    ours, theirs = pty.openpty()
    command = [harness.COMMAND, "report", "--format", "json", tmp_path / "many"]
    done = subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=theirs,
        check=True,
        env={"LD_PRELOAD": racing_clock(program)},
    )
    assert json.loads(done.stdout)["ranks"] == 2000
    os.close(theirs)
    shown = os.read(ours, 4096)
    os.close(ours)
    assert b"] reading, " in shown and b" of 2000" in shown


def racing_clock(program):
    return program("racing_clock.c", ["-shared", "-fPIC"], [])


@pytest.mark.parametrize(
    "variables",
    [
        lambda rank, job: {"FLUX_TASK_RANK": rank, "FLUX_JOB_SIZE": 2, "FLUX_JOB_ID": job},
        lambda rank, job: {"PMI_RANK": rank, "PMI_SIZE": 2, "PALS_APID": job},
        lambda rank, job: {**task(rank, 2), "SLURM_STEP_ID": job},
    ],
    ids=["flux", "pals", "srun"],
)
def test_launchers_name_the_rank_and_the_run(program, run, variables):
    for job in (1, 2):
        for rank in (1, 0):
            done = run(program("varied.c"), "job", rank, env=variables(rank, job))
    assert len(list(done.output.glob("runs/[!.]*"))) == 2
    assert done.rows()["main/odd"]["ranks"]["slowest_rank"] == 1


def test_cpu_affinity_pins_threads_in_turn(program, run):
    allowed = sorted(os.sched_getaffinity(0))
    done = run(program("varied.c"), "pinned", env={"TIMEMORY_CPU_AFFINITY": "on"})
    assert done.stdout == f"1 {allowed[0]}\n1 {allowed[1 % len(allowed)]}\n"


def test_without_stack_clearing_a_region_stays_open(program, run):
    row = run(program("varied.c"), "left_open", env={"TIMEMORY_STACK_CLEARING": "off"}).rows()[
        "open"
    ]
    assert (row["count"], row["open"]) == (0, 1)
