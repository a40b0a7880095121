"""`timemory ert`, with small working sets. Nothing here depends on a speed."""

import os
import platform
import re
import shutil
import subprocess
from pathlib import Path

import harness
import pytest
from cli.reports import drain, refusal

ERT = harness.BUILD / "bin" / "timemory-ert"
BRIEF = ["--time", "0.001"]
TINY = [*BRIEF, "--cpu-max-size", "1"]
FLAGS = set(Path("/proc/cpuinfo").read_text().split())
NEEDS = {
    "avx512": {"avx512f"},
    "avx2": {"avx2", "fma"},
    "sse2": {"sse2"},
    "neon": {"asimd"},
    "plain": set(),
}
needs_cache_sizes = pytest.mark.skipif(
    not Path("/sys/devices/system/cpu/cpu0/cache/index0/size").exists(),
    reason="the system does not give the sizes of its caches",
)


def roofline(data):
    (rank,) = harness.strict_json(data)["timemory"]["ranks"]
    return rank["roofline"]


def measure(*options, **settings):
    env = {f"TIMEMORY_ERT_{name}": value for name, value in settings.items()}
    done = harness.timemory("ert", "--cpu", "-o", "-", *options, env=env)
    assert done.returncode == 0, done.stderr
    return roofline(done.stdout)


def distinct(items, key):
    return sorted({item[key] for item in items})


@needs_cache_sizes
@pytest.mark.parametrize("kernel", NEEDS)
def test_each_kernel_does_the_work_that_it_counts(kernel):
    if not NEEDS[kernel] <= FLAGS:
        assert f"has no kernel '{kernel}'" in refusal("ert", "--kernel", kernel)
        pytest.skip(f"this processor has no {kernel}")
    found = measure(
        *BRIEF, "-t1", "--kernel", kernel, "--cpu-max-size=64", SKIP_OPS="4 8,16;64 128"
    )
    (peaks,) = found["peaks"]
    assert (peaks["device"], peaks["kernel"], peaks["threads"]) == ("cpu", kernel, 1)
    assert list(peaks["flops"]) == ["fp32", "fp64"]
    (level,) = peaks["bandwidth"]
    assert level["level"] == "l1"
    assert list(level["patterns"]) == ["load", "load4", "copy", "update", "axpy", "triad"]
    assert level["bytes_per_second"] == max(level["patterns"].values())
    assert distinct(found["ert"], "ops-per-set") == [1, 2, 32]
    for item in found["ert"]:
        elements = item["working-set"] // {"float": 4, "double": 8}[item["dtype"]]
        assert item["total-ops"] == item["trials"] * elements * item["ops-per-set"]
        assert item["total-bytes"] == item["trials"] * item["working-set"] * 2


@pytest.mark.unsanitized("it is built with another compiler")
def test_neon_kernel_under_emulation(tmp_path):
    if not (shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64")):
        pytest.skip("it needs gcc-aarch64-linux-gnu and qemu-user")
    sources = harness.REPOSITORY / "src"
    files = [sources / "ert" / name for name in ("work.c", "kernel_neon.c")]
    files.append(Path(__file__).parent / "programs" / "kernels.c")
    flags = ["-O2", "-Wall", "-Wextra", "-Werror", "-static", "-D_GNU_SOURCE", f"-I{sources}"]
    command = ["aarch64-linux-gnu-gcc", *flags, "-DKERNEL=tim_ert_neon", *files, "-o", "kernels"]
    subprocess.run(command, cwd=tmp_path, check=True)
    shown = subprocess.check_output(["qemu-aarch64", tmp_path / "kernels"], text=True)
    assert shown == "neon: of 76, 76 right and 76 caught\n"


@needs_cache_sizes
@pytest.mark.unsanitized("it passes over hundreds of megabytes")
def test_memory_is_measured_beyond_the_caches():
    (peaks,) = measure(*BRIEF, "-t1", "--no-sweep")["peaks"]
    assert peaks["kernel"] == next(name for name, flags in NEEDS.items() if flags <= FLAGS)
    sizes = [level["working_set"] for level in peaks["bandwidth"]]
    assert sizes == sorted(set(sizes))
    caches = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    assert sizes[-1] > 3 * 1024 * max(int(path.read_text().rstrip("K\n")) for path in caches)
    memory = peaks["bandwidth"][-1]
    assert memory["level"] == "dram"
    assert memory["bytes_per_second"] >= memory["patterns"]["triad"]
    assert ("triad_nt" in memory["patterns"]) == (platform.machine() == "x86_64")


def test_the_name_and_file_of_3_3(run, tmp_path):
    done = run(ERT, *TINY, "-t", 1, "--cpu-types", "fp64", env={"TIMEMORY_OUTPUT_PATH": None})
    found = roofline((tmp_path / "timemory-ert-output" / "ert_results.json").read_bytes())
    (peaks,) = found["peaks"]
    assert re.findall(r"(fp\d\d) +([\d.]+) GFLOP/s", done.stdout) == [
        ("fp64", f"{peaks['flops']['fp64'] / 1e9:.1f}")
    ]
    assert peaks["bandwidth"] == []
    assert "the bandwidth of memory is left out" in done.stderr
    assert "\r" not in done.stderr
    assert distinct(found["ert"], "working-set") == [64, 128, 256, 512, 1024]
    assert distinct(found["ert"], "ops-per-set") == [1, 2, 4, 8, 16, 32, 64, 128]
    item = found["ert"][0]
    assert " ".join(item) == (
        "label working-set trials total-bytes total-ops ops-per-set counter device dtype "
        "exec-params"
    )
    assert item["counter"]["value"] == item["counter"]["accum"] > 0


@pytest.mark.parametrize(
    ("name", "path"), [("a", "out/a.json"), ("a.json", "out/a.json"), ("b/c.txt", "b/c.txt")]
)
def test_output_names(run, tmp_path, name, path):
    run(ERT, *TINY, "-t1", "--no-sweep", "-o", name)
    assert roofline((tmp_path / path).read_bytes())["ert"] == []


def test_threads_add_up_their_work_and_iterations_their_items():
    found = measure(*TINY, "--cpu-min-size=1024", "-n2", "-t", "1", "2", "--cpu-types=fp32")
    if distinct(found["peaks"], "threads") == [1]:
        pytest.skip("only one processor may be used")
    items = [item for item in found["ert"] if item["exec-params"]["nthreads"] == 2]
    assert (len(items), len(found["peaks"])) == (2 * 8, 2)
    for item in items:
        assert item["total-ops"] == item["trials"] * 1024 // 4 * item["ops-per-set"]


def test_threads_stay_within_the_affinity_mask(run):
    last = max(os.sched_getaffinity(0))
    options = [*TINY, "--no-sweep", "-o-", "--cpu-num-threads", "1,3"]
    done = run(ERT, *options, preexec_fn=lambda: os.sched_setaffinity(0, {last}))
    assert [peaks["threads"] for peaks in roofline(done.stdout.encode())["peaks"]] == [1]
    assert "measuring 1 instead of 3 threads" in done.stderr


@pytest.mark.parametrize(
    ("options", "settings", "sizes"),
    [
        ([], {}, [256, 512]),
        ([], {"MIN_WORKING_SIZE_CPU": 128, "MAX_DATA_SIZE_CPU": 300}, [128, 256]),
        (["--cpu-min-size=1000", "--cpu-max-size=1"], {}, [1024]),
    ],
)
def test_settings_and_what_overrides_them(options, settings, sizes):
    general = {"NUM_THREADS": 1, "MIN_WORKING_SIZE": 256, "MAX_DATA_SIZE": 512, "ALIGNMENT": 2**23}
    found = measure(*BRIEF, *options, **general, **settings)
    assert distinct(found["ert"], "working-set") == sizes
    assert found["ert"][-1]["exec-params"] == {"nthreads": 1, "alignment": 2**23}


def test_a_terminal_gets_a_bar(tmp_path):
    screen, terminal = os.openpty()
    command = [ERT, "--time=0.4", "--cpu-max-size=1", "-t1", "--no-sweep", "-o-"]
    environment = harness.environment({})
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, env=environment, check=True)
    shown = drain(screen, terminal)
    assert re.search(rb"\r\[#* *\] peaks of 1 thread, \d+ of 100.*\r +\r", shown)


@pytest.mark.single_threaded
@pytest.mark.parametrize(
    ("words", "settings", "message"),
    [
        ("-t 0", {}, "'0' is not a whole number"),
        ("-t 1 x", {}, "'x' is not a whole number"),
        ("-t ,", {}, "',' is not a whole number"),
        ("-t " + "1," * 65, {}, "at most 64 thread counts"),
        ("-n 1 2", {}, "unexpected argument '2'"),
        ("--cpu-types fp16", {}, "unknown type 'fp16'"),
        ("--kernel mmx", {}, "has no kernel 'mmx'; choose from: "),
        ("--time 0", {}, "not a number of seconds"),
        ("--output=", {}, "the name of the output is empty"),
        ("--cpu-min-size 2048 --cpu-max-size 1", {}, "is above the largest"),
        ("--gpu-types fp8", {}, "unknown type 'fp8'"),
        ("--gpu-num-threads-per-block 64 2048", {}, "'2048' is not a whole number"),
        ("--gpu-min-size 2 --gpu-max-size 1", {}, "above the largest for the GPU"),
        ("--cpu off --gpu off", {}, "nothing to measure"),
        ("", {"TIMEMORY_ERT_SKIP_OPS": "2 x"}, "'x' is not a number of operations"),
        ("", {"TIMEMORY_ERT_ALIGNMENT": 48}, "48 is not a power of two"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_usage(words, settings, message):
    assert message in refusal("ert", *words.split(), env=settings)


def test_output_that_cannot_be_written(run):
    done = run(ERT, *TINY, "--no-sweep", "-t1", "-o", "/dev/full", status=2)
    assert "cannot write /dev/full" in done.stderr
