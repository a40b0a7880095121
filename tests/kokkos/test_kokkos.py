"""The Kokkos callbacks, driven by Debian's Kokkos."""

import re
from pathlib import Path

import harness
import pytest

HEADERS = Path("/usr/include/trilinos")
LIBRARY = harness.LIB / "libtimemory.so"
TOOLS = harness.LIB / "timemory" / "kokkos-tools"
HEADER_BYTES = 128  # at most; Kokkos may count its own header in a view's size

pytestmark = pytest.mark.skipif(
    not (HEADERS / "Kokkos_Core.hpp").exists(), reason="needs libtrilinos-kokkos-dev"
)


@pytest.fixture
def kokkos(program):
    return program("kernels.cpp", ["-O0", "-g0", "-isystem", HEADERS], ["-ltrilinos_kokkoscore"])


@pytest.fixture
def play(kokkos, run):
    def scenario(*arguments, tool=LIBRARY, **variables):
        return run(kokkos, *arguments, env={"KOKKOS_PROFILE_LIBRARY": tool, **variables})

    return scenario


def own(rows):
    """Without the kernels that Kokkos adds, and with one spelling for the device's number."""
    return {
        re.sub(r"/dev\d+/", "/dev/", path): row
        for path, row in rows.items()
        if "Kokkos::" not in path
    }


def components(done):
    return {row["component"] for row in done.report()["rows"]}


KERNELS = {
    "solve": 1,
    "solve/kokkos/dev/fill": 3,
    "solve/kokkos/deep_copy/Host=y/Host=x": 1,
    "solve/kokkos/dev/sum": 1,
    "solve/kokkos/dev/prefix": 1,
    "solve/kokkos/dev/1 slow": 1,
    f"solve/kokkos/dev/{'k' * 5000}": 1,
    "solve/kokkos/halo": 1,
}


def test_kernels_copies_and_fences(play):
    done = play()
    assert (done.stdout, done.stderr) == ("1498500\n", "")
    assert own(done.counts()) == KERNELS
    assert own(done.rows())["solve/kokkos/dev/1 slow"]["sum"] >= 0.02
    assert components(done) == {"wall_clock", "kokkos_memory"}


def test_a_region_totals_only_what_it_allocated(play):
    sizes = {path: round(row["sum"] * 1e6) for path, row in play().rows("kokkos_memory").items()}
    view = sizes["solve/kokkos/allocate/Host/x"]
    assert 8000 <= view <= 8000 + HEADER_BYTES
    assert sizes["solve/kokkos/deallocate/Host/y"] == view
    assert sizes["solve/kokkos/deep_copy/Host=y/Host=x"] == 8000
    allocated = [size for path, size in sizes.items() if re.match("solve/.*kokkos/allocate", path)]
    assert sizes["solve"] == sum(allocated) >= 2 * view


def test_sections_stop_and_may_overlap(play):
    done = play("sections")
    assert done.counts() == {
        "kokkos/first": 3,
        "kokkos/first/kokkos/second": 2,
        "between": 2,
        "kokkos/third": 1,
    }
    assert done.rows()["kokkos/first/kokkos/second"]["min"] >= 0.005
    assert done.stderr == ""


def test_threads(play):
    assert play("threads").counts() == {"kokkos/part": 400, "left open": 4}


def test_mistakes_are_named_and_lose_nothing(play):
    done = play("mistakes")
    assert "had none open" in done.stderr and "the thread that started it" in done.stderr
    counts = done.counts()
    assert len(counts) == 101 and set(counts.values()) == {1}


def test_a_kernel_that_throws_ends_with_its_region(play):
    expected = {"attempt": 1, "attempt/kokkos/dev/fails": 1, "kokkos/dev/next": 1}
    assert own(play("throwing").counts()) == expected


def test_the_defaults_of_3_3(play, tmp_path):
    done = play(TIMEMORY_OUTPUT_PATH=None, TIMEMORY_COUT_OUTPUT=None)
    assert done.stdout == "1498500\n"
    (metadata,) = tmp_path.glob("timemory-kokkosp-output/*M/metadata.json")
    info = harness.strict_json(metadata.read_bytes())["timemory"]["metadata"]["info"]
    assert info["mesh"] == 'a "fine" one'
    assert "kokkos/allocate/Host/x" in metadata.with_name("kokkos_memory.txt").read_text()


@pytest.mark.parametrize(
    "tool, variables, expected",
    [
        (TOOLS / "kp_timemory.so", {}, {"wall_clock", "peak_rss"}),
        (TOOLS / "kp_timemory.so", {"KOKKOS_TIMEMORY_COMPONENTS": "cpu_clock"}, {"cpu_clock"}),
        (LIBRARY, {"TIMEMORY_GLOBAL_COMPONENTS": "trip_count"}, {"trip_count"}),
        (LIBRARY, {"TIMEMORY_KOKKOS_COMPONENTS": "none"}, set()),
    ],
)
def test_components(play, tool, variables, expected):
    assert components(play(tool=tool, **variables)) == expected | {"kokkos_memory"}


def test_the_filter(play):
    tool = TOOLS / "kp_timemory_filter.so"
    assert set(KERNELS) - set(own(play(tool=tool).counts())) == {"solve/kokkos/dev/1 slow"}
    done = play(tool=tool, KOKKOS_PROFILE_REGEX="^(fill|sum)$", TIMEMORY_OUTPUT_PATH="second")
    assert own(done.counts()) == {
        "kokkos/dev/fill": 3,
        "kokkos/deep_copy/Host=y/Host=x": 1,
        "kokkos/dev/sum": 1,
    }


def test_a_bad_filter(play):
    done = play(TIMEMORY_KOKKOS_FILTER="(")
    assert "'(' is not a regular expression" in done.stderr
    assert own(done.counts()) == KERNELS


def test_arguments_and_the_logger(play):
    done = play("--kokkos-tools-args=--timemory-kokkos-kernel-logger --timemory-flat-profile odd")
    assert done.stderr.count("kokkosp_begin_parallel_for fill\n") == 3
    assert "'odd' in Kokkos's tool arguments" in done.stderr
    assert own(done.counts())["kokkos/dev/fill"] == 3


@pytest.mark.unsanitized("it measures the heap of a preloaded program")
def test_timemory_run(kokkos, tmp_path):
    def heap_calls(*options):
        done = harness.timemory("run", "--malloc", *options, "-o", tmp_path, "--", kokkos)
        assert (done.returncode, done.stdout) == (0, b"1498500\n")
        rows = harness.rows_by_path(harness.report(tmp_path), "malloc_gotcha")
        return sum(row["count"] for path, row in rows.items() if path.endswith("realloc"))

    assert heap_calls() == heap_calls("--kokkos")
    counts = {
        path: row["count"] for path, row in harness.rows_by_path(harness.report(tmp_path)).items()
    }
    assert own(counts) == KERNELS
    assert (tmp_path / "wall.txt").exists()
