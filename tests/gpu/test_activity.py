"""cupti_activity and `timemory run --gpu`, on the simulated GPU, whose times are exact."""

import signal
import subprocess
import time

import harness
import pytest
from gpu import gpus
from parallel.mpis import OPEN_MPI, under
from record.timelines import process_of

SPIN = "spin(unsigned long)"
ON = {"TIMEMORY_GPU": "on"}
RUN = (harness.COMMAND, "run", "--gpu")
ONE_KERNEL = {"work": (1, 2000), f"work/{SPIN}": (1, 2000)}
TWO_KERNELS = {"work": (2, 4000), f"work/{SPIN}": (2, 4000)}
# Each way of asking, as the words before the program and its variables.
each_way = pytest.mark.parametrize(
    "words, env",
    [(RUN, {}), ((), ON), ((), {"TIMEMORY_COMPONENTS": "wall_clock,cupti_activity"})],
    ids=["run", "setting", "component"],
)


@pytest.fixture
def activity(gpu_program):
    return gpu_program("activity.c")


@pytest.fixture
def measure(simulate, activity):
    def measure(*arguments, status=0, **settings):
        env = {name if "SIM_" in name else f"TIMEMORY_{name}": v for name, v in settings.items()}
        return simulate(activity, *arguments, env={**ON, **env}, status=status)

    return measure


def totals(rows):
    """Counts, with microseconds or with bytes."""
    assert {row["unit"] for row in rows.values()} <= {"sec", "MB"}
    return {path: (row["count"], round(row["sum"] * 1e6, 3)) for path, row in rows.items()}


def times(done):
    return totals(done.rows("cupti_activity"))


def notices(done):
    return [line for line in done.stderr.splitlines() if "cupti" in line.lower()]


def test_work_is_charged_to_the_region_that_launched_it(measure, gpu_calls):
    done = measure("mixed")
    assert times(done) == {
        "step": (7, 6001),
        "step/upload": (2, 0.5),
        "step/upload/memcpy host to device": (1, 0.4),
        "step/upload/memset": (1, 0.1),
        "step/solve": (3, 6000),
        f"step/solve/{SPIN}": (3, 6000),
        "step/memcpy within device": (1, 0.3),
        "step/memcpy device to host": (1, 0.2),
        "spin_outside": (1, 5000),
    }
    assert totals(done.rows("cupti_bytes")) == {
        "step": (4, 10000),
        "step/upload": (2, 5000),
        "step/upload/memcpy host to device": (1, 4000),
        "step/upload/memset": (1, 1000),
        "step/memcpy within device": (1, 3000),
        "step/memcpy device to host": (1, 2000),
    }
    kernel = done.rows("cupti_activity")[f"step/solve/{SPIN}"]
    assert (kernel["min"], kernel["max"]) == (0.001, 0.003)
    assert done.counts() == {"step": 1, "step/upload": 1, "step/solve": 3, "wait": 1}
    assert SPIN in (done.output / "cupti_activity.txt").read_text() and not done.stderr
    assert [call for call in gpu_calls() if "Synchronize" in call] == ["cudaDeviceSynchronize"]


@each_way
def test_each_way_of_asking(simulate, activity, words, env):
    assert times(simulate(*words, activity, "one_kernel", env=env)) == ONE_KERNEL


def test_the_component_measures_only_while_its_regions_are_open(simulate, activity):
    done = simulate(activity, "chosen")
    assert times(done) == {"measured": (1, 1000), f"measured/{SPIN}": (1, 1000)}
    assert done.counts() == {"other": 1}


def test_a_bundles_own_value_is_no_measured_zero(simulate, activity):
    done = simulate(activity, "bundled")
    assert times(done) == ONE_KERNEL and "work : nan sec cupti_activity" in done.stdout


def test_work_stays_with_its_thread(measure):
    done = measure("threads")
    assert times(done)["main"] == times(done)[f"main/worker/{SPIN}"] == (900, 1800)
    rows = done.report("--by", "thread", "--component", "cupti_activity")["rows"]
    kernels = [row for row in rows if row["path"][-1] == SPIN]
    assert sorted(round(row["sum"] * 1e6) for row in kernels) == [300, 600, 900]
    assert {row["thread"] for row in kernels} == {1, 2, 3}


def test_a_graph_counts_where_it_is_launched(measure):
    done = measure("graphs")
    rows = times(done)
    assert (rows[f"first/{SPIN}"], rows[f"again/{SPIN}"]) == ((200, 200000), (400, 400000))
    assert not any(path.startswith("capture") for path in rows)
    assert totals(done.rows("cupti_bytes"))["again/memset"] == (2, 1000)


def test_each_stream_has_a_track_on_the_cpus_clock(measure):
    process = process_of(measure("tracks", TRACE="on").output)
    tracks = {name: laps for (name, _), laps in process.threads.items() if "GPU" in name}
    assert [name[:14] for name in sorted(tracks)] == ["GPU 0, stream "] * 2 + ["GPU 1, stream "] * 2
    for name, laps in tracks.items():
        region = process.laps()[int(name[4])]
        assert [lap.name for lap in laps] == [SPIN] * 2
        assert all(region.begin < lap.begin < lap.end < region.end for lap in laps)
        assert all(lap.end - lap.begin == pytest.approx(100000, rel=0.02) for lap in laps)


def test_a_full_ring_drops_events_but_no_laps(measure):
    done = measure("outlasts", 2000, TRACE="on", TRACE_BUFFER_KB=16)
    trace = done.report()["trace"]
    assert trace["dropped"] > 0 and trace["events"] + trace["dropped"] == 2003
    assert process_of(done.output).levels("dropped events, devices")[0][1] == trace["dropped"]
    assert times(done)["short"] == (2000, 2000)


@pytest.mark.unsanitized("it needs 150,000 launches")
def test_old_launches_are_remembered_within_bounds(measure):
    rows = times(measure("outlasts", 70000, SIM_GPU_CALLS=None))
    assert (rows["long/spin_long"], rows["short"]) == ((1, 1e9), (70000, 70000))
    rows = times(measure("outlasts", 83000, "captured", SIM_GPU_CALLS=None))
    assert rows["(unknown launch)/spin_long"] == (1, 1e9)


@pytest.mark.unsanitized("it needs 70,000 launches")
def test_the_record_of_a_call_does_not_stand_for_its_kernels(measure):
    rows = times(measure("outlasts", 70000, SIM_GPU_CALLS=None, CUPTI_ACTIVITY_LEVEL=2))
    assert rows["long/spin_long"] == (1, 1e9)


@pytest.mark.parametrize("step", [2**26 + 1, 2**28 + 1])
def test_correlation_ids_wrap_around(measure, step):
    rows = times(measure("resets_often", SIM_CUPTI_STEP=step))
    assert rows == {"work": (40, 80000), f"work/{SPIN}": (40, 80000)}


def test_copies_between_devices_and_overhead(measure):
    done = measure("mixed", SIM_CUPTI_RARE=1, CUPTI_ACTIVITY_LEVEL=2)
    assert times(done)["step/memcpy between devices"] == (1, 0.3)
    assert totals(done.rows("cupti_bytes"))["step/memcpy between devices"] == (1, 3000)
    assert totals(done.rows("cupti_api"))["(overhead of CUPTI and the driver)"] == (4, 4)


def test_a_fatal_error_of_cupti_ends_only_its_measuring(measure):
    done = measure("resets", SIM_CUPTI_FATAL=1)
    assert times(done) == ONE_KERNEL and done.counts() == {"work": 2}
    (notice,) = notices(done)
    assert "have stopped" in notice


def test_dropped_records_are_counted(measure):
    done = measure("graphs", SIM_CUPTI_DROP=10)
    rows = times(done)
    assert rows["(dropped records)"] == (60, 0) and rows["first"][0] + rows["again"][0] == 543
    assert done.stderr.count("CUPTI has dropped records") == 1


def test_work_that_has_not_ended_is_counted_apart(measure):
    done = measure("unfinished")
    assert times(done) == {**ONE_KERNEL, "(not timed)": (1, 0), f"(not timed)/{SPIN}": (1, 0)}
    assert len(notices(done)) == 1


@pytest.mark.parametrize(
    "settings, labels",
    [
        ({"CUPTI_ACTIVITY_LEVEL": 0}, {SPIN}),
        ({"CUPTI_ACTIVITY_LEVEL": 0, "CUPTI_ACTIVITY_KINDS": " 2; 3"}, {SPIN, "memset"}),
        ({"CUPTI_ACTIVITY_KINDS": "3,10"}, {SPIN}),
    ],
)
def test_level_and_kinds(measure, settings, labels):
    done = measure("graphs", **settings)
    assert {path[6:] for path in times(done) if path.startswith("first/")} == labels
    assert not done.stderr


def test_bad_kinds_are_named(measure):
    done = measure("one_kernel", CUPTI_ACTIVITY_KINDS="10,8,kernel")
    assert times(done) == ONE_KERNEL
    assert [line.split("'")[1] for line in notices(done)] == ["8", "kernel"]


@pytest.mark.parametrize("level", [2, 3])
def test_calls_are_kept_apart_from_the_devices_time(measure, level):
    done = measure("mixed", CUPTI_ACTIVITY_LEVEL=level)
    assert times(done)["step"] == (7, 6001)
    calls = done.rows("cupti_api")
    assert calls["step/solve/cuLaunchKernel"]["count"] == 3
    assert calls["wait/cudaDeviceSynchronize_v3020"]["sum"] >= 0.011


def test_flat_and_shallow_profiles_lose_nothing(measure):
    assert times(measure("mixed", FLAT_PROFILE="on"))[SPIN] == (3, 6000)
    assert times(measure("mixed", MAX_DEPTH=1)) == {"step": (7, 6001), "spin_outside": (1, 5000)}


@pytest.mark.parametrize("scenario", ["resets", "in_exit_handler"])
def test_nothing_is_lost_when_cuda_ends(measure, scenario):
    assert times(measure(scenario)) == TWO_KERNELS


def test_nothing_is_lost_at_an_abrupt_end(simulate, activity):
    assert times(simulate(*RUN, activity, "ends_abruptly")) == ONE_KERNEL


@pytest.mark.unsanitized("it has its own handlers")
def test_nothing_is_lost_in_a_crash(measure):
    done = measure("crashes", status=-signal.SIGABRT, ENABLE_SIGNAL_HANDLER="on")
    assert times(done) == ONE_KERNEL


def test_a_killed_job_keeps_what_was_flushed(activity, tmp_path):
    env = harness.environment({**gpus.SIMULATED, **ON, "TIMEMORY_OUTPUT_PATH": tmp_path})
    with subprocess.Popen([activity, "waits_to_be_killed"], env=env) as job:
        try:
            deadline = time.monotonic() + 100
            while SPIN.encode() not in harness.timemory("report", "--format=csv", tmp_path).stdout:
                assert job.poll() is None and time.monotonic() < deadline
                time.sleep(0.3)
        finally:
            job.kill()
    assert totals(harness.rows_by_path(harness.report(tmp_path), "cupti_activity")) == ONE_KERNEL


def test_snapshots_and_clearing_see_finished_work(measure, tmp_path):
    rows = times(measure("snapshots"))
    assert {path: row for path, row in rows.items() if row[0]} == {
        "later": (1, 1000),
        f"later/{SPIN}": (1, 1000),
    }
    early = harness.report(tmp_path / "early" / "cupti_activity.json")
    assert totals(harness.rows_by_path(early, "cupti_activity")) == ONE_KERNEL


@pytest.mark.unsanitized("the merge has tests of its own")
@under(OPEN_MPI)
def test_the_merge_of_ranks_has_it_all(mpi, compiled, tmp_path):
    gpus.require_stand_ins()
    source, link = gpus.HERE / "programs/activity_ranks.c", gpus.LINK_SIMULATED
    program = mpi.build(compiled, source, gpus.INCLUDES, [*link, *harness.LINK_SHARED])
    done = mpi.run(tmp_path, 2, program, env={**gpus.SIMULATED, **ON})
    assert times(done)["work/spin"] == (2, 3000)
    assert len(list(done.output.glob("runs/*/*.tim"))) == 1


def test_a_child_leaves_its_parents_cupti_alone(measure):
    done = measure("forks_after")
    assert times(done) == ONE_KERNEL and done.counts()["child"] == 1 and not done.stderr


def test_children_that_are_first_to_use_cuda(simulate, activity, measure):
    assert times(simulate(*RUN, activity, "forks_before")) == TWO_KERNELS
    done = measure("forks_before")
    assert not times(done) and done.counts() == {"parent": 1, "work": 2}
    assert done.stderr.count("do not measure a child that was forked") == 2


def test_a_process_without_cuda_is_left_alone(simulate, program, gpu_calls):
    assert not notices(simulate(*RUN, program("activity_on_cpu.c"))) and not gpu_calls()


def test_the_programs_own_profiler_takes_over(measure):
    done = measure("own_profiler")
    assert times(done) == ONE_KERNEL and done.counts() == {"work": 2}
    (notice,) = notices(done)
    assert "a profiler of its own" in notice


def assert_one_notice(done, cause, counts):
    (notice,) = notices(done)
    assert f"component 'cupti_activity' is unavailable: {cause}" in notice
    assert done.counts() == counts and not times(done)


@each_way
@pytest.mark.parametrize(
    "variable, cause",
    [("SIM_GPU_DEVICES", "CUDA finds no GPU"), ("SIM_CUPTI_BUSY", "another tool is using CUPTI")],
)
def test_one_notice_and_whole_cpu_results(simulate, activity, words, env, variable, cause):
    env = {**env, variable: 0, "CUDA_VISIBLE_DEVICES": ""}
    assert_one_notice(simulate(*words, activity, "without_device", env=env), cause, {"work": 3})


@each_way
def test_an_unfit_cupti(simulate, activity, words, env):
    env = {**env, "LD_LIBRARY_PATH": f".:{gpus.STAND_INS}"}
    simulate("cp", gpus.STAND_INS / "libcudart.so.13", "libcupti.so.13")
    done = simulate(*words, activity, "without_device", env=env)
    assert_one_notice(done, "this CUPTI has no cupti", {"work": 3})


@gpus.needs_no_driver
@each_way
def test_without_a_driver(run, program, words, env):
    done = run(*words, program("activity_on_cpu.c"), env=env)
    built = (harness.LIB / "libtimemory-cuda.so").exists()
    cause = "NVIDIA's driver is not found" if built else "timemory was built with"
    assert_one_notice(done, cause, {"work": 3})


@gpus.needs_no_driver
@pytest.mark.unsanitized("NVIDIA's library is not built for it")
def test_the_real_cupti_without_a_real_driver(run, program, tmp_path):
    gpus.require_stand_ins()
    (tmp_path / "libcuda.so.1").symlink_to(gpus.STAND_INS / "libcuda.so.1")
    env = {**ON, "LD_LIBRARY_PATH": f"{tmp_path}:{gpus.TOOLKIT_LIB}"}
    assert_one_notice(run(program("activity_on_cpu.c"), env=env), "", {"work": 3})


@pytest.mark.parametrize("devices", [0, 1])
def test_avail_asks_the_driver(simulate, devices):
    command = (harness.COMMAND, "avail", "--reason", "-r", "cupti_activity")
    listing = simulate(*command, env={"SIM_GPU_DEVICES": devices}).stdout
    assert "cupti_activity" in listing and ("CUDA finds no GPU" in listing) == (devices == 0)
