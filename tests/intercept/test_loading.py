"""Libraries that come and go, and what the dynamic loader answers while calls are wrapped."""

import shutil

import pytest
from intercept.building import LIBRARY, PRELOADED, SHARED, build, run_both, totals

pytestmark = pytest.mark.unsanitized("it stands between a program and the loader itself")

NAMES = "plugin_*,getppid"
NUMBERS = {
    "plugin_number": 2,
    "plugin_asks_number": 2,
    "plugin_asks_number/plugin_number": 2,
    "plugin_looks_up_number": 2,
    "plugin_looks_up_number/plugin_number": 2,
}


@pytest.fixture(scope="module", params=["gcc", "clang"])
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("loading")
    hidden = folder / "plugins" / "hidden"
    hidden.mkdir(parents=True)
    for number in 1, 2, 3:
        flags = [*SHARED, f"-DNUMBER={number}", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/hidden"]
        build(request.param, "plugin.c", folder / "plugins" / f"lib{number}.so", *flags)
    for name in "libhidden.so", "libhidden2.so":
        shutil.copy(folder / "plugins" / "lib2.so", hidden / name)
    runpath = "-Wl,--enable-new-dtags,-rpath,$ORIGIN/plugins"
    build(request.param, "loading.c", folder / "loading", runpath)
    return folder


@pytest.fixture
def scenario(folder, run):
    def run_scenario(*arguments, names=NAMES, preload=LIBRARY):
        env = {"PLUGINS": folder / "plugins", "LD_PRELOAD": preload}
        done = run_both(run, names, folder / "loading", *arguments, env=env)
        assert done.stderr == ""
        return done

    return run_scenario


@pytest.mark.parametrize(
    "name, numbers",
    [
        ("local_scopes", ["111", "222"]),
        ("later_global_scope", ["222", "221"]),
    ],
)
def test_libraries_that_export_one_name(scenario, name, numbers):
    done = scenario(name)
    assert done.stdout.split() == numbers
    assert done.counts() == {**NUMBERS, "getppid": 2}


def test_deep_binding(scenario):
    done = scenario("deep_binding")
    assert done.stdout.split() == ["222", "113"]
    assert done.counts() == {**NUMBERS, "getppid": 3}


@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_call_passed_along_three_libraries_is_one_call(scenario, folder, place):
    libraries = [folder / "plugins" / f"lib{number}.so" for number in (1, 2, 3)]
    libraries.insert(place, LIBRARY)
    done = scenario("chain", preload=" ".join(map(str, libraries)))
    assert done.stdout == "321\n"
    assert done.counts() == {"plugin_chain": 1, "getppid": 3}


def test_a_plugin_finds_its_siblings_by_its_own_search_path(scenario):
    done = scenario("siblings")
    assert done.stdout.split() == ["2", "3"]
    assert totals(done) == {"plugin_opens": 2, "plugin_number": 2, "getppid": 3}


@pytest.mark.parametrize("names", [NAMES, "plugin_jumps_*,getppid"])
def test_a_wrapped_function_that_jumps_to_the_loader(scenario, folder, names):
    done = scenario(
        "tail_calls_into_the_loader", names=names, preload=f"{folder}/plugins/lib3.so {LIBRARY}"
    )
    counts = done.counts()
    assert (counts["plugin_jumps_to_dlopen/getppid"], counts["plugin_jumps_to_dlsym"]) == (1, 2)


@pytest.mark.parametrize("names", [NAMES, "plugin_*,getppid,dlerror,dlclose"])
def test_the_loaders_errors_are_unchanged(scenario, names):
    done = scenario("errors", names=names)
    assert done.stdout.count("undefined symbol") == 6
    assert done.stdout.count("no error") == 5


def test_calls_inside_another_namespace_are_left_alone(scenario):
    done = scenario("other_namespace")
    assert done.stdout.split() == ["222", "111"]
    assert done.counts()["plugin_asks_number/plugin_number"] == 1


def test_reloading_counts_constructors_and_destructors_in_flat_memory(scenario):
    done = scenario("reload", 1000, names=f"{NAMES},getpgrp")
    paths = ["getppid", "plugin_asks_number", "plugin_asks_number/plugin_number", "getpgrp"]
    assert done.counts() == dict.fromkeys(paths, 2000)


def test_threads_load_while_others_call_and_fork(folder, run):
    env = {**PRELOADED, "PLUGINS": folder / "plugins", "TIMEMORY_WRAP": f"{NAMES},getuid"}
    done = run(folder / "loading", "crowd", env=env)
    loaded = dict.fromkeys(["getppid", "plugin_asks_number", "plugin_number"], 600)
    assert totals(done) == {**loaded, "getuid": int(done.stdout)}


def test_a_child_can_load_whatever_the_parents_threads_were_looking_up(scenario):
    assert totals(scenario("load_after_fork", names="getppid"))["getppid"] == 30
