"""The heap across threads, forks, signals and kills."""

import signal

import harness
import pytest
from intercept.heap_results import ON, calls, levels, near

SLACK = 64_000  # for each thread


@pytest.fixture
def scenario(program, run):
    def measure(name, **options):
        env = {**ON, "ASAN_OPTIONS": "detect_leaks=0"}
        done = run(program("heap_threads.c"), name, env=env, **options)
        assert done.stderr == ""
        return done

    return measure


def test_what_another_thread_frees_is_not_left(scenario):
    done = scenario("freed_elsewhere")
    found = levels(done)
    assert found["outer"][:2] == (9007, 6000)
    assert found["outer/inner"][:2] == (9000, 6000)
    assert calls(done, "outer/inner")["free"] == (4, 3007)


def test_the_peak_is_that_of_all_threads(scenario):
    done = scenario("shared_peak")
    found = levels(done)
    for path in ("parallel", "(process)"):
        assert found[path][0] == pytest.approx(40_000_000, abs=5 * SLACK)
        assert found[path][2] == near(0, 5000)
    assert calls(done, "parallel")["malloc"] == (40_000, 40_000_000)


def test_threads_that_trade_blocks(scenario):
    done = scenario("trading")
    assert calls(done, "trade") == {
        "malloc": (60_000, 120_000_000),
        "free": (59_936, 119_872_000),
    }
    peak, left, _ = levels(done)["(process)"]
    assert left == near(128_000, 5000)
    assert left <= peak <= left + 4 * SLACK


def test_threads_that_end_hold_nothing_back(scenario):
    done = scenario("short_threads")
    assert levels(done)["all"][2] == pytest.approx(3_000_000, abs=5000)
    assert calls(done, "all")["malloc"] == (600, 300 * 10_500)


def test_a_child_has_figures_of_its_own(scenario):
    done = scenario("forks")
    assert calls(done, "parent/child") == {"malloc": (2, 6000), "free": (3, 1_006_000)}
    found = levels(done)
    assert found["parent/child"] == (3000, 0, -1_000_000)
    assert found["parent"] == (1_000_010, 1_000_000, 1_000_000)
    assert found["(process)"] == near((1_003_000, 1_000_000, 0))


@pytest.mark.unsanitized("its allocator can be locked at a fork")
def test_forks_while_other_threads_allocate(scenario):
    rows = scenario("forks_among_threads").rows("malloc_gotcha")
    assert rows["child/malloc"]["count"] == 10


@pytest.mark.unsanitized("it refuses free in a signal handler")
def test_frees_in_a_handler_that_interrupts_markers(scenario):
    assert levels(scenario("signals"))["(process)"] == (300_000, 0, 0)


def test_the_figures_survive_a_kill(scenario):
    done = scenario("killed", status=-signal.SIGKILL)
    assert calls(done, "open") == {"malloc": (1, 1_000_000)}
    found = levels(done)
    assert found["done"] == (2_000_000, 0, 0)
    assert found["(process)"] == near((2_000_000, 1_000_000, 1_000_000))


def test_allocating_inside_dl_iterate_phdr_while_libraries_load(scenario):
    done = scenario("inside_the_loader")
    assert calls(done, "walk")["malloc"][0] >= int(done.stdout) > 0


@pytest.mark.unsanitized("the sanitizer is the program's alone")
@pytest.mark.skipif("clang" in harness.cached("CMAKE_C_COMPILER"), reason="links its allocator in")
def test_a_program_under_thread_sanitizer(program, run):
    done = run(program("heap_threads.c", ["-fsanitize=thread"]), "trading", env=ON)
    assert done.stderr == ""
    assert calls(done, "trade")["malloc"] == (60_000, 120_000_000)
