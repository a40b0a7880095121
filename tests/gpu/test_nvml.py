"""`timemory nvml`, on the stand-in for NVML and on NVIDIA's stub of it."""

import os
import signal
import subprocess
import time
from pathlib import Path

import harness
import pytest
from gpu import gpus

NVML = harness.BUILD / "bin" / "timemory-nvml"
FILE = "timemory-nvml-output.json"
STUB = Path(harness.cached("TIMEMORY_NVML_INCLUDE_DIR")).parent / "lib/stubs/libnvidia-ml.so"
FAST = ["-s", "0.001"]
GB = 10**9

pytestmark = pytest.mark.single_threaded


@pytest.fixture
def simulated():
    if not (gpus.STAND_INS / "libnvidia-ml.so.1").exists():
        pytest.skip("the build has no nvml.h or no CUDA 13")
    return gpus.SIMULATED


@pytest.fixture
def nvml(run, simulated):
    def watch(*arguments, devices="f", env=None, **options):
        env = {**simulated, "SIM_NVML_DEVICES": devices, **(env or {})}
        return run(NVML, *arguments, env=env, **options)

    return watch


@pytest.fixture
def written(tmp_path):
    return lambda name=FILE: harness.strict_json((tmp_path / name).read_bytes())["timemory"]


@pytest.fixture
def started(tmp_path, simulated):
    """Starts it, and returns once it has written its file."""
    processes = []

    def start(*arguments):
        process = subprocess.Popen(
            [NVML, *FAST, "-i", "2", *arguments],
            cwd=tmp_path,
            env=harness.environment(simulated),
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        processes.append(process)
        while not (tmp_path / FILE).exists():
            assert process.poll() is None
            time.sleep(0.005)
        return process

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_readings(nvml, written):
    done = nvml(*FAST, "-m", 4, "-f", 'at "%Y"')
    document = written()
    (device,) = document["nvml"]
    assert document["complete"] and document["metadata"]["info"]["TIMEMORY_VERSION"]
    assert (device["name"], device["uuid"], device["driver"]) == ('Simulated "f"', "GPU-0", "580.0")
    times = [sample.pop("elapsed_seconds") for sample in device["samples"]]
    assert all(seconds >= poll / 1000 for poll, seconds in enumerate(times))
    last = device["samples"][3]
    year = time.localtime(last.pop("time_since_epoch_ns") // GB).tm_year
    assert last == {
        "label": f'at "{year}"',
        "gpu_utilization_percent": 30,
        "memory_utilization_percent": 5,
        "memory_used_bytes": 8 * GB,
        "memory_free_bytes": 71 * GB,
        "memory_total_bytes": 80 * GB,
        "temperature_celsius": 43,
        "power_watts": 103.5,
        "energy_joules": 7.5,
        "processes": [{"pid": 1000, "memory_used_bytes": 5 * GB}],
    }
    assert device["summary"]["power_watts"] == {"mean": 102, "max": 103.5}
    assert (device["summary"]["polls"], device["summary"]["energy_joules"]) == (4, 7.5)
    lines = [" ".join(line.split()) for line in done.stderr.splitlines()]
    assert lines.pop(1).startswith("timemory: 4 polls in ") and done.stdout == ""
    assert lines == [
        'timemory: GPU 0: Simulated "f" GPU-0',
        "GPU 0 mean max",
        "busy 15.0 30.0 %",
        "memory busy 5.0 5.0 %",
        "memory used 6500.0 8000.0 MB",
        "temperature 41.5 43.0 C",
        "power 102.0 103.5 W",
        "energy 7.5 J in all",
        f"timemory: wrote {FILE}",
    ]


def test_what_a_device_cannot_tell_is_absent(nvml, written):
    done = nvml(*FAST, "-qm4", devices="nplrc")
    bare, lost, reset, crowded = devices = written()["nvml"]
    times = {"label", "time_since_epoch_ns", "elapsed_seconds"}
    assert [device["index"] for device in devices] == [0, 2, 3, 4]
    assert [{*sample} for sample in bare["samples"]] == 4 * [times] and "uuid" not in bare
    assert {*bare["summary"]} == {"polls", "elapsed_seconds"}
    assert {*lost["samples"][2]} == times
    assert lost["summary"]["power_watts"] == {"mean": 101, "max": 101.5}
    for device in lost, reset:
        assert [one.get("energy_joules") for one in device["samples"]] == [0, 2.5, None, None]
        assert "energy_joules" not in device["summary"]
    assert crowded["samples"][0]["processes"] == [{"pid": 1000 + i} for i in range(40)]
    assert done.stderr.splitlines() == [
        "timemory: NVML leaves out 1 of 5 GPUs: Insufficient Permissions",
        "timemory: GPU 2 has missing readings: GPU is lost",
        "timemory: the energy counter of GPU 3 went back, so its energy is left out from here on",
    ]


def test_the_ring_keeps_the_latest_polls_with_a_process(nvml, written):
    nvml(*FAST, "-m", 10, "-c", 3, devices="o")
    (device,) = written()["nvml"]
    assert [sample["temperature_celsius"] for sample in device["samples"]] == [45, 47, 49]
    assert device["dropped_samples"] == 2
    assert device["summary"]["temperature_celsius"] == {"mean": 44.5, "max": 49}


def test_variables_and_options(nvml, written):
    given = dict(SAMPLE_INTERVAL=0.002, BUFFER_COUNT=7, DUMP_INTERVAL=8, MAX_SAMPLES=9, VERBOSE=1)
    given |= dict(OUTPUT="a/job-%j", TIME_FORMAT="%H", DEBUG=True)
    env = {f"TIMEMORY_NVML_{name}": value for name, value in given.items()} | {"SLURM_JOB_ID": 12}
    done = nvml("--max-samples=2", env=env, devices="fn")
    expected = {name.lower(): value for name, value in given.items()}
    assert written("a/job-12.json")["config"] == {**expected, "max_samples": 2, "command": []}
    assert done.stderr.count("GPU 0 after") == 2 and ", energy 2 J" in done.stderr
    assert "GPU 1: nvmlDeviceGetPowerUsage: Not Supported" in done.stderr


@pytest.mark.parametrize(
    ("words", "verbose", "debug"),
    [("-v 2 --debug true -- true", 2, True), ("-v --debug true", 1, True), ("true", 0, False)],
)
def test_optional_values(nvml, written, words, verbose, debug):
    nvml(*words.split())
    config = written()["config"]
    assert (config["verbose"], config["debug"], config["command"]) == (verbose, debug, ["true"])


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("-s0", "'0' is not a number of seconds"),
        ("-c0", "'0' is not a whole number"),
        ("-m1.5", "'1.5' is not a whole number"),
        ("--debug=maybe", "neither true nor false"),
        ("--ouput=x", "did you mean '--output'"),
        ("--output=", "needs a value"),
        ("-o/dev/null/x", "cannot write /dev/null/x.json"),
        ("-o" + "x/" * 3000, "too long"),
    ],
    ids=lambda text: text[:14],
)
def test_bad_usage_starts_nothing(run, option, message):
    done = run(harness.COMMAND, "nvml", option, "echo", "ran", status=2)
    assert message in done.stderr and done.stdout == ""


def test_a_bad_variable_is_named(run):
    done = run(NVML, "true", env={"TIMEMORY_NVML_BUFFER_COUNT": "many"}, status=2)
    assert "'many'" in done.stderr and "TIMEMORY_NVML_BUFFER_COUNT" in done.stderr


def test_the_command_keeps_its_streams_and_status(nvml, run, written):
    script = "cat; ls /proc/self/fd; echo said >&2; exit 7"
    done = nvml("-q", "-s", 1000, "sh", "-c", script, input="typed\n", status=7)
    plain = run("sh", "-c", script, input="typed\n", status=7)
    assert (done.stdout, done.stderr) == (plain.stdout, "said\n")
    summary = written()["nvml"][0]["summary"]
    assert (summary["polls"], summary["energy_joules"]) == (2, 2.5)


def test_closed_streams(nvml, written):
    nvml("-m1", preexec_fn=lambda: os.closerange(0, 3))
    assert written()["complete"]


def test_the_command_outlasts_the_limit(nvml, written):
    script = f"until [ -e {FILE} ]; do sleep 0.01; done; exit 3"
    nvml(*FAST, "-m", 3, "sh", "-c", script, status=3)
    assert written()["nvml"][0]["summary"]["polls"] == 3


def test_a_command_that_is_not_found(nvml, tmp_path):
    assert "no-such-command" in nvml("no-such-command", status=127).stderr
    assert not (tmp_path / FILE).exists()


def test_a_file_that_cannot_be_written_leaves_the_summary(nvml):
    done = nvml("-q", "mkdir", FILE, status=2)
    assert f"cannot write {FILE}" in done.stderr and "J in all" in done.stderr


@pytest.mark.parametrize(
    ("command", "send", "number", "status"),
    [
        ([], os.kill, signal.SIGINT, 0),
        ([], os.kill, signal.SIGTERM, 0),
        (["cat"], os.kill, signal.SIGTERM, -signal.SIGTERM),
        (["cat"], os.killpg, signal.SIGINT, -signal.SIGINT),
    ],
)
def test_an_interrupt_completes_the_file(started, written, command, send, number, status):
    process = started(*command)
    send(process.pid, number)
    assert process.wait() == status
    assert written()["complete"]


def test_the_file_is_always_whole(started, written):
    process = started()
    seen = set()
    while len(seen) < 5:
        seen.add(written()["nvml"][0]["summary"]["polls"])
        time.sleep(0.002)
    process.kill()
    process.wait()
    assert not written()["complete"] and all(polls % 2 == 0 for polls in seen)


def check_runs_without_gpus(run, tmp_path, env, cause):
    done = run(NVML, "sh", "-c", "echo ran; exit 5", env=env, status=5)
    assert done.stdout == "ran\n"
    assert done.stderr.count("\n") == 1 and cause in done.stderr
    assert cause in run(NVML, env=env, status=2).stderr
    assert not (tmp_path / FILE).exists()


@gpus.needs_no_driver
def test_without_a_driver(run, tmp_path):
    check_runs_without_gpus(run, tmp_path, {}, "nvml cannot watch the GPUs")


@pytest.mark.skipif(not STUB.exists(), reason="there is no stub library beside nvml.h")
def test_with_nvidias_stub(run, tmp_path):
    (tmp_path / "libnvidia-ml.so.1").symlink_to(STUB)
    check_runs_without_gpus(run, tmp_path, {"LD_LIBRARY_PATH": tmp_path}, "driver is not loaded")


@pytest.mark.parametrize(("devices", "cause"), [("", "finds no GPU"), ("pp", "Permissions")])
def test_without_a_device(run, tmp_path, simulated, devices, cause):
    check_runs_without_gpus(run, tmp_path, {**simulated, "SIM_NVML_DEVICES": devices}, cause)
