"""TIMEMORY_WRAP: which functions a list names, and what becomes of their calls."""

import harness
import pytest

STORE = {"store_open", "store_read1", "store_read2"}
REFINE = {"mesh::refine(int)", "mesh::refine(int, double)"}
SIZE = "mesh::grid::size() const"
NAME = "mesh::grid::name[abi:cxx11]() const"
LIFE = {"mesh::grid::grid()", "mesh::grid::~grid()"}


@pytest.fixture
def named(program):
    library = program("named_library.cpp", ["-shared", "-fPIC"], [])
    return program("named.cpp", link=[str(library), *harness.LINK_SHARED])


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("store_open", {"store_open"}),
        ("store_*", STORE),
        ("store_read?", {"store_read1", "store_read2"}),
        ("store_read[2-9],*e_open", {"store_read2", "store_open"}),
        ("store_read[!2]", {"store_read1"}),
        (" 'store_open';\r\nstore_read1:store_read2, ,store_open", STORE),
        ("mesh::refine", REFINE),
        ("mesh::refine(int, double),store_open()", REFINE | {"store_open"}),
        ("_ZN4mesh6refineEi", {"mesh::refine(int)"}),
        ("mesh::grid::size mesh::grid::name", {SIZE, NAME}),
        ("mesh::grid::grid,mesh::grid::~grid", LIFE),
        ("mesh::*", REFINE | LIFE | {SIZE, NAME}),
    ],
)
def test_names(named, run, names, expected):
    done = run(named, "everything", env={"TIMEMORY_WRAP": names})
    assert done.stderr == ""
    assert done.counts() == dict.fromkeys(expected, 1)


@pytest.mark.parametrize("name", ["store_opne", "store_options", "mesh", "H5D*"])
def test_name_that_matches_nothing_is_reported(named, run, name):
    done = run(named, "everything", env={"TIMEMORY_WRAP": f"{name},store_open"})
    assert [f"'{name}' was not wrapped" in line for line in done.stderr.splitlines()] == [True]
    assert done.counts() == {"store_open": 1}


def test_calls_share_the_tree_with_markers(named, run):
    done = run(named, "among_markers", env={"TIMEMORY_WRAP": "store_wait,store_open"})
    assert done.counts() == {
        "outer": 1,
        "outer/store_wait": 1,
        "outer/store_wait/callback": 2,
        "outer/store_open": 1,
    }
    rows = done.rows()
    assert 0.03 <= rows["outer/store_wait"]["sum"] <= rows["outer"]["sum"]


def test_calls_measure_the_chosen_components(named, run):
    settings = {"TIMEMORY_WRAP": "store_wait", "TIMEMORY_COMPONENTS": "wall_clock,thread_cpu_clock"}
    done = run(named, "among_markers", env=settings)
    row = "outer/store_wait"
    assert done.rows("thread_cpu_clock")[row]["sum"] < done.rows()[row]["sum"] - 0.02


def test_program_adds_names_as_it_runs(named, run):
    assert run(named, "set_by_the_program").counts() == {
        "first": 1,
        "store_open": 2,
        "store_read1": 1,
    }


def test_config_file_names_functions(named, run, tmp_path):
    (tmp_path / "wrap.cfg").write_text("TIMEMORY_WRAP = store_wait, mesh::*\r\n")
    done = run(named, "among_markers", env={"TIMEMORY_CONFIG_FILE": "wrap.cfg"})
    assert done.counts()["outer/store_wait"] == 1


def test_functions_that_return_twice_are_declined(named, run):
    done = run(named, "returning_twice", env={"TIMEMORY_WRAP": "setjmp,vfork,store_open"})
    assert sorted(done.stderr.splitlines()) == [
        "timemory: setjmp is not wrapped: it returns twice",
        "timemory: vfork is not wrapped: it returns twice",
    ]
    assert done.counts() == {"store_open": 1}


def test_disabled_library_wraps_nothing(named, run):
    done = run(named, "everything", env={"TIMEMORY_WRAP": "store_*,no", "TIMEMORY_ENABLED": "off"})
    assert (done.stderr, done.output.exists()) == ("", False)


@pytest.mark.unsanitized("preloads the library")
def test_blas(program, run, tmp_path):
    blas = program("blas.c", link=["-lblas"])
    done = run(harness.COMMAND, "run", "-o", "out", "--wrap", "dgemm_,cblas_dnrm2", blas)
    assert done.stdout == run(blas).stdout != ""
    assert done.counts() == {"dgemm_": 50, "cblas_dnrm2": 50}
