"""The settings by which timemory starts and ends MPI, and MPI starts timemory."""

import harness
import pytest
from parallel.mpis import MPICH, PROGRAMS, each_mpi, under

pytestmark = pytest.mark.single_threaded


@pytest.fixture
def steps(mpi, compiled, tmp_path):
    def run(text, ranks=1, **settings):
        program = mpi.build(compiled, PROGRAMS / "settings.c")
        env = harness.variables(settings)
        return mpi.run(tmp_path, ranks, program, *text.split(), env=env)

    return run


@each_mpi
def test_timemory_starts_and_ends_mpi_and_the_program_may_too(steps):
    done = steps(
        "show init show MPI_Init_thread finalize show MPI_Finalize",
        MPI_INIT="on",
        MPI_FINALIZE="on",
    )
    assert done.stdout.splitlines() == ["none", "multiple", "provided multiple", "ended"]


@under(MPICH)
@pytest.mark.unsanitized("the test above runs the same code")
@pytest.mark.parametrize(
    ("settings", "level"),
    [
        ({"MPI_THREAD_TYPE": "Serialized"}, "serialized"),
        ({"MPI_THREAD_TYPE": "funneled", "MPI_THREAD": "off"}, "single"),
        ({"MPI_THREAD_TYPE": "many"}, "multiple"),
    ],
)
def test_thread_level(steps, settings, level):
    done = steps("init show MPI_Finalize", MPI_INIT="on", **settings)
    assert done.stdout == f"{level}\n"
    assert ("'many' is not single, funneled" in done.stderr) == (level == "multiple")


@under(MPICH)
@pytest.mark.unsanitized("it adds nothing to check")
def test_by_default_neither_starts_or_ends_the_other(steps):
    assert steps("MPI_Init ask MPI_Finalize").stdout == "not initialized\n"
    assert steps("init show MPI_Init finalize show MPI_Finalize").stdout == "none\nsingle\n"


@under(MPICH)
@pytest.mark.unsanitized("it adds nothing to check")
def test_mpi_init_initializes_timemory(steps):
    done = steps("ask MPI_Init ask MPI_Finalize", USE_MPI_INIT="on")
    assert done.stdout == "not initialized\ninitialized\n"
    done = steps("MPI_Init ask MPI_Finalize", USE_MPI_INIT="on", LIBRARY_CTOR="off")
    assert done.stdout == "not initialized\n"
