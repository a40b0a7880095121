"""cuda_event and cuda_profiler."""

from frame import Skip, check


def play(gpu, scenario, components="wall_clock,cuda_event", flags=(), **env):
    env = {"TIMEMORY_COMPONENTS": components, **env}
    return gpu.run(gpu.compile("events.cu", *flags), scenario, env=env)


def expect_laps(gpu, done, **expected):
    """Each is a row's count and its seconds."""
    rows = {
        path.split("/")[-1].replace(" ", "_"): row for path, row in done.rows("cuda_event").items()
    }
    for name, (count, seconds) in expected.items():
        assert rows[name]["count"] == count, f"{name} has {rows[name]['count']} laps"
        gpu.close(rows[name]["sum"], seconds, 0.02, name)
    return rows


@check()
def known_kernel(gpu):
    """If this fails, the other checks have nothing to go by."""
    done = play(gpu, "known_kernel", "wall_clock")
    gpu.close(done.printed["seconds"], 0.05, 0.02, "CUDA's events against the kernel's length")


@check(seconds=30)
def times(gpu):
    done = play(gpu, "known_kernel")
    expect_laps(gpu, done, long=(1, done.printed["seconds"]), short=(50, 0.1))
    assert not done.printed["has_waited"], "a region has waited for the device"
    assert done.stderr == ""


@check(seconds=30)
def marks(gpu):
    done = play(gpu, "marks")
    expect_laps(gpu, done, marked=(1, 0.04))
    gpu.close(done.printed["seconds"], 0.04, 0.02, "the bundle's value")
    assert done.stderr == ""


@check(seconds=30)
def capture(gpu):
    done = play(gpu, "capture")
    rows = expect_laps(gpu, done, graph=(1, 0.02))
    assert {name: row["count"] for name, row in rows.items()} == dict(before=1, apart=1, graph=1)
    assert done.stderr.count("\n") == 1 and "captured" in done.stderr


@check(seconds=30)
def start_fork_and_exit(gpu):
    done = play(gpu, "whole_life")
    rows = expect_laps(gpu, done, step=(1, 0.02), running_at_exit=(1, 0.02))
    assert rows["main"]["count"] == 1 and rows["main"]["sum"] >= 0.31
    assert done.stderr.count("\n") == 1 and "forked" in done.stderr


@check()
def reset(gpu):
    done = play(gpu, "reset", flags=[] if gpu.is_rehearsal else ["-cudart", "shared"])
    expect_laps(gpu, done, before=(1, 0.02), after=(1, 0.02))
    assert done.stderr == ""


@check(seconds=30)
def reset_by_static_runtime(gpu):
    if gpu.is_rehearsal:
        raise Skip("the simulated runtime is a shared library")
    done = play(gpu, "reset")
    expect_laps(gpu, done, after=(1, 0.02))
    assert done.stderr.count("\n") == 1 and "when their context ended" in done.stderr


@check(seconds=30)
def own_contexts(gpu):
    expect_laps(gpu, play(gpu, "own_contexts"), kept=(1, 0.02))


@check(seconds=30)
def two_devices(gpu):
    if len(gpu.devices) < 2:
        raise Skip("there is one device")
    expect_laps(gpu, play(gpu, "devices"), first=(1, 0.04), second=(1, 0.02))


@check(seconds=30)
def no_device(gpu):
    for component in ("cuda_event", "cuda_profiler"):
        done = play(
            gpu, "no_device", f"wall_clock,{component}", CUDA_VISIBLE_DEVICES="", SIM_GPU_DEVICES=0
        )
        assert done.stderr.count("\n") == 1 and component in done.stderr
        assert done.rows()["step"]["count"] == 3


@check(seconds=30)
def profiler(gpu):
    done = play(gpu, "known_kernel", "wall_clock,cuda_profiler")
    assert done.stderr == "" and done.rows()["short"]["count"] == 50
    gpu.figure("the driver accepts its calls; no profiler was listening")


@check(seconds=30)
def overhead(gpu):
    plain, measured = play(gpu, "launches", "wall_clock"), play(gpu, "launches")
    assert measured.rows("cuda_event")["step"]["count"] == 5000
    gpu.overhead(
        "cuda_event, a region for each kernel of 100 usec",
        plain.printed["seconds"],
        measured.printed["seconds"],
    )


@check(seconds=30)
def example(gpu):
    program = gpu.build / "bin" / "streams"
    if gpu.is_rehearsal and not program.exists():
        raise Skip("this build has no examples")
    done = gpu.run(program)
    rows = done.rows("cuda_event")
    assert {path: row["count"] for path, row in rows.items()} == {"copy": 10, "iterate": 10}
    assert all(row["min"] > 0 for row in rows.values()) and done.stderr == ""
