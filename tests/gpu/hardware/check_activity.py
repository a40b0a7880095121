"""cupti_activity and `timemory run --gpu`."""

import json

from frame import check

SPIN = "spin(unsigned long)"


def program(gpu):
    return gpu.compile("activity.cu", "-ldl", "-lpthread")


def measure(gpu, *arguments, options=(), env=None):
    return gpu.run(gpu.timemory, "run", "--gpu", *options, "--", program(gpu), *arguments, env=env)


def counts(done, component="cupti_activity"):
    return {path: row["count"] for path, row in done.rows(component).items()}


def notices(done):
    lines = done.stderr.splitlines()
    return [line for line in lines if "is unavailable" in line or "cupti components" in line]


@check()
def kernel_times(gpu):
    done = measure(gpu, "times")
    rows = done.rows("cupti_activity")
    for label, length in [("brief", "1.2 ms"), ("medium", "5 ms"), ("lengthy", "50 ms")]:
        assert rows[f"{label}/{SPIN}"]["count"] == 10
        gpu.close(rows[label]["sum"], done.printed[label], 0.02, length)


@check()
def launch_counts(gpu):
    """From four threads, on up to four devices."""
    done = measure(gpu, "threads")
    assert counts(done) == {
        "all": 12000,
        "all/seldom": 4000,
        f"all/seldom/{SPIN}": 4000,
        "all/often": 8000,
        f"all/often/{SPIN}": 8000,
    }
    rows = done.report("--by", "thread", "--component", "cupti_activity")["rows"]
    assert [row["count"] for row in rows if row["path"][-2:] == ["often", SPIN]] == [2000] * 4
    gpu.figure(f"12,000 on {min(len(gpu.devices), 4)} devices")


@check()
def without_the_command(gpu):
    """CUPTI then starts before CUDA does."""
    for env in [{"TIMEMORY_GPU": "on"}, {"TIMEMORY_COMPONENTS": "wall_clock,cupti_activity"}]:
        assert counts(gpu.run(program(gpu), "one_kernel", env=env))[f"work/{SPIN}"] == 1


@check()
def transfers(gpu):
    done = measure(gpu, "transfers")
    assert {path: round(row["sum"], 6) for path, row in done.rows("cupti_bytes").items()} == {
        "move": 10,
        "move/memcpy host to device": 4,
        "move/memcpy within device": 3,
        "move/memcpy device to host": 2,
        "move/memset": 1,
    }
    rows = done.rows("cupti_activity")
    assert rows["move"]["count"] == 4 and rows["move"]["min"] > 0
    gpu.figure(f"upload {0.004 / rows['move/memcpy host to device']['sum']:.1f} GB/s")


@check()
def calls(gpu):
    done = measure(gpu, "graphs", env={"TIMEMORY_CUPTI_ACTIVITY_LEVEL": 3})
    found = {path.split("_v")[0]: count for path, count in counts(done, "cupti_api").items()}
    assert found["again/cudaGraphLaunch"] == 3
    assert "again/cuGraphLaunch" not in found, "the runtime's calls of the driver count twice"


@check()
def graphs(gpu):
    done = measure(gpu, "graphs", *([] if gpu.is_rehearsal else ["slowly"]))
    assert counts(done) == {
        SPIN: 1,
        "first": 5,
        f"first/{SPIN}": 5,
        "again": 15,
        f"again/{SPIN}": 15,
    }
    gpu.close(done.rows("cupti_activity")["again"]["sum"], 0.03, 0.02, "time")


@check()
def streams_and_tracks(gpu):
    done = measure(gpu, "streams", options=["--trace"])
    command = [gpu.timemory, "report", "--format", "chrome", done.output]
    tracks, laps = {}, []
    for event in json.loads(gpu.execute(command).stdout)["traceEvents"]:
        if event["ph"] == "M":
            tracks[event["tid"]] = event["args"]["name"]
        elif event["ph"] == "B":
            laps.append([tracks[event["tid"]], event["ts"]])
        elif event["ph"] == "E":
            laps[-1].append(event["ts"])
    (region,) = (lap for lap in laps if lap[0] == "thread 0")
    assert len({lap[0] for lap in laps}) == 4, "a thread and three streams"
    if gpu.is_rehearsal:
        return
    first, second = (lap for lap in laps if "GPU 0" in lap[0] and lap[2] - lap[1] > 50000)
    assert done.printed["launching"] < 0.05, "a launch waited for the device"
    assert first[1] < second[2] and second[1] < first[2], "the kernels did not overlap"
    lead, lag = min(first[1], second[1]) - region[1], region[2] - max(first[2], second[2])
    gpu.figure(f"kernels begin {lead:.0f} usec after their region and end {lag:.0f} before it")
    assert lead > -200 and lag > -200


@check()
def endings(gpu):
    assert counts(measure(gpu, "resets")) == {"work": 2, f"work/{SPIN}": 2}
    assert counts(measure(gpu, "ends_abruptly")) == {"work": 1, f"work/{SPIN}": 1}


@check()
def no_device(gpu):
    done = measure(gpu, "without_device", env={"CUDA_VISIBLE_DEVICES": "", "SIM_GPU_DEVICES": 0})
    (notice,) = notices(done)
    assert "cupti_activity" in notice and "GPU" in notice
    assert counts(done, "wall_clock") == {"work": 1}


@check()
def another_subscriber(gpu):
    done = measure(gpu, "subscribes_first")
    (notice,) = notices(done)
    assert "'cupti_activity'" in notice and "another tool" in notice
    assert counts(done, "wall_clock") == {"work": 1}

    done = measure(gpu, "subscribes_later")
    (notice,) = notices(done)
    assert "a profiler of its own" in notice
    assert (counts(done)["work"], counts(done, "wall_clock")["work"]) == (1, 2)


@check()
def overhead(gpu):
    launches = 20 if gpu.is_rehearsal else 2000
    plain = gpu.run(program(gpu), "overhead", launches, env={"TIMEMORY_ENABLED": "off"}).printed
    done = measure(gpu, "overhead", launches)
    assert counts(done)["step"] == 10 * launches
    gpu.overhead("--gpu, waiting for each kernel", plain["awaited"], done.printed["awaited"])
    gpu.overhead("--gpu", plain["queued"], done.printed["queued"], most_percent=3)
