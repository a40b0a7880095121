"""Against the real libraries and google-pprof."""

import os
import re
import shutil
import struct
import subprocess

import harness
import pytest

pytestmark = [
    pytest.mark.skipif(not shutil.which("google-pprof"), reason="it needs google-perftools"),
    pytest.mark.unsanitized("it has its own allocator and signal handling"),
]

CPU = "gperftools_cpu_profiler"
HEAP = "gperftools_heap_profiler"
TCMALLOC = "libtcmalloc.so.4"


def files(done):
    """gperftools' files, with PID for any process id."""
    return sorted(re.sub(r"-\d+", "-PID", path.name) for path in done.output.glob("*gperftools*"))


def samples(path):
    """How many a CPU profile has. It must end properly, with one list of mappings."""
    data, at, total = path.read_bytes(), 40, 0
    while (record := struct.unpack_from("3Q", data, at)) != (0, 1, 0):
        total += record[0]
        at += 16 + 8 * record[1]
    assert data[at + 24 :].count(b"[stack]") == 1
    return total


@pytest.mark.parametrize(
    "work, env", [("+b hot -b", {}), ("thread [ +b hot -b ]", {"CPUPROFILE_PER_THREAD_TIMERS": 1})]
)
def test_pprof_names_the_hot_function_beside_our_own_sampler(play, program, work, env):
    done = play(CPU, f"+a {work} -a other", TIMEMORY_SAMPLE=100, **env)
    assert files(done) == [f"{CPU}_0.dat"] and done.counts() == {"a": 1, "a/b": 1}
    command = ["google-pprof", "--text", program("steps.c"), done.output / f"{CPU}_0.dat"]
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.search(r"(100|[5-9]\d)\.\d% hot_function", table) and "other_function" not in table
    assert any(row["component"] == "sampled_cpu" for row in done.report()["rows"])


def test_a_fork_leaves_whole_files_for_both(play):
    done = play(CPU, "+a hot fork [ -a +c hot ] hot")
    assert files(done) == [f"{CPU}_0-PID.dat", f"{CPU}_0.dat", f"{CPU}_1.dat"]
    assert all(samples(path) > 0 for path in done.output.glob("*.dat"))


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_strangers_link_is_not_handed_to_gperftools(play, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out").chmod(0o777)
    (tmp_path / f"out/{CPU}_0.dat").symlink_to("../victim")
    os.lchown(tmp_path / f"out/{CPU}_0.dat", 65534, 65534)
    assert "Permission denied" in play(CPU, "+a -a").stderr and not (tmp_path / "victim").exists()


def test_ranks_and_prefixes_name_the_files(play):
    rank = {"OMPI_COMM_WORLD_RANK": 1, "OMPI_COMM_WORLD_SIZE": 2}
    done = play(CPU, "+a -a", TIMEMORY_OUTPUT_PREFIX="x-", **rank)
    assert files(done) == [f"x-{CPU}_0-PID.dat"]


def test_regions_without_samples_share_a_file(play):
    assert files(play(CPU, "+a -a " * 20, CPUPROFILE_FREQUENCY=1)) == [f"{CPU}_0.dat"]


def test_the_timer_does_not_reach_the_next_program(play):
    assert samples(play(CPU, "+a hot exec").output / f"{CPU}_0.dat") > 0


def test_a_wrapped_exec_starts_no_timer(play):
    assert not files(play(CPU, "exec", TIMEMORY_WRAP="execl"))


def test_no_thread_starts_the_timer_until_an_exec_has_failed(play):
    done = play(CPU, "+a -a fail_exec thread [ +b -b ] +c hot -c")
    assert "another thread calls exec" in done.stderr and "an exec has failed" in done.stderr
    assert sum(samples(path) for path in done.output.glob("*.dat")) > 0


def test_the_next_program_keeps_the_earlier_files(play):
    done = play(CPU, "+a hot become +b -b")
    assert files(done) == [f"{CPU}_0.dat", f"{CPU}_1.dat"]
    assert samples(done.output / f"{CPU}_0.dat") > 0


def test_the_programs_own_profile_is_left_alone(play, tmp_path):
    done = play(CPU, "+a -a hot", CPUPROFILE="own", LD_PRELOAD="libprofiler.so.0")
    assert "running already" in done.stderr and not files(done) and samples(tmp_path / "own") > 0


def test_the_programs_own_signal_is_left_alone(play):
    done = play(CPU, "take_sigprof +a -a")
    assert "needs SIGPROF" in done.stderr and not files(done)


def test_a_listing_starts_no_profiler(tmp_path):
    listing = harness.timemory("avail", cwd=tmp_path, env={"CPUPROFILE": "own"}).stdout.decode()
    assert re.search(rf"{CPU}\W+true", listing) and not list(tmp_path.iterdir())


def test_the_heap_profile_is_exact(play):
    done = play(HEAP, "allocate +a +b allocate -b -a allocate", LD_PRELOAD=TCMALLOC)
    assert files(done) == [f"{HEAP}.dat.0001.heap"]
    heading = (done.output / files(done)[0]).read_text().splitlines()[0]
    assert re.findall(r"\d+", heading) == ["3", "300000", "3", "300000"]


def test_a_child_has_its_own_heap_profile(play):
    done = play(HEAP, "+a fork [ +c allocate -c ] -a", LD_PRELOAD=TCMALLOC)
    assert files(done) == [
        f"{HEAP}-PID.dat.0002.heap",
        f"{HEAP}.dat.0001.heap",
        f"{HEAP}.dat.0002.heap",
    ]


@pytest.mark.parametrize("late", ["", TCMALLOC])
def test_a_heap_profiler_that_would_see_nothing_says_so(play, late):
    done = play(HEAP, f"{late} +a allocate -a")
    (notice,) = done.stderr.splitlines()
    assert f"LD_PRELOAD={TCMALLOC}" in notice and not files(done) and done.counts() == {"a": 1}
