"""A toolkit that does not suit is left out, so that the rest can be built."""

import re

import harness
import pytest
from gpu import gpus

BROKEN_NVCC = """#!/bin/sh
case "$*" in
*--list-gpu-code*) echo sm_80 ;;
*-ptx*) ;;
*) echo "ptxas is too old" >&2; exit 1 ;;
esac
"""


@gpus.needs_toolkit
@pytest.mark.unsanitized("it only configures")
def test_broken_toolkits_are_left_out(run, tmp_path):
    (tmp_path / "nvcc").write_text(BROKEN_NVCC)
    (tmp_path / "nvcc").chmod(0o755)
    (tmp_path / "hip").mkdir()
    (tmp_path / "hip" / "hip_runtime_api.h").write_text("typedef int hipError_t;\n")
    options = {
        "NVCC": tmp_path / "nvcc",
        "CUDA_INCLUDE_DIR": gpus.TOOLKIT_LIB.parent / "include",
        "HIP_INCLUDE_DIR": tmp_path,
        "BUILD_PYTHON": "OFF",
        "BUILD_FORTRAN": "OFF",
    }
    words = [f"-DTIMEMORY_{name}={value}" for name, value in options.items()]
    done = run("cmake", "-S", harness.REPOSITORY, "-B", "build", *words, timeout=600)
    assert "does not work: ptxas is too old" in done.stdout
    assert f"The headers in {tmp_path} do not suit" in done.stdout
    targets = run("cmake", "--build", "build", "--target", "help").stdout
    assert "timemory-cuda-adapter" in targets and "timemory-hip-adapter" not in targets
    assert re.search(r"ert_cuda +no +needs an nvcc that works", done.stdout)
    assert re.search(r"TIMEMORY_USE_HIP +no +needs HIP's headers", done.stdout)
