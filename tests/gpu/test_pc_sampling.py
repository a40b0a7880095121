"""cupti_pcsampling on the simulated GPU, which takes a sample every 256 ns by default."""

import re

import pytest
from gpu import gpus
from gpu.counted import MEGA

SOLVE = {"outer/solve/counted_doubles": 4 * MEGA // 256, "outer/solve/counted_copy": MEGA // 256}
OWN = {"outer/counted_singles": 4, "outer/counted_halves": 8}
TOTALS = {"outer": 5 * MEGA // 256 + 12, "outer/solve": 5 * MEGA // 256}


@pytest.fixture
def sample(counted):
    def run(*scenario, **settings):
        named = {
            name if name.startswith("SIM_") else f"CUPTI_PCSAMPLING_{name}": value
            for name, value in settings.items()
        }
        return counted("cupti_pcsampling", *scenario, **named)

    return run


@pytest.mark.parametrize(
    "settings",
    [{}, {"NUM_COLLECT": 1}, {"SERIALIZED": "on"}, {"SIM_LATE_SAMPLES": 1, "NUM_COLLECT": 2}],
)
def test_samples_by_region_kernel_and_reason(sample, settings):
    done = sample(**settings)
    assert not done.notices and done.of("samples") == SOLVE | OWN | TOTALS
    reasons = {value: done.of(value)["outer/solve/counted_copy"] for value in done.values[1:]}
    assert {name: n for name, n in reasons.items() if n} == {
        "selected": 1024,
        "long_scoreboard": 2048,
        "other": 1024,
    }


def test_a_regions_kernels_do_not_wait_for_each_other(sample, gpu_calls):
    assert sample("one_thread").of("samples")["counted_doubles"] == 4 * 500
    # Not 1, since a stretch also ends after a second.
    assert 0 < gpu_calls().count("cuptiPCSamplingStart") < 500


def test_chosen_reasons(sample):
    done = sample(
        STALL_REASONS="Wait; smsp__pcsamp_warps_issue_stalled_long_scoreboard_not_issued,x"
    )
    assert done.has_one_notice("cupti_pcsampling", "'x'")
    assert {value: done.of(value)["outer/solve"] for value in done.values} == {
        "samples": 20480,
        "wait": 8192,
        "long_scoreboard_not_issued": 1024,
        "other": 20480 - 8192,
        "dropped": 0,
    }


def test_regions_without_their_children(sample):
    assert sample(REGION_TOTALS="off").of("samples") == SOLVE | OWN | TOTALS | {"outer": 12}


def test_dropped_samples_are_counted(sample):
    done = sample("from_the_start", "counted_doubles", PERIOD=5)
    assert done.has_one_notice("dropped", "TIMEMORY_CUPTI_PCSAMPLING_PERIOD")
    assert (done.of("samples")["main"], done.of("dropped")["main"]) == (MEGA // 32, MEGA // 256)


@pytest.mark.parametrize(
    ("kernel", "settings", "cause"),
    [
        ("counted_doubles", {"PERIOD": 6}, "overflowed; raise TIMEMORY_CUPTI_PCSAMPLING_PERIOD"),
        ("counted_doubles", {"SIM_STRANGE_REASONS": 1}, "no known reason"),
        ("ncclDevKernel_Sum", {"SERIALIZED": "on"}, "NCCL"),
    ],
)
def test_a_lack_of_samples_is_explained(sample, kernel, settings, cause):
    done = sample("from_the_start", kernel, **settings)
    assert done.has_one_notice("cupti_pcsampling", cause) and not done.values


@pytest.mark.parametrize(
    ("scenario", "launches"), [(["upheavals"], 4), (["graph", 3], 4), (["threads"], 100)]
)
def test_nothing_is_lost(sample, scenario, launches):
    done = sample(*scenario)
    outermost = [n for path, n in done.of("samples").items() if "/" not in path]
    assert not done.notices and sum(outermost) == 4 * launches


@pytest.mark.unsanitized("nvcc builds the module")
def test_lines_come_from_the_real_cupti(sample, run, tmp_path):
    (tmp_path / "k.cu").write_text(
        'extern "C" __global__ void counted_doubles(double *x)\n{\n    x[threadIdx.x] *= 3;\n}\n'
    )
    run(gpus.NVCC, "-cubin", "-arch=sm_90", "-lineinfo", "k.cu")
    done = sample("from_the_start", "counted_doubles", PER_LINE="on", SIM_CUBIN="k.cubin")
    lines = {path: n for path, n in done.of("samples").items() if path.count("/") > 1}
    assert {re.search(r"k\.cu:(\d)$", path)[1] for path in lines} == {"1", "3"}
    assert sum(lines.values()) == MEGA // 256

    done = sample("from_the_start", "counted_doubles", PER_LINE="on")
    assert done.of("samples")["main/counted_doubles/(unknown line)"] == MEGA // 256
