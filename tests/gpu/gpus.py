"""What the tests of GPUs need: the CUDA toolkit, and the stand-ins of stand_ins/gpu.h."""

from pathlib import Path

import harness
import pytest

HERE = Path(__file__).parent
STAND_INS = harness.BUILD / "stand-ins"
NVCC = Path(harness.cached("TIMEMORY_NVCC"))
TOOLKIT_LIB = NVCC.parent.parent / "lib64"
INCLUDES = [
    f"-isystem{harness.cached('TIMEMORY_CUDA_INCLUDE_DIR')}",
    f"-isystem{harness.cached('TIMEMORY_CUPTI_INCLUDE_DIR')}",
    f"-I{HERE / 'stand_ins'}",
]
LINK_SIMULATED = [f"-L{STAND_INS}", "-lcudart", "-lcuda"]
SIMULATED = {"LD_LIBRARY_PATH": STAND_INS}

needs_toolkit = pytest.mark.skipif(
    not (harness.LIB / "libtimemory-cuda.so").exists(), reason="the build has no CUDA toolkit"
)
needs_no_driver = pytest.mark.skipif(
    Path("/proc/driver/nvidia").exists(), reason="this machine has NVIDIA's driver"
)


def require_stand_ins():
    if not (STAND_INS / "libcuda.so.1").exists():
        pytest.skip("the simulated GPU needs the headers of CUDA 13 and its CUPTI")
