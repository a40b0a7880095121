"""Timelines of ranks and of OpenMP teams."""

import harness
import pytest
from instrument.building import build
from parallel.mpis import OPEN_MPI, PROGRAMS, each_mpi, under
from record.timelines import parse_perfetto, process_of, processes_of

pytestmark = pytest.mark.single_threaded


@pytest.fixture
def steps(mpi, compiled, tmp_path):
    def run(text, **settings):
        env = harness.variables(settings)
        program = mpi.build(compiled, PROGRAMS / "ranks.c")
        return mpi.run(tmp_path, 2, program, *text.split(), env=env)

    return run


def counts(processes):
    return {process.name: process.counts() for process in processes}


@each_mpi
def test_the_merged_file_has_each_rank_on_one_axis(steps):
    done = steps("uneven MPI_Barrier after MPI_Finalize", COMPONENTS="perfetto_trace")
    (merged,) = done.output.glob("runs/*/*.tim")
    ranks = processes_of(merged)
    assert counts(ranks) == {
        "rank 0: ranks": {"uneven": 1, "after": 1},
        "rank 1: ranks": {"uneven": 2, "after": 1},
    }
    arrived, left = ([rank.laps()[index] for rank in ranks] for index in (-2, -1))
    assert max(lap.end for lap in arrived) < min(lap.begin for lap in left) + 20_000
    (written,) = done.output.glob("*.pftrace")
    assert counts(parse_perfetto(written.read_bytes()).values()) == counts(ranks)


@under(OPEN_MPI)
def test_laps_after_the_merge_are_there_once(steps):
    done = steps("early MPI_Finalize 1:late", TRACE="on")
    assert counts(processes_of(done.output)) == {
        "rank 0: ranks": {"early": 1},
        "rank 1: ranks": {"early": 1, "late": 1},
    }


@under(OPEN_MPI)
def test_no_summary_takes_the_place_of_timelines(steps):
    done = steps("uneven MPI_Finalize", TRACE="on", RANK_DETAIL=1)
    assert done.stderr.count("cannot be summarized") == 1
    assert [rank.counts() for rank in processes_of(done.output)] == [{"uneven": 1}, {"uneven": 2}]


@pytest.mark.unsanitized("the runtime is not built with it")
def test_a_workers_last_wait_is_on_its_own_track(tmp_path_factory, run):
    flags = ["-w", "-fno-optimize-sibling-calls", "-fopenmp"]
    teams = build(tmp_path_factory, "gcc", PROGRAMS / "teams.c", *flags)
    done = run(harness.COMMAND, "run", "--openmp", "--trace", teams, "uneven")
    process = process_of(done.output)
    assert process.counts() == done.laps_by_label()
    assert [name for name, _ in process.threads] == ["thread 0", "thread 1", "thread 2"]
    region = process.laps()[0]
    for worker in ("thread 1", "thread 2"):
        task, wait = process.laps(worker)[:2]
        assert (task.name, wait.name) == ("ompt_implicit_task", "ompt_sync_region_barrier")
        assert region.begin < task.begin < task.end <= wait.begin <= wait.end <= region.end
