"""`timemory run --mpi`: exact calls and bytes, from every language under both MPIs."""

import re
import shutil
from pathlib import Path

import harness
import pytest
from parallel.mpis import MPICH, OPEN_MPI, PROGRAMS, each_mpi, under

pytestmark = pytest.mark.single_threaded
preloads = pytest.mark.unsanitized("it preloads the library")
MEASURE = [harness.COMMAND, "run", "--mpi", "--"]
CALLS = {"MPI_Send": 3, "MPI_Recv": 3} | {
    f"MPI_{name}": 2
    for name in "Init Comm_rank Irecv Ssend Wait Allreduce Gatherv Barrier Finalize".split()
}
BYTES = {
    "MPI_Send": 120,
    "MPI_Send/MPI_Send_dst_1": 120,
    "MPI_Recv": 120,
    "MPI_Recv/MPI_Recv_src_0": 120,
    "MPI_Allreduce": 32,
    "MPI_Gatherv": 12,
    "MPI_Irecv": 40,
    "MPI_Ssend": 40,
} | {
    f"MPI_{name}/MPI_{name}_{side}_{rank}": 20
    for name, side in [("Irecv", "src"), ("Ssend", "dst")]
    for rank in (0, 1)
}
FORTRAN = ["-cpp", "-w", "-fallow-argument-mismatch", "-ffree-line-length-none"]
BINDINGS = {
    "C": ("calls.c", []),
    "C++": ("calls.cpp", ["-w"]),
    "mpif.h": ("calls.f90", [*FORTRAN, "-DBINDING=77"]),
    "use mpi": ("calls.f90", [*FORTRAN, "-DBINDING=90"]),
    "use mpi_f08": ("calls.f90", [*FORTRAN, "-DBINDING=2008"]),
}


def moved(done):
    return {path: round(row["sum"] * 1e6) for path, row in done.rows("mpi_comm_data").items()}


@pytest.fixture
def calls(mpi, compiled, tmp_path):
    def run(*arguments, flags=(), **settings):
        program = mpi.build(
            compiled, PROGRAMS / "calls.c", flags, ["-Wl,--no-as-needed", *harness.LINK_SHARED]
        )
        env = harness.variables(settings)
        return mpi.run(tmp_path, 2, program, *arguments, env=env)

    return run


@each_mpi
@preloads
@pytest.mark.parametrize("binding", BINDINGS)
def test_every_binding_counts_alike(mpi, compiled, tmp_path, binding):
    source, flags = BINDINGS[binding]
    if source.endswith("f90") and not (harness.LIB / "libftimemory.so").exists():
        pytest.skip("it needs gfortran")
    program = mpi.build(
        compiled, PROGRAMS / source, flags, link=[f"-L{harness.LIB}", "-Wl,--as-needed"]
    )
    done = mpi.run(tmp_path, 2, *MEASURE, program, "common")
    assert done.stdout == "3 3\n"
    counts = done.counts()
    if binding == "C++":  # its classes make calls of their own
        counts = {name: counts[name] for name in CALLS}
    assert counts == CALLS and moved(done) == BYTES


@each_mpi
def test_bytes_of_every_kind_of_call(calls):
    done = calls("every_rule", MPIP="on")
    assert done.stdout == ""
    peers = {"dst_1": 12, "src_0": 12, "dst_0": 24, "src_1": 24}
    expected = {
        "Bcast": 48,
        "Reduce": 24,
        "Gather": 16,
        "Scatter": 16,
        "Scatterv": 12,
        "Allgatherv": 12,
        "Alltoall": 48,
        "Alltoallv": 32,
        "Alltoallw": 32,
        "Reduce_scatter": 24,
        "Reduce_scatter_block": 32,
        "Sendrecv": 72,
        "Neighbor_alltoall": 80,
        "Allgather": 8,
        "Sendrecv_replace": 112,
        "Put": 8,
        "Get_accumulate": 12,
        "Fetch_and_op": 8,
        "Compare_and_swap": 8,
        "File_write_at_all": 48,
    }
    expected |= {f"Sendrecv/MPI_Sendrecv_{peer}": size for peer, size in peers.items()}
    expected |= {f"Sendrecv_replace/MPI_Sendrecv_replace_{peer}": 28 for peer in peers}
    assert moved(done) == {f"MPI_{path}": size for path, size in expected.items()}
    assert done.counts()["MPI_Ssend"] == 2 and all("/" not in path for path in done.counts())


@under(MPICH)
def test_lists_components_and_no_bytes(calls):
    settings = {"MPIP_PERMIT_LIST": "mpi_*send; MPI_Recv", "MPIP_REJECT_LIST": "MPI_Ssend"}
    done = calls("common", MPIP="on", MPIP_COMPONENTS="cpu_clock", MPIP_COMM_DATA="off", **settings)
    assert done.counts("cpu_clock") == {"MPI_Send": 3, "MPI_Recv": 3}
    assert done.counts() == moved(done) == {}


@under(MPICH)
def test_a_large_job_has_no_row_per_peer(calls):
    done = calls("common", MPIP="on", RANK_DETAIL=1)
    assert done.counts() == CALLS
    assert moved(done) == {path: size for path, size in BYTES.items() if "/" not in path}


@each_mpi
def test_the_tool_library_measures_a_part_under_the_regions(calls):
    done = calls(flags=["-DMARKED"])
    assert done.stdout == "1 0 1 0\n"
    assert done.counts() == {"exchange": 2, "exchange/MPI_Bcast": 2}
    assert moved(done) == {"exchange": 16, "exchange/MPI_Bcast": 16}


@each_mpi
@preloads
def test_the_frame_of_a_call_left_by_a_jump_is_not_read(mpi, compiled, tmp_path):
    program = mpi.build(compiled, PROGRAMS / "jump.c", link=())
    done = mpi.run(tmp_path, 1, *MEASURE, program)
    assert done.stdout == "survived\n"
    assert sum(count for path, count in done.counts().items() if path.endswith("MPI_Barrier")) == 1


def test_the_table_is_sorted_for_its_binary_search():
    names = re.findall(
        r"^CALL\((\w+),", (harness.REPOSITORY / "adapters/mpi/functions.def").read_text(), re.M
    )
    assert len(names) > 300 and names == sorted(set(names), key=str.lower)


@under(OPEN_MPI)
@preloads
@pytest.mark.skipif(not shutil.which("lmp"), reason="there is no LAMMPS")
def test_lammps(mpi, tmp_path):
    from instrument.test_real_programs import MELT

    (tmp_path / "in.melt").write_text(MELT)
    command = ["lmp", "-in", "in.melt", "-log", "none", "-screen", "none"]
    plain = mpi.run(tmp_path, 2, *command)
    done = mpi.run(tmp_path, 2, harness.COMMAND, "run", "--mpi", "--openmp", "--", *command)
    assert done.stdout == plain.stdout != ""
    counts, sizes = done.counts(), moved(done)
    assert counts["MPI_Send"] == counts["MPI_Irecv"] == counts["MPI_Wait"] > 200
    assert sizes["MPI_Send"] == sizes["MPI_Irecv"] > 0


@under(OPEN_MPI)
@preloads
@pytest.mark.skipif(not shutil.which("hpcc"), reason="there is no hpcc")
def test_hpcc(mpi, tmp_path):
    example = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
    if not example.exists():
        pytest.skip("the package's example input is not installed")
    text = re.sub(r"^\d+( +Ns)", r"100\1", example.read_text(), flags=re.M)
    (tmp_path / "hpccinf.txt").write_text(re.sub(r"^\d+( +Ps)", r"1\1", text, flags=re.M))
    done = mpi.run(tmp_path, 2, harness.COMMAND, "run", "--mpi", "--openmp", "--", "hpcc")
    assert "Success=1" in (tmp_path / "hpccoutf.txt").read_text()
    assert done.counts()["MPI_Alltoall"] > 0 and done.report()["complete"]


@each_mpi
@pytest.mark.unsanitized("it runs a shell")
def test_timem_mpi(mpi, tmp_path):
    tool = harness.BUILD / "bin" / "timem-mpi"
    script = "sleep 0.$((${PMI_RANK:-$OMPI_COMM_WORLD_RANK} + 1))"
    done = mpi.run(tmp_path, 3, tool, "-o", "times", "--", "sh", "-c", script)
    assert done.stderr.count("Measurement totals") == 1 and "(# ranks = 3):" in done.stderr
    assert float(re.search(r"([\d.]+) sec wall", done.stderr)[1]) >= 0.6
    ranks = harness.strict_json((tmp_path / "times.json").read_bytes())["timemory"]["timem"]
    assert len(ranks) == 3
    done = mpi.run(tmp_path, 2, tool, "-i", "--", "true")
    assert re.findall(r"totals \(rank (\d)\)", done.stderr) == ["0", "1"]
    assert [path.name for path in tmp_path.iterdir()] == ["times.json"]
