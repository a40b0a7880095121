"""init, finalize, the collection switch, metadata and the tool libraries."""

import pytest

pytestmark = pytest.mark.usefixtures("raising")

ONE_LAP = """
    import timemory
    {}
    with timemory.component.WallClock("lap"):
        pass
"""


@pytest.mark.parametrize(
    "statement, folder",
    [
        ("", "timemory-output"),
        ("timemory.init()", "timemory-script-output"),
        ("timemory.initialize(['bin/my_app.py', 'x'])", "timemory-my-app-output"),
        ("timemory.timemory_init(['my_app.py'], 'runs/', '.d')", "runs/my-app.d"),
        ("timemory.settings.output_path = 'own'; timemory.init(prefix='p-')", "own"),
        ("timemory.init(['first']); timemory.init(['second'], 'p-')", "timemory-first-output"),
    ],
)
def test_init_names_the_folder(python, tmp_path, statement, folder):
    python(ONE_LAP.format(statement), env={"TIMEMORY_OUTPUT_PATH": None})
    assert list(tmp_path.rglob("wall.txt")) == [tmp_path / folder / "wall.txt"]


def test_the_switch_and_finalize(each_python):
    done = each_python(
        """
        import os
        import timemory
        from timemory.component import WallClock

        def lap(label):
            with WallClock(label):
                pass

        assert timemory.enabled() is True
        lap("on")
        timemory.disable()
        assert timemory.is_enabled() is False
        lap("disabled")
        timemory.enable()
        lap("on")
        timemory.toggle(False)
        lap("toggled")
        timemory.toggle(True)
        print("before the tables")
        timemory.finalize()
        assert os.path.exists("out/wall.txt")
        timemory.enable()
        assert not timemory.enabled()
        lap("late")
        timemory.timemory_finalize()
        timemory.init()
        """,
        env={"TIMEMORY_COUT_OUTPUT": "on"},
    )
    assert done.counts() == {"on": 2}
    assert done.stdout.startswith("before the tables\n") and ">>> on" in done.stdout
    assert done.stderr == ""


def test_metadata(each_python):
    done = each_python("""
        import timemory
        timemory.init()
        timemory.manager.add_metadata("GRID", 512)
        timemory.manager().add_metadata({"STEP": 0.5, "MESH": "côté"})
        timemory.finalize()
    """)
    info = done.json("metadata.json")["timemory"]["metadata"]["info"]
    assert (info["GRID"], info["STEP"], info["MESH"]) == (512, 0.5, "côté")


@pytest.mark.unsanitized("it wraps malloc")
def test_tools(each_python):
    done = each_python("""
        import timemory
        first = timemory.start_mallocp()
        assert (first, timemory.start_mallocp()) == (1, 2)
        with timemory.component.WallClock("allocates"):
            block = bytearray(5_000_000)
        assert timemory.stop_mallocp(first) == 0
        assert timemory.stop_ompt(timemory.start_ompt()) == 0
        assert (timemory.start_ncclp(), timemory.start_ncclp()) == (1, 0)
        assert timemory.settings.ncclp
        assert timemory.stop_ncclp(1) == 0 and not timemory.settings.ncclp
    """)
    assert max(row["sum"] for row in done.rows("malloc_gotcha").values()) >= 5


def test_wrong_arguments(each_python):
    done = each_python(r"""
        import timemory
        from raising import refuses
        from timemory import _native

        for argv in (3, None, [3], [None]):
            refuses(TypeError, timemory.init, argv)
        refuses(TypeError, timemory.init, [], prefix=None)
        refuses(ValueError, timemory.init, ["a\0b"])
        refuses(ValueError, timemory.init, ["\ud800"])
        refuses(ValueError, timemory.init, ["a"], suffix="\0")
        refuses(TypeError, _native.initialize, b"a", "b")
        assert not _native.is_initialized()
        refuses(TypeError, timemory.toggle, "off")

        add = timemory.manager.add_metadata
        for arguments in ((3, 1), ("key",), ("key", [1]), ({3: 1},), ({"key": None},)):
            refuses(TypeError, add, *arguments)
        for arguments in (("", 1), ("a\0", 1), ("key", "\0"), ("\ud800", 1), ("key", "\ud800")):
            refuses(ValueError, add, *arguments)
        refuses(OverflowError, add, "key", 2**63)

        for tool in ("mallocp", "mpip", "ncclp", "ompt"):
            stop = getattr(timemory, f"stop_{tool}")
            refuses(TypeError, stop, "1")
            refuses(OverflowError, stop, -1)
            refuses(OverflowError, stop, 2**64)
            refuses(TypeError, getattr(timemory, f"start_{tool}"), 1)
    """)
    assert done.stderr == ""


def test_names_load_at_their_first_use(python):
    python("""
        import sys
        before = set(sys.modules)
        import timemory
        timemory.init()
        timemory.settings.precision = 3
        timemory.component.WallClock().start().stop()
        slow = {"argparse", "enum", "functools", "json", "re", "typing"}
        assert not slow & (set(sys.modules) - before), slow & set(sys.modules)
        assert timemory.version == timemory.__version__
    """)


def test_a_fork_while_another_thread_first_uses_a_name(python):
    python("""
        import os, signal, sys, threading, time, timemory

        class Slow:
            def find_spec(self, name, *rest):
                if name == "timemory._wrapping":
                    inside.set(), time.sleep(0.1)

        inside = threading.Event()
        sys.meta_path.insert(0, Slow())
        threading.Thread(target=lambda: timemory.marker).start()
        inside.wait()
        if os.fork() == 0:
            signal.alarm(20)
            os._exit(timemory.marker is None)
        assert os.wait()[1] == 0
    """)
