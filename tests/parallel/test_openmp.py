"""`timemory run --openmp`, with GCC's runtime and with LLVM's."""

import collections
import re

import harness
import pytest
from instrument.building import build, run_hooked
from parallel.mpis import PROGRAMS

pytestmark = pytest.mark.unsanitized("the runtimes are not built with it")
SOURCE = PROGRAMS / "teams.c"
MARKED = ["-DMARKED", *harness.LINK_SHARED]
TASK, BARRIER = "ompt_implicit_task", "ompt_sync_region_barrier"
RUNTIMES = {
    "libgomp": ("gcc", ["-fopenmp"]),
    "libomp": ("clang", ["-fopenmp"]),
    "gcc on libomp": (
        "gcc",
        ["-fopenmp", "-Wl,--no-as-needed", "-l:libomp.so.5", "-Wl,--as-needed"],
    ),
}


@pytest.fixture(params=RUNTIMES)
def runtime(request):
    if request.param != "libgomp" and harness.cached("TIMEMORY_OMPT_HEADER").endswith("NOTFOUND"):
        pytest.skip("it needs libomp-dev")
    return request.param


@pytest.fixture
def teams(runtime, tmp_path_factory):
    compiler, flags = RUNTIMES[runtime]
    return lambda *more: build(tmp_path_factory, compiler, SOURCE, "-w", *flags, *more)


def without_places(done):
    counts = collections.Counter()
    for path, count in done.counts().items():
        counts[re.sub(r"ompt_parallel [^/]*", "P", path)] += count
    return counts


def by_name(done):
    counts = collections.Counter()
    for path, count in without_places(done).items():
        counts[path.split("/")[-1]] += count
    return counts


def region_at(comment):
    line = 1 + SOURCE.read_text().split(f"/* {comment} */")[0].count("\n")
    return f"ompt_parallel teams.c:{line}"


def test_the_last_wait_ends_with_the_region_on_each_thread(teams, run):
    done = run(harness.COMMAND, "run", "--openmp", teams("-g"), "uneven")
    region = region_at("uneven")
    assert done.counts() == {region: 2, f"{region}/{TASK}": 6, f"{region}/{BARRIER}": 6}
    whole = done.rows()[region]["sum"]
    rows = done.report("--by", "thread")["rows"]
    sums = {(row["path"][-1], row["thread"]): row["sum"] for row in rows}
    threads = sorted((sums[TASK, thread], sums[BARRIER, thread]) for thread in range(3))
    assert all(work + wait <= whole for work, wait in threads) and not any(
        row["open"] for row in rows
    )
    assert threads[2][0] >= 0.3 and threads[0][1] > threads[2][1] + 0.1


def test_constructs(teams, run, runtime):
    done = run_hooked(run, ["--openmp"], teams("-g"), "constructs")
    counts = by_name(done)
    expected = {"P": 3, TASK: 9, "ompt_mutex_lock": 3, "ompt_sync_region_taskwait": 1}
    if runtime != "libgomp":
        expected |= {"ompt_task": 5, "ompt_work_loop": 6, "ompt_work_single": 1}
    assert {name: counts[name] for name in expected} == expected
    assert counts["ompt_mutex_critical"] >= 6 and without_places(done)[f"P/{BARRIER}"] == 9
    assert not any(row["open"] for row in done.report()["rows"])


def test_tasks_in_the_last_barrier_are_no_wait(teams, run, runtime):
    if runtime == "libgomp":
        pytest.skip("its tasks are not seen")
    rows = {
        path.split("/")[-1]: row
        for path, row in run(harness.COMMAND, "run", "--openmp", teams("-g"), "late_tasks")
        .rows()
        .items()
    }
    whole = next(row["sum"] for name, row in rows.items() if name.startswith("ompt_parallel"))
    assert rows["ompt_task"]["count"] == 6 and len(rows["ompt_task"]["path"]) == 2
    assert rows["ompt_task"]["sum"] + rows[BARRIER]["sum"] <= 3 * whole


def test_the_waits_of_copyprivate(teams, run, runtime):
    counts = without_places(run(harness.COMMAND, "run", "--openmp", teams("-g"), "copied"))
    assert counts[f"P/{TASK}/{BARRIER}"] == (9 if runtime == "gcc on libomp" else 6)


def test_markers_have_exact_parents(teams, run):
    counts = without_places(run(teams(*MARKED), "parents", env={"TIMEMORY_OPENMP": "on"}))
    below = {"": 100, "/P": 100, f"/P/{TASK}": 300, f"/P/{TASK}/body": 300, f"/P/{BARRIER}": 300}
    assert counts == {
        name + path: count for name in ("even", "odd") for path, count in below.items()
    }


def test_nested_and_serial_regions(teams, run):
    counts = without_places(run(teams(*MARKED), "nested", env={"TIMEMORY_OPENMP": "on"}))
    inner = f"P/{TASK}/outer/P/{TASK}"
    assert (counts[f"{inner}/inner"], counts[f"{inner}/alone"]) == (80, 40)


def test_nested_teams_that_pass_between_threads(teams, run):
    env = {"TIMEMORY_OPENMP": "on", "OMP_WAIT_POLICY": "passive"}
    done = run(teams(*MARKED), "nested_often", env=env)
    assert (without_places(done)[f"P/{TASK}/P/{TASK}/inner"], done.stderr) == (8000, "")


def regions(done):
    counts = {path.split("/")[-1]: count for path, count in done.counts().items()}
    return {name: count for name, count in counts.items() if name.startswith("ompt_parallel")}


def test_regions_that_are_tail_calls(teams, run):
    done = run(harness.COMMAND, "run", "--openmp", teams("-g"), "tail_calls")
    assert regions(done) == {region_at("tail"): 2, region_at("outer"): 1, region_at("inner"): 2}
    assert BARRIER not in done.counts() and not any(row["open"] for row in done.report()["rows"])


def test_without_debug_information_each_region_has_one_row(teams, run, runtime):
    found = regions(run(harness.COMMAND, "run", "--openmp", teams(), "tail_calls"))
    name = "teams+0x" if runtime == "libomp" else "ends_in_region"
    assert list(found.values()) == [2, 1, 2]
    assert next(iter(found)).startswith(f"ompt_parallel {name}")


def test_idle_helper_threads_are_no_work(teams, run, runtime):
    if runtime != "libomp":
        pytest.skip("only Clang's code uses them")
    counts = by_name(run(harness.COMMAND, "run", "--openmp", teams("-g"), "helpers"))
    assert (counts["P"], counts[TASK], counts["ompt_task"]) == (1, 2, 1)


@pytest.mark.parametrize("threads", [2, 4])
def test_teams_on_the_host(teams, run, runtime, threads):
    env = {"KMP_TEAMS_THREAD_LIMIT": threads}
    done = run(harness.COMMAND, "run", "--openmp", teams("-g"), "league", env=env)
    assert regions(done) == {region_at("tail"): 2}
    assert by_name(done)["ompt_teams"] == (0 if runtime == "libgomp" else 2)


def test_the_tool_library(teams, run):
    done = run(teams(*MARKED, "-ltimemory-ompt"), "started")
    assert done.stdout == "1 2 1 0\n"
    assert (by_name(done)["P"], by_name(done)["body"]) == (2, 9)


def test_the_handle_among_a_regions_components(teams, run):
    env = {
        "TIMEMORY_COMPONENTS": "wall_clock, ompt_handle",
        "TIMEMORY_OMPT_COMPONENTS": "cpu_clock",
    }
    done = run(teams(*MARKED), "parents", env=env)
    assert (
        sum(count for path, count in done.counts("cpu_clock").items() if path.endswith(TASK)) == 600
    )
