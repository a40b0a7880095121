"""NVTX in both directions, and cuda_memory under NVTX's ranges."""

from frame import check

MIB = 2**20 / 1e6


@check()
def kernels_under_ranges(gpu):
    done = gpu.run(gpu.timemory, "run", "--nvtx", "--gpu", gpu.compile("nvtx.cu"), "ranges")
    assert done.rows()["step"]["count"] == 3
    step = done.rows("cupti_activity")["step"]
    assert step["count"] == 3, f"{step['count']} launches, not 3"
    gpu.close(step["sum"], 0.006, 0.02, "kernel time")


@check()
def marker_waits_and_spares_captures(gpu):
    for setting, waited in ("on", 1), ("off", 0):
        env = {"TIMEMORY_COMPONENTS": "nvtx_marker", "TIMEMORY_NVTX_MARKER_DEVICE_SYNC": setting}
        done = gpu.run(gpu.compile("nvtx.cu"), "marker", env=env)
        assert done.printed["waited"] == waited, f"with the setting {setting}"


@check()
def device_memory(gpu):
    options = ["--nvtx", "--gpu", "--malloc"]
    done = gpu.run(gpu.timemory, "run", *options, gpu.compile("nvtx.cu"), "memory")
    for value, sizes in {
        "allocated": (66, 24, 16),
        "freed": (0, 24, 80),
        "peak": (66, 74, 66),
        "left": (2, 0, 0),
    }.items():
        rows = done.rows("cuda_memory", value)
        measured = tuple(round(rows[path]["sum"] / MIB, 6) for path in ("setup", "step", "finish"))
        assert measured == sizes, f"{value}: {measured} MiB, not {sizes}"
    gpu.figure("bytes, peaks and leftovers are exact")
