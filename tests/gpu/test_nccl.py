"""ncclP, on the stand-in for NCCL and on as much of the real one as works without a GPU."""

import harness
import pytest
from gpu import gpus

ON = {"TIMEMORY_NCCLP": "on"}
KERNEL = "ncclDevKernel_Generic()"
MEGABYTES = {
    "ncclAllReduce": 20004,
    "ncclAllGather": 8,
    "ncclAlltoAll": 4 * 12,
    "ncclBcast": 16,
    "ncclBroadcast": 20,
    "ncclGather": 24,
    "ncclReduce": 28,
    "ncclReduceScatter": 4 * 32,
    "ncclScatter": 36,
    "ncclSend": 40,
    "ncclRecv": 44,
}

pytestmark = pytest.mark.skipif(
    not (gpus.STAND_INS / "libnccl.so.2").exists(),
    reason="the build has no NCCL 2.28 or no CUDA 13",
)


@pytest.fixture
def calls(gpu_program):
    return gpu_program("nccl_calls.c", link=["-lnccl", *harness.LINK_SHARED])


def megabytes(done):
    rows = done.rows("nccl_comm_data")
    assert {row["unit"] for row in rows.values()} <= {"MB"}
    return {path: row["sum"] for path, row in rows.items()}


def test_each_call_has_its_row_and_bytes(simulate, calls):
    done = simulate(calls, "each", env=ON)
    assert done.stderr == ""
    assert done.counts() == {
        **dict.fromkeys(["ncclCommInitRank", "ncclCommUserRank", "step", "ncclCommDestroy"], 1),
        **{f"step/{name}": 1 for name in [*MEGABYTES, "ncclGroupStart", "ncclGroupEnd"]},
        "step/ncclAllReduce": 2,
    }
    assert megabytes(done) == {
        "step": sum(MEGABYTES.values()),
        **{f"step/{name}": size for name, size in MEGABYTES.items()},
        "step/ncclSend/ncclSend_dst_2": 40,
        "step/ncclRecv/ncclRecv_src_0": 44,
    }


def test_communicators_get_their_arguments(simulate, calls):
    done = simulate(calls, "communicators", env=ON)
    names = "InitAll InitRankScalable Split Shrink Finalize Destroy"
    assert done.counts() == {
        **{f"ncclComm{name}": 1 for name in names.split()},
        "ncclCommAbort": 3,
        "ncclAlltoAll": 2,
    }
    assert (megabytes(done), done.stderr) == ({"ncclAlltoAll": 5 + 3}, "")


def test_every_data_type(simulate, calls):
    done = simulate(calls, "types", env=ON)
    bits = dict(Int8=8, Uint8=8, Int32=32, Uint32=32, Int64=64, Uint64=64, Float16=16, Float32=32)
    bits |= dict(Float64=64, Bfloat16=16, Float8e4m3=8, Float8e5m2=8)
    found = {path: size for path, size in megabytes(done).items() if "/" not in path}
    assert found == {name: size / 8 for name, size in bits.items()}
    assert done.counts()["NumTypes/ncclAllReduce"] == 1
    assert done.stderr.count("\n") == 1 and "data type 12" in done.stderr


def test_bytes_count_once_a_call_is_accepted(simulate, calls):
    done = simulate(calls, "outcomes", env=ON)
    assert done.stderr == ""
    assert megabytes(done) == {"ncclAlltoAll": 4}
    assert {"ncclCommInitRankConfig", "ncclSend", "ncclRecv"} <= {*done.counts()}


def test_lists(simulate, calls):
    lists = {
        "TIMEMORY_NCCLP_PERMIT_LIST": " NCCLb*; ncclall?educe,ncclSend",
        "TIMEMORY_NCCLP_REJECT_LIST": "ncclbcast",
        "TIMEMORY_RANK_DETAIL": 3,
    }
    done = simulate(calls, "each", env=ON | lists)
    expected = {"step": 1, "step/ncclAllReduce": 2, "step/ncclBroadcast": 1, "step/ncclSend": 1}
    assert done.counts() == expected
    assert {*megabytes(done)} == {*expected}


def test_other_components_and_no_bytes(simulate, calls):
    chosen = {"TIMEMORY_NCCLP_COMPONENTS": "trip_count", "TIMEMORY_NCCLP_COMM_DATA": "off"}
    done = simulate(calls, "each", env=ON | chosen)
    assert done.counts("trip_count")["ncclAllReduce"] == 2
    assert done.counts() == {"step": 1} and megabytes(done) == {}


def test_off_by_default(simulate, calls):
    assert simulate(calls, "each").counts() == {"step": 1}


@pytest.mark.parametrize("library", [[], ["-ltimemory-ncclp"]], ids=["forwarded", "linked"])
def test_starting_and_stopping(simulate, gpu_program, library):
    calls = gpu_program("nccl_calls.c", link=["-lnccl", *library, *harness.LINK_SHARED])
    done = simulate(calls, "switching")
    assert (done.stdout, done.stderr) == ("1\n", "")
    assert done.counts() == {"ncclAllReduce": 2} and megabytes(done) == {"ncclAllReduce": 2 + 8}


def test_starting_may_be_refused(simulate, calls):
    assert simulate(calls, "switching", env={"TIMEMORY_ENABLE_NCCLP": "off"}).stdout == "0\n"


def test_missing_library(simulate, calls):
    done = simulate(calls, "each", env=ON | {"TIMEMORY_NCCLP_LIBRARY": "libabsent.so"})
    assert done.stderr.count("\n") == 1 and "libabsent.so" in done.stderr
    assert done.counts() == {"step": 1}


def test_threads(simulate, calls):
    done = simulate(calls, "threads", env=ON)
    assert done.counts()["ncclReduceScatter"] == 300
    assert megabytes(done) == {"ncclReduceScatter": 300 * 4}


@pytest.mark.unsanitized("the library is preloaded")
@pytest.mark.parametrize("binding", ["now", "lazy"])
def test_loaded_late(simulate, program, gpu_program, binding):
    plugin = gpu_program("nccl_plugin.c", ["-shared", "-fPIC", "-O2"], ["-lnccl"])
    host = program("nccl_host.c", link=[])
    done = simulate(harness.COMMAND, "run", host, plugin, binding, env=ON)
    names = ["ncclCommInitRank", "ncclAlltoAll", "ncclCommDestroy", "ncclGroupStart"]
    assert done.counts() == dict.fromkeys(names, 1)
    assert megabytes(done) == {"ncclAlltoAll": 3 * 8}


@pytest.mark.unsanitized("the library is preloaded")
def test_kernels_lie_below_the_call_that_launched_them(simulate, calls):
    done = simulate(harness.COMMAND, "run", "--gpu", calls, "each")
    launchers = {*MEGABYTES, "ncclGroupEnd"} - {"ncclSend", "ncclRecv"}
    kernels = {path: count for path, count in done.counts("cupti_activity").items() if "(" in path}
    assert kernels == {
        f"step/{name}/{KERNEL}": 2 if name == "ncclAllReduce" else 1 for name in launchers
    }
    assert megabytes(done)["step"] == sum(MEGABYTES.values())

    done = simulate(harness.COMMAND, "run", "--gpu", calls, "each", env={"TIMEMORY_NCCLP": "off"})
    assert done.counts("cupti_activity") == {"step": 11, f"step/{KERNEL}": 11}


@pytest.mark.unsanitized("NCCL is not built for it")
def test_the_real_library(run, program):
    folder = gpus.TOOLKIT_LIB
    if not (folder / "libnccl.so.2").exists():
        pytest.skip("the toolkit has no libnccl")
    link = [f"-L{folder}", "-lnccl", "-lcudart", f"-Wl,-rpath,{folder}", *harness.LINK_SHARED]
    calls, loopback = program("nccl_calls.c", gpus.INCLUDES, link), {"NCCL_SOCKET_IFNAME": "lo"}
    plain = run(calls, "refused", env=loopback)
    done = run(calls, "refused", env=ON | loopback)
    assert (done.stdout, done.stderr) == (plain.stdout, "") and done.stdout[2:7] == "44444"
    names = "GroupStart GroupEnd CommCount CommCuDevice Bcast Send Reduce CommDestroy"
    assert done.counts() == {f"nccl{name}": 1 for name in names.split()}
    assert megabytes(done) == {}
