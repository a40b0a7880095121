"""get, get_text, size, clear and timemory.storage."""

import json
import textwrap

import pytest
from parallel.mpis import OPEN_MPI, under

pytestmark = pytest.mark.usefixtures("raising")

RECORDS = """
import json, os, threading
import timemory
from raising import refuses
from timemory import storage
from timemory.component import DataTrackerInteger, ReadChar, ThreadCpuClock, WallClock

def lap(label, amount):
    with WallClock(label), ThreadCpuClock(label), ReadChar(label), DataTrackerInteger(label) as it:
        it.store(amount)

with WallClock("outer"), DataTrackerInteger("outer") as outer:
    outer.store(20)
    lap("inner", 2)
    lap("inner", 6)
    worker = threading.Thread(target=lap, args=("inner", 1))
    worker.start()
    worker.join()
"""


def after_records(source):
    return RECORDS + textwrap.dedent(source)


@pytest.mark.parametrize("collapses", ["on", "off"])
def test_they_are_what_the_files_hold(each_python, collapses):
    done = each_python(
        after_records("""
            timemory.finalize()
            text = timemory.get_text("data_tracker_integer")
            print(json.dumps([timemory.get(), timemory.get(hierarchy=True), text]))
        """),
        env={"TIMEMORY_COLLAPSE_THREADS": collapses},
    )
    flat, tree, text = json.loads(done.stdout)
    for document, extension in ((flat, "json"), (tree, "tree.json")):
        files = {}
        for label in ("wall", "thread_cpu", "read_char", "data_integer"):
            files |= done.json(f"{label}.{extension}")["timemory"]
        assert document == {"timemory": files}
    assert text == (done.output / "data_integer.txt").read_text() + "\n"


def test_choosing_counting_and_clearing(each_python):
    done = each_python(
        after_records(r"""
            from timemory import _native, component

            assert list(timemory.get(components=[WallClock])["timemory"]) == ["wall_clock"]
            assert timemory.size(["wall_clock", "peak_rss"]) == {
                component.wall_clock: 2, component.peak_rss: 0
            }
            assert timemory.size()["thread_cpu_clock"] == 2
            refuses(KeyError, timemory.size().__getitem__, "peak_rss")
            assert _native.rows("data_tracker_integer")[1] == (
                "inner", 1, 3, [("data_integer", "", 1, 9, 9)]
            )
            assert _native.rows("wall_clock")[0][3][0][:3] == ("wall", "sec", 1e9)

            for function in (timemory.get_text, timemory.size, timemory.clear, _native.rows):
                refuses(TypeError, function, 3)
                refuses(ValueError, function, "a\0")
                refuses(ValueError, function, "\ud800")
            refuses(TypeError, timemory.get, ["wall_clock"])
            refuses(OSError, _native.render, b"no snapshot" * 9, _native.TABLES, None)
            assert timemory.get(components="nothing") == {"timemory": {}}
            timemory.clear("nothing")

            timemory.clear(component.wall_clock)
            assert "wall_clock" not in timemory.get()["timemory"] and len(timemory.size()) == 3
            timemory.clear()
            assert (timemory.get(True), timemory.get_text()) == ({"timemory": {}}, "")
            assert storage.WallClockStorage.get() == storage.WallClockStorage.get_tree() == []
            lap("again", 1)
        """)
    )
    assert done.counts() == {"again": 1}


def test_before_any_lap(python):
    python("""
        import timemory
        assert (timemory.get(), timemory.get_text(), timemory.size()) == ({"timemory": {}}, "", {})
    """)


def test_storage(each_python):
    each_python(
        after_records("""
            Tracked = storage.DataTrackerIntegerStorage
            outer, inner = Tracked.get()
            assert (inner.prefix(), inner.depth()) == (">>> |_inner", 1)
            assert (inner.tid(), inner.pid()) == (0, os.getpid())
            assert inner.hierarchy() == [outer.hash(), inner.hash()]
            assert inner.rolling_hash() == sum(inner.hierarchy()) % 2**64
            assert (inner.data().get(), inner.data().get_raw(), inner.data().laps()) == (9, 9, 3)
            stats = inner.stats()
            assert (stats.count(), stats.sum(), stats.min(), stats.max()) == (3, 9, 1, 6)
            figures = stats.mean(), stats.sqr(), stats.variance(), stats.stddev() ** 2
            assert [round(each, 6) for each in figures] == [3, 41, 7, 7]
            assert [row.tid() for row in storage.ThreadCpuClockStorage.get()] == [0, 1]
            assert storage.ReadCharStorage.get()[0].data().display_unit() == ("MB", "MB/sec")

            (root,) = Tracked.get_tree()
            (node,) = root.children()
            value = node.value()
            assert root.value().is_dummy() and not value.is_dummy() and value.prefix() == "outer"
            assert (value.inclusive().data().get(), value.exclusive().stats().sum()) == (20, 11)
            assert node.children()[0].value().tid() == {0, 1}
            assert len(Tracked.dmp_get()) == len(Tracked.mpi_get_tree()) == 1

            timemory.finalize()
            for source in (Tracked.dumps(), timemory.get(), "out/data_integer.json"):
                (rows,) = Tracked.load_json(source)
                assert [(row.data().get(), row.tid()) for row in rows] == [(20, None), (9, None)]
            ((root,),) = Tracked.load_json_tree(Tracked.dumps(hierarchy=True))
            assert root.children()[0].value().prefix() == "outer"
            assert Tracked.load_json("out/wall.json") == []
            refuses(ValueError, Tracked.load_json_flat, "out/data_integer.tree.json")
            refuses(ValueError, Tracked.load_json, {"timemory": 3})
            refuses(ValueError, Tracked.load_json, "{")
            refuses(TypeError, Tracked.load_json, 0)
            refuses(FileNotFoundError, Tracked.load_json, "absent.json")
            refuses(AttributeError, getattr, storage, "NothingStorage")
        """)
    )


@pytest.mark.unsanitized("importing pandas takes long, and it checks no C code")
def test_hatchet_takes_the_tree(python):
    python("""
        import hatchet
        import timemory
        from timemory.component import DataTrackerInteger, WallClock

        with WallClock("outer"), DataTrackerInteger("outer") as outer:
            outer.store(20)
            DataTrackerInteger("inner").push().store(9).pop()
        frame = hatchet.GraphFrame.from_timemory(timemory.get(hierarchy=True)).dataframe
        totals = dict(zip(frame["name"], frame["sum.data_tracker_integer (inc)"]))
        assert totals == {"outer": 20, "inner": 9}, frame
    """)


RANKS = """
    import sys
    if sys.argv[1] == "mpi4py first":
        import mpi4py.MPI
    import timemory
    from timemory.component import DataTrackerInteger, WallClock
    from timemory.storage import DataTrackerIntegerStorage as Tracked

    timemory.mpi_init()
    from mpi4py import MPI
    rank = MPI.COMM_WORLD.rank

    def lap():
        with DataTrackerInteger("work") as tracker:
            tracker.store(10**rank)

    def totals(parts):
        return [[row.data().get() for row in rows] for rows in parts]

    if rank == 1:
        lap()
    assert totals(Tracked.load_json(timemory.get())) == [[10]]
    with WallClock("open"):
        lap()
        assert totals(Tracked.dmp_get()) == ([[21]] if rank == 0 else [[20]])
        assert totals([Tracked.get()]) == ([[1]] if rank == 0 else [[20]])
        sizes = [len(root.children()) for (root,) in Tracked.mpi_get_tree()]
        assert sizes == ([1, 1] if rank == 0 else [1])
        timemory.settings.collapse_processes = False
        parts = Tracked.mpi_get()
        assert totals(parts) == ([[1], [20]] if rank == 0 else [[20]])
        assert len({row.pid() for rows in parts for row in rows} - {None}) == 2 - rank
        timemory.settings.collapse_processes = True
    id = timemory.start_mpip()
    MPI.COMM_WORLD.Barrier()
    timemory.get()
    timemory.stop_mpip(id)
    lap()
    timemory.mpi_finalize()
    timemory.mpi_finalize()
    assert totals(Tracked.dmp_get()) == ([[32]] if rank == 0 else [[30]])
"""


def on_two_ranks(python, mpi, folder, script, *arguments):
    interpreter = python.interpreter
    variables = [f"{name}={value}" for name, value in interpreter.environment().items()]
    # With -m mpi4py, an exception ends the job rather than leaving the other rank waiting.
    program = (interpreter.executable, "-m", "mpi4py", python.write(script), *arguments)
    return mpi.run(folder, 2, "env", *variables, *program)


@under(OPEN_MPI)
@pytest.mark.parametrize("order", ["mpi4py first", "timemory first"])
def test_rank_0_gets_all_ranks_and_the_merge_is_undisturbed(python, mpi, tmp_path, order):
    done = on_two_ranks(python, mpi, tmp_path, RANKS, order)
    assert done.stderr == ""
    assert done.counts() == {"open": 2, "MPI_Barrier": 2}
    assert done.rows("data_tracker_integer")["work"]["sum"] == 32
    assert len(list(done.output.rglob("*.tim"))) == 1


def test_a_tree_deeper_than_the_recursion_limit(each_python):
    each_python("""
        import timemory
        from timemory.storage import WallClockStorage as Stored

        timemory.settings.auto_output = False
        for _ in range(800):
            timemory.region.push('a "[level]"')
        for _ in range(800):
            timemory.region.pop('a "[level]"')
        for [node] in Stored.get_tree(), Stored.load_json(timemory.get(hierarchy=True))[0]:
            for _ in range(800):
                [node] = node.children()
            assert (node.value().prefix(), node.children()) == ('a "[level]"', [])
            assert node.value().inclusive().data().laps() == 1
    """)
