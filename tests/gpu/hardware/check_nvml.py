"""`timemory nvml`."""

import json
import sys

from frame import Skip, check

# Fills a block of the first device over and over, and ends with status 7.
FILL = """
import ctypes, sys, time
size, end = ctypes.c_size_t(int(sys.argv[1])), float(sys.argv[2])
cuda, context, block = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_uint64()
assert not (cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0))
assert not (cuda.cuCtxSetCurrent(context) or cuda.cuMemAlloc_v2(ctypes.byref(block), size))
end += time.monotonic()
while time.monotonic() < end:
    assert not any(cuda.cuMemsetD8_v2(block, 1, size) for _ in range(50))
    assert not cuda.cuCtxSynchronize()
sys.exit(7)
"""


@check(seconds=30)
def busy_device(gpu):
    size, seconds = (1000, 0.01) if gpu.is_rehearsal else (2 * 10**9, 4)
    command = [sys.executable, "-c", FILL, size, seconds]
    done = gpu.run(gpu.timemory, "nvml", "-s", 0.1, "-o", "gpus", "--", *command, status=7)
    if "built without nvml.h" in done.stderr:
        raise Skip("timemory was built without nvml.h")
    devices = json.loads((gpu.folder / "gpus.json").read_text())["timemory"]["nvml"]
    summaries = [one["summary"] for one in devices if "gpu_utilization_percent" in one["summary"]]
    if not summaries:
        raise Skip("NVML gives no utilization here, as under MIG")
    summary = max(summaries, key=lambda one: one["gpu_utilization_percent"]["max"])
    assert summary["memory_used_bytes"]["max"] >= size
    assert 10 < summary["temperature_celsius"]["max"] < 110
    assert gpu.is_rehearsal or summary["gpu_utilization_percent"]["max"] >= 80
    if "energy_joules" not in summary or "power_watts" not in summary:
        raise Skip("NVML gives no energy or no power here; the other readings are right")
    expected = summary["power_watts"]["mean"] * summary["elapsed_seconds"]
    if not gpu.is_rehearsal:
        # The power is a mean over the last second, so it lags.
        gpu.close(summary["energy_joules"], expected, 0.35, "energy against power times time")
