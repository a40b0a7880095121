"""`timemory ert` on the simulated GPU, whose rates are known; see stand_ins/kernels_ert.c."""

import re
from pathlib import Path

import harness
import pytest
from gpu import gpus

pytestmark = pytest.mark.single_threaded

ERT = [harness.COMMAND, "ert", "--time=0.001"]
TINY_CPU = ["-t1", "--cpu-max-size=1", "--no-sweep"]
ONE_SHAPE = ["--gpu-num-threads-per-block=256"]
FLOPS = {"fp16": 2000e9, "fp32": 1000e9, "fp64": 500e9}
BANDWIDTHS = {"l1": 480e9, "l2": 240e9, "dram": 120e9}
SIZES = {"half": 2, "float": 4, "double": 8}
HIP_HEADERS = Path(harness.cached("TIMEMORY_HIP_INCLUDE_DIR"))

needs_cuda = pytest.mark.skipif(
    not harness.cached("TIMEMORY_CUDA_ARCHITECTURES"), reason="the build has no kernels for CUDA"
)
needs_hip = pytest.mark.skipif(
    not harness.cached("TIMEMORY_HIP_ARCHITECTURES"), reason="the build has no kernels for HIP"
)
needs_no_amd_driver = pytest.mark.skipif(Path("/dev/kfd").exists(), reason="there is AMD's driver")


def settings(**values):
    return {f"TIMEMORY_ERT_{name}": value for name, value in values.items()}


def roofline(done):
    (rank,) = harness.strict_json(done.stdout.encode())["timemory"]["ranks"]
    return rank["roofline"]


def devices(done):
    return [(peaks["device"], peaks.get("index")) for peaks in roofline(done)["peaks"]]


def launches(found, *keys):
    return {tuple(item["exec-params"][key] for key in keys) for item in found["ert"]}


def assert_rates(peaks, share=1.0, levels=BANDWIDTHS):
    """Each pattern too, so that a wrong count of bytes in a slower one shows."""
    assert peaks["flops"] == pytest.approx({k: share * v for k, v in FLOPS.items()}, rel=1e-4)
    assert [level["level"] for level in peaks["bandwidth"]] == list(levels)
    for level in peaks["bandwidth"]:
        rate = share * BANDWIDTHS[level["level"]]
        patterns = ["load"] if level["level"] == "l1" else ["load", "copy", "triad"]
        assert level["patterns"] == pytest.approx(dict.fromkeys(patterns, rate), rel=1e-4)
        assert level["bytes_per_second"] == pytest.approx(rate, rel=1e-4)


@pytest.fixture
def ert(simulate):
    if not harness.cached("TIMEMORY_CUDA_ARCHITECTURES"):
        pytest.skip("the build has no kernels for CUDA")
    return lambda *options, **more: simulate(*ERT, "-o-", *options, **more)


@pytest.fixture
def real_kernels(program):
    flags = ["-O2", "-shared", "-fPIC", "-Wno-unknown-pragmas", "-fno-strict-aliasing"]
    return {"SIM_ERT_KERNELS": program("ert_on_cpu.cpp", flags, link=())}


def test_it_uses_the_gpu_if_there_is_one(ert):
    found = roofline(ert(env={"SIM_GPU_CALLS": None, **settings(SKIP_OPS="2,4;8 16:32 64")}))
    (peaks,) = found["peaks"]
    assert (peaks["device"], peaks["name"], peaks["threads"]) == ("gpu", "Simulated GPU", 1)
    assert_rates(peaks)
    assert [level["working_set"] for level in peaks["bandwidth"]][::2] == [8192, 512 << 20]
    assert launches(found, "nstreams", "grid_size", "block_size") == {
        (1, 128, 32),
        *((1, 8192 // block, block) for block in (128, 256, 512, 1024)),
    }
    assert len(found["ert"]) == 9 * 3 * 2 * 5
    sets = [item["working-set"] for item in found["ert"]]
    assert 0.9e6 < min(sets) < 1.1e6 and 250e6 < max(sets) < 500e6


def test_the_example_in_the_docs(ert, simulate):
    done = simulate(*ERT, "--gpu", "--no-sweep", *ONE_SHAPE, "-o", "./ert.json")
    example = re.search(
        r"\$ timemory ert --gpu\n(.*?)```", (harness.REPOSITORY / "docs/ert.md").read_text(), re.S
    )
    assert done.stdout == example[1] + "\n"


@pytest.mark.parametrize(("block", "grid", "streams"), [(32, 3, 1), (7, 5, 2)])
def test_the_source_does_the_work_that_is_counted(ert, real_kernels, block, grid, streams):
    shape = settings(BLOCK_SIZE=block, GRID_SIZE=grid, NUM_STREAMS=streams)
    sizes = ["--gpu-min-size=1", "--gpu-max-size=15"]
    found = roofline(ert(*sizes, env={**real_kernels, **shape}))
    assert_rates(found["peaks"][0], 0.5e-3, ["l1"])
    assert len(found["ert"]) == 4 * 3 * 8
    for item in found["ert"]:
        size = SIZES[item["dtype"]]
        elements = item["trials"] * item["working-set"] // size
        assert item["total-ops"] == elements * item["ops-per-set"]
        assert item["total-bytes"] == elements * size * 2
        ns = max(item["total-ops"] / (4000 / size), item["total-bytes"] / 240) / 0.5e-3
        assert item["counter"]["value"] == pytest.approx(ns, rel=1e-4)


def test_the_source_moves_the_bytes_that_are_counted(ert, real_kernels):
    options = ["--no-sweep", "--gpu-max-size=1024", "--gpu-num-streams=3"]
    found = roofline(ert(*options, env={**real_kernels, **settings(GRID_SIZE=3, BLOCK_SIZE=32)}))
    assert_rates(found["peaks"][0], 0.5e-3, ["l1", "l2"])


@pytest.mark.parametrize(
    ("fault", "what"),
    [
        *(("operation", type) for type in FLOPS),
        ("store", "fp64"),
        *((f"load in {kernel}", kernel) for kernel in ("load", "copy", "triad")),
        ("store in copy", "copy"),
        ("store in triad", "triad"),
    ],
)
def test_a_wrong_result_gives_no_speed(ert, real_kernels, fault, what):
    types = ["--gpu-types", what if what in FLOPS else "fp64"]
    env = {**real_kernels, "ERT_FAULT": fault, **settings(GRID_SIZE=1, BLOCK_SIZE=32)}
    done = ert(*types, "--no-sweep", "--gpu-max-size=1024", env=env, status=2)
    assert f"the GPU gave a wrong result for {what}," in done.stderr
    assert done.stdout == ""


def test_every_combination_of_shapes_is_swept(ert):
    shapes = "--gpu-num-threads 1 2 --gpu-num-streams 1,2 --gpu-num-threads-per-block 64;256"
    options = [*shapes.split(), "--gpu-types", "FP16", "--gpu-min-size=512", "--gpu-max-size=512"]
    done = ert(*options)
    found = roofline(done)
    assert launches(found, "nstreams", "block_size") == {
        (streams, block) for streams in (1, 2, 4) for block in (64, 256)
    }
    assert {(item["dtype"], item["working-set"]) for item in found["ert"]} == {("half", 512 << 10)}
    assert found["peaks"][0]["flops"] == pytest.approx({"fp16": FLOPS["fp16"]}, rel=1e-4)
    assert "L2 is left out" in done.stderr and "memory is left out" in done.stderr


@pytest.mark.parametrize(
    ("options", "own", "expected"),
    [
        ([], {}, (3, 64, 1 << 20)),
        ([], {"NUM_THREADS_GPU": 4, "MIN_WORKING_SIZE_GPU": 2 << 20}, (12, 64, 2 << 20)),
        (["--gpu", "-t4", "--gpu-num-streams=1", *ONE_SHAPE], {}, (4, 256, 1 << 20)),
    ],
)
def test_settings_and_what_overrides_them(ert, options, own, expected):
    general = {"NUM_THREADS": 2, "MIN_WORKING_SIZE": 1 << 20, "MAX_DATA_SIZE": 2 << 20}
    shape = {"NUM_STREAMS": 3, "BLOCK_SIZE": 64, "GRID_SIZE": 16, "ALIGNMENT": 1 << 22}
    found = roofline(ert(*options, env=settings(**general, **shape, **own)))
    assert launches(found, "nstreams", "block_size", "grid_size", "alignment") == {
        (*expected[:2], 16, 1 << 22)
    }
    assert {item["working-set"] for item in found["ert"]} == {expected[2], 2 << 20}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--num-gpus 3", [("gpu", 0), ("gpu", 1)]),
        ("--num-gpus 0 -t1 --cpu-max-size=1", [("cpu", None)]),
        ("-t1 --cpu-max-size=1", [("cpu", None)]),
        ("--gpu -t1 --cpu --cpu-max-size=1", [("cpu", None), ("gpu", 0)]),
        ("--cpu off --cpu-types fp32", [("gpu", 0)]),
    ],
)
def test_options_choose_the_devices(ert, gpu_calls, words, expected):
    done = ert("--no-sweep", *words.split(), env=settings(BLOCK_SIZE=256))
    assert devices(done) == expected
    assert ("2 instead of 3 GPUs" in done.stderr) == (len(expected) == 2 and "3" in words)
    calls, count = gpu_calls(), sum(device == "gpu" for device, _ in expected)
    assert bool(calls) == bool(count)
    assert calls.count("cuMemFree_v2") == calls.count("cuDevicePrimaryCtxRelease_v2") == count


@pytest.mark.parametrize(
    ("words", "env", "message"),
    [
        ("--gpu-num-threads 2 --gpu-num-streams 513", {}, "at most 1024 streams together"),
        ("--gpu-num-streams 1 2 3 4 5 6 7", {}, "at most 32 combinations"),
        ("", settings(GRID_SIZE=2**31 - 1), "at most 524288 blocks of 32 threads"),
        ("", settings(ALIGNMENT=2**30), "working set failed with CUDA_ERROR_OUT_OF_MEMORY"),
    ],
)
def test_what_the_device_cannot_do_spares_the_processors_results(ert, words, env, message):
    cpu = [] if env.get("TIMEMORY_ERT_ALIGNMENT") else ["--cpu", *TINY_CPU]
    done = ert("--gpu", *cpu, *words.split(), env=env, status=2)
    assert message in done.stderr
    assert devices(done) == [("cpu", None)] if cpu else done.stdout == ""


@needs_no_amd_driver
def test_no_device(ert):
    done = ert("--gpu", env={"SIM_GPU_DEVICES": 0}, status=2)
    assert "CUDA_ERROR_NO_DEVICE (100); there is no NVIDIA GPU" in done.stderr


@gpus.needs_no_driver
@needs_no_amd_driver
@pytest.mark.parametrize("words", ["", "--gpu-types fp16", "--cpu --gpu"])
def test_without_a_gpu_the_processors_are_measured(run, words):
    env = settings(NUM_THREADS=1, MAX_DATA_SIZE=1024)
    done = run(*ERT, "-o-", "--no-sweep", *words.split(), env=env)
    assert devices(done) == [("cpu", None)]
    assert len(re.findall("cannot measure a GPU. CUDA: .*. HIP: ", done.stderr)) == bool(words)


@needs_cuda
@gpus.needs_no_driver
@needs_no_amd_driver
def test_the_real_libraries_say_what_is_missing(run, tmp_path):
    said = run(*ERT, "--gpu", status=2).stderr
    assert "CUDA: NVIDIA's driver is not found" in said
    has_hip = harness.cached("TIMEMORY_HIP_ARCHITECTURES")
    assert ("there is no AMD GPU" if has_hip else "HIP: this build has no kernels") in said
    if not (gpus.TOOLKIT_LIB / "stubs" / "libcuda.so").exists():
        pytest.skip("the toolkit has no stub of the driver")
    (tmp_path / "libcuda.so.1").symlink_to(gpus.TOOLKIT_LIB / "stubs" / "libcuda.so")
    said = run(*ERT, "--gpu", env={"LD_LIBRARY_PATH": tmp_path}, status=2).stderr
    assert "(34); take the toolkit's stubs folder out" in said


@needs_hip
@gpus.needs_no_driver
def test_hip(program, run, tmp_path):
    gpus.require_stand_ins()
    flags = [*gpus.INCLUDES, "-shared", "-fPIC"]
    link = [f"-L{gpus.STAND_INS}", "-lcuda", f"-Wl,-rpath,{gpus.STAND_INS}"]
    library = program("ert_hip.c", [*flags, f"-idirafter{HIP_HEADERS}"], link)
    major = re.search(r"VERSION_MAJOR (\d+)", (HIP_HEADERS / "hip/hip_version.h").read_text())[1]
    (tmp_path / f"libamdhip64.so.{major}").symlink_to(library)
    options = ["-o-", "--no-sweep", "--gpu-num-streams=2", *ONE_SHAPE]
    done = run(*ERT, *options, env={"LD_LIBRARY_PATH": tmp_path})
    (peaks,) = roofline(done)["peaks"]
    assert peaks["kernel"] == "HIP"
    # Half of the simulated memory is not far enough beyond a cache that AMD's devices may have.
    assert_rates(peaks, levels=["l1", "l2"])
    assert "memory is left out: that takes a working set of 1064960 KB" in done.stderr
