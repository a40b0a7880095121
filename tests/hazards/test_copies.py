"""The library in plug-ins, and several copies of it in one process: one profile and one tree."""

import shutil

import harness
import pytest

STATIC = [harness.LIB / "libtimemory.a", "-ldl", "-Wl,--exclude-libs,ALL"]


@pytest.fixture
def plugin(program, tmp_path):
    """Builds a plug-in with the shared library, a second file of it, or the static one."""

    def build(name, kind):
        flags = ["-shared", "-fPIC", f'-DNAME="{name}"']
        if kind != "renamed":
            link = STATIC if kind == "static" else harness.LINK_SHARED
            return program("copies_plugin.c", flags, link)
        # As a Python wheel does it: the same library under a soname of its own.
        library = (harness.LIB / "libtimemory.so").read_bytes()
        copy = tmp_path / "libtimemorx.so.3.3"
        copy.write_bytes(library.replace(b"libtimemory.so.3.3\0", b"libtimemorx.so.3.3\0"))
        shutil.copymode(harness.LIB / "libtimemory.so", copy)
        return program("copies_plugin.c", flags, [copy, f"-Wl,-rpath,{tmp_path}"])

    return build


def counts_of_the_only_profile(done):
    assert (done.stdout, done.stderr) == ("", "")
    assert len(list(done.output.rglob("*.tim"))) == 1
    assert len(list(done.output.glob("wall*.txt"))) == 1
    assert done.report()["complete"]
    return done.counts()


def test_a_closed_plugin_keeps_its_laps(program, run, plugin):
    host = program("copies_host.c", link=["-ldl"])
    done = run(host, "closes_and_reopens", plugin("a", "shared"))
    assert counts_of_the_only_profile(done) == {"load a": 3, "a": 6, "unload a": 3}


def test_a_plugin_that_holds_the_recorder_stays_loaded(program, run, plugin):
    host = program("copies_host.c", link=["-ldl"])
    done = run(host, "closes_and_reopens", plugin("a", "static"))
    assert counts_of_the_only_profile(done) == {"load a": 1, "a": 6, "unload a": 1}


@pytest.mark.parametrize("kind", ["shared", "static"])
def test_a_second_copy_comes_and_goes(program, run, plugin, kind):
    host = program("copies_host.c", ["-DMARKS"], STATIC)
    done = run(host, "closes_and_reopens", plugin("a", kind))
    assert counts_of_the_only_profile(done) == {"load a": 3, "a": 6, "unload a": 3}


@pytest.mark.parametrize(
    ("link", "kind"), [(STATIC, "shared"), (STATIC, "static"), (harness.LINK_SHARED, "static")]
)
def test_executable_and_plugin_share_a_tree(program, run, plugin, link, kind):
    host = program("copies_host.c", ["-DMARKS"], link)
    done = run(host, "marks_around_a_plugin", plugin("a", kind))
    assert counts_of_the_only_profile(done) == {
        "host": 1,
        "host/load a": 1,
        "host/a": 1,
        "host/a/callback": 1,
        "unload a": 1,
    }


@pytest.mark.parametrize(
    "kinds", [("shared", "renamed"), ("static", "static"), ("static", "shared")], ids="-".join
)
def test_two_local_plugins_share_a_tree(program, run, plugin, kinds):
    host = program("copies_host.c", link=["-ldl"])
    done = run(host, "nests_then_closes_the_first", plugin("a", kinds[0]), plugin("b", kinds[1]))
    once = dict.fromkeys(["load a", "load b", "a", "b", "unload a", "unload b"], 1)
    assert counts_of_the_only_profile(done) == {**once, "a/b": 2}


def test_any_copy_pauses_and_finalizes_all(program, run, plugin):
    host = program("copies_host.c", link=["-ldl"])
    done = run(host, "second_controls_the_first", plugin("a", "shared"), plugin("b", "static"))
    assert counts_of_the_only_profile(done) == {"load a": 1, "load b": 1, "a": 1}


def test_bundles_and_contexts_pass_between_copies(program, run, plugin):
    host = program("copies_host.c", link=["-ldl"])
    done = run(host, "passes_bundles", plugin("a", "shared"), plugin("b", "static"))
    expected = {"bundle": 200, "bundle/a": 100, "bundle/b": 100, "unload a": 1, "unload b": 1}
    assert counts_of_the_only_profile(done) == expected
