"""`timemory ert --gpu`, beside what the device's attributes and a cudaMemcpy give."""

import json
import time

from frame import check


def measure(gpu, *options):
    brief = ["--time=0.001"] if gpu.is_rehearsal else []
    done = gpu.execute([gpu.timemory, "ert", *options, *brief, "-o", "./ert.json"])
    (rank,) = json.loads((gpu.folder / "ert.json").read_text())["timemory"]["ranks"]
    (peaks,) = rank["roofline"]["peaks"]
    assert peaks["device"] == "gpu", done.stderr
    levels = {level["level"]: level["bytes_per_second"] for level in peaks["bandwidth"]}
    return {**peaks["flops"], **levels}, rank["roofline"]["ert"]


def limits(device):
    """For each roof: what it is held against, and the least and the most share of that.

    A device may run well above or below the clock that it states.
    """
    version = (device["major"], device["minor"])
    clocks = device["multiprocessors"] * device["kilohertz"] * 1e3
    single = clocks * 2 * (64 if version in [(6, 0), (7, 0), (7, 2), (7, 5), (8, 0)] else 128)
    memory = device["memory_kilohertz"] * 1e3 * 2 * device["bus_bits"] / 8
    return {
        "fp32": (single, 0.7, 1.25),
        "fp16": (single, 0.7, 5),
        "fp64": (single / (device["double_ratio"] or 2), 0.6, 1.25),
        "l1": (clocks * 128, 0.35, 1.25),
        "l2": (memory, 0.9, 12),
        "dram": (memory, 0.7, 1.02),
    }


@check(seconds=60)
def peaks(gpu):
    device = gpu.run(gpu.compile("ert.cu", with_timemory=False), "describe").printed
    start = time.monotonic()
    rates, sweep = measure(gpu)
    seconds = time.monotonic() - start
    wrong = []
    for name, (reference, least, most) in limits(device).items():
        share = rates[name] / reference
        gpu.figure(f"{name} {rates[name] / 1e9:.0f} G/s ({share:.2f})")
        wrong += [] if least <= share <= most else [name]
    gpu.figure(f"cudaMemcpy {device['copy_rate'] / 1e9:.0f} G/s, {len(sweep)} items")
    assert not wrong, f"implausible: {', '.join(wrong)}"
    assert rates["l1"] > rates["l2"] > rates["dram"] > 0.93 * device["copy_rate"], "bandwidths"
    for item in sweep:
        roof = rates[{"half": "fp16", "float": "fp32", "double": "fp64"}[item["dtype"]]]
        assert 1e9 * item["total-ops"] / item["counter"]["value"] < 1.1 * roof, item
    assert sweep and (gpu.is_rehearsal or seconds < 20), f"it took {seconds:.1f} s"


@check(seconds=30)
def streams(gpu):
    """Parts that were timed wrongly would make the device seem faster, or much slower."""
    options = ["--gpu", "--no-sweep", "--time=1", "--gpu-num-threads-per-block=256"]
    one, _ = measure(gpu, *options)
    several, _ = measure(gpu, *options, "--gpu-num-streams=2")
    for name in ("fp32", "dram"):
        gpu.close(several[name], one[name], 0.15, f"{name} on two streams")
