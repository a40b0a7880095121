"""The function profiler."""

import pstats

import harness
import pytest
from parallel.mpis import OPEN_MPI, under

WORK = """
    import asyncio, json, re

    def fibonacci(n): return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)
    def even(n): return n == 0 or odd(n - 1)
    def odd(n): return n != 0 and even(n - 1)
    def numbers(): yield from range(5)
    def fail(): raise KeyError

    class Table:
        def __getitem__(self, key): return key
        @property
        def size(self): return 1

    async def nap(): await asyncio.sleep(0)

    def work():
        fibonacci(12), even(9), sum(numbers()), [Table()[n] + Table().size for n in range(50)]
        unfinished = numbers()
        next(unfinished), unfinished.close()
        try: fail()
        except KeyError: pass
        napping = nap()
        napping.send(None), napping.close()
        json.dumps({"a": [1, {"b": 2}]}, indent=1), re.purge(), re.compile("(a|b)+[c-f]{2}")
"""


@pytest.mark.parametrize("trace_c", [False, True])
def test_counts_and_callers_equal_those_of_cprofile(each_python, trace_c):
    """With trace_c, older versions take another way. The filter drops those functions again."""
    each_python.write(WORK, "work.py")
    each_python(f"""
        import cProfile
        from timemory import profiler
        from work import work

        work()
        theirs = cProfile.Profile(builtins=False)
        theirs.runcall(work)
        theirs.dump_stats("theirs.prof")
        profiler.config.include_line = profiler.config.include_filename = True
        profiler.config.trace_c, profiler.config.skip_filenames = {trace_c}, ["^~$"]
        ours = profiler.Profiler()
        ours.runcall(work)
        ours.dump_stats("ours.prof")
    """)

    def counts(name):
        """Some versions of cProfile have built-in methods even when told not to."""
        stats = pstats.Stats(str(each_python.folder / name)).stats
        return {
            place: (entry[:2], {caller: edge[:2] for caller, edge in entry[4].items()})
            for place, entry in stats.items()
            if place[0] != "~"
        }

    ours, theirs = counts("ours.prof"), counts("theirs.prof")
    assert set(ours) == set(theirs)
    for place, (calls, callers) in theirs.items():
        assert ours[place][0] == calls
        assert ours[place][1] == callers or any(caller[0] == "~" for caller in callers)
    assert len(ours) > 30


def test_pstats_has_the_times_of_known_work(python):
    python.write("""
        import time
        def nap(depth): nap(depth - 1) if depth else time.sleep(0.05)
        def main(): nap(3), time.sleep(0.02)
        main()
    """)
    done = python.launch("-m", "timemory.profiler", "--pstats", "p", "--", "script.py")
    stats = pstats.Stats(str(python.folder / "p")).stats
    path = str(python.folder / "script.py")
    nap, main = stats[path, 2, "nap"], stats[path, 3, "main"]
    assert nap[:2] == (1, 4) and nap[2] == pytest.approx(nap[3]) and nap[3] >= 0.0499
    assert main[2] >= 0.0199 and main[3] == pytest.approx(main[2] + nap[3])
    assert main[3] == pytest.approx(list(done.rows().values())[1]["sum"], rel=0.01)


def test_ways_to_switch_it(each_python):
    done = each_python("""
        from timemory.profiler import Profiler, noprofile, profile

        def leaf(x=0): return x

        @profile(["trip_count"])
        def decorated(depth): decorated(depth - 1) if depth else leaf()

        @noprofile(["trip_count"])
        def ignored(): leaf()

        decorated(1), ignored(), leaf()
        profiler = Profiler()
        assert profiler.runcall(leaf, x=4) == 4
        profiler.run("leaf()").runctx("other()", {"other": leaf}, {})
        profiler.stop(), profiler.start(), leaf()
        with Profiler("peak_rss"): leaf()
        leaf(), profiler.stop(), leaf()
        with Profiler("cpu_clock", flat=True): (lambda: leaf())()
        with Profiler("user_clock", timeline=True): leaf(), leaf()
    """)
    nested = ["decorated", "decorated/decorated", "decorated/decorated/leaf"]
    assert done.counts("trip_count") == dict.fromkeys(nested, 1)
    assert done.counts() == {"leaf": 3, "<module>": 2, "<module>/leaf": 2}
    assert done.counts("peak_rss") == {"leaf": 1}
    assert done.counts("cpu_clock") == {"<lambda>": 1, "leaf": 1}
    rows = [row for row in done.report()["rows"] if row["component"] == "user_clock"]
    assert sum(row["count"] for row in rows) == 2


@pytest.mark.parametrize(
    "options, paths",
    [
        ("", "<module> <module>/outer <module>/outer/inner"),
        ("-m 2", "<module> <module>/outer"),
        ("--skip-funcs ^out xyz -l false", "<module> <module>/inner"),
        ("--only-files script --only-funcs inn -a", "inner(x=1,_rest=())"),
        ("--skip-files nothing --only-funcs inn -l -f", "[inner][script.py:1]"),
        ("--only-funcs inn len append --trace-c", "inner inner/len inner/list.append"),
    ],
)
def test_options(each_python, options, paths):
    each_python.write("""
        def inner(x, *rest): [].append(len(rest))
        def outer(): inner(1)
        outer()
    """)
    done = each_python.launch("-m", "timemory.profiler", *options.split(), "--", "script.py")
    assert done.counts() == {path.replace(",_", ", "): 1 for path in paths.split()}


def test_builtin_setup_components_and_folder(python):
    python.write("import builtins; builtins.prepared = True", "setup.py")
    python.write("""
        def leaf(): pass
        @profile
        def chosen(): leaf()
        @noprofile
        def other(): leaf()
        assert prepared
        chosen(), other()
    """)
    options = "-b -s setup.py -c trip_count peak_rss -d there".split()
    python.launch("-m", "timemory.profiler", *options, "--", "script.py")
    rows = harness.rows_by_path(harness.report(python.folder / "there"), "trip_count")
    assert list(rows) == ["chosen", "chosen/leaf"]
    python.write("pass", "my_job.py")
    python.launch("-m", "timemory.profiler", "my_job.py", env={"TIMEMORY_OUTPUT_PATH": None})
    assert (python.folder / "timemory-my-job-output" / "wall.txt").exists()


@pytest.mark.parametrize(
    "words, message",
    [
        ("", "name a script"),
        ("-- absent.py", "cannot open 'absent.py'"),
        ("--only-funcs ( -- script.py", "no regular expression"),
        ("--pstats absent/file -- script.py", "cannot write"),
    ],
)
def test_bad_usage(python, words, message):
    python.write("print('ran')")
    done = python.launch("-m", "timemory.profiler", *words.split(), status=2)
    assert message in done.stderr and done.stdout == ""


def under_run(python, *words, options=(), env=None, **keywords):
    """The package is found beside the command, so PYTHONPATH is the test's own."""
    if harness.SANITIZER:
        pytest.skip("under a sanitizer: a preloaded library runs before that has started")
    env = python.interpreter.environment({"PYTHONPATH": None, **(env or {})})
    command = [harness.COMMAND, "run", "--python", *options, "--", python.interpreter.executable]
    return harness.run_program(python.folder, *command, *words, env=env, **keywords)


SHOW = """
import sys, __main__
print(__name__, sys.argv, sys.path[0], vars(__main__) is globals(), globals().get("__file__"))
print(__spec__ and __spec__.name)
def end(): {}
end()
"""


@pytest.mark.parametrize(
    "ending, words",
    [
        ("pass", ["sub/script.py", "-x", "--", "a b"]),
        ("sys.exit(7)", ["-m", "sub.script", "-x"]),
        ("sys.exit('text')", ["sub"]),
        ("1 / 0", ["sub/script.py"]),
        ("raise KeyboardInterrupt", ["sub/script.py"]),
        ("(", ["sub/script.py"]),
    ],
)
def test_the_script_runs_as_it_would_alone(each_python, ending, words):
    (each_python.folder / "sub").mkdir()
    for name in ("script", "__main__"):
        each_python.write(SHOW.format(ending), f"sub/{name}.py")
    alone = each_python.launch(*words, status=None)
    for module in ("profiler", "trace"):
        ours = each_python.launch("-m", f"timemory.{module}", "--", *words, status=alone.status)
        assert (ours.stdout, ours.stderr) == (alone.stdout, alone.stderr)
    ours = under_run(each_python, *words, status=alone.status)
    assert ours.stdout == alone.stdout and ours.stderr.startswith(alone.stderr)
    if ending != "(":
        assert ours.counts() == {"<module>": 1, "<module>/end": 1}


def test_recursion_reaches_the_same_limit(each_python):
    done = each_python("""
        from timemory import profiler

        def new_at_the_limit(): pass

        def dive(depth):
            try:
                return dive(depth + 1)
            except RecursionError:
                new_at_the_limit()
                return depth

        alone = dive(0)
        with profiler.profile():
            assert dive(0) == alone
    """)
    assert done.laps_by_label()["new_at_the_limit"] == 1


def test_threads_old_and_new(each_python):
    done = each_python("""
        import threading, time
        from timemory import profiler

        def leaf(): pass
        def blocked():
            inside.set(), stopped.wait(), leaf()
        def early():
            begun.wait(), leaf(), blocked()

        begun, inside, stopped = (threading.Event() for _ in range(3))
        old = threading.Thread(target=early)
        old.start()
        start = time.monotonic()
        with profiler.profile():
            begun.set()
            new = [threading.Thread(target=leaf) for _ in range(3)]
            [each.start() for each in new], [each.join() for each in new], inside.wait()
        print(time.monotonic() - start)
        time.sleep(0.1), stopped.set(), old.join()
    """)
    assert (done.laps_by_label()["leaf"], done.laps_by_label()["blocked"]) == (4, 1)
    (blocked,) = (row for row in done.report()["rows"] if row["path"][-1] == "blocked")
    assert blocked["sum"] <= float(done.stdout) * 1.01


def test_beside_cprofile(each_python):
    done = each_python("""
        import cProfile, pstats
        from timemory import profiler

        def leaf(): pass
        with cProfile.Profile() as theirs, profiler.profile(): leaf()
        print(*(entry[1] for key, entry in pstats.Stats(theirs).stats.items() if "leaf" in key))
        with profiler.profile(): leaf()
    """)
    assert done.stdout == "1\n"
    has_room = "another tool has used sys.setprofile" not in done.stderr
    assert done.laps_by_label()["leaf"] == 1 + has_room
    assert has_room or each_python.interpreter.version == (3, 11)


def test_a_recursion_that_the_c_stack_could_not_hold(each_python):
    if each_python.interpreter.version < (3, 11):
        pytest.skip("this Python cannot do that by itself")
    done = each_python("""
        import sys, threading, timemory

        def dive(depth): return depth and dive(depth - 1)

        sys.setrecursionlimit(10**6), threading.stack_size(512 * 1024)
        timemory.settings.auto_output = False
        with timemory.profiler.profile():
            thread = threading.Thread(target=dive, args=[9999])
            thread.start(), thread.join()
        print(sum(row[2] for row in timemory._native.rows("wall_clock") if row[0] == "dive"))
    """)
    assert done.stdout == "10000\n"


@pytest.mark.unsanitized("it does not follow stacks that are copied")
def test_greenlets_keep_their_counts(python):
    done = python("""
        from greenlet import greenlet
        from timemory import profiler

        def wait(): main.switch()
        def work():
            for _ in range(10): wait()

        main = greenlet.getcurrent()
        with profiler.profile():
            for each in [greenlet(work) for _ in range(3)] * 11: each.switch()
    """)
    assert (done.laps_by_label()["work"], done.laps_by_label()["wait"]) == (3, 30)


CHILDREN = """
    import multiprocessing, os, sys

    def leaf(): pass
    def child(count):
        for _ in range(count): leaf()

    if __name__ == "__main__":
        os.makedirs("elsewhere", exist_ok=True), os.chdir("elsewhere")
        context = multiprocessing.get_context(sys.argv[1])
        process = context.Process(target=child, args=[100])
        process.start(), process.join()
        pool = context.Pool(2)
        pool.map(child, [10, 20, 30]), pool.close(), pool.join(), child(1)
"""


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_children_join_the_run(each_python, method):
    each_python.write(CHILDREN)
    options = ["--pstats", "p", "--only-files", "script.py"]
    done = each_python.launch("-m", "timemory.profiler", *options, "--", "script.py", method)
    assert (done.stderr, done.report()["complete"]) == ("", True)
    stats = pstats.Stats(str(each_python.folder / "p")).stats
    assert [entry[1] for place, entry in stats.items() if place[2] == "leaf"] == [161]
    assert [path.name for path in done.output.glob("wall*.txt")] == ["wall.txt"]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_children_under_timemory_run(python, method):
    done = under_run(python, python.write(CHILDREN), method)
    assert done.laps_by_label()["leaf"] == 161


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_children_with_markers_alone(each_python, method):
    marked = CHILDREN.replace("def leaf", "import timemory\n    @timemory.marker()\n    def leaf")
    output = each_python.folder / "a--b%p"
    output.mkdir()
    each_python.folder = output
    done = each_python(marked.replace('os.chdir("elsewhere")', "0"), method)
    assert (done.counts(), done.report()["complete"]) == ({"leaf": 161}, True)


def test_run_keeps_the_users_own_sitecustomize(python):
    (python.folder / "site").mkdir()
    python.write("print('customized')", "site/sitecustomize.py")
    script = "import sys, sitecustomize; print(sitecustomize.__file__, sys.path)"
    env = {"PYTHONPATH": python.folder / "site"}
    assert under_run(python, "-c", script, env=env).stdout == (
        python.launch("-c", script, env=env).stdout
    )


def test_run_covers_the_packages_of_a_module_and_each_input_at_a_prompt(each_python):
    (each_python.folder / "package").mkdir()
    each_python.write("def load(): pass\nload()", "package/__init__.py")
    each_python.write("def leaf(): pass", "package/__main__.py")
    done = under_run(each_python, "-i", "-m", "package", input="leaf()\nleaf()\n")
    assert (done.counts()["<module>/load"], done.counts()["<module>/leaf"]) == (1, 2)


def test_run_leaves_a_sub_interpreter_alone(python):
    if python.launch("-c", "import _testcapi", status=None).status:
        pytest.skip("this Python has no _testcapi")
    script = """import _testcapi
def after(): print(_testcapi.run_in_subinterp("def f(): pass\\nf()"))
after(), after()"""
    done = under_run(python, "-c", script)
    assert (done.stdout, done.counts()["<module>/after"]) == ("0\n0\n", 2)


def test_run_says_when_no_python_was_profiled(python):
    assert "no Python was profiled" in under_run(python, "-I", "-c", "pass").stderr
    assert "no Python was profiled" not in under_run(python, "-c", "pass").stderr
    refused = harness.timemory("run", "--python", "--pid", "1")
    assert refused.returncode == 2 and b"cannot attach" in refused.stderr


def test_run_with_the_heap_and_wrapped_calls(each_python):
    script = each_python.write("""
        import os
        def allocate(): return bytearray(30_000_000)
        def ask(): return os.getppid()
        kept = allocate()
        ask(), ask()
    """)
    done = under_run(each_python, script, options=["--malloc", "--wrap", "getppid"])
    assert done.counts()["<module>/ask/getppid"] == 2
    heap = done.rows("malloc_gotcha")
    assert heap["<module>/allocate"]["sum"] == pytest.approx(30, rel=0.01)


@pytest.mark.unsanitized("MPI and NumPy are slow to start there")
@under(OPEN_MPI)
def test_numpy_a_c_library_and_two_ranks_make_one_tree(mpi, python, library):
    script = python.write("""
        import ctypes, sys
        import numpy
        from mpi4py import MPI

        library = ctypes.CDLL(sys.argv[1])
        library.dot.restype = ctypes.c_double

        def norm(x):
            local = library.dot(*[ctypes.c_void_p(x.ctypes.data)] * 2, len(x))
            total = numpy.zeros(1)
            MPI.COMM_WORLD.Allreduce(numpy.array([local]), total)
            return total[0]

        def solve():
            for _ in range(5):
                assert norm(numpy.ones(1000)) == 2000

        solve()
    """)
    words = [harness.COMMAND, "run", "--python", "--mpi", "--", python.interpreter.executable]
    done = mpi.run(python.folder, 2, *words, script, library)
    rows = done.rows()
    for leaf in ("c_dot", "MPI_Allreduce"):
        row = rows[f"<module>/solve/norm/{leaf}"]
        assert (row["count"], row["ranks"]["count"]) == (10, 2)
    assert len(list(done.output.glob("runs/*/rank*.tim"))) == 1


def test_an_interrupt_at_any_call_in_start_or_stop_leaves_it_off(each_python):
    done = each_python("""
        import itertools
        from timemory import _profiling, profiler

        def inside(): pass
        def outside(): pass

        def interrupting(function):
            def call(*arguments):
                tick()
                result = function(*arguments)
                tick()
                return result
            return call

        def tick():
            global countdown
            countdown -= 1
            if countdown == 0:
                raise KeyboardInterrupt

        countdown = 0
        for name, member in list(vars(_profiling._InForce).items()):
            if callable(member) and name != "__init__":
                setattr(_profiling._InForce, name, interrupting(member))
        _profiling._native.set_chooser = interrupting(_profiling._native.set_chooser)
        switch = profiler.profile()
        switch._stop = interrupting(getattr(switch, "_stop", None))
        for steps in itertools.count(1):
            countdown = steps
            try:
                with switch:
                    inside()
                break
            except KeyboardInterrupt:
                outside()
        assert countdown > 0 and steps > 12, steps
    """)
    laps = +done.laps_by_label()
    assert laps["inside"] > 1 and "outside" not in laps
