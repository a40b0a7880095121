"""Markers and regions in ordinary functions."""

import re

import pytest


def test_labels(each_python):
    done = each_python("""
        import functools
        from timemory.bundle import marker

        @marker()
        def plain(): pass

        @marker(key="/k/")
        def keyed(): pass

        @marker(key="k", mode="full")
        def full(): pass

        @marker(key="blank", mode="blank", add_args=True)
        def blank(x): pass

        @marker(key="k", add_args=True)
        def arguments(x, y): pass

        class Mute:
            def __str__(self): raise RuntimeError

        class Mesh:
            @marker(is_class=True)
            def refine(self): pass

            @marker()
            @staticmethod
            def static(): pass

        def blocks(size):
            with marker(key="/default/"): pass
            with marker(key="k", mode="basic"): pass
            with marker(key="k", mode="full"): pass
            with marker(key="sized", add_args=True): pass
            with marker(): pass
            with marker(key="bad \\udcff"): pass

        plain(), keyed(), full(), blank(1), arguments("a\\0b", y=Mute()), Mesh().refine()
        Mesh().static(), blocks(7), marker()(functools.partial(divmod, 1))(2)
    """)
    assert done.counts() == dict.fromkeys(
        ["plain", "keyed/k", "full@script.py:10/k", "blank(1)", "arguments(a b, y=<Mute>)/k"]
        + ["refine[Mesh]", "static", "default", "blocks/k", "blocks@script.py:33/k", "sized(7)"]
        + ["blocks", "bad \\udcff", "divmod"],
        1,
    )


def test_components_are_named_in_any_way(each_python):
    done = each_python("""
        import timemory
        from timemory import component, region
        from timemory.util import auto_timer, auto_tuple

        chosen = ["trip_count"]
        late = auto_tuple(lambda: chosen, "late")
        chosen = ["peak_rss"]
        with late: pass
        with auto_tuple([component.wall_clock, "no_such_thing", component.PeakRss], "listed"): pass
        with auto_tuple("cpu_clock, TRIP_COUNT", "text"): pass
        with auto_timer("auto"): pass
        region.push_components(["trip_count"])
        with auto_tuple(key="current"): pass
    """)
    assert done.counts("peak_rss") == {"late": 1, "listed": 1, "auto": 1}
    assert done.counts("wall_clock") == {"listed": 1, "auto": 1}
    assert done.counts("trip_count") == {"text": 1, "current": 1}
    assert done.counts("cpu_util") == {"auto": 1}


def test_a_lap_is_as_long_as_its_work(python):
    done = python("""
        import time, timemory
        start = time.monotonic()
        with timemory.marker(key="nap"):
            time.sleep(0.05)
        print(time.monotonic() - start)
    """)
    assert 0.0499 <= done.rows()["nap"]["sum"] <= float(done.stdout) * 1.01


def test_an_exception_closes_its_regions(each_python):
    done = each_python(
        """
        from timemory import marker

        @marker()
        def fail(depth):
            with marker(key="inner"):
                fail(depth - 1) if depth else 1 / 0

        try:
            fail(1)
        except ZeroDivisionError:
            pass
        with marker(key="after"):
            raise SystemExit(3)
        """,
        status=3,
    )
    paths = ["fail", "fail/inner", "fail/inner/fail", "fail/inner/fail/inner", "after"]
    assert done.counts() == dict.fromkeys(paths, 1)


def test_a_decorated_function_stays_what_it_was(each_python):
    each_python("""
        import functools, inspect, pickle
        from timemory import marker

        @marker()
        def add(x: int, y=2):
            "Adds."
            return x + y

        @marker()
        def generator(): yield

        @marker()
        async def coroutine(): pass

        @marker()
        async def both(): yield

        assert (add(1, y=5), add.__name__, add.__doc__) == (6, "add", "Adds.")
        assert str(inspect.signature(add)) == "(x: int, y=2)"
        assert pickle.loads(pickle.dumps(add)) is add
        assert inspect.isgeneratorfunction(generator) and inspect.iscoroutinefunction(coroutine)
        assert inspect.isasyncgenfunction(both)
        assert inspect.isgeneratorfunction(marker()(functools.partial(generator)))

        class Listing:
            func = staticmethod(generator)
            def __call__(self): return list(self.func())

        assert marker()(Listing())() == [None]
    """)


def test_wrong_arguments_raise(each_python):
    done = each_python("""
        import timemory
        from timemory import _native, marker, profiler, region, trace
        from timemory.line_profiler import LineProfiler

        for error, calls in {
            TypeError: '''marker(3); marker([None]); marker(key=3); marker(mode=None); marker(x=1)
                marker([], "a", key="b"); marker(*[()] * 7); marker()(3); marker()(int)
                marker(lambda: 5).start(); timemory.auto_timer(["wall_clock"]); region.push(3)
                region.pop(None); region.begin(b"a"); region.end("1"); region.push_components(1)
                trace.push(1.5); trace.is_throttled([]); trace.init(cmd=1); profiler.Profiler(4)
                trace.Tracer(b"x"); LineProfiler(len); setattr(profiler.config, "trace_c", "no")
                setattr(trace.config, "skip_functions", [1]); profiler.dump_stats(1)
                profiler.profile(lambda: 1 / 0); trace.notrace(lambda: 1 / 0)''',
            ValueError: '''marker(mode="other"); marker(key="a\\\\0"); region.push("a\\\\0")
                LineProfiler(component="nothing"); LineProfiler(component="cpu_util rchar")''',
            OverflowError: "region.end(-1); region.end(1 << 64)",
            AttributeError: '''setattr(profiler.config, "typo", 1); _native.Marker([1])
                marker.__new__(marker).start()''',
        }.items():
            for call in calls.replace("\\n", ";").split(";"):
                try:
                    eval(call.strip())
                except error:
                    continue
                raise AssertionError(call)
        with marker(key="fine"):
            marker(key="never begun").stop()
    """)
    assert done.counts() == {"fine": 1}


def test_timers_print_and_store_nothing(each_python):
    done = each_python("""
        from timemory.bundle import marker, rss_usage, timer

        print("before")
        with timer("timed"): pass

        @rss_usage()
        def fill(): return b"x" * 50_000_000

        fill()
        with marker(key="both", report_at_exit=True): pass
        print("after")
    """)
    before, timed, filled, both, after = done.stdout.splitlines()
    assert (before, after) == ("before", "after")
    assert re.search(r"timed : .* sec wall, .* sec cpu, .* % cpu_util \[laps: 1\]", timed)
    assert 45 < float(re.search(r"fill : .* ([\d.]+) MB page_rss", filled)[1]) < 70
    assert "both : " in both
    assert [row["path"] for row in done.report()["rows"]] == [["both"]]


def test_regions_records_and_traces(each_python):
    done = each_python(
        """
        from timemory import FILE, FUNC, LINE, region, trace

        trace.init("wall_clock")
        region.set_default("wall_clock")
        region.push("outer")
        record = region.begin("record", ["trip_count", "wall_clock"])
        region.end(record)
        region.add_components("peak_rss"), region.remove_components("wall_clock")
        region.end(region.begin("memory"))
        region.pause(), region.push("unseen"), region.pop("unseen"), region.resume()
        region.pop("outer")
        for _ in range(300):
            trace.push("tiny"), trace.pop("tiny")
        assert trace.is_throttled("tiny") and not trace.is_throttled("other")
        trace.finalize()
        trace.push("late"), trace.pop("late")
        assert (FILE(), LINE(), FUNC()) == ("script.py", 17, "<module>")
        """,
        env={"TIMEMORY_THROTTLE_COUNT": 100, "TIMEMORY_THROTTLE_VALUE": 10**9},
    )
    assert done.counts() == {"outer": 1, "outer/record": 1, "tiny": 100}
    assert (done.counts("trip_count"), done.counts("peak_rss")) == ({"record": 1}, {"memory": 1})


def test_native_code_shares_the_tree_and_the_settings(each_python, library):
    done = each_python(
        """
        import ctypes, sys, timemory

        library = ctypes.CDLL(sys.argv[1])
        library.setting.restype = ctypes.c_char_p
        timemory.settings.precision = 7
        assert library.setting(b"precision") == b"7"

        @ctypes.CFUNCTYPE(None)
        @timemory.marker()
        def callback(): library.mark(b"c_inner")

        with timemory.marker(key="python"):
            library.around(b"c_outer", callback)
        """,
        library,
    )
    assert list(done.counts())[-1] == "python/c_outer/callback/c_inner"


def test_one_marker_on_many_threads(each_python):
    done = each_python("""
        import sys, threading
        from timemory import marker

        sys.setswitchinterval(1e-5)
        shared = marker(["wall_clock"], "shared")

        def work():
            for _ in range(2000):
                with shared, marker(key="inner"): sum(range(20))

        with marker(key="main"):
            threads = [threading.Thread(target=work) for _ in range(4)]
            [each.start() for each in threads], [each.join() for each in threads]
    """)
    assert done.counts() == {"main": 1, "main/shared": 8000, "main/shared/inner": 8000}


def test_the_tag_of_python_silences_its_markers_alone(python):
    done = python(
        """
        from timemory import marker, profiler, region
        with marker(key="a"), marker(["wall_clock"], "b"), profiler.profile():
            (lambda: (region.push("c"), region.pop("c")))()
        """,
        env={"TIMEMORY_TAG_PROJECT_PYTHON": "off"},
    )
    assert done.counts() == {"c": 1}


@pytest.mark.unsanitized("pthread_exit leaves its marks on the stack")
@pytest.mark.parametrize("start", ["", "timemory.profiler.profile()", "timemory.trace.trace()"])
def test_shutdown_with_live_threads(each_python, start):
    done = each_python(f"""
        import threading, time, timemory
        {start and start + ".start()"}

        def steps():
            with timemory.marker(key="generator"):
                yield

        def work(begun):
            with timemory.marker(key="forever"):
                while True:
                    with timemory.marker(key="lap"):
                        list(steps())
                    begun.set()

        events = [threading.Event() for _ in range(3)]
        for begun in events:
            threading.Thread(target=work, args=[begun], daemon=True).start()
        [begun.wait() for begun in events]
        suspended = steps()
        next(suspended)
    """)
    assert done.stderr == ""
    report = done.report()
    assert report["complete"]
    # The interpreter ends those threads that ask for the GIL in time.
    forever = [row for row in report["rows"] if row["path"][-1] == "forever"]
    assert sum(row["open"] + row["count"] for row in forever) == 3
    assert sum(row["count"] for row in report["rows"] if row["path"][-1] == "lap") >= 3


def test_importing_loads_little_and_writes_nothing(each_python):
    done = each_python("""
        import sys
        before = set(sys.modules)
        from timemory.bundle import marker
        print(*(name for name in set(sys.modules) - before if not name.startswith("timemory")))
    """)
    assert set(done.stdout.split()) <= {"__future__"}
    assert not done.output.exists()
