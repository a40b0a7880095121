"""cuda_memory and hip_memory, on stand-ins."""

import harness
import pytest
from gpu import gpus

HIP = ["-DHIP", f"-idirafter{harness.cached('TIMEMORY_HIP_INCLUDE_DIR')}"]
RUN = [harness.COMMAND, "run", "--gpu", "--malloc"]

needs_hip = pytest.mark.skipif(
    not (harness.LIB / "libtimemory-hip.so").exists(), reason="the build has no HIP"
)


def amounts(done, component):
    """For each path: count, and MB allocated, freed, at the peak and left."""
    rows = {}
    for row in done.report()["rows"]:
        if row["component"] == component:
            rows.setdefault("/".join(row["path"]), [row["count"]]).append(round(row["sum"], 9))
    return rows


@pytest.fixture(params=["cuda", pytest.param("hip", marks=needs_hip)])
def vendor(request):
    return request.param


@pytest.fixture
def play(vendor, request, program, run):
    """The amounts, with HIP's names for the functions."""
    if vendor == "cuda":
        executable = request.getfixturevalue("gpu_program")("device_memory.c")
        run = request.getfixturevalue("simulate")
    else:
        library = program("hip_allocators.c", [*HIP, "-shared", "-fPIC"], [])
        executable = program("device_memory.c", HIP, [str(library), *harness.LINK_SHARED])

    def play(scenario, *command):
        env = {} if command else {"TIMEMORY_COMPONENTS": f"wall_clock,{vendor}_memory"}
        play.done = run(*command, executable, scenario, env=env)
        assert command or not play.done.stderr
        return {
            path.replace("cuMemAlloc", "hipMalloc").replace("cuMemFree", "hipFree"): values
            for path, values in amounts(play.done, f"{vendor}_memory").items()
        }

    return play


def test_bytes_peak_and_leftovers_of_each_region(play):
    assert play("steps") == {
        "setup": [3, 11, 0, 11, 1],
        "setup/hipMalloc": [2, 11, 0, 11, 0],
        "setup/(never freed)": [1, 0, 0, 11, 1],
        "step": [6, 6, 6, 14, 0],
        "step/hipMallocAsync": [3, 6, 0, 14, 0],
        "step/hipFreeAsync": [3, 0, 6, 14, 0],
        "finish": [3, 4, 14, 11, 0],
        "finish/hipFree": [2, 0, 14, 11, 0],
        "finish/hipMallocManaged": [1, 4, 0, 5, 0],
    }


def test_a_reset_frees_nothing_and_a_pause_hides_no_live_block(play):
    rows = play("reset")
    assert (rows["before"], rows["after"]) == ([2, 8, 0, 8, 8], [3, 1, 2, 3, 1])


def test_threads_reuse_each_others_addresses(play):
    count, allocated, freed, peak, left = play("threads")["team"]
    assert (count, allocated, freed, left) == (800, 400, 400, 0) and 1 <= peak <= 4


@pytest.mark.unsanitized("it has its own allocator")
def test_the_command_needs_no_markers_and_keeps_the_heap_apart(play, vendor):
    rows = play("unmarked", *RUN)
    assert (rows["hipMalloc"], rows["(never freed)"]) == ([1, 3, 0, 3, 0], [1, 0, 0, 3, 3])
    assert vendor == "cuda" or rows["hipMallocPitch"] == [1, 2, 0, 5, 0]
    assert amounts(play.done, "memory_allocations")["(process)"][1] < 3


@pytest.mark.unsanitized("the order of starting does not depend on the build")
def test_activity_that_starts_later_is_no_rival_profiler(gpu_program, simulate):
    env = {"TIMEMORY_COMPONENTS": "wall_clock,cuda_memory", "TIMEMORY_GPU": "on"}
    done = simulate(gpu_program("device_memory.c"), "steps", env=env)
    assert (done.stderr, amounts(done, "cuda_memory")["setup"]) == ("", [3, 11, 0, 11, 1])


@gpus.needs_toolkit
@gpus.needs_no_driver
def test_without_a_driver_there_is_one_notice(program, run):
    env = {"TIMEMORY_COMPONENTS": "wall_clock,cuda_memory"}
    done = run(program("../../forward/programs/steps.c"), "+a", "-a", env=env)
    (notice,) = done.stderr.splitlines()
    assert "cuda_memory" in notice and "driver" in notice and done.counts() == {"a": 1}
