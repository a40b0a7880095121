"""timemory.component."""

import re

import harness
import pytest

pytestmark = pytest.mark.usefixtures("raising")


def test_laps_and_totals(each_python):
    done = each_python("""
        import time
        from timemory import settings, units
        from timemory.component import PeakRss, ReadChar, TripCount, WallClock

        clock = WallClock("unpushed")
        before = WallClock.record()
        for _ in range(2):
            clock.start()
            time.sleep(0.005)
            clock.stop()
        assert 10 * units.msec * 0.9 < clock.get_raw() < (WallClock.record() - before) * 1.1
        assert (clock.laps(), clock.key(), clock.get()) == (2, "unpushed", clock.get_raw() / 1e9)
        assert str(clock).startswith(">>>  unpushed : ") and str(clock).endswith("[laps: 2]")
        assert clock.hash() == PeakRss("unpushed").hash() != WallClock("other").hash()
        settings.timing_units = "ms"
        assert (WallClock.unit(), WallClock.display_unit()) == (units.msec, "msec")
        assert clock.get() == clock.get_raw() / units.msec
        assert (clock.reset().laps(), clock.get_raw()) == (0, 0)

        with WallClock("outer"):
            clock = WallClock("inner").push()
            clock.start().stop().start().stop().pop()
            try:
                with WallClock("raises"):
                    raise KeyError
            except KeyError:
                pass
            WallClock("dropped").push().start()
        with WallClock() as unlabelled:
            pass
        assert unlabelled.laps() == 1

        one, two = TripCount("one").start().stop(), TripCount().start().stop().start().stop()
        assert ((one + two).get(), (one + two).key(), (two - one).laps()) == (3, "one", 1)
        assert type(one.get()) is int and (one.get(), two.get()) == (1, 2)
        same = two
        two += two
        two -= one
        assert same.get() == 3

        assert PeakRss().measure().get() > 1
        assert len(ReadChar().start().stop().get()) == 2
        assert ReadChar.display_unit() == ("MB", "MB/msec")
    """)
    assert done.counts() == {"outer": 1, "outer/inner": 2, "outer/raises": 1, "outer/dropped": 1}
    assert done.stderr == ""


def test_trackers(each_python):
    done = each_python("""
        from timemory.component import *

        with DataTrackerFloating("residual") as tracker:
            tracker.store(0.5).store(2, "max").store(0.25, combine="sum")
        assert tracker.get() == 2.25
        with DataTrackerInteger("steps") as tracker:
            tracker.mark_begin(10).mark_end(3)
        assert tracker.get() == -7
        assert DataTrackerUnsigned().store(2**64 - 1).get() == 2**64 - 1
    """)
    assert done.rows("data_tracker_floating")["residual"]["sum"] == 2.25
    assert done.rows("data_tracker_integer")["steps"]["sum"] == -7


def test_every_component_has_a_class_and_an_enum_value(each_python):
    done = each_python("""
        import pickle
        from timemory import _components, component, storage

        for kind in component.get_types():
            value = getattr(component, kind.id())
            assert getattr(component, kind.__name__) is component.get_generator(value) is kind
            assert value == kind.index() and {kind.id(), kind.__name__} < set(dir(component))
            assert kind.available == kind.available() == component.is_available(value)
            assert kind.label() and kind.description()
            kind.unit(), kind.display_unit(), kind.record()
            with kind("lap") as each:
                each.measure()
            if kind.available:
                print(kind.id())
            if kind.id().startswith(("papi_", "cpu_roofline_")):
                continue  # whether they measure depends on the events
            assert (each.get() is None) != (kind.available() and kind.has_value())
            str(each + each), each.get_raw()
            for row in getattr(storage, f"{kind.__name__}Storage").get():
                row.data().get(), row.data().get_raw(), row.stats().variance()

        assert component.SysClock is component.SystemClock
        wall = pickle.loads(pickle.dumps(component.real_clock))
        assert (wall.name, wall.value, repr(wall)) == ("wall_clock", 78, "component.wall_clock")
        assert component.WallClock in component.get_available_types()
        assert not component.is_available("nothing")
        given = ["a, b;c", (wall, component.PeakRss), lambda: {"d"}, component.TripCount()]
        assert _components.names(given) == "a b c wall_clock peak_rss d trip_count".split()
    """)
    listed = harness.timemory("avail", "--components", "--markdown").stdout.decode()
    available = re.findall(r"^\| (\w+) +\| true", listed, re.M)
    assert done.stdout.split() == available and "wall_clock" in available


def test_a_plugin_appears(python, compiled):
    source = harness.REPOSITORY / "tests/toolkit/programs/odometer.c"
    done = python(
        """
        import timemory
        assert timemory.settings.odometer_enabled
        with timemory.component.Odometer("lap"):
            pass
        assert timemory.size()[timemory.component.odometer] == 1
        assert len(timemory.storage.OdometerStorage.get()) == 1
        """,
        env={"TIMEMORY_PLUGINS": compiled(source, ("-shared", "-fPIC"), (*harness.LINK_SHARED,))},
    )
    assert done.counts("odometer") == {"lap": 1}


def test_only_the_thread_that_pushed_it_may_change_it(each_python):
    done = each_python("""
        from concurrent.futures import ThreadPoolExecutor
        from raising import refuses
        from timemory.component import WallClock

        with ThreadPoolExecutor(1) as worker:
            clock = WallClock("shared")
            worker.submit(clock.__enter__).result()
            for method in (clock.start, clock.stop, clock.push, clock.pop, clock.reset):
                assert "another thread" in refuses(RuntimeError, method)
            assert clock.laps() == 0
            worker.submit(clock.__exit__).result()
            with clock:
                pass

            held = []
            worker.submit(lambda: held.append(WallClock("orphan").push().start())).result()
            held.clear()
    """)
    assert done.counts()["shared"] == 2 and "orphan" in done.counts()
    assert "destroyed outside the thread that pushed it" in done.stderr


def test_a_hook_cannot_reach_the_object_that_runs_it(each_python, program):
    done = each_python(
        """
        import ctypes, gc, sys
        from concurrent.futures import ThreadPoolExecutor
        from raising import refuses
        from timemory import component

        def meddle():
            for method in (it.stop, it.reset, it.get, it.laps, it.__str__, lambda: it + it):
                print(refuses(RuntimeError, method))

        @ctypes.CFUNCTYPE(None)
        def hook():
            meddle()
            with ThreadPoolExecutor(1) as worker:
                worker.submit(meddle).result()
            gc.collect()

        plugin = ctypes.CDLL(sys.argv[1])
        ctypes.c_void_p.in_dll(plugin, "on_start").value = ctypes.cast(hook, ctypes.c_void_p).value
        it = component.CallsBack("lap")
        assert it.start().stop().laps() == 1
        """,
        program("calls_back.c", ("-shared", "-fPIC")),
    )
    assert done.stdout == "the component is in the middle of another call\n" * 12
    assert done.stderr == ""


def test_wrong_arguments_and_late_use(each_python):
    done = each_python(r"""
        import copy
        import timemory
        from raising import refuses
        from timemory import _components, _native, component
        from timemory.component import DataTrackerInteger, PeakRss, WallClock

        for label in (3, None, b"bytes"):
            refuses(TypeError, WallClock, label)
        refuses(ValueError, WallClock, "a\0b")
        refuses(ValueError, WallClock, "\ud800")
        refuses(TypeError, component.Measurement)
        refuses(TypeError, object.__new__, WallClock)
        refuses(TypeError, _native.Instance.__new__, WallClock)
        refuses(ValueError, _native.Instance, "nothing", "")
        refuses(TypeError, WallClock.start, 3)
        refuses(TypeError, copy.copy, WallClock())
        assert WallClock.__new__(WallClock).start().stop().laps() == 1

        clock = WallClock("kept")
        refuses(TypeError, lambda: clock + PeakRss())
        refuses(TypeError, lambda: clock - 1)
        refuses(TypeError, clock._combine, 1, 1)
        refuses(TypeError, clock.start, None)
        refuses(TypeError, clock.start, *range(9))
        refuses(ValueError, clock.mark_begin, "\0")
        tracker = DataTrackerInteger()
        refuses(TypeError, tracker.store, "1")
        refuses(TypeError, tracker.store)
        refuses(ValueError, tracker.store, 1, "median")
        refuses(OverflowError, tracker.store, 2**64)
        refuses(OverflowError, tracker.store, -(2**63) - 1)
        assert tracker.laps() == clock.laps() == 0

        for wrong in (3, None, b"", [3], lambda: 3, int, component.Measurement):
            refuses(TypeError, _components.names, wrong)
            refuses(TypeError, component.is_available, wrong)
        endless = []
        endless.append(endless)
        refuses(RecursionError, _components.names, endless)
        for wrong in ("nothing", "wall_clock, peak_rss", "", "\0", "\ud800"):
            refuses(ValueError, component.get_generator, wrong)
        for name in ("Nothing", "nothing", "wall", "", "\0", "\ud800", "A\ud800"):
            refuses(AttributeError, getattr, component, name)

        with clock:
            timemory.finalize()
        assert clock.laps() == 1 and (clock + clock).laps() == 2
        with WallClock("late") as late:
            pass
        assert (late.laps(), late.get()) == (0, 0)
    """)
    assert done.counts() == {"kept": 1}
    assert done.stderr == ""
