"""<timemory/gotcha.h> and tim::component::gotcha."""

import functools
import shutil
import subprocess
from pathlib import Path

import harness
import pytest

PROGRAMS = Path(__file__).parent / "programs"
SHARED = ["-shared", "-fPIC"]
CXX = ["-std=c++14", "-O0", "-g1"]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wundef", "-Werror", "-D_GNU_SOURCE"]
FOLDERS = [f"-I{harness.INCLUDE}", f"-I{harness.REPOSITORY / 'tests'}"]


@pytest.fixture
def library(program):
    script = f"-Wl,--version-script={PROGRAMS / 'gotcha_library.map'}"
    return program("gotcha_library.c", [*SHARED, "-O0", script], [])


@pytest.fixture
def plugin(program, library):
    return program("gotcha_plugin.c", SHARED, [library, *harness.LINK_SHARED])


@pytest.fixture
def shop(program):
    return program("gotcha.cpp", [*CXX, *SHARED, "-DLIBRARY"], [])


@pytest.fixture
def c(program, run, library):
    return functools.partial(run, program("gotcha.c", [], [library, *harness.LINK_SHARED]))


@pytest.fixture
def cxx(program, run, library, shop):
    return functools.partial(run, program("gotcha.cpp", CXX, [library, shop, *harness.LINK_SHARED]))


def counts(done):
    assert done.stderr == ""
    return done.counts()


def check_wraps(c):
    factorials = {"/".join(["factorial"] * depth): 1 for depth in (1, 2, 3)}
    assert counts(c("wraps")) == {
        "before": 1,
        "add_twice": 1000,
        "add_twice/add": 2000,
        **factorials,
        "fail": 1,
        "after": 1,
    }


def check_audits(c):
    done = c("audits")
    assert done.stdout.splitlines() == [
        "construct 10",
        "start tool/mix",
        "in mix tool/mix 1 2u 0.5 1.25 A {9} -1 2 3 4",
        "out mix tool/mix {28}",
        "stop 2",
        "construct 0",
        "start tool/fail",
        "in fail tool/fail",
        "out fail tool/fail",
        "stop 2",
    ]
    assert counts(done) == {"tool/mix": 1, "tool/fail": 1}


def test_calls_nest_and_keep_their_results(c):
    check_wraps(c)


def test_audits_see_arguments_and_results(c):
    check_audits(c)


def test_what_switches_a_slot(c):
    rows = counts(c("states"))
    wrapped = {path for path in rows if path.endswith("add")}
    assert wrapped == {f"+{name}/add" for name in ("started", "ready", "bound again", "restarted")}
    assert set(rows.values()) == {1}


@pytest.mark.parametrize("selected", [False, True])
def test_a_set_is_a_component(c, selected):
    done = c("as_component", env={"TIMEMORY_COMPONENTS": "wall_clock,timed" if selected else None})
    adds = {path: laps for path, laps in counts(done).items() if path.endswith("add")}
    assert adds.pop("region/add", 0) == selected
    assert adds == {"bundle/add": 1, "call_back/call_back/add": 1}


def test_replacements(c):
    assert counts(c("replaces")) == {}


def test_candidates_lists_and_bad_input(c):
    done = c("choices")
    assert done.counts() == {"mine/add": 2, "late/fail": 1}
    declined, missing, unsized = done.stderr.splitlines()
    assert "cannot intercept vfork" in declined
    assert "exports no_such_function" in missing
    assert "`size` 0" in unsized


def test_sets_on_one_symbol_go_by_priority(c):
    assert counts(c("priorities")) == {
        "high/add": 2,
        "high/add/add": 1,
        "high/add/add/low/add": 1,
        "high/add/low/add": 1,
    }


def test_a_suppression_hides_what_is_beneath_but_not_the_call(c):
    both = {
        path: 1
        for name in ("add_twice", "factorial")
        for path in (f"quiet/{name}", f"quiet/{name}/{name}")
    }
    assert counts(c("suppressions")) == {**both, "add": 1}


@pytest.mark.unsanitized("it wraps the allocator")
def test_bookkeeping_is_not_wrapped(c):
    rows = counts(c("allocator"))
    assert rows.keys() == {"malloc", "free"}
    assert rows["malloc"] == 200
    assert 200 <= rows["free"] < 210  # libc frees too, as a thread ends


def test_threads_do_not_silence_each_other(c):
    assert counts(c("threads")) == {"call_back": 4, "add": 2000}


def test_a_jump_ends_the_calls_that_it_leaves(c):
    done = c("jumps")
    assert counts(done) == {
        "call_back": 102,
        "call_back/call_back": 102,
        "call_back/add": 1,
        "add": 2,
    }


def test_a_forked_child_goes_on_wrapping(c):
    assert counts(c("forks")) == {"add": 3}


def test_later_libraries_dlsym_and_versions(c, plugin):
    inside = {"only_in_plugin/versioned": 1, "only_in_plugin/add": 1}
    assert counts(c("loaded_later", plugin)) == {"only_in_plugin": 1, **inside, "versioned": 2}


@pytest.mark.parametrize("own_copy", [False, True])
def test_a_plugin_that_wraps_outlives_dlclose(c, program, library, plugin, own_copy):
    if own_copy:
        link = [library, harness.LIB / "libtimemory.a", "-Wl,--exclude-libs,ALL"]
        plugin = program("gotcha_plugin.c", SHARED, link)
    assert counts(c("closed_plugin", plugin)) == {"plugin/add": 1}


@pytest.mark.unsanitized("it is slow to compile there")
def test_hundreds_of_slots_with_the_static_library(run, tmp_path):
    names = [f"f{number}" for number in range(200)]
    (tmp_path / "many.c").write_text("".join(f"int {f}(void) {{ return 1; }}\n" for f in names))
    (tmp_path / "main.c").write_text(
        "#include <timemory/gotcha.h>\n"
        'static struct timemory_gotcha all = { .size = sizeof all, .components = "wall_clock" };\n'
        + "".join(f"TIMEMORY_GOTCHA_WRAP(all, int, {f}, (void), ());\n" for f in names)
        + f"int main(void) {{ timemory_gotcha_start(&all); return {'() + '.join(names)}(); }}\n"
    )
    many = harness.compile_program(tmp_path / "many.c", tmp_path / "many.so", [*SHARED, "-O0"], [])
    link = [many, harness.LIB / "libtimemory.a"]
    built = harness.compile_program(tmp_path / "main.c", tmp_path / "main", ["-O0", "-g0"], link)
    assert counts(run(built, status=200)) == dict.fromkeys(names, 1)


def check_cxx_audits(cxx):
    done = cxx("audits")
    added = ["construct 2 3", "start 0", "in add tool/add 2 3", "out 5", "stop"]
    assert done.stdout.splitlines() == [*added, "start 0", "out", "stop"]
    assert counts(done) == {"tool/add": 1, "fail": 1}


def check_cxx_objects(cxx):
    done = cxx("objects")
    assert f"in {'x' * 40} 7\n" in done.stdout
    rows = counts(done)
    assert [path.split("(")[0].split("[")[0] for path in rows] == [
        f"shop::{name}" for name in ("greet", "pass_on", "total_of", "till::ring")
    ]
    assert rows["shop::till::ring(int) const"] == 1


def check_cxx_exceptions(cxx):
    done = cxx("exceptions")
    refuse = "shop::refuse(int)"
    nested = {f"region/{refuse}": 3, f"region/{refuse}/{refuse}": 3}
    assert counts(done) == {"region": 1, **nested, "region/tool/add": 1}
    assert done.stdout.startswith("start 0\nstop\n" * 3)


@pytest.mark.parametrize("check", [check_cxx_audits, check_cxx_objects, check_cxx_exceptions])
def test_cxx_wrappers(cxx, check):
    check(cxx)


@pytest.mark.parametrize("flags", [[], ["-fexceptions"]])
def test_exceptions_through_a_c_wrapper(cxx, program, library, flags):
    plugin = program("gotcha_plugin.c", [*SHARED, *flags], [library, *harness.LINK_SHARED])
    rows = counts(cxx("through_c", plugin))
    assert rows == {
        "plugin/call_back": 50,
        **({"after": 1} if flags else {"plugin/call_back/after": 1}),
    }


def test_cxx_replacement(cxx):
    assert cxx("replaces").stderr == ""


def test_cxx_members(cxx):
    assert counts(cxx("members")) == {"add": 1, "factory/factorial": 1}


def build(compiler, *arguments):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    command = [compiler, *STRICT, *FOLDERS, "-pthread", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stderr if done.returncode == 0 else f"failed: {done.stderr}"


@pytest.mark.unsanitized("the sanitizers of two compilers do not mix")
@pytest.mark.parametrize(
    ("compiler", "flags", "source", "checks"),
    [
        ("clang", ["-std=c99", "-O2"], "gotcha.c", [check_wraps, check_audits]),
        (
            "clang++",
            ["-std=c++17", "-fno-pie", "-no-pie"],
            "gotcha.cpp",
            [check_cxx_audits, check_cxx_objects, check_cxx_exceptions],
        ),
    ],
)
def test_clang(run, tmp_path, library, shop, compiler, flags, source, checks):
    built = tmp_path / "program"
    link = [library, shop, *harness.LINK_SHARED]
    assert build(compiler, *flags, PROGRAMS / source, "-o", built, *link) == ""
    for check in checks:
        check(functools.partial(run, built))


@pytest.mark.unsanitized("there is no library code to check")
def test_nothing_is_intercepted_without_the_library(c, run, tmp_path, library):
    built = tmp_path / "program"
    flags = ["-std=c99", "-DTIMEMORY_DISABLED"]
    assert build("gcc", *flags, PROGRAMS / "gotcha.c", "-o", built, library) == ""
    stubs = {"LD_PRELOAD": harness.LIB / "libtimemory-stubs.so"}
    for done in (run(built, "wraps"), c("wraps", env=stubs)):
        assert (done.stderr, done.output.exists()) == ("", False)


@pytest.mark.unsanitized("it only compiles")
def test_a_wrong_signature_does_not_compile(tmp_path):
    source = tmp_path / "wrong.c"
    source.write_text(
        "#include <stdlib.h>\n#include <timemory/gotcha.h>\nstatic struct timemory_gotcha set;\n"
        "TIMEMORY_GOTCHA_WRAP(set, long, labs, (int number), (number));\n"
    )
    assert "conflicting types" in build("gcc", "-fsyntax-only", source)
