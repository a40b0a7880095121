"""Calls, bytes, peaks and leftovers, against known allocations."""

import subprocess
from pathlib import Path

import harness
import pytest
from intercept.heap_results import ON, calls, levels, near

PROGRAMS = Path(__file__).parent / "programs"
CXX = ["-std=c++17", "-fsized-deallocation"]
PRELOADED = {**ON, "LD_PRELOAD": harness.LIB / "libtimemory.so"}
own_allocator = pytest.mark.unsanitized("it has an allocator of its own")
allocators = pytest.mark.parametrize(
    "allocator",
    [
        None,
        pytest.param("libjemalloc.so.2", marks=own_allocator),
        pytest.param("libtcmalloc_minimal.so.4", marks=own_allocator),
    ],
)
FAMILY = {
    "malloc": (1, 100),
    "calloc": (1, 300),
    "aligned_alloc": (1, 640),
    "memalign": (1, 700),
    "valloc": (1, 800),
    "posix_memalign": (1, 5000),
    "realloc": (1, 2000),
    "reallocarray": (1, 3000),
    "free": (6, 12140),
}
FORMS = {
    "operator new": (6, 654321),
    "operator delete": (6, 654321),
    "operator new[]": (6, 123456),
    "operator delete[]": (6, 123456),
}


@pytest.fixture
def scenario(program, run):
    def measure(name, *arguments, env=ON):
        source = "heap_cxx.cpp" if name in ("forms", "throws", "handler", "bundle") else "heap_c.c"
        built = program(source, CXX if source.endswith("pp") else [])
        done = run(built, name, *arguments, env={"ASAN_OPTIONS": "detect_leaks=0", **env})
        assert done.stderr == ""
        return done

    return measure


@allocators
def test_the_c_family(scenario, allocator):
    done = scenario("family", env={**ON, "LD_PRELOAD": allocator})
    assert calls(done, "all") == FAMILY
    assert levels(done)["all"] == (12140, 0, 0)


def test_pvalloc(scenario):
    assert calls(scenario("whole_pages"), "all") == {"pvalloc": (1, 5000), "free": (1, 5000)}


@allocators
def test_new_and_delete_count_once(scenario, allocator):
    done = scenario("forms", env={**ON, "LD_PRELOAD": allocator})
    assert calls(done, "all") == FORMS
    assert levels(done)["all"] == (600000, 0, 0)


@pytest.mark.unsanitized("the build's sanitizer is another compiler's")
def test_with_clang(run, tmp_path):
    for compiler, source, name, expected in [
        (["clang"], "heap_c.c", "family", FAMILY),
        (["clang++", *CXX], "heap_cxx.cpp", "forms", FORMS),
    ]:
        flags = ["-O2", "-D_GNU_SOURCE", f"-I{harness.INCLUDE}", f"-I{PROGRAMS.parent.parent}"]
        command = [*compiler, *flags, PROGRAMS / source, "-o", tmp_path / name]
        subprocess.run([*command, *harness.LINK_SHARED], check=True)
        assert calls(run(tmp_path / name, name, env=ON), "all") == expected


@allocators
def test_every_small_size_is_exact(scenario, allocator):
    done = scenario("sizes", env={**ON, "LD_PRELOAD": allocator})
    total = sum(range(3000))
    assert calls(done, "all") == {"malloc": (3000, total), "free": (3000, total)}
    assert levels(done)["all"] == (total, 0, 0)
    row = done.rows("malloc_gotcha")["all/malloc"]
    assert (row["min"], row["max"]) == (0, pytest.approx(2999e-6))
    assert (row["p50"], row["p90"]) == pytest.approx((1500e-6, 2700e-6), rel=0.03)


@own_allocator
def test_failed_calls_have_no_bytes_and_keep_their_block(scenario):
    done = scenario("failures")
    assert calls(done, "all") == {
        "malloc": (3, 107),
        "calloc": (1, 0),
        "realloc": (2, 0),
        "free": (1, 100),
    }
    assert levels(done)["all"] == (100, 0, 0)


@own_allocator
@allocators
def test_counting_goes_on_after_bad_alloc(scenario, allocator):
    env = {**ON, "LD_PRELOAD": allocator, "TCMALLOC_LARGE_ALLOC_REPORT_THRESHOLD": 2**63 - 1}
    assert calls(scenario("throws", env=env), "after") == {
        "malloc": (2, 20),
        "free": (2, 20),
        "operator new": (1, 5),
        "operator delete": (1, 5),
    }


@own_allocator
def test_what_a_new_handler_does_counts(scenario):
    done = scenario("handler")
    found = calls(done, "all")
    assert found.pop("free") == (2, 600_000_009)
    assert [sum(column) for column in zip(*found.values(), strict=True)] == [3, 1_100_000_009]
    assert levels(done)["all"] == (600_000_000, 500_000_000, 500_000_000)


def test_peaks_and_leftovers(scenario):
    done = scenario("peaks")
    found = levels(done)
    assert found.pop("(process)")[:2] == near((6_000_211, 211))
    assert found == {
        "outer": (1_000_211, 211, 211 - 5_000_000),
        "outer/temporary": (3000, 0, 0),
        "outer/builds": (1_000_200, 1_000_200, 1_000_200),
        "outer/tidies": (0, 0, -6_000_000),
    }
    assert calls(done, "outer/temporary") == {"malloc": (6, 12000), "free": (6, 12000)}
    assert done.counts()["outer/temporary"] == 3
    text = harness.timemory("report", done.output).stdout.decode()
    assert "share" not in text.partition("memory_allocations: left")[2].split("\n\n")[0]
    assert "peak" in (done.output / "memory_allocations.txt").read_text()
    assert "|_free" in (done.output / "malloc_gotcha.txt").read_text()


@pytest.mark.parametrize("depth", [None, 1])
def test_a_regions_total_is_what_it_allocated(scenario, depth):
    done = scenario("peaks", env={**ON, "TIMEMORY_MAX_DEPTH": depth})
    assert calls(done)["outer"] == (9, 1_012_211)
    assert done.rows("malloc_gotcha")["outer"]["max"] == 1
    if not depth:
        assert calls(done, "outer")["temporary"] == (6, 12000)
        assert calls(done, "outer")["tidies"] == (0, 0)
        assert calls(done, "outer/tidies") == {"free": (2, 6_000_000)}


def test_regions_may_end_in_any_order(scenario):
    found = levels(scenario("out_of_order"))
    assert found["first"] == (1020, 1020, 1020)
    assert found["first/second"] == (20, 23, -977)


def test_deep_recursion(scenario):
    found = levels(scenario("deep"))
    for depth in range(1, 301):
        below = 301 - depth
        assert found["/".join(["level"] * depth)] == (11 * below, below, below)


def test_a_pause_hides_calls_but_keeps_the_level_right(scenario):
    done = scenario("paused")
    assert calls(done, "all") == {"malloc": (1, 1000)}
    assert levels(done)["all"] == (1000, 0, 0)


def test_the_component_counts_only_while_it_runs(scenario):
    done = scenario("chosen", env={})
    assert calls(done, "on") == {"free": (1, 0), "malloc": (1, 1000)}
    assert set(calls(done)) == {"on"}
    assert levels(done) == {"on": (1000, 1000, 1000)}


def test_a_cxx_bundle_of_the_components(scenario):
    done = scenario("bundle", env={})
    assert calls(done, "bundle") == {"malloc": (3, 3000), "free": (3, 3000)}
    assert levels(done) == {"bundle": (1000, 0, 0)}


def test_the_setting_reaches_bundles_unseen(scenario):
    assert levels(scenario("bundled"))["bundle"] == (500, 0, 0)


@pytest.mark.parametrize("env", [{}, {"TIMEMORY_MALLOC": "off"}])
def test_nothing_is_counted_unasked(scenario, env):
    rows = scenario("peaks", env=env).report()["rows"]
    assert {row["component"] for row in rows} == {"wall_clock"}


def test_our_own_allocations_do_not_count(scenario, tmp_path):
    (tmp_path / "settings.json").write_text('{"timemory": {"settings": {"precision": 4}}}')
    done = scenario("our_own_work", "settings.json")
    assert calls(done, "all") == {"malloc": (1, 10), "free": (1, 10)}
    assert levels(done)["all"] == (10, 0, 0)


@pytest.mark.unsanitized("it preloads the library")
@pytest.mark.parametrize("flags", [[], ["-fno-pie", "-no-pie"], ["-fno-plt"]])
def test_a_program_without_markers_that_allocates_before_us(program, run, flags):
    done = run(program("heap_plain.c", flags, link=[]), env=PRELOADED)
    assert done.stderr == ""
    assert calls(done) == {"free": (2, 30000), "malloc": (1, 30000), "calloc": (1, 100)}
    assert levels(done) == {"(process)": (30100, 100, 100)}


@own_allocator
def test_an_allocator_that_calls_wrapped_functions_under_its_lock(program, run):
    allocator = program("heap_allocator.c", ["-shared", "-fPIC", "-fno-builtin"], link=[])
    env = {
        **ON,
        "TIMEMORY_WRAP": "write,open",
        "LD_PRELOAD": f"{PRELOADED['LD_PRELOAD']}:{allocator}",
    }
    done = run(program("heap_plain.c", link=[]), env=env)
    found = calls(done)
    assert [found[name] for name in ("malloc", "calloc", "free")] == [
        (1, 30000),
        (1, 100),
        (2, 30000),
    ]
    assert levels(done)["(process)"] == (30100, 100, 100)
    assert done.counts()["write"] >= 2


@own_allocator
def test_an_allocator_in_the_executable_is_reported(program, run):
    built = program("heap_plain.c", ["-fno-builtin", str(PROGRAMS / "heap_allocator.c")], link=[])
    assert "the allocator is linked into the executable" in run(built, env=PRELOADED).stderr
