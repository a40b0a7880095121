"""The line profilers."""

import pickle
import pstats

import pytest

LOOP = """
    import time

    def helper():
        return 1

    def work(count):
        total = 0
        for n in range(count):
            if n % 2:
                total += helper()
            else:
                total += helper()
        time.sleep(0.03)
        return total
"""


def test_a_row_for_each_line(each_python):
    each_python.write(LOOP, "loop.py")
    done = each_python("""
        from loop import work
        from timemory import trace

        @trace.notrace()
        def unseen(): work(2)

        with trace.Tracer(["wall_clock"]):
            work(5)
        unseen()
    """)
    counts = {path: count for path, count in done.counts().items() if "Tracer" not in path}
    assert counts == {
        "work(5) [<module>]": 1,
        "total = 0 [work]": 1,
        "for n in range(count): [work]": 6,
        "if n % 2: [work]": 5,
        "total += helper() [work][10]": 2,
        "total += helper() [work][12]": 3,
        "return 1 [helper]": 5,
        "time.sleep(0.03) [work]": 1,
        "return total [work]": 1,
    }
    rows = done.rows()
    assert rows["work(5) [<module>]"]["sum"] > rows["time.sleep(0.03) [work]"]["sum"] >= 0.0299


def test_the_command_follows_threads_and_children(each_python):
    each_python.write("""
        import multiprocessing, threading

        def steps():
            yield 1
            raise KeyError

        def work():
            try: list(steps())
            except KeyError: pass

        if __name__ == "__main__":
            kinds = [multiprocessing.get_context(each).Process for each in ("fork", "spawn")]
            for kind in [*kinds, threading.Thread]:
                worker = kind(target=work)
                worker.start(), worker.join()
    """)
    options = "--only-funcs steps --only-files script -c trip_count --pstats p".split()
    done = each_python.launch("-m", "timemory.trace", *options, "--", "script.py")
    path = str(each_python.folder / "script.py")
    assert done.counts("trip_count") == {
        f"yield 1 [steps][{path}:4]": 3,
        f"raise KeyError [steps][{path}:5]": 3,
    }
    stats = pstats.Stats(str(each_python.folder / "p")).stats
    assert stats[path, 4, "yield 1"][:4] == (3, 3, 3, 3)


def test_lines_and_functions_together(each_python):
    done = each_python("""
        from timemory import marker, profiler, trace

        def inner():
            with marker(key="block"):
                pass
        def outer():
            inner()

        with profiler.profile(), trace.trace(): outer()
    """)
    assert {"outer/inner/block", "pass [inner]", "inner() [outer]"} <= set(done.counts())


def test_line_profiler(each_python):
    each_python.write(LOOP, "loop.py")
    done = each_python(
        """
        import loop
        from timemory.line_profiler import LineProfiler

        first, second = LineProfiler(), LineProfiler(component="trip_count")
        assert first(loop.work)(4) == 4
        with second:
            assert second.add_module(loop) == 2
            loop.work(1)
        third = LineProfiler(loop.work)
        third.enable(), third.enable(), loop.work(0), third.disable(), loop.work(1)
        for each in (first, second, third):
            timings = each.get_stats().timings.items()
            print({place[2]: [line[:2] for line in lines] for place, lines in timings})
        first.print_stats()
        """,
        env={"TIMEMORY_TIMING_UNITS": "msec"},
    )
    first, second, third, *table = done.stdout.splitlines()
    assert eval(first) == {"work": [(7, 1), (8, 5), (9, 4), (10, 2), (12, 2), (13, 1), (14, 1)]}
    assert eval(second)["helper"] == [(4, 1)]
    assert eval(third) == {"work": [(7, 1), (8, 1), (13, 1), (14, 1)]}
    assert table[0] == "Timer unit: 1e-06 s"
    (nap,) = (line.split() for line in table if "time.sleep" in line)
    assert nap[:2] == ["13", "1"] and 29_900 <= float(nap[2]) < 29_000_000


@pytest.mark.unsanitized("it runs line_profiler itself")
def test_kernprof_gives_the_same_hits_and_reads_our_file(python):
    python.write(LOOP.replace("def work", "@profile\n    def work") + "    work(7)")
    python.launch("-m", "kernprof", "-l", "-o", "theirs.lprof", "script.py")
    done = python.launch("-m", "timemory.line_profiler", "-l", "-v", "-p", "8", "script.py")
    assert "Function: work at line 6" in done.stdout

    def hits(name):
        (lines,) = pickle.loads((python.folder / name).read_bytes()).timings.values()
        return [line[:2] for line in lines]

    assert hits("script.py.lprof") == hits("theirs.lprof")
    assert "total += helper()" in python.launch("-m", "line_profiler", "script.py.lprof").stdout


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_kernprof_style_with_children(each_python, method):
    each_python.write(f"""
        import multiprocessing

        @profile
        def work():
            return 1

        if __name__ == "__main__":
            work()
            child = multiprocessing.get_context({method!r}).Process(target=work)
            child.start(), child.join()
    """)
    each_python.launch("-m", "timemory.line_profiler", "-l", "-o", "lines", "script.py")
    (lines,) = pickle.loads((each_python.folder / "lines").read_bytes()).timings.values()
    assert [line[:2] for line in lines] == [(5, 2)]


def test_kernprof_style_without_lines_saves_pstats(python):
    python.write(LOOP + "    work(3)")
    assert "(helper)" in python.launch("-m", "timemory.line_profiler", "-v", "script.py").stdout
    stats = pstats.Stats(str(python.folder / "script.py.prof")).stats
    assert stats[str(python.folder / "script.py"), 3, "helper"][1] == 3
