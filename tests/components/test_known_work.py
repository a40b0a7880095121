"""Each built-in component against known work, and against the program's own readings."""

import functools
import resource
from collections import defaultdict
from pathlib import Path

import harness
import pytest

MIB = 2**20 / 1e6
BUSY = 0.1
BLOCK = 32 * MIB
FILE = 4 * MIB
TICK = 0.01

CLOCKS = ["wall_clock", "monotonic_clock", "monotonic_raw_clock"]
COUNTERS = {
    **dict.fromkeys([*CLOCKS, "process_cpu_clock", "thread_cpu_clock"], "sec"),
    **dict.fromkeys(["user_clock", "system_clock", "cpu_clock"], "sec"),
    **dict.fromkeys(["user_mode_time", "kernel_mode_time"], "sec"),
    **dict.fromkeys(["peak_rss", "read_char", "written_char", "read_bytes", "written_bytes"], "MB"),
    **dict.fromkeys(["num_minor_page_faults", "num_major_page_faults"], ""),
    **dict.fromkeys(["num_io_in", "num_io_out"], ""),
    **dict.fromkeys(["voluntary_context_switch", "priority_context_switch"], ""),
}
UTILIZATIONS = {
    "cpu_util": "cpu_clock",
    "process_cpu_util": "process_cpu_clock",
    "thread_cpu_util": "thread_cpu_clock",
}
RATES = {
    "read_char": "read_rate",
    "read_bytes": "read_rate",
    "written_char": "written_rate",
    "written_bytes": "written_rate",
}
SELECTED = [*COUNTERS, *UTILIZATIONS, "current_peak_rss", "page_rss", "virtual_memory"]


class Measured:
    """One scenario's report and its ledger; see programs/ledger.h."""

    def __init__(self, done):
        self.done = done
        self.rows = done.report()["rows"]
        self.ledger = defaultdict(list)
        for region, counter, *readings in map(str.split, done.stdout.splitlines()):
            self.ledger[region, counter].append([float(reading) for reading in readings])
        self.regions = {region for region, _ in self.ledger}

    def row(self, region, component, value=None):
        if component in RATES and not Path("/proc/self/io").exists():
            pytest.skip("this kernel has no /proc/self/io")
        (row,) = (
            row
            for row in self.rows
            if (row["path"], row["component"]) == ([region], component)
            and row.get("value", component) == (value or component)
        )
        return row

    def sum(self, region, component):
        return self.row(region, component)["sum"]

    def laps(self, region, counter):
        """The least and the most that each lap can have measured."""
        return [(c - b, d - a) for a, b, c, d in self.ledger[region, counter]]

    def total(self, region, counter):
        return tuple(map(sum, zip(*self.laps(region, counter), strict=True)))


def within(number, bounds, slack=1e-6):
    return bounds[0] * (1 - slack) - 1e-8 <= number <= bounds[1] * (1 + slack) + 1e-8


def quotient(amount, elapsed, scale=1):
    return scale * amount[0] / elapsed[1], scale * amount[1] / elapsed[0]


@pytest.fixture(scope="module")
def measured(compiled, tmp_path_factory):
    source = Path(__file__).parent / "programs" / "known_work.c"
    program = compiled(source, (), tuple(harness.LINK_SHARED))

    @functools.cache
    def measure(scenario):
        env = {"TIMEMORY_COMPONENTS": ",".join(SELECTED)}
        folder = tmp_path_factory.mktemp(scenario)
        return Measured(harness.run_program(folder, program, scenario, env=env))

    return measure


@pytest.mark.parametrize("component", COUNTERS)
def test_counter_agrees_with_the_programs_own_readings(measured, component):
    slack = 1e-3 if component == "wall_clock" else 1e-6  # the cycle counter's rate is measured
    for run in map(measured, ["processor", "memory", "files"]):
        for region in run.regions:
            row = run.row(region, component)
            assert row["unit"] == COUNTERS[component]
            assert row["count"] == len(run.laps(region, component))
            assert within(row["sum"], run.total(region, component), slack), region


@pytest.mark.parametrize("clock", CLOCKS)
def test_elapsed_time_includes_sleep(measured, clock):
    assert measured("processor").sum("sleep", clock) >= 0.0499


def test_sleep_is_waiting_and_not_processor_time(measured):
    run = measured("processor")
    assert run.sum("sleep", "voluntary_context_switch") >= 5
    assert run.sum("sleep", "process_cpu_clock") < run.sum("sleep", "wall_clock") - 0.02


def test_a_rival_thread_preempts(measured):
    assert measured("processor").sum("shared", "priority_context_switch") >= 20


@pytest.mark.parametrize(
    ("region", "includes", "excludes"),
    [
        (
            "compute",
            "user_mode_time user_clock cpu_clock thread_cpu_clock process_cpu_clock",
            "kernel_mode_time system_clock",
        ),
        ("kernel", "kernel_mode_time system_clock cpu_clock thread_cpu_clock", ""),
        ("thread", "user_clock cpu_clock process_cpu_clock", "thread_cpu_clock user_mode_time"),
        ("child", "user_clock system_clock cpu_clock", "process_cpu_clock kernel_mode_time"),
    ],
)
def test_processor_time_has_its_mode_and_scope(measured, region, includes, excludes):
    run = measured("processor")
    for component in includes.split():
        assert run.sum(region, component) >= BUSY - 3 * TICK, component
    for component in excludes.split():
        assert run.sum(region, component) < run.sum(region, includes.split()[0]) / 2, component


@pytest.mark.parametrize(("component", "clock"), UTILIZATIONS.items())
def test_utilization_is_a_ratio_of_totals_and_a_mean_of_laps(measured, component, clock):
    run = measured("processor")
    for region in run.regions:
        row = run.row(region, component)
        assert row["unit"] == "%"
        overall = quotient(run.total(region, clock), run.total(region, "wall_clock"), 100)
        assert within(row["sum"], overall), region
        laps = zip(run.laps(region, clock), run.laps(region, "wall_clock"), strict=True)
        least, most = zip(*(quotient(*lap, 100) for lap in laps), strict=True)
        assert within(row["mean"] * row["count"], (sum(least), sum(most))), region


@pytest.mark.parametrize(
    ("region", "virtual", "resident", "peak"),
    [("map", 1, 0, 0), ("touch", 0, 1, 1), ("unmap", -1, -1, 0), ("again", 0, 1, 0)],
)
def test_memory_follows_a_block(measured, region, virtual, resident, peak):
    run = measured("memory")
    slack = 6 if harness.SANITIZER else 1.5  # the kernel counts resident pages in batches
    for component, blocks in (
        ("virtual_memory", virtual),
        ("page_rss", resident),
        ("peak_rss", peak),
    ):
        assert run.row(region, component)["unit"] == "MB"
        assert run.sum(region, component) == pytest.approx(blocks * BLOCK, abs=slack), component


def test_each_touched_page_is_a_minor_fault(measured):
    pages = 32 * 2**20 // resource.getpagesize()
    assert measured("memory").sum("touch", "num_minor_page_faults") >= pages


def test_current_peak_is_absolute(measured):
    run = measured("memory")
    ((before, started, stopping, after),) = run.ledger["touch", "peak_rss"]
    assert within(run.row("touch", "current_peak_rss", "start peak rss")["mean"], (before, started))
    assert within(run.row("touch", "current_peak_rss", "stop peak rss")["mean"], (stopping, after))


def test_calls_count_bytes_that_never_reach_storage(measured):
    run = measured("files")
    assert run.sum("discard", "written_char") == pytest.approx(3 * FILE, abs=0.01)
    assert run.sum("cached", "read_char") == pytest.approx(FILE, abs=0.1)
    assert run.sum("discard", "written_bytes") < FILE / 2
    assert run.sum("cached", "read_bytes") < FILE / 2


def test_storage_traffic_is_counted_in_bytes_blocks_and_faults(measured):
    run = measured("files")
    if run.total("cold", "num_io_in")[0] * 512 / 1e6 < FILE:
        pytest.skip("the temporary folder is not on a block device")
    assert run.sum("write", "written_bytes") >= FILE
    assert run.sum("write", "num_io_out") * 512 / 1e6 >= FILE
    assert run.sum("cold", "read_bytes") >= FILE
    assert run.sum("cold", "num_io_in") * 512 / 1e6 >= FILE
    assert run.sum("fault", "num_major_page_faults") >= 16


@pytest.mark.parametrize(("component", "rate"), RATES.items())
def test_rate_is_total_bytes_over_total_time(measured, component, rate):
    run = measured("files")
    for region in run.regions:
        row = run.row(region, component, rate)
        assert row["unit"] == "MB/sec"
        bounds = quotient(run.total(region, component), run.total(region, "wall_clock"))
        assert within(row["sum"], bounds), region


def test_trip_count_adds_one_per_lap(program, run):
    done = run(program("known_work.c"), "marks", env={"TIMEMORY_COMPONENTS": "trip_count"})
    assert done.rows("trip_count")["step"]["sum"] == 3


def test_timestamp_is_the_start_of_each_lap(program, run):
    done = run(program("known_work.c"), "marks", env={"TIMEMORY_COMPONENTS": "timestamp"})
    rows = done.report()["rows"]
    for row, line in zip(rows, done.stdout.splitlines(), strict=True):
        before, after = map(float, line.split())
        assert before - 1e-4 <= row["sum"] <= after + 1e-4
    assert len(rows) == 3
