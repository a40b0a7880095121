"""The gpu_roofline components and `timemory roofline`, on the simulated GPU."""

import harness
import pytest
from gpu import gpus
from gpu.counted import MEGA, MIB
from pytest import approx
from report.views import words
from roofline.scripts import EXACT, WORK, G, kernel, peak, write_roofs

pytestmark = pytest.mark.single_threaded

SOLVE_SECONDS = 5 * MEGA / 1e9


@pytest.mark.parametrize(
    ("component", "operations", "label"),
    [
        ("gpu_roofline_dp", 800 * MEGA, "double"),
        ("gpu_roofline_sp", 2 * 102400, "float"),
        ("gpu_roofline_hp", 4 * 204800, "half"),
        ("gpu_roofline", 800 * MEGA + 10 * 102400, "half_float_double"),
    ],
)
def test_operations(counted, component, operations, label):
    done = counted(
        component, ROOFLINE_TYPE_LABELS_GPU="on", real_metrics=component == "gpu_roofline"
    )
    assert not done.notices and done.values == ["operations", "runtime"]
    assert done.of("operations")["outer"] == operations
    assert done.of("runtime")["outer/solve"] == approx(SOLVE_SECONDS)
    assert (done.done.output / f"gpu_roofline_{label}_counters.json").exists()


def test_two_keep_their_files_apart(counted):
    output = counted("gpu_roofline_dp,gpu_roofline_sp").done.output
    names = {file.stem for file in output.glob("gpu_*.txt")}
    assert names == {"gpu_roofline_counters", "gpu_roofline_float_counters"}


@pytest.mark.unsanitized("the time goes to the real CUPTI")
def test_the_time_has_a_pass_without_the_counted_instructions(counted, gpu_calls):
    counted("cupti_counters", CUPTI_METRICS="flop_count_dp", real_metrics=True)
    counted("gpu_roofline_dp", real_metrics=True)
    without, with_time = (int(call[7:]) for call in gpu_calls() if call.startswith("passes="))
    assert with_time == without + 1


def test_bytes_and_further_metrics(counted):
    done = counted("gpu_roofline", ROOFLINE_MODE="op", ROOFLINE_MODE_GPU="AI")
    assert done.of("bytes")["outer"] == approx(20 * MIB)
    assert (done.done.output / "gpu_roofline_activity.txt").exists()

    events = "bytes=lts__t_bytes.sum*2, bytes=dram__bytes operations=x ipc"
    done = counted("gpu_roofline", ROOFLINE_MODE="ai", ROOFLINE_EVENTS_GPU=events)
    assert not done.notices and done.values == ["bytes", "runtime", "ipc"]
    assert done.of("bytes")["outer"] == approx(80 * MIB)

    done = counted("gpu_roofline", ROOFLINE_EVENTS_GPU=events, real_metrics=True)
    assert "'x'" in done.notices[0] and not done.values


@pytest.fixture
def draw(gpu_program, simulate, tmp_path):
    write_roofs(tmp_path / "gpu.json", [peak(1, 400, 20, "gpu")])

    def run(*options, scenario="nested", with_hip=False, real_metrics=False, **env):
        hip = ["-Wl,--no-as-needed", "-lamdhip64"] if with_hip else []
        program = gpu_program("counted.c", ["-pthread"], [*hip, *harness.LINK_SHARED])
        command = [harness.COMMAND, "roofline", "--format", "svg", *options]
        env |= {} if real_metrics else {"SIM_ANY_METRIC": 1}
        done = simulate(*command, "--", program, scenario, env=env)
        drawn = harness.strict_json((tmp_path / "roofline.json").read_bytes())
        return done, drawn, {"/".join(region["path"]): region for region in drawn["regions"]}

    return run


DOUBLES = ["-t", "gpu_roofline_dp", "--roofs", "gpu.json"]


def check_solve(region):
    assert (region["operations"], region["bytes"]) == (800 * MEGA, 20 * MEGA)
    assert region["elapsed"] == approx(SOLVE_SECONDS, rel=1e-4)
    assert region["fraction"] == approx(0.4, rel=1e-4) and not region["remarks"]


def test_counted_regions_and_kernels(draw):
    _, drawn, regions = draw(*DOUBLES)
    assert drawn["source"] == "counters" and drawn["complete"]
    check_solve(regions["outer/solve"])
    assert regions["outer/solve/counted_doubles"]["rate"] == approx(200 * G)
    assert regions["outer/solve/counted_copy"]["fraction"] == approx(1)


def test_threads_share_the_device(draw):
    _, _, regions = draw(*DOUBLES, scenario="threads", TIMEMORY_FLAT_PROFILE="on")
    assert regions["counted_doubles"]["rate"] == approx(200 * G)


@pytest.mark.unsanitized("the time goes to the real CUPTI")
def test_instructions(draw):
    _, _, regions = draw("-t", "gpu_roofline_inst", "-iP", 10, "-tb", 4, 2, 1, real_metrics=True)
    copy = regions["outer/solve/counted_copy"]
    assert (copy["operations"], copy["bytes"]) == (10 * MEGA / 256, 20 * MEGA / 32)


@pytest.mark.parametrize("timer", ["cupti_activity", "cuda_event", "hip_event"])
def test_declared_work_has_the_devices_time(draw, timer):
    if timer == "hip_event" and not (gpus.STAND_INS / "libamdhip64.so").exists():
        pytest.skip("needs libamdhip64-dev")
    chosen = {} if timer == "cupti_activity" else {"TIMEMORY_COMPONENTS": timer}
    done, drawn, regions = draw(*DOUBLES, "--declared", with_hip=timer == "hip_event", **chosen)
    assert drawn["timer"] == timer and "timed on the GPU" in done.stdout
    check_solve(regions["outer/solve"])


def test_declared_work_stands_in_without_permission(draw):
    done, drawn, regions = draw(*DOUBLES, SIM_PROFILER_FAIL="cuptiRangeProfilerEnable:35")
    assert done.stderr.count("no permission") == 1
    assert (drawn["source"], drawn["timer"]) == ("declared", "cupti_activity")
    check_solve(regions["outer/solve"])


@gpus.needs_no_driver
def test_without_nvidias_driver_hip_is_tried_and_then_the_hosts_clock(run, compiled, tmp_path):
    write_roofs(tmp_path / "gpu.json", [peak(1, 400, 20, "gpu")])
    actor = compiled(WORK, (), (*harness.LINK_SHARED, "-lm"))
    command = [harness.COMMAND, "roofline", "--format", "svg", *DOUBLES, "--", actor]
    done = run(*command, *words(kernel("triad", 1, 1, 1)), env=EXACT)
    assert "hip_event" in done.stderr and "timed on the host" in done.stdout
