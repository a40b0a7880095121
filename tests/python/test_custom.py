"""Components written in Python."""

import harness
import pytest

COUNTER = """
        import ctypes, sys, timemory
        from timemory import marker, region
        from timemory.component import Component

        done = 0

        class WorkDone(Component):
            unit = "cells"
            def record(self): return done

        def work(amount):
            global done
            done += amount
"""


def test_in_markers_profilers_and_native_regions(each_python, library):
    done = each_python(
        COUNTER
        + """
        with marker([WorkDone], "block"): work(3)
        with timemory.profiler.profile("work_done"): work(5), work(0.5)
        region.push_components("work_done")
        library = ctypes.CDLL(sys.argv[1])
        library.around(b"native", ctypes.CFUNCTYPE(None)(lambda: work(7)))
        ctypes.PyDLL(sys.argv[1]).on_own_thread(b"foreign")
        own = timemory.component.WorkDone("own")
        own.start(), work(2), own.stop()
        assert own.get() == 2
        """,
        library,
    )
    found = done.sums("work_done")
    assert (found["block"], found["work"], found["native"]) == (3, 5.5, 7)
    assert done.rows("work_done")["block"]["unit"] == "cells"
    assert not done.counts("work_done").get("foreign")
    assert "on a thread that Python does not know" in done.stderr


def test_values_units_merging_and_redefinition(each_python):
    done = each_python("""
        from timemory import marker
        from timemory.component import Component

        class Base(Component, register=False):
            unit = "sec"

        for factor in (1, 2):
            class Waits(Base):
                values = ("queue", "service")
                merge = "max"
                def stop(self): return factor * 0.25, len(self.label)

            with marker("waits", "four"): pass

        class Log(Component):
            values = ()
            def start(self):
                with marker(key="ignored"): print("begin", self.label)
            def stop(self): print("end", self.label)

        with marker("log wall_clock", "logged"): pass
    """)
    rows = [row for row in done.report()["rows"] if row["component"] == "waits"]
    assert [(row["value"], row["unit"], row["count"], row["sum"]) for row in rows] == [
        ("queue", "sec", 2, 0.5),
        ("service", "sec", 2, 4),
    ]
    assert (done.stdout, done.counts()) == ("begin logged\nend logged\n", {"logged": 1})


def test_a_failing_component_costs_its_own_laps(each_python):
    done = each_python("""
        from timemory import marker
        from timemory.component import Component

        answers = [1, None, "2", (1, 2), float("nan"), 4]

        class Flaky(Component):
            def stop(self): return answers.pop(0)

        for _ in range(8):
            try:
                with marker("flaky wall_clock", "lap"): raise KeyError
            except KeyError:
                pass

        for error, body in [
            (TypeError, {}),
            (ValueError, {"stop": id, "name": "wall_clock"}),
            (ValueError, {"stop": id, "name": "no spaces"}),
            (ValueError, {"stop": id, "name": "flaky", "unit": "other"}),
            (ValueError, {"stop": id, "merge": "product"}),
            (TypeError, {"stop": id, "values": [1]}),
            (TypeError, {"stop": id, "name": 3}),
        ]:
            try:
                type("Wrong", (Component,), body)
            except error:
                continue
            raise AssertionError(body)
    """)
    assert (done.sums("flaky"), done.counts()) == ({"lap": 5}, {"lap": 8})
    assert done.stderr.count("Traceback") == 1


def test_hooks_that_let_other_threads_in(each_python):
    done = each_python("""
        import gc, os, threading, time
        from timemory import marker, profiler
        from timemory.component import Component

        class Yielding(Component):
            def stop(self):
                time.sleep(0), gc.collect(0)
                return 1

        shared = marker("yielding", "shared")

        def abandoned(cycle):
            with marker(key="held"): yield

        def work():
            for _ in range(200):
                with profiler.profile("yielding"), shared:
                    cycle = []
                    cycle.append(abandoned(cycle))
                    next(cycle[0])

        threads = [threading.Thread(target=work) for _ in range(3)]
        [each.start() for each in threads], [each.join() for each in threads]
        # join() returns before a thread is gone, and until then its last laps are open.
        while any(os.path.exists(f"/proc/self/task/{each.native_id}") for each in threads):
            time.sleep(0.001)
    """)
    rows = done.report()["rows"]
    assert sum(row["sum"] for row in rows if row["path"][-1] == "shared") == 600
    assert sum(row["count"] for row in rows if row["path"][-1] == "held") == 600
    assert done.stderr == ""


@pytest.mark.unsanitized("the sanitizer has the allocator")
def test_not_in_wrapped_calls(python):
    script = python.write(
        COUNTER
        + """
        region.push_components("work_done wall_clock")
        with marker(key="block"): work(len(bytearray(100_000)))
        """
    )
    words = [harness.COMMAND, "run", "--wrap", "malloc", "--", python.interpreter.executable]
    done = harness.run_program(python.folder, *words, script, env=python.interpreter.environment())
    assert done.sums("work_done")["block"] == 100_000
    assert "while functions are wrapped" in done.stderr


def test_a_signal_handler_can_exit_from_inside_a_hook(each_python):
    script = """
        import signal, sys, timemory

        class Hit(timemory.component.Component):
            def stop(self): signal.raise_signal(signal.SIGTERM)

        signal.signal(signal.SIGTERM, lambda *_: sys.exit(3))
        with timemory.marker("hit"): pass
        for _ in range(1000): pass
    """
    assert "Traceback" not in each_python(script, status=3).stderr


def test_a_name_that_is_defined_late_as_in_a_spawned_child(python):
    done = python("""
        import multiprocessing, timemory

        if __name__ == "__main__":
            with timemory.marker("ones", "early"): pass

        class Ones(timemory.component.Component):
            def stop(self): return 1

        def work(): pass

        if __name__ == "__main__":
            with timemory.marker("ones", "late"): pass
            timemory.profiler.config.only_functions = ["^work$", "^_find_and_load$"]
            with timemory.profiler.profile("ones"):
                child = multiprocessing.get_context("spawn").Process(target=work)
                child.start(), child.join()
    """)
    assert (done.sums("ones")["late"], done.sums("ones")["work"]) == (1, 1)
    assert done.stderr.count("unknown component") == 1
