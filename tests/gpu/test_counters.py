"""cupti_counters on the simulated GPU. `real_metrics` takes names and plans from the real CUPTI."""

import itertools
import re
import shutil
from pathlib import Path

import harness
import pytest
from gpu import gpus
from gpu.counted import MEGA, MIB, Counted
from parallel.mpis import OPEN_MPI, under
from pytest import approx
from report.views import flat_rows, words
from roofline.scripts import EXACT, WORK, kernel

DFMA = "smsp__sass_thread_inst_executed_op_dfma_pred_on.sum"
SPEED = "dram__bytes.sum.per_second"
BUSY = "sm__throughput.avg.pct_of_peak_sustained_elapsed"
HITS = "l1tex__t_sector_hit_rate.pct"
OLD_NAMES = harness.REPOSITORY / "adapters/cuda/cupti/counters/old_names.c"
ALL = ["cupti_counters", "cupti_pcsampling", "gpu_roofline_flops"]


def test_kernels_are_charged_to_the_region_that_launched_them(counted, gpu_calls):
    done = counted(
        "cupti_counters", CUPTI_METRICS=DFMA, CUPTI_EVENTS="dram__bytes.sum", real_metrics=True
    )
    assert not done.notices
    solved = ["outer", "outer/solve", "outer/solve/counted_doubles"]
    assert {path: n for path, n in done.of(DFMA).items() if n} == dict.fromkeys(solved, 400 * MEGA)
    assert [done.of(DFMA, "count")[path] for path in solved] == [5, 3, 2]
    assert done.of("dram__bytes.sum")["outer/solve/counted_copy"] == approx(20 * MIB)
    assert done.of("dram__bytes.sum", "unit")["outer"] == "MB"
    calls = gpu_calls()
    assert calls.count("cuptiRangeProfilerStart") == 5
    assert calls.count("cuptiRangeProfilerEnable") == calls.count("cuptiRangeProfilerDisable") == 1
    assert "counted_copy" in (done.done.output / "cupti_counters.txt").read_text()


@pytest.mark.single_threaded
def test_only_counts_are_added_up(counted):
    rate, longest = HITS, "gpu__time_duration.max"
    done = counted("cupti_counters", CUPTI_METRICS=f"{rate} {longest} achieved_occupancy")
    assert done.of(rate)["outer/solve"] == approx((80 * 4 + 20 * 1) / 5)
    assert done.of(rate)["outer/solve/counted_doubles"] == 80
    assert done.of(longest)["outer"] == approx(3 * MEGA / 1e9)
    assert done.of("achieved_occupancy")["outer"] == 0.5


def test_a_launch_weighs_as_much_as_it_lasts(counted):
    done = counted("cupti_counters", "uneven", CUPTI_METRICS=f"{SPEED} {BUSY}", real_metrics=True)
    assert not done.notices and done.values == [SPEED, BUSY]
    copied, copying, computing = 2 * (10**10 + 99 * 15), 10**9 + 99, 99_000
    speed = 1e9 * copied / (copying + computing)
    assert done.of(SPEED) == approx(
        {
            "main": speed,
            "main/work": speed,
            "main/work/counted_copy": 1e9 * copied / copying,
            "main/work/counted_doubles": 0,
        },
        rel=1e-9,
    )
    busy = (70 * 10**9 + 10 * (99 + computing)) / (copying + computing)
    assert done.of(BUSY)["main"] == approx(busy, rel=1e-9)
    assert [done.of(BUSY, key)["main"] for key in ("count", "min", "max")] == [199, 10, 70]

    entry = flat_rows(done.done.json("cupti_counters.json"))[0]["entry"]
    assert entry["value"] == entry["repr_data"] == approx([speed, busy], rel=1e-9)
    assert entry["weight"] == copying + computing


def test_rates_and_extremes_are_read_back_from_json_as_such(counted):
    longest, shortest = "gpu__time_duration.max", "gpu__time_duration.min"
    done = counted("cupti_counters", CUPTI_METRICS=f"{DFMA} {HITS} {longest} {shortest}")
    for name in ("cupti_counters.json", "cupti_counters.tree.json"):
        rows = harness.report(done.done.output / name)["rows"]
        for value, key in itertools.product(done.values, ("sum", "self", "mean", "max")):
            read = {"/".join(row["path"]): row[key] for row in rows if row["value"] == value}
            assert read == approx(done.of(value, key), abs=1e-9), (name, value, key)


def test_rates_of_threads_that_were_kept_apart_are_compared_by_weight(counted):
    settings = {"CUPTI_METRICS": f"{DFMA} {BUSY}", "DIFF_OUTPUT": "on"}
    counted("cupti_counters", "uneven", COLLAPSE_THREADS="off", **settings)
    done = counted("cupti_counters", "uneven", **settings)
    rows = flat_rows(done.done.json("cupti_counters.diff.json"))
    assert not done.notices and len(rows) == 4
    for row in rows[1:]:  # kept apart, "main" lacks the other thread
        assert row["entry"]["value"] + row["stats"]["mean"] == approx([0] * 4, abs=1e-6)


@pytest.mark.unsanitized("the merge has tests of its own")
@under(OPEN_MPI)
def test_ranks_weigh_as_much_as_their_kernels_last(mpi, compiled, tmp_path):
    gpus.require_stand_ins()
    source, link = gpus.HERE / "programs/activity_ranks.c", gpus.LINK_SIMULATED
    program = mpi.build(compiled, source, gpus.INCLUDES, [*link, *harness.LINK_SHARED])
    env = {"TIMEMORY_COMPONENTS": "wall_clock,cupti_counters", "TIMEMORY_CUPTI_METRICS": BUSY}
    done = mpi.run(tmp_path, 2, program, env={**gpus.SIMULATED, **env, "SIM_ANY_METRIC": 1})
    busy = (10 * 1 + 70 * 2) / 3
    assert Counted(done).of(BUSY) == approx({"work": busy, "work/spin": busy})
    read = harness.report(done.output / "cupti_counters.tree.json")["rows"]
    assert [row["sum"] for row in read] == approx([busy, busy])


@pytest.mark.single_threaded
def test_bad_names_are_named_and_the_rest_count(counted):
    bad = ["no__such.sum", "dram__bytes.summ", "sm__throughput.avg", "issue_slots", "ipc*0"]
    names = f"{','.join(bad)}; DRAM__Bytes  dram__bytes.sum,FLOP_COUNT_DP"
    names += " sm__throughput l1tex__t_sector_hit_rate"
    done = counted("cupti_counters", CUPTI_METRICS=names, real_metrics=True)
    assert [re.search("cupti_counters cannot count '(.*?)'", one)[1] for one in done.notices] == [
        name.removesuffix("*0") for name in bad
    ]
    assert done.values == [
        "dram__bytes.sum",
        "flop_count_dp",
        "sm__throughput.avg.pct_of_peak_sustained_elapsed",
        "l1tex__t_sector_hit_rate.ratio",
    ]
    assert done.of("flop_count_dp")["outer"] == 800 * MEGA
    assert counted("cupti_counters").has_one_notice("cupti_counters", "TIMEMORY_CUPTI_METRICS")


@pytest.mark.single_threaded
def test_a_metric_of_another_chip_is_unknown_and_not_zero(counted):
    lacking = ["dram__bytes_read.sum", "dram__bytes_read.sum.per_second"]
    names = ",".join([*lacking, "dram_read_bytes"])
    done = counted("cupti_counters", CUPTI_METRICS=names, SIM_CHIP="GB202", real_metrics=True)
    for name, notice in zip(lacking, done.notices, strict=True):
        assert f"cupti_counters cannot count '{name}'" in notice and "GB202" in notice
        assert set(done.of(name).values()) == set(done.of(name, "self").values()) == {None}
    assert done.of("dram_read_bytes")["outer"] == approx(10 * MIB)


@pytest.mark.unsanitized("the time goes to the real CUPTI")
def test_every_old_name_can_be_scheduled(counted):
    names = re.findall(r'^    \{ "(\w+)",', OLD_NAMES.read_text(), re.M)
    assert len(names) > 50
    for half in names[:30], names[30:]:
        metrics = " ".join(half)
        done = counted(
            "cupti_counters", "from_the_start", "k", CUPTI_METRICS=metrics, real_metrics=True
        )
        assert not done.notices and done.values == half


def test_threads_take_turns(counted):
    done = counted("cupti_counters", "threads", CUPTI_METRICS="flop_count_dp,flop_count_sp")
    for value, name in ("flop_count_dp", "counted_doubles"), ("flop_count_sp", "counted_singles"):
        assert {path: n for path, n in done.of(value).items() if n} == {
            name: 100 * 102400,
            f"{name}/{name}": 100 * 102400,
        }


@pytest.mark.single_threaded
def test_graphs(counted):
    done = counted("cupti_counters", "graph", 30, CUPTI_METRICS=DFMA)
    assert not done.notices
    assert done.of(DFMA, "count") == {"main": 31, "main/counted_doubles": 1, "main/(graph)": 30}

    done = counted("cupti_counters", "graph", 2050, CUPTI_METRICS=DFMA)
    assert done.has_one_notice("2048") and done.of(DFMA, "count")["main/(graph)"] == 2048

    done = counted("cupti_counters", "graph", 1, "meanwhile", CUPTI_METRICS=DFMA)
    assert done.has_one_notice("cupti_counters", "captured")
    assert done.of(DFMA, "count")["main"] == 2


@pytest.mark.parametrize(("device", "name"), [(0, "counted_doubles"), (1, "counted_singles")])
@pytest.mark.single_threaded
def test_one_device_is_counted(counted, device, name):
    done = counted("cupti_counters", "devices", CUPTI_METRICS=DFMA, CUPTI_DEVICE=device)
    assert list(done.of(DFMA)) == ["main", f"main/{name}"]
    assert done.has_one_notice("TIMEMORY_CUPTI_DEVICE")


def test_resets_contexts_pauses_and_forks(counted):
    done = counted("cupti_counters", "upheavals", CUPTI_METRICS=DFMA)
    assert not done.notices and done.of(DFMA)["main"] == 4 * 102400


@pytest.mark.single_threaded
def test_nccl_is_not_replayed(counted):
    done = counted("cupti_counters", "from_the_start", "ncclDevKernel_Sum", CUPTI_METRICS=DFMA)
    assert done.has_one_notice("NCCL") and not done.values


@pytest.mark.single_threaded
def test_components_share_the_profiler(counted):
    done = counted("cupti_counters", "late_component", CUPTI_METRICS="flop_count_sp")
    assert not done.notices
    assert done.of("flop_count_sp")["outer"] == 2 * 102400
    assert done.of("operations") == {"later": 1000, "later/counted_doubles": 1000}


@pytest.mark.parametrize("component", ALL)
@pytest.mark.parametrize(
    ("settings", "causes"),
    [
        ({"SIM_PROFILER_FAIL": "cuptiProfilerInitialize:35"}, ["no permission", "as root"]),
        ({"SIM_CHIP": "none"}, ["architecture", "cuda_event"]),
        ({"SIM_GPU_DEVICES": 0}, ["no GPU"]),
        ({"SIM_CUPTI_BUSY": 1}, ["another tool", "Nsight"]),
    ],
)
@pytest.mark.single_threaded
def test_obstacles(counted, component, settings, causes):
    scenario = "without_a_device" if "SIM_GPU_DEVICES" in settings else "nested"
    done = counted(component, scenario, CUPTI_METRICS=DFMA, **settings)
    assert done.has_one_notice(component, *causes) and not done.values


@pytest.mark.parametrize(
    "function",
    [
        *(
            f"RangeProfiler{step}"
            for step in ("Enable", "SetConfig", "Start", "Stop", "DecodeData")
        ),
        *(
            f"PCSampling{step}"
            for step in ("Enable", "GetStallReasons", "Start", "Stop", "GetData")
        ),
    ],
)
@pytest.mark.single_threaded
def test_any_step_may_fail(counted, function):
    component = ALL["PCSampling" in function]
    done = counted(component, CUPTI_METRICS=DFMA, SIM_PROFILER_FAIL=f"cupti{function}:26")
    assert done.has_one_notice(component, "another program") and not done.values


@pytest.mark.parametrize(
    ("components", "refused", "kept"),
    [
        ("cupti_counters,cupti_pcsampling", "cupti_pcsampling", "cupti_counters"),
        ("cupti_counters,cupti_activity", "cupti_counters", "cupti_activity"),
        ("cupti_pcsampling,cupti_activity", "cupti_pcsampling", "cupti_activity"),
    ],
)
def test_components_that_exclude_each_other(counted, components, refused, kept):
    done = counted(components, CUPTI_METRICS=DFMA)
    assert done.has_one_notice(refused, kept, "separate runs")
    assert {row["component"] for row in done.rows} & set(components.split(",")) == {kept}


@gpus.needs_toolkit
@gpus.needs_no_driver
@pytest.mark.parametrize("component", ALL)
@pytest.mark.single_threaded
def test_without_a_driver(run, compiled, component):
    actor = compiled(WORK, (), (*harness.LINK_SHARED, "-lm"))
    script = words(kernel("triad", 1, 1, 1))
    done = run(actor, *script, env={**EXACT, "TIMEMORY_COMPONENTS": f"wall_clock,{component}"})
    (notice,) = done.stderr.splitlines()
    assert component in notice and "driver is not found" in notice
    assert done.counts() == {"triad": 1}


def test_the_catalogue_is_found_beside_cupti_unless_a_sanitizer_would_object(
    gpu_program, simulate, tmp_path
):
    shutil.copy(gpus.STAND_INS / "libcupti.so.13", tmp_path)
    real = Path(harness.cached("TIMEMORY_CUPTI_LIBRARY")).with_name("libnvperf_host.so")
    (tmp_path / real.name).symlink_to(real)
    env = {
        "LD_LIBRARY_PATH": f"{tmp_path}:{gpus.STAND_INS}",
        "TIMEMORY_COMPONENTS": "wall_clock,gpu_roofline",
    }
    done = Counted(simulate(gpu_program("counted.c", ["-pthread"]), "nested", env=env))
    if harness.SANITIZER:
        assert done.has_one_notice("gpu_roofline", "sanitizer")
    else:
        assert not done.notices and done.of("operations")


@pytest.mark.unsanitized("the real CUPTI does not load")
def test_avail_lists_the_chips_metrics(simulate):
    listed = simulate(harness.COMMAND, "avail", "-H", "-r", "^dram__bytes").stdout
    assert "dram__bytes_read" in listed and "bytes read from DRAM" in listed
    done = simulate(harness.COMMAND, "avail", "-H", env={"SIM_CHIP": "none", "SIM_ANY_METRIC": 1})
    assert "no GPU metrics are listed: this CUPTI does not support" in done.stderr
