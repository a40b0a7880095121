#!/usr/bin/env python3
"""The peaks of `timemory ert` beside those of likwid-bench, pattern by pattern.

Usage: ert.py PATH_OF_TIMEMORY [ROUNDS [KERNEL]]

Both use the same instructions, threads and working sets, and take turns. Each figure is the best.
"""

import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from typing import Any

# Ours, and likwid-bench's with the same loads and stores.
PEERS = {
    "fp32": "peakflops_sp_{}_fma",
    "fp64": "peakflops_{}_fma",
    "load": "load_{}",
    "copy": "copy_{}",
    "update": "update_{}",
    "axpy": "daxpy_{}_fma",
    "triad": "stream_{}_fma",
    "triad_nt": "stream_mem_{}",
}
INSTRUCTIONS = {"avx512": "avx512", "avx2": "avx", "sse2": "sse"}
# Short enough to fall between disturbances, and long enough to hide the peer's barriers.
PEER_SECONDS = 0.03
COMPUTE_BYTES = 16384
TOLERANCE = 0.95

Case = tuple[int, str, str]  # threads, level, pattern


def our_peaks(timemory: str, options: list[str]) -> Any:
    command = [timemory, "ert", "--cpu", "--no-sweep", "-o", "-", *options]
    document = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return document["timemory"]["ranks"][0]["roofline"]["peaks"]


def widest_kernel(timemory: str) -> str:
    return str(our_peaks(timemory, ["-t1", "--time=0.001"])[0]["kernel"])


def cases_of(peaks: Any) -> dict[Case, tuple[float, int]]:
    """Our rate and working set in each."""
    threads = peaks["threads"]
    cases = {
        (threads, "flops", precision): (rate, COMPUTE_BYTES * threads)
        for precision, rate in peaks["flops"].items()
    }
    for level in peaks["bandwidth"]:
        for pattern, rate in level["patterns"].items():
            if pattern in PEERS:
                cases[threads, level["level"], pattern] = (rate, level["working_set"])
    return cases


def peer_rate(case: Case, kernel: str, expected: float, size: int) -> float:
    threads, level, pattern = case
    test = PEERS[pattern].format(INSTRUCTIONS[kernel])
    if kernel == "sse2":
        test = test.removesuffix("_fma")
    passes = max(3, round(PEER_SECONDS * expected / size / (4 if level == "flops" else 1)))
    group = f"N:{size // 1000}kB:{threads}"
    done = subprocess.run(
        ["likwid-bench", "-t", test, "-W", group, "-i", str(passes)], capture_output=True, text=True
    )
    unit = "MFlops/s" if level == "flops" else "MByte/s"
    found = re.search(rf"^{unit}:\s+([\d.]+)", done.stdout, re.M)
    if not found:
        sys.exit(f"likwid-bench -t {test} failed:\n{done.stdout}{done.stderr}")
    return float(found[1]) * 1e6


def main() -> None:
    if not shutil.which("likwid-bench"):
        print("ert: skipped, because likwid-bench is missing; it is in the package likwid")
        return
    rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 3
    kernel = sys.argv[3] if len(sys.argv) > 3 else widest_kernel(sys.argv[1])
    if kernel not in INSTRUCTIONS:
        print(f"ert: skipped, because no peer is known for the kernel {kernel}")
        return
    ours: dict[Case, float] = defaultdict(float)
    theirs: dict[Case, float] = defaultdict(float)
    for _ in range(rounds):
        for peaks in our_peaks(sys.argv[1], ["--kernel", kernel]):
            for case, (rate, size) in cases_of(peaks).items():
                ours[case] = max(ours[case], rate)
                theirs[case] = max(theirs[case], peer_rate(case, kernel, rate, size))
    print("threads level  pattern   timemory    likwid  ratio   (GFLOP/s or GB/s)")
    for case, rate in ours.items():
        ratio = rate / theirs[case]
        print(
            f"{case[0]:7} {case[1]:6} {case[2]:9}{rate / 1e9:9.1f} {theirs[case] / 1e9:9.1f}"
            f" {ratio:6.2f}{'   behind' if ratio < TOLERANCE else ''}"
        )


if __name__ == "__main__":
    main()
