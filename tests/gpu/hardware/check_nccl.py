"""ncclP, with a communicator of one rank."""

from pathlib import Path

from frame import Skip, check

LOOPBACK = {
    "NCCL_SOCKET_IFNAME": "lo",
    "NCCL_IB_DISABLE": 1,
    "NCCL_NET_PLUGIN": "none",
    "NCCL_RAS_ENABLE": 0,
    "NCCL_DEBUG": "WARN",
}
MEGABYTES = {"AllReduce": 20, "ReduceScatter": 10, "Bcast": 5, "Send": 20, "Recv": 20}


def build(gpu):
    folders = [*gpu.libraries, *Path("/usr/lib").glob("*-linux-gnu"), Path("/usr/lib64")]
    if not any((folder / "libnccl.so").exists() for folder in folders):
        raise Skip("NCCL is not installed")
    return gpu.compile("nccl.c", "-lnccl", with_timemory=False)


@check(seconds=40)
def calls_and_bytes(gpu):
    done = gpu.run(gpu.timemory, "run", build(gpu), env={**LOOPBACK, "TIMEMORY_NCCLP": "on"})
    assert gpu.is_rehearsal or done.printed["received"] == 42
    counts = {path: row["count"] for path, row in done.rows().items()}
    repeated = {f"nccl{name}": 5 for name in [*MEGABYTES, "GroupStart", "GroupEnd"]}
    assert counts == {"ncclCommInitRank": 1, **repeated, "ncclCommDestroy": 1}
    moved = done.rows("nccl_comm_data")
    assert {name: moved[f"nccl{name}"]["sum"] for name in MEGABYTES} == MEGABYTES
    assert moved["ncclSend/ncclSend_dst_0"]["count"] == 5


@check(seconds=40)
def work_below_calls(gpu):
    """With one rank, a collective is a copy, and only sending to itself needs a kernel."""
    done = gpu.run(gpu.timemory, "run", "--gpu", build(gpu), env=LOOPBACK)
    assert gpu.is_rehearsal or done.printed["received"] == 42
    work = done.rows("cupti_activity")
    assert work["ncclAllReduce"]["count"] >= 5 and work["ncclGroupEnd"]["count"] >= 5
    assert work["ncclAllReduce"]["sum"] > 0
