"""One profile for all ranks, whatever they do on the way to MPI_Finalize."""

import re
import shutil

import harness
import pytest
from cli.reports import STARTED_NS, patch
from parallel.mpis import MPICH, OPEN_MPI, PROGRAMS, each_mpi, under

pytestmark = pytest.mark.single_threaded
plain_build = pytest.mark.unsanitized("other tests run the same code")
NO_MERGE = {"MPI_FINALIZE_COMM_KEYVAL": "off"}
IMPATIENT = {"MPI_TIMEOUT": 0.2}


@pytest.fixture
def ranks(mpi, compiled):
    return mpi.build(compiled, PROGRAMS / "ranks.c")


@pytest.fixture
def steps(mpi, ranks, tmp_path):
    def run(text, count=3, status=0, **settings):
        env = harness.variables(settings)
        return mpi.run(tmp_path, count, ranks, *text.split(), env=env, status=status)

    return run


def files(done):
    """How many merged files there are, and how many others."""
    names = [path.name for path in done.output.glob("runs/*/*.tim")]
    merged = sum(name.startswith("ranks-") for name in names)
    return merged, len(names) - merged


def runs(folder):
    return len(list(folder.glob("runs/[!.]*")))


def shape(done):
    """All that does not depend on time."""
    return [
        (row["path"], row["count"], row["threads"], row["ranks"]["count"])
        for row in done.report()["rows"]
    ]


@each_mpi
def test_trees_that_differ_become_one_file_and_one_set_of_reports(steps):
    done = steps("init !0:+main !0:uneven !0:slow 2:far MPI_Finalize !0:-main", COUT_OUTPUT="on")
    assert (done.stderr, files(done)) == ("", (1, 0))
    assert done.counts() == {"main": 2, "main/uneven": 5, "main/slow": 2, "main/far": 1}
    report, slow = done.report(), done.rows()["main/slow"]
    assert (report["ranks"], report["processes"], report["complete"]) == (3, 3, True)
    assert (slow["ranks"]["count"], slow["ranks"]["slowest_rank"]) == (2, 1)
    assert slow["ranks"]["max"] == slow["max"] >= 0.3 and slow["ranks"]["min"] == slow["min"]
    assert slow["ranks"]["mean"] == pytest.approx(slow["sum"] / 2)
    by_rank = {
        row["rank"]: row["count"]
        for row in done.report("--by", "rank")["rows"]
        if row["path"][-1] == "uneven"
    }
    assert by_rank == {1: 2, 2: 3}
    text = harness.timemory("report", done.output).stdout.decode()
    assert re.search(r"over the ranks\n(.*\n)+.*slow +2 .* 1 +\d+\.\d%", text)

    assert done.stdout.count("ELAPSED REAL TIME") == 1
    assert not list(done.output.glob("*-[0-9]*.*"))
    flat = done.json("wall.json")["timemory"]["wall_clock"]
    assert flat["num_ranks"] == 3 and [len(rank["graph"]) for rank in flat["ranks"]] == [4]
    tree = done.json("wall.tree.json")["timemory"]["wall_clock"]["mpi"]
    assert [len(rank[0]["children"]) for rank in tree] == [0, 1, 1]


@under(MPICH)
@pytest.mark.unsanitized("this is about Hatchet")
def test_hatchet_reads_each_rank(steps):
    import hatchet

    done = steps("!1:uneven MPI_Finalize")
    frame = hatchet.GraphFrame.from_timemory(str(done.output / "wall.tree.json")).dataframe
    assert frame[frame["name"] == "uneven"]["count"].dropna().sum() == 4


@under(MPICH)
@pytest.mark.parametrize(
    ("settings", "groups"),
    [({"COLLAPSE_PROCESSES": "off"}, {0: 1, 1: 2, 2: 3}), ({"NODE_COUNT": 2}, {0: 3, 2: 3})],
)
def test_ranks_apart_or_in_groups(steps, settings, groups):
    done = steps("uneven MPI_Finalize", **settings)
    elements = done.json("wall.json")["timemory"]["wall_clock"]["ranks"]
    assert {
        one["rank"]: (one["graph"][0]["prefix"], one["graph"][0]["entry"]["laps"])
        for one in elements
    } == {rank: (f"|{rank}>>> uneven", laps) for rank, laps in groups.items()}
    rows = re.findall(r"\|(\d)>>> uneven +\| +(\d)", (done.output / "wall.txt").read_text())
    assert {int(rank): int(laps) for rank, laps in rows} == groups


@each_mpi
@pytest.mark.parametrize("detail", [256, 1])
def test_later_regions_are_not_lost(steps, detail):
    done = steps("+main both MPI_Finalize -main 1:late 0:later", RANK_DETAIL=detail)
    assert (done.stderr, files(done)) == ("", (1, 2))
    assert done.counts() == {"main": 3, "main/both": 3, "later": 1, "late": 1}
    assert done.report()["processes"] == 3
    assert "later" in (done.output / "wall.txt").read_text()


@each_mpi
@plain_build
@pytest.mark.parametrize("order", ["finalize MPI_Finalize", "MPI_Finalize finalize"])
def test_timemory_finalized_before_or_after_mpi(steps, order):
    done = steps(f"init uneven {order}")
    assert (done.stderr, files(done), done.counts()) == ("", (1, 0), {"uneven": 6})
    assert re.search(r"uneven +\| +6 ", (done.output / "wall.txt").read_text())


@under(MPICH)
@pytest.mark.parametrize(
    "settings", [{"MPI_FINALIZE_GOTCHA_WRAPPER": "on", **NO_MERGE}, {"LIVE_PATH": "live"}]
)
@plain_build
def test_other_ways_to_the_same_file(steps, settings):
    done = steps("uneven MPI_Finalize", **settings)
    assert (files(done), done.counts()) == ((1, 0), {"uneven": 6})


@under(MPICH)
@plain_build
def test_a_leftover_file_may_be_read_before_the_merged_one(steps):
    done = steps("uneven MPI_Finalize 1:vanish", count=2)
    assert files(done) == (1, 1)
    (merged,) = done.output.glob("runs/*/ranks-*.tim")
    patch(merged, STARTED_NS, 2**62)
    assert done.counts() == {"uneven": 3}


@under(MPICH)
@plain_build
def test_a_forked_child_keeps_out_of_it(steps):
    done = steps("uneven 1:fork MPI_Finalize", count=2)
    assert (files(done), done.counts()) == ((1, 1), {"uneven": 3, "child": 1})


@under(MPICH)
@plain_build
def test_nothing_recorded_or_disabled_leaves_nothing(steps, tmp_path):
    assert steps("MPI_Finalize", count=2).stderr == ""
    assert steps("uneven MPI_Finalize", count=2, ENABLED="off").stderr == ""
    assert not (tmp_path / "out").exists()


@under(MPICH)
@plain_build
@pytest.mark.parametrize(
    "text, laps", [("work disable", 2), ("1:disable work", 1), ("0:disable work", 1)]
)
def test_ranks_that_switch_themselves_off_still_join(steps, text, laps):
    done = steps(f"{text} MPI_Finalize", count=2)
    assert (done.stderr, files(done), done.counts()) == ("", (1, 0), {"work": laps})
    assert (done.output / "wall.txt").exists() == (not text.startswith("0:"))


@each_mpi
def test_files_and_summaries_give_the_same_answer(steps):
    text = "+main uneven 1:+only 1:inside 1:-only -main MPI_Finalize"
    merged = shape(steps(text))
    summary = steps(text, RANK_DETAIL=2, OUTPUT_PATH="summary")
    apart = steps(text, OUTPUT_PATH="apart", **NO_MERGE)
    assert (files(summary), files(apart), runs(apart.output)) == ((1, 0), (0, 3), 1)
    assert shape(summary) == merged == shape(apart)
    refused = harness.timemory("report", "--by", "rank", summary.output)
    assert refused.returncode == 2 and b"TIMEMORY_RANK_DETAIL" in refused.stderr


@under(MPICH)
@plain_build
def test_what_cannot_be_summarized_stays_in_files(steps):
    done = steps("uneven MPI_Finalize", count=2, RANK_DETAIL=1, TIMELINE_PROFILE="on")
    assert "cannot be summarized" in done.stderr and files(done) == (0, 2)
    assert len(done.report()["rows"]) == 3


@each_mpi
@plain_build
@pytest.mark.parametrize("late", [0, 2])
def test_a_rank_that_comes_too_late(steps, late):
    done = steps(f"uneven MPI_Barrier {late}:sleep MPI_Finalize", **IMPATIENT)
    assert done.stderr.count("not all joined") == 1
    assert (files(done), runs(done.output), done.counts()) == ((0, 3), 1, {"uneven": 6})


@each_mpi
@plain_build
def test_a_rank_without_timemory(mpi, compiled, ranks, tmp_path):
    other = mpi.build(compiled, PROGRAMS / "ranks.c", ["-DUNMARKED", "-Wno-unused"], link=())
    words = ["uneven", "MPI_Finalize"]
    command = mpi.command((2, ranks, *words), (1, other, *words))
    done = mpi.launch(tmp_path, *command, env={"TIMEMORY_MPI_TIMEOUT": 0.2})
    assert "not all joined" in done.stderr and done.counts() == {"uneven": 3}


@each_mpi
@plain_build
@pytest.mark.parametrize("ending", ["MPI_Abort", "exit"])
def test_a_rank_that_ends_the_job(steps, ending):
    done = steps(f"uneven MPI_Barrier 1:{ending} MPI_Finalize", status=None, **IMPATIENT)
    assert done.status != 124 and (ending == "exit" or done.status == 5)
    assert (runs(done.output), done.counts()) == (1, {"uneven": 6})


@under(OPEN_MPI)
@plain_build
@pytest.mark.parametrize("detail", [256, 8])
def test_32_ranks(steps, detail):
    done = steps("uneven 31:far MPI_Finalize", count=32, RANK_DETAIL=detail, MPI_TIMEOUT=90)
    assert (files(done), done.counts()) == ((1, 0), {"uneven": 528, "far": 1})
    assert done.rows()["far"]["ranks"]["slowest_rank"] == 31 and done.report()["processes"] == 32


@each_mpi
@pytest.mark.unsanitized("it preloads the library")
@pytest.mark.parametrize("place", ["without", "inside", "around", "around both"])
def test_each_launch_is_one_run(mpi, ranks, tmp_path, place):
    run = [harness.COMMAND, "run", "--"]
    line = mpi.command((2, *(run if place == "inside" else []), ranks, "uneven", "MPI_Finalize"))
    if place == "around both":
        done = mpi.launch(tmp_path, *run, "sh", "-c", '"$@" && "$@"', "sh", *line)
        assert re.search(r" 6   uneven", done.stderr)
    else:
        for _ in range(2):
            done = mpi.launch(tmp_path, *(run if place == "around" else []), *line)
        assert (
            done.stderr.count("uneven\n") == (place != "without")
            and "did not finish" not in done.stderr
        )
    assert runs(done.output) == 2 and done.counts() == {"uneven": 3}


@under(MPICH)
@plain_build
def test_an_mpi_without_an_adapter_gets_one_notice(mpi, ranks, tmp_path):
    (tmp_path / "lib").mkdir()
    shutil.copy(harness.LIB / "libtimemory.so.3.3", tmp_path / "lib")
    moved = shutil.copy(ranks, tmp_path / "moved")
    data = moved.read_bytes()
    moved.write_bytes(data.replace(bytes(harness.LIB), b"/" * len(bytes(harness.LIB))))
    done = mpi.run(
        tmp_path, 2, moved, "uneven", "MPI_Finalize", env={"LD_LIBRARY_PATH": tmp_path / "lib"}
    )
    assert done.stderr.count("no adapter for this MPI") == 1
    assert (files(done), done.counts()) == ((0, 2), {"uneven": 3})


@under(OPEN_MPI)
@pytest.mark.unsanitized("it preloads the library")
def test_an_mpi_that_python_loads_later(mpi, run, tmp_path):
    if run("/usr/bin/python3", "-c", "import mpi4py", status=None).status != 0:
        pytest.skip("it needs python3-mpi4py")
    script = "from mpi4py import MPI; MPI.COMM_WORLD.Barrier()"
    done = mpi.run(tmp_path, 2, harness.COMMAND, "run", "--mpi", "/usr/bin/python3", "-c", script)
    assert files(done)[0] == 1 and done.counts()["MPI_Barrier"] == 2


@under(OPEN_MPI)
@plain_build
def test_openshmem_merges_from_files(mpi, compiled, tmp_path):
    program = mpi.build(compiled, PROGRAMS / "symmetric.c", link=["-loshmem", *harness.LINK_SHARED])
    env = {"UCX_TLS": "self,sm", "OMPI_MCA_memory": "^patcher"}
    done = mpi.launch(
        tmp_path, "timeout", 100, "oshrun", "--oversubscribe", "-np", 2, program, env=env
    )
    assert (runs(done.output), done.counts()) == (1, {"put": 3})
    assert done.rows()["put"]["ranks"]["count"] == 2
