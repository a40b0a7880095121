import harness
import pytest
from gpu import gpus
from gpu.counted import Counted


@pytest.fixture
def gpu_program(program):
    """gpu_program("name.c") builds with CUDA's headers and links the simulated runtime and driver.

    programs/launch.h launches kernels without nvcc.
    """
    gpus.require_stand_ins()

    def build(name, flags=(), link=harness.LINK_SHARED):
        return program(name, [*gpus.INCLUDES, *flags], [*gpus.LINK_SIMULATED, *link])

    return build


@pytest.fixture
def simulate(run, tmp_path):
    """Like `run`, on the simulated GPU."""
    gpus.require_stand_ins()

    def simulate(*command, env=None, **options):
        env = {**gpus.SIMULATED, "SIM_GPU_CALLS": tmp_path / "gpu-calls", **(env or {})}
        return run(*command, env=env, **options)

    return simulate


@pytest.fixture
def gpu_calls(tmp_path):
    """gpu_calls() names the calls that `simulate` has seen, in order."""
    log = tmp_path / "gpu-calls"
    return lambda: log.read_text().splitlines() if log.exists() else []


@pytest.fixture
def counted(gpu_program, simulate):
    """counted(components, scenario..., SETTING=value); names with SIM_ are the stand-ins'."""
    program = gpu_program("counted.c", ["-pthread"])

    def run(components, *scenario, real_metrics=False, **settings):
        settings |= {} if real_metrics else {"SIM_ANY_METRIC": 1}
        settings = {"COMPONENTS": f"wall_clock,{components}", **settings}
        env = {
            name if name.startswith("SIM_") else f"TIMEMORY_{name}": value
            for name, value in settings.items()
        }
        return Counted(simulate(program, *(scenario or ["nested"]), env=env))

    return run
