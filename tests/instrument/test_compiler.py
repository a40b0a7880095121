"""libtimemory-compiler-instrument, with 3.3's settings and output folder."""

import subprocess

import harness
import pytest
from instrument.building import MECHANISMS, PROGRAMS, SHARED, build, needs_adapter, preloads, totals

pytestmark = [needs_adapter, preloads]

LIBRARY = harness.LIB / "libtimemory-compiler-instrument.so"
LINK = [f"-L{harness.LIB}", "-ltimemory-compiler-instrument", f"-Wl,-rpath,{harness.LIB}"]
LINKED = [*MECHANISMS["hooks"], *LINK]
FOLDER = "timemory-compiler-instrumentation-output"


@pytest.fixture
def solver(tmp_path_factory):
    return build(tmp_path_factory, "gcc", "solver.cpp", *LINKED)


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_defaults(tmp_path_factory, run, tmp_path, compiler):
    program = build(tmp_path_factory, compiler, "solver.cpp", *LINKED)
    done = run(program, env={"TIMEMORY_OUTPUT_PATH": None, "TIMEMORY_COUT_OUTPUT": None})
    assert (done.stdout, done.stderr) == ("3 1 \n", "")
    done.output = tmp_path / FOLDER
    assert done.counts()["main/solver::large()/solver::small(int)"] == 10
    assert "solver::large()" in (done.output / "wall.txt").read_text()


def test_its_own_variables(solver, run, tmp_path):
    settings = {"OUTPUT_PATH": "mine", "COMPONENTS": "cpu_clock", "MAX_DEPTH": 1}
    done = run(solver, env={f"TIMEMORY_COMPILER_{name}": value for name, value in settings.items()})
    done.output = tmp_path / "mine"
    assert (done.output / "compiler-cpu.txt").exists() and not (tmp_path / "out").exists()
    assert done.counts("cpu_clock")["main"] == 1 and done.counts() == {}
    assert "solver::small(int)" not in totals(done)


def test_global_components_and_being_disabled(solver, run, tmp_path):
    assert run(solver, env={"TIMEMORY_COMPILER_ENABLED": "off"}).stdout == "3 1 \n"
    assert list(tmp_path.iterdir()) == []
    assert (
        run(solver, env={"TIMEMORY_GLOBAL_COMPONENTS": "peak_rss"}).counts("peak_rss")["main"] == 1
    )


def test_throttling(tmp_path_factory, run):
    program = build(tmp_path_factory, "gcc", "hot.c", *LINKED)
    done = run(program, "alone")
    assert 1000 <= totals(done)["tiny"] < 2000 and totals(done)["slow"] == 40
    assert done.report()["switched_off"][0]["reason"] == "throttle"
    done = run(program, "alone", env={"TIMEMORY_COMPILER_THROTTLE_COUNT": 5000})
    assert 5000 <= totals(done)["tiny"] < 6000
    assert totals(run(program, "alone", env={"TIMEMORY_COMPILER_BUDGET": "off"}))["tiny"] == 2000000


def test_an_instrumented_library_in_a_plain_program(tmp_path_factory, run):
    plugin = build(
        tmp_path_factory, "gcc", "plugin.c", *SHARED, *MECHANISMS["hooks"], name="libplugin.so"
    )
    program = build(tmp_path_factory, "gcc", "solver.cpp", "-g")
    done = run(program, plugin, env={"LD_PRELOAD": LIBRARY})
    assert done.counts() == dict.fromkeys(
        ["plugin_start", "plugin_work", "plugin_work/plugin_helper"], 2
    )


@pytest.mark.parametrize("mechanism", ["pad", "sled"])
def test_pads_and_sleds(tmp_path_factory, run, mechanism):
    program = build(
        tmp_path_factory, "clang", "control_flow.c", "-rdynamic", *MECHANISMS[mechanism]
    )
    assert totals(run(program, "tail_call", env={"LD_PRELOAD": LIBRARY}))["f_tail"] == 1000


def test_under_timemory_run_each_call_counts_once(solver, run):
    done = run(harness.COMMAND, "run", "--functions=solver::", solver)
    assert totals(done)["solver::large()"] == 10 and "main" not in totals(done)


@harness.needs_fortran
def test_fortran(run, tmp_path):
    subprocess.run(
        [harness.FORTRAN, PROGRAMS / "sums.f90", "-o", "sums", *LINKED], cwd=tmp_path, check=True
    )
    done = run(tmp_path / "sums")
    assert done.stdout == "220\n"
    assert done.counts() == {"main": 1, "main/MAIN__": 1, "main/MAIN__/__sums_MOD_total": 10}
