"""Scripts for programs/work.c, and a machine with round numbers."""

import json

import harness
from report.views import SECOND, lap

WORK = harness.REPOSITORY / "tests" / "roofline" / "programs" / "work.c"
EXACT = {"TIMEMORY_CLOCK": "monotonic", "TIMEMORY_OUTPUT_PATH": "out"}
G = 10**9


def work(operations, size):
    return f"={operations},{size}"


def kernel(label, seconds, giga_operations, gigabytes, *inside):
    return lap(label, int(seconds * SECOND), *inside, work(giga_operations * G, gigabytes * G))


def peak(threads, fp64, dram, device="cpu"):
    levels = {"l1": 200 * threads, "l2": 100 * threads, "l3": 50 * threads, "dram": dram}
    return {
        "device": device,
        "name": "Round <&> Numbers",
        "threads": threads,
        "flops": {"fp32": 2 * fp64 * G, "fp64": fp64 * G},
        "bandwidth": [{"level": k, "bytes_per_second": v * G} for k, v in levels.items()],
    }


MACHINE = [peak(1, 40, 10), peak(2, 80, 16), peak(8, 320, 32)]


def write_roofs(path, peaks):
    path.write_text(json.dumps({"timemory": {"ranks": [{"roofline": {"peaks": peaks}}]}}))


class Drawn:
    """What one `timemory roofline` left."""

    def __init__(self, done, folder):
        self.text, self.stderr, self.folder = done.stdout.decode(), done.stderr.decode(), folder

    @property
    def data(self):
        return harness.strict_json((self.folder / "roofline.json").read_bytes())

    @property
    def regions(self):
        return {"/".join(region["path"]): region for region in self.data["regions"]}

    def of(self, path, *keys):
        return [self.regions[path][key] for key in keys]
