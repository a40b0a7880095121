"""The stubs and jump libraries."""

import shutil

import harness
import pytest

REAL = harness.LIB / "libtimemory.so"
JUMP = harness.LIB / "timemory" / "jump" / "libtimemory.so"
JUMP_ROWS = {"early": 1, "region": 1, "region/trace": 1, "region/hash": 1}


def linking(name, kind="shared"):
    if kind == "static":
        return [harness.LIB / f"libtimemory-{name}.a", "-ldl"]
    return [f"-L{harness.LIB}", f"-ltimemory-{name}", f"-Wl,-rpath,{harness.LIB}/timemory/{name}"]


@pytest.mark.parametrize("kind", ["shared", "static"])
def test_stubs_do_nothing(program, run, tmp_path, kind):
    done = run(program("empty_calls.c", link=linking("stubs", kind)))
    assert done.stdout == "id=0 handle=0 label= enabled=0 throttled=1 member=0\n"
    assert (done.stderr, list(tmp_path.iterdir())) == ("", [])


@pytest.mark.unsanitized("its runtime must be the first library")
def test_preloading_replaces_the_stubs(program, run):
    done = run(program("empty_calls.c", link=linking("stubs")), env={"LD_PRELOAD": REAL})
    assert done.stdout == "id=1 handle=1 label=text enabled=1 throttled=0 member=1\n"
    assert done.counts() == {"site": 1, "site/record": 1, "site/marker": 1, "site/bundle": 1}


@pytest.mark.parametrize("kind", ["shared", "static"])
def test_jump_passes_calls_on(program, run, kind):
    done = run(program("jumps.c", link=linking("jump", kind)), env={"TIMEMORY_JUMP_LIBRARY": REAL})
    assert (done.counts(), done.counts("cpu_clock")) == (JUMP_ROWS, {"cpu": 1})


def test_jump_searches_by_default(program, run):
    built = program("jumps.c", link=linking("jump", "static"))
    assert run(built, env={"LD_LIBRARY_PATH": harness.LIB}).counts() == JUMP_ROWS


def test_jump_is_quiet_when_its_search_finds_itself(program, run):
    done = run(program("jumps.c", link=linking("jump")), env={"LD_LIBRARY_PATH": JUMP.parent})
    assert (done.stderr, done.output.exists()) == ("", False)


@pytest.mark.parametrize(
    ("library", "reason"),
    [
        ("./missing.so", "No such file"),
        ("libm.so.6", "none of timemory's functions"),
        (JUMP, "the jump library itself"),
        ("./copy.so", "the jump library itself"),
    ],
    ids=["missing", "unrelated", "itself", "copy"],
)
def test_jump_names_a_useless_library_once(program, run, tmp_path, library, reason):
    shutil.copy(JUMP, tmp_path / "copy.so")
    done = run(program("jumps.c", link=linking("jump")), env={"TIMEMORY_JUMP_LIBRARY": library})
    [warning] = done.stderr.splitlines()
    assert f"TIMEMORY_JUMP_LIBRARY={library}" in warning
    assert reason in warning
    assert not done.output.exists()
