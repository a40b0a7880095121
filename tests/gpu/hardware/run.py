"""`make test-gpu`: builds timemory, and checks it on this machine's NVIDIA GPU. See frame.py."""

import argparse
import contextlib
import importlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import traceback
from multiprocessing import get_context
from pathlib import Path

from frame import HERE, REPOSITORY, Gpu, Skip, shortened

TOTAL_SECONDS = 460

# In a process of its own, since a driver may hang, and does not survive our forks.
LIST_DEVICES = """
import ctypes, sys
try:
    driver = ctypes.CDLL("libcuda.so.1")
except OSError as error:
    sys.exit(f"NVIDIA's driver is not found: {error}")
count, name = ctypes.c_int(), ctypes.create_string_buffer(256)
if error := driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count)):
    sys.exit(f"the driver finds no device: error {error}")
for device in range(count.value):
    driver.cuDeviceGetName(name, len(name), device)
    print(name.value.decode())
"""


def give_up(reason):
    sys.exit(f"test-gpu: FAILED, and nothing was checked: {reason}")


def must(command, seconds, **options):
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=seconds, **options)
    except (OSError, subprocess.TimeoutExpired) as error:
        give_up(error)
    if done.returncode:
        give_up(shortened(done.stdout + done.stderr).strip())
    return done.stdout


def build_timemory(build):
    print(f"Building in {build}", flush=True)
    options = ["-DTIMEMORY_BUILD_FORTRAN=OFF", "-DTIMEMORY_BUILD_EXAMPLES=ON"]
    options += [f"-DTIMEMORY_NVML_ROOT={REPOSITORY / 'build' / 'nvml'}"]  # where `make test` has it
    configured = must(["cmake", "-S", REPOSITORY, "-B", build, *options], 60)
    print(
        *re.findall(r"(?im)^-- .*(?:cuda|cupti|nvidia|nvcc|nvml|nvtx).*\n", configured),
        sep="",
        end="",
    )
    must(["cmake", "--build", build, "--parallel", str(len(os.sched_getaffinity(0)))], 240)


def find_nvcc(build):
    cache = (build / "CMakeCache.txt").read_text()
    nvcc = Path(re.search(r"^TIMEMORY_NVCC:\w+=(.*)$", cache, re.M)[1])
    if not nvcc.exists():
        give_up("no nvcc is found; set CUDACXX")
    return nvcc


def find_checks(folder, words):
    """Pairs of a name and a function. A file that does not load is one check, which fails."""
    sys.path.insert(0, str(folder))
    for file in sorted(folder.glob("check_*.py")):
        part = file.stem.removeprefix("check_")
        try:
            members = vars(importlib.import_module(file.stem)).items()
            checks = [
                (f"{part}.{name}", value) for name, value in members if hasattr(value, "seconds")
            ]
        except Exception:
            checks = [(part, lambda gpu, stem=file.stem: importlib.import_module(stem))]
        yield from (one for one in checks if not words or {part, one[0]} & set(words))


def in_child(function, gpu):
    os.setsid()
    with open(gpu.folder / "log", "w", buffering=1) as sys.stdout:
        verdict, reason = "rehearsed" if gpu.is_rehearsal else "pass", ""
        try:
            function(gpu)
        except Skip as skip:
            verdict, reason = "skip", str(skip)
        except Exception as error:
            traceback.print_exc(file=sys.stdout)
            text = str(error) or traceback.extract_tb(error.__traceback__)[-1].line
            verdict, reason = "FAIL", f"{type(error).__name__}: {text}".splitlines()[0][:200]
        notes = [*filter(None, [reason]), *gpu.figures]
        (gpu.folder / "result").write_text(json.dumps([verdict, notes, gpu.overheads]))


def make_check(function, gpu, seconds):
    """Its verdict, notes and overheads."""
    if seconds <= 0:
        return "FAIL", ["no time was left for it"], []
    child = get_context("fork").Process(target=in_child, args=(function, gpu))
    child.start()
    try:
        child.join(seconds)
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
    if (gpu.folder / "result").exists():
        return json.loads((gpu.folder / "result").read_text())
    return "FAIL", [f"no result within {seconds:.3g} s"], []


def print_table(rows):
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def make_checks(checks, gpu, scratch, deadline):
    """Prints the tables, and returns the verdicts."""
    rows, overheads = [], []
    for name, function in checks:
        gpu.folder = scratch / name
        gpu.folder.mkdir()
        (gpu.folder / "log").touch()
        start = time.monotonic()
        # A rehearsal shares its machine with other tests.
        limit = getattr(function, "seconds", 10) * (10 if gpu.is_rehearsal else 1)
        verdict, notes, more = make_check(function, gpu, min(limit, deadline - start))
        print(f"{name}: {verdict}", flush=True)
        if verdict == "FAIL":
            logs = [gpu.folder / "log", *gpu.folder.glob("unfinished.*")]
            text = "".join(log.read_text(errors="replace") for log in logs)
            print(shortened(text, 12000), flush=True)
        rows.append([name, verdict, f"{time.monotonic() - start:.1f}", "; ".join(notes)])
        overheads += more
    print_table([["check", "result", "sec", "figures, or the reason"], *rows])
    if overheads:
        lines = [
            [what, f"{us:.1f}", f"{added:+.2f}", f"{percent:+.1f}"]
            for what, us, added, percent in overheads
        ]
        print_table([["overhead per launch", "plain usec", "added usec", "%"], *lines])
    return [row[1] for row in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="parts or checks, as the table names them")
    parser.add_argument("--build", type=Path, default=REPOSITORY / "build" / "gpu")
    parser.add_argument("--scratch", type=Path, help="where the folder of logs and profiles goes")
    parser.add_argument("--checks", type=Path, default=HERE, help="the folder of check_*.py")
    parser.add_argument("--rehearse", action="store_true", help="on a test build's stand-ins")
    options = parser.parse_args()
    deadline, build = time.monotonic() + TOTAL_SECONDS, options.build.resolve()

    env = {**os.environ, "LD_LIBRARY_PATH": str(build / "stand-ins")} if options.rehearse else None
    devices = must([sys.executable, "-c", LIST_DEVICES], 60, env=env).splitlines()
    if not devices or (devices[0] == "Simulated GPU") != options.rehearse:
        give_up(f"the devices are {devices}")
    checks = list(find_checks(options.checks, options.only))
    if not checks:
        give_up(f"no check is named {' or '.join(options.only)}")
    if not options.rehearse:
        build_timemory(build)
    nvcc = find_nvcc(build)
    release = re.search(r"release [\d.]+", must([nvcc, "--version"], 60))[0]
    driver = Path("/proc/driver/nvidia/version")
    print(f"{', '.join(devices)}; CUDA {release} in {nvcc.parent.parent}")
    print(driver.read_text() if driver.exists() else "", end="", flush=True)

    scratch = (options.scratch or build).resolve() / "gpu-checks"
    shutil.rmtree(scratch, ignore_errors=True)
    (scratch / "programs").mkdir(parents=True)
    gpu = Gpu(build, nvcc, devices, options.rehearse, scratch / "programs")
    gpu.add_missing_links()
    verdicts = make_checks(checks, gpu, scratch, deadline)

    counts = ", ".join(f"{verdicts.count(one)} {one}" for one in dict.fromkeys(verdicts))
    print(f"\n{counts}. Logs and profiles are in {scratch}")
    if options.rehearse:
        print("This was a rehearsal on a simulated GPU. It shows nothing about hardware.")
    return "FAIL" in verdicts or not (options.rehearse or "pass" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
