"""cuda_event, hip_event and cuda_profiler on the simulated GPU, whose times are exact."""

import sys
from ctypes.util import find_library
from pathlib import Path

import harness
import pytest
from gpu import gpus

needs_hip = pytest.mark.skipif(
    not (harness.LIB / "libtimemory-hip.so").exists(), reason="the build has no headers of HIP"
)
CUDA, HIP = "cuda_event", pytest.param("hip_event", marks=needs_hip)
both = pytest.mark.parametrize("component", [CUDA, HIP])
only_cuda = pytest.mark.parametrize("component", [CUDA])
profiler = pytest.mark.parametrize("component", ["cuda_profiler"])


@pytest.fixture
def play(gpu_program, simulate, component):
    """play(scenario, the one notice expected, VARIABLE=...) runs programs/events.c."""

    def play(scenario, notice=None, **env):
        hip = ["-Wl,--no-as-needed", "-lamdhip64"] if component == "hip_event" else []
        program = gpu_program("events.c", link=[*hip, *harness.LINK_SHARED])
        env = {"TIMEMORY_COMPONENTS": f"wall_clock,{component}", **env}
        done = simulate(program, scenario, env=env)
        if notice:
            assert (
                done.stderr.count("\n") == 1 and component in done.stderr and notice in done.stderr
            )
        else:
            assert done.stderr == ""
        return done

    return play


def laps(done, component):
    """The count and the milliseconds of each row that has any."""
    rows = done.rows(component).items()
    return {path: (row["count"], round(row["sum"] * 1e3, 3)) for path, row in rows if row["count"]}


@both
@pytest.mark.parametrize(
    ("scenario", "expected"),
    [
        (
            "nested",
            {
                "outer": (1, 15),
                "outer/inner": (3, 6),
                "outer/blocking stream": (1, 4),
                "outer/per thread": (1, 5),
            },
        ),
        ("marks", {"marked": (1, 9), "started on a stream": (1, 7)}),
        ("devices", {"first": (1, 20), "first/second": (1, 3), "stream of first": (1, 4)}),
        ("threads", {"step": (400, 400)}),
    ],
)
def test_laps_are_the_device_time(play, component, scenario, expected):
    done = play(scenario)
    assert laps(done, component) == expected
    assert done.counts() == {path: count for path, (count, _) in expected.items()}


@only_cuda
def test_each_lap_counts_in_the_statistics_and_the_files(play, component):
    done = play("nested")
    row = done.rows(component)["outer/inner"]
    assert (row["min"], row["max"], row["threads"]) == pytest.approx((1e-3, 3e-3, 1))
    assert "|_inner" in (done.output / "cuda_event.txt").read_text()
    assert laps(play("nested", TIMEMORY_FLAT_PROFILE="on"), component)["inner"] == (3, 6)


@only_cuda
@pytest.mark.parametrize(("batch", "created"), [(None, 5), (1, 4), (64, 64)])
def test_events_are_made_in_batches_and_used_again(play, component, gpu_calls, batch, created):
    assert laps(play("many", TIMEMORY_CUDA_EVENT_BATCH_SIZE=batch), component) == {
        "step": (200, 200)
    }
    assert gpu_calls().count("cuEventCreate") == created
    assert not [name for name in gpu_calls() if "Synchronize" in name]


@only_cuda
def test_a_slow_stream_does_not_keep_the_events_of_others(play, component, gpu_calls):
    assert laps(play("behind_a_slow_stream"), component) == {
        "slow": (1, 10000),
        "quick": (300, 300),
    }
    assert gpu_calls().count("cuEventCreate") < 100


@pytest.mark.unsanitized("it takes 33,000 laps")
@only_cuda
def test_waiting_laps_are_limited(play, component):
    done = play("too_many", "too many are waiting", SIM_GPU_CALLS=None)
    assert laps(done, component) == {"waiting": (32768, 0), "later": (1, 2)}
    assert done.counts()["waiting"] == 33000


@only_cuda
def test_a_lap_with_half_a_mark_is_left_out(play, component):
    assert laps(play("unmatched", "lack the mark_begin or the mark_end"), component) == {
        "marked": (1, 11)
    }


@both
def test_a_bundle_has_its_value_when_asked(play, component):
    done = play("values")
    assert done.stdout.splitlines() == [
        "0.005",
        f">>>  other : 0.010 sec {component} [laps: 4]",
        "0.007",
    ]
    assert laps(done, component) == {"row": (2, 13)}


@both
def test_a_capture_is_left_alone(play, component):
    done = play("capture", "captured into a graph")
    assert laps(done, component) == {
        "before": (1, 2),
        "around": (1, 7),
        "around/other thread": (2, 2),
    }
    assert done.counts()["around/inside"] == 2


@only_cuda
def test_a_region_may_begin_before_there_is_a_context(play, component):
    done = play("before_a_context")
    found = laps(done, component)
    assert found.keys() == {"main", "main/step"} and found["main/step"] == (1, 2)
    assert found["main"][0] == 1 and 1_000_002 <= found["main"][1] < 2_000_000


@both
@pytest.mark.parametrize(("scenario", "steps"), [("reset", (2, 4)), ("open_at_exit", (1, 2))])
def test_laps_outlive_their_context(play, component, scenario, steps):
    done = play(scenario)
    found = laps(done, component)
    assert found.keys() == {"main", "main/step"} and found["main/step"] == steps
    assert found["main"][0] == 1 and found["main"][1] > 0


@only_cuda
def test_contexts_of_the_driver_come_and_go(play, component):
    assert laps(play("own_contexts"), component) == {"step": (3, 6)}


@only_cuda
def test_the_handle_of_a_destroyed_context_is_never_used(play, component):
    found = laps(play("unseen_destroy", "when their context ended"), component)
    assert found.keys() == {"destroyed", "kept"} and found["kept"] == (1, 2)


@only_cuda
def test_only_the_last_release_of_a_context_waits(play, component):
    assert laps(play("borrowed_context"), component) == {"step": (1, 2)}


@only_cuda
def test_a_reset_that_is_not_seen_costs_the_unread_laps(play, component):
    assert laps(play("unseen_reset", "when their context ended"), component) == {"step": (2, 6)}


@only_cuda
def test_an_endless_kernel_does_not_hold_up_the_exit(play, component):
    done = play("endless", "the device has not finished", SIM_GPU_CALLS=None)
    assert laps(done, component) == {"step": (2, 5)}


@both
def test_a_forked_child_leaves_its_parents_device_alone(play, component):
    done = play("fork_after_use", "forked")
    assert laps(done, component) == {"main": (1, 5), "main/step": (2, 5)}
    assert done.counts()["main/child"] == 2


@only_cuda
def test_a_child_forked_early_measures(play, component):
    assert laps(play("fork_before_use"), component) == {"step": (400, 400)}


@pytest.mark.parametrize(
    ("component", "notice", "steps"),
    [(CUDA, None, (3, 7)), pytest.param("hip_event", "its last error", (2, 4), marks=needs_hip)],
)
def test_the_last_error_stays_the_programs(play, component, notice, steps):
    assert laps(play("last_error", notice), component) == {"step": steps}


@pytest.mark.parametrize("component", [HIP])
def test_an_error_of_the_program_is_not_taken_for_a_missing_device(play, component):
    assert laps(play("error_before_any_region", "its last error"), component) == {"step": (1, 2)}


@both
def test_a_crashed_kernel_keeps_the_earlier_laps(play, component):
    done = play(
        "crashed_kernel", {CUDA: "CUDA_ERROR_LAUNCH_FAILED"}.get(component, "hipErrorLaunchFailure")
    )
    assert laps(done, component) == {"step": (1, 2)}
    assert done.counts() == {"step": 3}


@pytest.mark.parametrize("component", [CUDA, HIP, "cuda_profiler"])
def test_no_device(play, component):
    done = play("no_device", "no device", SIM_GPU_DEVICES=0)
    assert (laps(done, component), done.counts()) == ({}, {"step": 3})


@pytest.mark.parametrize(
    ("component", "link", "cause"),
    [
        pytest.param(
            name,
            [],
            "NVIDIA's driver is not found",
            marks=[gpus.needs_toolkit, gpus.needs_no_driver],
        )
        for name in (CUDA, "cuda_profiler")
    ]
    + [
        pytest.param("hip_event", [], "HIP is not in the program", marks=needs_hip),
        pytest.param("hip_event", ["-lamdhip64"], "HIP finds no device", marks=needs_hip),
    ],
)
def test_the_real_system_without_a_gpu(compiled, run, component, link, cause):
    if link and (Path("/dev/kfd").exists() or not find_library("amdhip64")):
        pytest.skip("it needs HIP's library, and a machine without an AMD GPU")
    source = harness.REPOSITORY / "tests" / "forward" / "programs" / "steps.c"
    program = compiled(
        source, (), (*harness.LINK_SHARED, *(link and ["-Wl,--no-as-needed", *link]))
    )
    done = run(
        program, "+a", "+b", "-b", "-a", env={"TIMEMORY_COMPONENTS": f"wall_clock,{component}"}
    )
    assert done.stderr.count("\n") == 1 and component in done.stderr and cause in done.stderr
    assert done.counts() == {"a": 1, "a/b": 1}


@profiler
@pytest.mark.parametrize(
    ("scenario", "notice", "expected"),
    [
        ("nested", None, "launch start launch launch launch launch launch stop"),
        ("before_a_context", "no CUDA context", "launch start launch stop"),
        ("open_at_exit", None, "start launch stop"),
        ("fork_after_use", None, "start launch launch stop"),
        ("own_contexts", None, "start launch stop " * 3),
        ("unseen_destroy", None, "start launch" + " start launch stop" * 2),
    ],
)
def test_the_profiler_runs_in_outermost_regions(play, gpu_calls, scenario, notice, expected):
    play(scenario, notice)
    words = {"cuProfilerStart": "start", "cuProfilerStop": "stop", "cuLaunchKernel": "launch"}
    assert [words[name] for name in gpu_calls() if name in words] == expected.split()


@pytest.mark.unsanitized("it is slow to compile")
def test_cxx(gpu_program, simulate):
    done = simulate(gpu_program("events.cpp", ["-O0"]))
    assert (done.stdout, done.stderr) == ("0.002\n0.003 sec cuda_event\n", "")
    assert laps(done, CUDA) == {"solve": (1, 2)}
    assert done.rows("data_tracker_integer")["solve"]["sum"] == 5


@pytest.mark.unsanitized("the interpreter would need the sanitizer's library")
def test_python(simulate):
    version = "python{}.{}".format(*sys.version_info)
    package = harness.LIB / version / "site-packages"
    if not package.exists():
        pytest.skip("the build has no Python package")
    done = simulate(
        sys.executable, gpus.HERE / "programs" / "events.py", env={"PYTHONPATH": package}
    )
    assert (done.stdout, done.stderr) == ("2000000 0.005 2\n", "")
    assert laps(done, CUDA) == {"marked": (2, 5)}
