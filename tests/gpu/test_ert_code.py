"""The instructions that the real compilers make of ERT's kernels are those that it counts."""

import re
import subprocess

import harness
import pytest
from gpu import gpus

pytestmark = pytest.mark.unsanitized("the devices' code is the same in every build")

SOURCE = harness.REPOSITORY / "src" / "ert" / "gpu" / "kernels.cu"
SIZES = {"fp16": 2, "fp32": 4, "fp64": 8}
# Each kernel has a loop for four packs, and one for the rest.
MOVES = {"load": (1, 0), "copy": (1, 1), "triad": (2, 1), **dict.fromkeys(SIZES, (1, 1))}


def output_of(*command):
    return subprocess.check_output(command, text=True, stderr=subprocess.STDOUT)


def counts(blocks, pattern):
    """How often it occurs in each block of straight code that has it."""
    return sorted(filter(None, (len(re.findall(pattern, block)) for block in blocks)))


def check_arithmetic(blocks, name, pattern, lanes):
    """A step of one pack and of four, each alone and 16 times."""
    elements = 16 // SIZES[name]
    found = [count * lanes for count in counts(blocks, pattern)]
    assert found == [elements * times for times in (1, 4, 16, 64)], name


def check_moves(kernels, load, load_past_l1, store):
    assert counts(kernels["load_l1"], load) == [8]
    for name, (loads, stores) in MOVES.items():
        assert sum(counts(kernels[name], load if name in SIZES else load_past_l1)) == 5 * loads
        assert sum(counts(kernels[name], store)) == 5 * stores, name


def test_nvidia(tmp_path):
    architectures = harness.cached("TIMEMORY_CUDA_ARCHITECTURES").split(";")
    if not architectures[0]:
        pytest.skip("the build has no kernels for CUDA")
    ptx = tmp_path / "kernels.ptx"
    output_of(gpus.NVCC, "-ptx", f"-arch=compute_{architectures[0]}", SOURCE, "-o", ptx)
    entries = re.findall(r"\.entry tim_(\w+)\((.*?)^}", ptx.read_text(), re.S | re.M)
    kernels = {name: re.split(r"^\$L\w+:|\bbra\b", text, flags=re.M) for name, text in entries}
    for name, type, lanes in [("fp16", "f16x2", 2), ("fp32", "f32", 1), ("fp64", "f64", 1)]:
        check_arithmetic(kernels[name], name, rf"fma\.rn\.{type}", lanes)
        additions = counts(kernels[name], rf"add(\.rn)?\.{type}")
        assert sum(additions) * lanes == 5 * 16 // SIZES[name]
        for block in kernels[name]:
            if count := block.count("fma.rn"):
                steps = 16 if count * lanes >= 16 * 16 // SIZES[name] else 1
                assert re.search(rf"add\.s32\s.*, -{steps};", block)
    check_moves(kernels, r"ld\.global\.ca\.v4\.u32", r"ld\.global\.cg\.v4\.u32", r"st\.global\.v4")

    ptxas = gpus.NVCC.resolve().with_name("ptxas")
    said = output_of(ptxas, "-v", f"-arch=sm_{architectures[-1]}", ptx, "-o", tmp_path / "code")
    assert said.count(" 0 bytes stack frame, 0 bytes spill stores") == len(kernels) == 9


def test_amd():
    if "gfx90a" not in harness.cached("TIMEMORY_HIP_ARCHITECTURES"):
        pytest.skip("the build has no kernels for HIP's gfx90a")
    flags = "-x hip --cuda-device-only -nogpuinc -nogpulib -O2 --offload-arch=gfx90a -S -o -"
    text = output_of(harness.cached("TIMEMORY_HIP_CLANG"), *flags.split(), SOURCE)
    entries = re.findall(r"^tim_(\w+):(.*?)^\.Lfunc_end", text, re.S | re.M)
    kernels = {name: re.split(r"^\.LBB\w+:|s_cbranch", code, flags=re.M) for name, code in entries}
    check_arithmetic(kernels["fp16"], "fp16", r"v_pk_fma_f16", 2)
    check_arithmetic(kernels["fp32"], "fp32", r"v_pk_fma_f32", 2)
    check_arithmetic(kernels["fp64"], "fp64", r"v_fmac?_f64", 1)
    load = r"global_load_dwordx4 "
    check_moves(kernels, load + r"(?!.*glc)", load + r".*glc", r"global_store_dwordx4")
    assert re.findall(r"; ScratchSize: (\d+)", text) == ["0"] * 9
