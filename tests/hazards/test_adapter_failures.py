"""Failures of memory and of the disk under MPI, OpenMP, counters, the simulated GPU and Python."""

import re
from collections import Counter

import harness
import pytest
from counters import support
from gpu import gpus
from hazards.failures import ADAPTERS, DISK, MEMORY, by_label, recorded, settings
from instrument.building import build
from parallel.mpis import OPEN_MPI, PROGRAMS, under
from python.pythons import INTERPRETERS, parameters

pytestmark = pytest.mark.unsanitized("a sanitizer replaces the same functions")
each_kind = pytest.mark.parametrize("kind", [ADAPTERS, MEMORY], ids=["adapter", "library"])


def laps(done):
    """An OpenMP region that could not be named has its laps under a plainer name."""
    counts = Counter()
    for (component, label), count in by_label(recorded(done)).items():
        counts[component, re.sub("^ompt_parallel .*", "ompt_parallel", label)] += count
    return counts


def check(attempts, wanted):
    """The program notices nothing, no lap is invented, and none is lost without a warning."""
    clean = next(attempts)
    whole = laps(clean)
    assert clean.status == 0 and any(wanted in key for key in whole), clean.stderr
    for done in attempts:
        assert (done.status, done.stdout) == (0, clean.stdout)
        found = laps(done)
        assert found == whole or "timemory: " in done.stderr, whole - found
        assert {label for _, label in found - whole} <= {"(overflow)", "(dropped records)"}


@under(OPEN_MPI)
@pytest.mark.parametrize(
    "kind, rank, detail",
    [(ADAPTERS, 0, 256), (ADAPTERS, 1, 256), (MEMORY, 0, 1), (MEMORY, 1, 1), (DISK, 0, 256)],
)
def test_one_rank_holds_up_no_other(each_failure, mpi, compiled, kind, rank, detail):
    """The launch has a time limit, which gives a status. Past RANK_DETAIL, ranks are summarized."""
    ranks = mpi.build(compiled, PROGRAMS / "ranks.c")
    command = mpi.command((2, ranks, "uneven", "MPI_Finalize", "late"))
    # Without memory at the start, a rank may miss the merge. No other failure makes anyone wait.
    env = settings(RANK_DETAIL=detail, MPI_TIMEOUT=1 if kind == MEMORY else 1000)
    env = mpi.environment({**env, "FAILING_RANK": rank})
    check(each_failure(kind, *command, env=env, most=2), "uneven")


@each_kind
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_openmp(each_failure, tmp_path_factory, compiler, kind):
    if compiler == "clang" and harness.cached("TIMEMORY_OMPT_HEADER").endswith("NOTFOUND"):
        pytest.skip("it needs libomp-dev")
    flags = ["-w", "-fopenmp", "-DMARKED", *harness.LINK_SHARED]
    teams = build(tmp_path_factory, compiler, PROGRAMS / "teams.c", *flags)
    env = {**settings(OPENMP="on"), "OMP_WAIT_POLICY": "passive"}
    check(each_failure(kind, teams, "constructs", env=env, most=8), "ompt_implicit_task")


@each_kind
@pytest.mark.parametrize("component", ["perf_event", "papi_vector"])
def test_counters(each_failure, compiled, component, kind):
    support.require("page-faults" if component == "perf_event" else "perf::PAGE-FAULTS")
    work = compiled(support.WORK, *(support.WITH_SDE or ((), tuple(harness.LINK_SHARED))))
    env = settings(PERF_EVENTS="faults", PAPI_EVENTS="perf::PAGE-FAULTS")
    env["TIMEMORY_COMPONENTS"] = f"wall_clock,{component}"
    check(each_failure(kind, work, "nested", env=env, most=6), component)


GPU_CASES = {
    "cuda_event": ("events.c", [], "marks"),
    "cuda_memory": ("device_memory.c", [], "steps"),
    "cupti_activity": ("activity.c", [], "mixed"),
    "cupti_counters": ("counted.c", ["-pthread"], "nested"),
    "cupti_pcsampling": ("counted.c", ["-pthread"], "nested"),
}


@each_kind
@pytest.mark.parametrize("component", GPU_CASES)
def test_the_simulated_gpu(each_failure, compiled, component, kind):
    gpus.require_stand_ins()
    name, flags, scenario = GPU_CASES[component]
    link = (*gpus.LINK_SIMULATED, *harness.LINK_SHARED)
    host = compiled(gpus.HERE / "programs" / name, (*gpus.INCLUDES, *flags), link)
    env = settings(COMPONENTS=f"wall_clock,{component}", CUPTI_METRICS="dram__bytes.sum")
    env |= {**gpus.SIMULATED, "SIM_ANY_METRIC": 1}
    if component == "cuda_memory":
        env |= settings(GPU="on", MALLOC="on")
    check(each_failure(kind, host, scenario, env=env, most=8), component)


SCRIPT = """
import timemory
from timemory.profiler import profile
from timemory.util import marker

def descend(depth):
    return depth and 1 + descend(depth - 1)

@marker(["wall_clock", "peak_rss"])
def marked():
    with profile(["wall_clock"]):
        return descend(100)

with marker(["wall_clock"], key="outer"):
    print(marked())
"""


@each_kind
@pytest.mark.parametrize("interpreter", parameters(INTERPRETERS[:1]))
def test_python(each_failure, interpreter, kind):
    env = interpreter.environment(settings())
    check(each_failure(kind, interpreter.executable, "-Sc", SCRIPT, env=env, most=5), "peak_rss")
