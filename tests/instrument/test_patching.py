"""Which functions `timemory run --functions` takes, and what it says of the others."""

import shutil
import subprocess

import harness
import pytest
from instrument.building import (
    MECHANISMS,
    SHARED,
    build,
    listing,
    needs_adapter,
    preloads,
    run_hooked,
    totals,
)

pytestmark = [needs_adapter, preloads]

ALL = ["--budget", "off"]
SOLVER = {
    "main": 1,
    "main/solver::large()": 10,
    "main/solver::large()/solver::small(int)": 10,
    "main/solver::large()/solver::looping()": 10,
    "main/solver::large()/solver::indirect(void (*)(int))": 10,
    "main/solver::large()/solver::indirect(void (*)(int))/solver::small(int)": 10,
}


@pytest.fixture
def solver(tmp_path_factory):
    return build(tmp_path_factory, "gcc", "solver.cpp", "-g")


def test_hard_entries_are_moved_or_declined_with_the_reason(tmp_path_factory, run):
    program = build(tmp_path_factory, "gcc", "entries.c")
    done = run_hooked(run, [*ALL, "--functions=^f_", "--list"], program, "call_each")
    assert listing(done) == {
        "f_loops_into_prologue": "a jump leads into its first instructions",
        "f_loops_to_entry": "a loop leads back to its entry, and would count as calls",
        "f_entered_midway": "a jump leads into its first instructions",
        "f_wants_return_address": "it uses its own return address",
        "f_holds_data": "it holds data, or instructions that are not known",
        "f_spills_rbx": "it uses rbx against the standard convention",
        "f_shifts_stack": "it switches stacks",
    } | dict.fromkeys(
        [
            "f_jumps_midway",
            "f_reads_datum",
            "f_branches_first",
            "f_jumps_first",
            "f_faults_in_prologue",
        ],
        "moved",
    )
    assert "5 of 12 functions taken" in done.stderr
    assert done.counts() == dict.fromkeys(
        [
            "f_jumps_midway",
            "f_reads_datum",
            "f_branches_first",
            "f_jumps_first",
            "f_jumps_first/f_reads_datum",
        ],
        100,
    )


def test_a_thread_inside_the_bytes_keeps_them_unpatched(tmp_path_factory, run):
    program = build(tmp_path_factory, "gcc", "entries.c")
    done = run(harness.COMMAND, "run", "--", program, "thread_in_prologue")
    assert "other threads may be running them" in done.stderr
    assert totals(done)["f_reads_datum"] == 200  # one instruction, so it can be replaced at once
    assert "f_faults_in_prologue" not in totals(done)


@pytest.mark.parametrize("flags", [["-no-pie", "-fno-pie"], ["-fcf-protection"], ["-O0"]], ids=str)
def test_kinds_of_executable(tmp_path_factory, run, flags):
    program = build(tmp_path_factory, "gcc", "solver.cpp", *flags)
    assert run_hooked(run, [*ALL, "--functions=^(main|solver::)"], program).counts() == SOLVER


def test_one_tree_with_markers_and_wrapped_calls(solver, run):
    options = [*ALL, "--functions=^main$|large", "--wrap", "printf"]
    counts = run_hooked(run, options, solver, env={"MARKER": "marked"}).counts()
    assert counts["main/marked/solver::large()"] == 10
    assert counts["main/marked/printf"] == 1


def test_exclusion_and_components(solver, run):
    done = run_hooked(
        run, ["--functions=solver::", "--exclude", "small|looping", "-c", "cpu_clock"], solver
    )
    assert done.counts("cpu_clock") == {
        "solver::large()": 10,
        "solver::large()/solver::indirect(void (*)(int))": 10,
    }


@pytest.mark.parametrize("mechanism", ["moved", "pad", "hooks"])
def test_a_library_that_is_loaded_twice(solver, tmp_path_factory, run, mechanism):
    plugin = build(
        tmp_path_factory, "gcc", "plugin.c", *SHARED, *MECHANISMS[mechanism], name="libplugin.so"
    )
    done = run_hooked(
        run, [*ALL, "--functions=^plugin_", "--libraries", "libplugin"], solver, plugin
    )
    assert done.counts() == dict.fromkeys(
        ["plugin_start", "plugin_work", "plugin_work/plugin_helper"], 2
    )


def test_a_stripped_program_and_its_debug_file(solver, run, tmp_path):
    program = shutil.copy(solver, tmp_path / "stripped")
    subprocess.run(["objcopy", "--only-keep-debug", program, "names"], cwd=tmp_path, check=True)
    subprocess.run(["strip", program], check=True)
    found = totals(run_hooked(run, [*ALL, "--functions"], program))
    assert all(name.startswith("stripped+0x") for name in found) and 20 in found.values()
    subprocess.run(["objcopy", "--add-gnu-debuglink=names", program], cwd=tmp_path, check=True)
    assert run_hooked(run, [*ALL, "--functions=^(main|solver::)"], program).counts() == SOLVER


def test_every_library_may_be_asked_for(solver, run):
    done = run_hooked(run, ["--libraries", ".", "--list"], solver)
    assert "all declined: it is part of the C library" in done.stderr
    assert totals(done)["solver::large()"] == 10


@pytest.mark.parametrize(
    ("symbol", "system"),
    [
        ("caml_start_program", "OCaml"),
        ("_ZN2v87Isolate10GetCurrentEv", "V8"),
        ("JVM_FillInStackTrace", "Java"),
        ("luaJIT_setmode", "LuaJIT"),
        ("PyInit__greenlet", "greenlet"),
        ("rb_gc_mark", "Ruby"),
    ],
)
def test_a_run_time_system_that_reads_its_stacks_is_declined(
    solver, tmp_path_factory, run, symbol, system
):
    flags = [*SHARED, "-s", f"-Dplugin_goodbye={symbol}"]
    plugin = build(tmp_path_factory, "gcc", "plugin.c", *flags, name="libplugin.so")
    done = run_hooked(run, [*ALL, "--libraries", "libplugin"], solver, plugin)
    assert system in done.stderr
    assert "main" in totals(done) and "plugin_work" not in totals(done)


def test_the_programs_own_regular_expressions_are_left_alone(tmp_path_factory, run):
    program = build(tmp_path_factory, "gcc", "own_regex.c", "-rdynamic")
    assert run_hooked(run, ["--functions=^(main|reg)"], program).counts() == {"main": 1}


def test_nothing_matches(solver, run):
    assert "no function was taken" in run_hooked(run, ["--functions=absent"], solver).stderr
    assert "no function was taken" not in run_hooked(run, ["--functions=large"], solver).stderr


@pytest.mark.parametrize("option", ["--functions=(", "--libraries=[", "--exclude=a{2,1}"])
def test_a_bad_pattern_starts_nothing(solver, run, option):
    done = run(harness.COMMAND, "run", option, solver, status=2)
    assert "is not a regular expression" in done.stderr and done.stdout == ""
