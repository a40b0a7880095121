"""--wrap, --malloc, --io, typed wrappers and markers in one program, from its start to its end."""

import harness
import pytest
from intercept.heap_results import ON, calls, levels
from intercept.io_rows import IO, amounts

PRELOADED = {"LD_PRELOAD": harness.LIB / "libtimemory.so"}
STATIC_LIBRARY = [harness.LIB / "libtimemory.a"]
real_programs = pytest.mark.unsanitized("a sanitized library cannot be preloaded into others")


@real_programs
@pytest.mark.parametrize("launched", [False, True])
def test_the_destructors_of_libraries_count(program, run, tmp_path, launched):
    library = program("ending.c", ["-shared", "-fPIC"], [])
    command = [harness.COMMAND, "run"] * launched + [program("ending.c", ["-DMAIN"], [library])]
    done = run(*command, env={**ON, **IO, **({} if launched else PRELOADED)})
    assert amounts(done.report(), tmp_path)["write/last"] == (1, 50000)
    assert calls(done) == {"calloc": (1, 50000), "free": (1, 50000)}
    assert levels(done) == {"(process)": (50000, 0, 0)}


@real_programs
def test_a_bash_script_may_use_any_descriptor(run, tmp_path):
    script = "exec 52>a 53>b 54>c; echo 1 >&52; echo 2 >&53; echo 3 >&54; cat a b c"
    done = run(harness.COMMAND, "run", "--malloc", "--io", "bash", "-c", script)
    assert done.stdout == "1\n2\n3\n"
    assert done.report()["complete"]


@real_programs
def test_wrapping_everything_adds_nothing_to_a_childs_stderr(run):
    script = 'echo "[$(sh -c /bin/true 2>&1)]"'
    done = run("bash", "-c", script, env={**PRELOADED, "TIMEMORY_WRAP": "*"})
    assert (done.stdout, done.stderr) == ("[]\n", "")


@real_programs
def test_a_process_that_outlives_the_run_reports_no_pattern(run):
    late = "while test -d ${TIMEMORY_RUNNER#*:}; do :; done; /bin/true; echo ended"
    done = run(harness.COMMAND, "run", "--wrap", "nanosleep", "sh", "-c", f"sleep 0; ({late}) &")
    assert done.stdout == "ended\n"
    assert "not wrapped" not in done.stderr


@real_programs
def test_the_summary_has_leftovers_and_no_idle_rows(program, run):
    options = "--malloc", "--wrap", "calloc"
    done = run(harness.COMMAND, "run", *options, program("heap_c.c"), "family")
    assert "calloc > calloc" not in done.stderr
    done = run(harness.COMMAND, "run", "--malloc", program("heap_c.c"), "peaks")
    left = done.stderr.partition("memory_allocations: left\n")[2].splitlines()[:-1]
    assert [line.split()[:2] + line.split()[3:] for line in left] == [
        ["1.00", "MB", "outer", ">", "builds"],
        ["211", "B", "(process)"],
        ["211", "B", "outer"],
    ]


def test_every_kind_of_interception_sees_each_call_once(program, run, tmp_path):
    done = run(program("together.c"), "everything", env={**ON, **IO, "TIMEMORY_WRAP": "write"})
    assert done.stderr == ""
    paths = "step", "step/typed/calloc", "step/typed/write", "step/typed/write/write"
    assert done.counts() == dict.fromkeys(paths, 7)
    assert amounts(done.report(), tmp_path)["step/typed/write/write/write/data"] == (7, 7000)
    assert calls(done, "step/typed/calloc") == {"calloc": (7, 7000)}
    assert calls(done, "step")["free"] == (7, 7000)
    assert levels(done)["step"] == (1000, 0, 0)


@pytest.mark.parametrize("link", [harness.LINK_SHARED, STATIC_LIBRARY], ids=["shared", "static"])
def test_a_replaced_clock_is_not_ours(program, run, link):
    env = {"TIMEMORY_COMPONENTS": "wall_clock,monotonic_clock"}
    done = run(program("together.c", link=link), "replaced_clock", env=env)
    for component in "wall_clock", "monotonic_clock":
        assert 0.019 < done.rows(component)["sleep"]["sum"] < 20


@pytest.mark.unsanitized("it links statically")
def test_a_static_program_gets_one_warning_and_keeps_its_markers(program, run):
    built = program("heap_c.c", link=["-static", *STATIC_LIBRARY])
    done = run(built, "family", env={**ON, **IO, "TIMEMORY_WRAP": "free"})
    assert done.stderr == "timemory: cannot intercept calls in a statically linked program\n"
    assert done.counts() == {"all": 1}
