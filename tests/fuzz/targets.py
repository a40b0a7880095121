"""The fuzz targets and their seeds. As a program, this is `make fuzz`: targets.py SECONDS [NAME...]

What it finds lands in the build's fuzzing/<name>/ folder. Once it is fixed, compress the input with
gzip into inputs/<name>/ here, where test_replay.py finds it.
"""

import gzip
import re
import shutil
import subprocess
import sys
from pathlib import Path

import harness

HERE = Path(__file__).resolve().parent
TESTS = HERE.parent
NAMES = ["profile", "config", "components", "dynamic", "unwind", "functions"]
TEXTS = {
    "config": [
        b"# a comment\n$x = 5\nprecision = $x\nTIMEMORY_COMPONENTS = wall_clock, 'peak_rss'\n"
        b'output_path = "o/%tag%-%pid%-%argv%-%env{HOME}%"\ntiming_units ms\nwidth = $env:HOME\n'
        b"time_output on\ntime_format %F_%H\nmemory_limit 64\nTIMEMORY_WALL_CLOCK_ENABLED=off\n",
        b'{"timemory": {"settings": {"TIMEMORY_WIDTH": {"value": 3, "initial": 1}, "debug": 1}}}',
        b'{"timemory": {"metadata": {"settings": {"TIMEMORY_OUTPUT_PATH": {"value": "timemory-a", '
        b'"initial": ""}, "TIMEMORY_COMPONENTS": {"value": ["a", "b"], "origin": "x"}}}}}',
        b"<timemory><settings><TIMEMORY_WIDTH><value>3</value></TIMEMORY_WIDTH></settings></timemory>",
    ],
    "components": [b"wall_clock, Peak_RSS;cpu_util:'none' fallthrough wal_clock"],
    "dynamic": [b"\x00\x00open\0close\0open\0read", b"\x03\x0bopen\0close\0open\0read\0write"],
}
LIBRARY_FLAGS = [[], ["-fpatchable-function-entry=7,2"], ["-finstrument-functions", "-s"]]


def executable(name):
    return harness.BUILD / "tests" / "fuzz" / f"fuzz-{name}"


def libraries(folder):
    for flags in LIBRARY_FLAGS:
        command = ["c++", "-O2", "-shared", "-fPIC", "-Wl,-z,noseparate-code,-z,norelro", *flags]
        subprocess.run([*command, HERE / "programs/library.cpp", "-o", folder / "seed"], check=True)
        yield (folder / "seed").read_bytes()


def seeds(name, folder):
    if name == "profile":
        paths = [*TESTS.glob("profile/fixtures/*/*.tim"), *TESTS.glob("report/reference/wall*json")]
        return [path.read_bytes() for path in sorted(paths)]
    return TEXTS.get(name) or list(libraries(folder))


def prepare(name, folder):
    """Fills a target's working folder, and returns its seeds and past findings as files there."""
    shutil.copy(TESTS / "profile/fixtures/v1/finished.tim", folder / "other.tim")
    inputs = {f"seed-{number}": seed for number, seed in enumerate(seeds(name, folder))}
    for path in sorted(HERE.glob(f"inputs/{name}/*.gz")):
        inputs[path.stem] = gzip.decompress(path.read_bytes())
    (folder / "corpus").mkdir(exist_ok=True)
    for stem, data in inputs.items():
        (folder / "corpus" / stem).write_bytes(data)
    return [folder / "corpus" / stem for stem in inputs]


# A profile names files, whose debug information must not be asked of a server.
ENVIRONMENT = {"DEBUGINFOD_URLS": None}


def dictionary(name):
    """Words that chance would not find."""
    if name != "config":
        return []
    table = (harness.REPOSITORY / "src/settings/table.def").read_text()
    paths = (harness.REPOSITORY / "src/settings/paths.c").read_text()
    return re.findall(r"^TIM_SETTING\((\w+)", table, re.M) + re.findall(r'"(%\w+%?)"', paths)


def fuzz(name, seconds):
    folder = harness.BUILD / "fuzzing" / name
    folder.mkdir(parents=True, exist_ok=True)
    prepare(name, folder)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in dictionary(name) or ["0"]))
    limits = [f"-max_total_time={seconds}", "-timeout=120", "-malloc_limit_mb=256"]
    command = ["nice", executable(name), "corpus", *limits, "-close_fd_mask=3", "-print_funcs=0"]
    settings = harness.environment({**ENVIRONMENT, "UBSAN_OPTIONS": "print_stacktrace=1"})
    print(f"fuzzing {name} for {seconds} s in {folder}", flush=True)
    with open(folder / "log", "wb") as log:
        done = subprocess.run([*command, "-dict=words"], cwd=folder, env=settings, stderr=log)
    # The last line of progress has the executions and the coverage. A fault comes after it.
    text = (folder / "log").read_text(errors="replace")
    last = re.split(r"^(?=#\d+\t)", text, flags=re.M)[-1]
    print(last if done.returncode else last.splitlines()[0], flush=True)
    return done.returncode


if __name__ == "__main__":
    failed = [name for name in sys.argv[2:] or NAMES if fuzz(name, int(sys.argv[1])) != 0]
    sys.exit(f"faults found by: {', '.join(failed)}" if failed else 0)
