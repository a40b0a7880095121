"""Two runs with counters, which PAPI's software-defined events stand in for."""

import harness
import pytest
from counters import support
from pytest import approx
from report.test_html import write_page
from report.views import words
from roofline.scripts import G, kernel, peak, write_roofs

pytestmark = pytest.mark.skipif(not support.HAS_PAPI, reason="needs libpapi-dev")

EVENTS = "TIMEMORY_ROOFLINE_EVENTS_CPU"
COUNTING = {"TIMEMORY_CLOCK": None, EVENTS: support.ROOFLINE_BY_SDE[EVENTS]}
AMOUNTS = ("operations", "bytes", "intensity")


@pytest.fixture
def count(roofline, compiled):
    def count_with(*options, env=None, **keywords):
        program = compiled(support.WORK, *support.WITH_SDE)
        return roofline(*options, "--", program, "nested", env=COUNTING | (env or {}), **keywords)

    return count_with


def test_one_run_gives_the_operations_and_the_time_and_one_the_bytes(count, roofline, tmp_path):
    drawn = count()
    ai, op = sorted(tmp_path.glob("out/runs/[!.]*"))
    (runtime,) = (
        row["sum"]
        for row in harness.report(op)["rows"]
        if row["path"] == ["outer", "touch"] and row.get("value") == "runtime"
    )
    assert drawn.data["source"] == "counters"
    assert drawn.of("outer/touch", *AMOUNTS) == [3000, 4800, 0.625]
    assert drawn.of("outer/touch", "elapsed", "fraction") == approx(
        [runtime, 4800 / (10 * G) / runtime]
    )
    first = drawn.data
    for paths in ["out"], [ai], ["-ai", ai, "-op", op]:
        assert roofline(*paths, roofs=None).data == first
    assert "Work from hardware counters" in write_page(tmp_path / "out")
    assert "-op needs the operations" in roofline("-ai", op, "-op", ai, status=2).stderr

    (op / "roofs.json").unlink()
    assert "counters need two runs" in roofline(op, status=2).stderr


def test_rerun_repeats_one_of_them(count, tmp_path):
    assert "needs an earlier" in count("-r", "ai", status=2).stderr
    (elapsed,) = count().of("outer/touch", "elapsed")
    halved = {EVENTS: COUNTING[EVENTS].replace("*8", "*4")}
    again = count("-r", "ai", env=halved, roofs=None)
    assert again.of("outer/touch", "operations", "bytes", "elapsed") == [3000, 2400, elapsed]
    assert len(list(tmp_path.glob("out/runs/[!.]*"))) == 3


def test_an_interrupted_program_is_not_started_again(roofline, actor, tmp_path):
    assert "interrupted" in roofline("-k", "--", actor, "x130", env=COUNTING, status=130).stderr
    assert len(list(tmp_path.glob("out/runs/[!.]*"))) == 1


def test_declared_work_stands_in_for_events_that_cannot_be_counted(roofline, actor):
    absent = {EVENTS: "operations=NO_SUCH bytes=NO_SUCH"}
    drawn = roofline("--", actor, *words(kernel("triad", 1, 1, 5)), env=absent)
    assert drawn.data["source"] == "declared" and "NO_SUCH" in drawn.stderr
    assert drawn.of("triad", "fraction") == [0.5]


def test_json_files_and_the_same_values_from_a_gpu(count, roofline, tmp_path):
    units = {"TIMEMORY_TIMING_UNITS": "msec", "TIMEMORY_MEMORY_UNITS": "KiB"}
    (elapsed,) = count("-t", "cpu_roofline_dp", env=units).of("outer/touch", "elapsed")
    files = ["-ai", "out/cpu_roofline_ai.json", "-op", "out/cpu_roofline_op.json"]
    drawn = roofline(*files)
    assert drawn.data["type"] == "cpu_roofline_dp"
    assert drawn.of("outer/touch", *AMOUNTS, "elapsed") == approx([3000, 4800, 0.625, elapsed])

    def rename(old, new):
        for name in files[1::2]:
            (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))

    rename("cpu_roofline_dp_flops", "gpu_roofline_flops")
    write_roofs(tmp_path / "gpu.json", [peak(1, 1000, 100, "gpu")])
    assert roofline(*files, roofs="gpu.json").of("outer/touch", "attainable") == [approx(62.5 * G)]

    rename("operations", "instructions")
    rename("bytes", "transactions")
    options = ["-t", "gpu_roofline_inst", "-iP", 480, "-tb", 400, 90, 20]
    drawn = roofline(*options, *files, roofs=None)
    assert drawn.of("outer/touch", "attainable") == [approx(12.5 * G)]
    assert "peak 480 Ginst/s and DRAM 20.0 GTXN/s" in drawn.text
