"""Markers in generators, coroutines and asyncio tasks."""

import pytest

GENERATORS = {
    "block": """
        def steps():
            with marker(key="steps"):
                for _ in range(3):
                    inside()
                    yield
    """,
    "decorator": """
        @marker()
        def steps():
            for _ in range(3):
                inside()
                yield
    """,
}


@pytest.mark.parametrize("leaf", ["marker", "native"])
@pytest.mark.parametrize("kind", GENERATORS)
def test_a_generator_is_the_parent_only_while_it_runs(each_python, library, kind, leaf):
    done = each_python(
        f"""
        import ctypes, sys
        from timemory import marker

        def mark(label):
            with marker(key=label): pass

        if {leaf == "native"}:
            library = ctypes.CDLL(sys.argv[1])
            def mark(label): library.mark(label.encode())

        def inside(): mark("inside")
        {GENERATORS[kind]}
        with marker(key="main"):
            for _ in zip(steps(), steps()):
                mark("consumer")
            moving = steps()
            next(moving)
        with marker(key="elsewhere"):
            next(moving)
            mark("consumer")
        moving.close()
        mark("last")
        """,
        library,
    )
    assert done.counts() == {
        "main": 1,
        "main/steps": 3,
        "main/steps/inside": 8,
        "main/consumer": 3,
        "elsewhere": 1,
        "elsewhere/consumer": 1,
        "last": 1,
    }


def test_decorated_generators_keep_their_protocol(each_python):
    done = each_python("""
        import asyncio, types
        from timemory import marker

        @marker()
        def echo():
            try:
                yield (yield "first")
            except KeyError:
                return "caught"

        @marker()
        async def slow_echo():
            try:
                yield (yield "first")
            except KeyError:
                yield "caught"
            finally:
                await asyncio.sleep(0)
                print("closed")

        @marker()
        @types.coroutine
        def old_style():
            yield

        def delegate(): print((yield from echo()))

        plain = delegate()
        print(next(plain), plain.send("sent"))
        try: plain.throw(KeyError())
        except StopIteration: pass

        async def main():
            global left
            first, left = slow_echo(), slow_echo()
            print(await anext(first), await first.asend("sent"), await first.athrow(KeyError()))
            print([each async for each in first], await anext(left), await old_style())

        asyncio.run(main())
    """)
    lines = ["first sent", "caught", "first sent caught", "closed", "[] first None", "closed"]
    assert (done.stdout.splitlines(), done.stderr) == (lines, "")
    assert done.counts() == {"echo": 1, "slow_echo": 2, "old_style": 1}


def test_context_managers_that_hold_a_marker(each_python):
    done = each_python("""
        import asyncio, contextlib
        from timemory import marker

        @contextlib.contextmanager
        def held(label):
            with marker(key=label): yield

        @contextlib.asynccontextmanager
        async def held_async(label):
            with held(label): yield

        async def task(name):
            with contextlib.ExitStack() as stack:
                stack.enter_context(held(name))
                async with held_async("async"):
                    await asyncio.sleep(0)
                    with marker(key="leaf"): pass

        async def main(): await asyncio.gather(task("a"), task("b"))

        with held("top"):
            asyncio.run(main())
    """)
    below = [f"top/{name}{rest}" for name in "ab" for rest in ("", "/async", "/async/leaf")]
    assert done.counts() == dict.fromkeys(["top", *below], 1)


def test_tasks_go_under_the_region_that_created_them(each_python, library):
    done = each_python(
        """
        import asyncio, ctypes, sys
        from timemory import marker

        library = ctypes.CDLL(sys.argv[1])
        shared = marker(key="shared")

        @marker()
        def blocking(): pass

        @marker()
        async def fetch(seconds):
            with shared:
                await asyncio.sleep(seconds)
                library.mark(b"native")
            await asyncio.to_thread(blocking)

        async def inner():
            try:
                await asyncio.sleep(100)
            finally:
                with marker(key="clean up"): pass

        @marker()
        async def doomed(): await inner()

        @marker()
        async def main():
            with marker(key="short"):
                short = asyncio.create_task(fetch(0.01))
            with marker(key="long"):
                long = asyncio.create_task(fetch(0.1))
            victim = asyncio.create_task(doomed())
            await asyncio.sleep(0)
            library.mark(b"between")
            victim.cancel()
            await asyncio.wait([short, long, victim])

        with marker(key="top"):
            asyncio.run(main())
        """,
        library,
    )
    ends = ["", "/fetch", "/fetch/shared", "/fetch/shared/native", "/fetch/blocking"]
    paths = [f"/{name}{end}" for name in ("short", "long") for end in ends]
    paths += ["", "/doomed", "/doomed/clean up", "/between"]
    assert done.counts() == {"top": 1, **{"top/main" + path: 1 for path in paths}}
    assert done.rows()["top/main/long/fetch/shared"]["sum"] >= 0.099


def test_many_tasks_at_once_and_a_task_that_renews_itself(each_python):
    done = each_python("""
        import asyncio, random
        from timemory import marker

        @marker()
        async def request(number):
            with marker(key="odd" if number % 2 else "even"):
                for _ in range(random.Random(number).randrange(4)):
                    await asyncio.sleep(0)
                with marker(key=str(number % 2)): pass

        async def tick(left, finished):
            with marker(key="tick"):
                if left:
                    asyncio.create_task(tick(left - 1, finished))
                else:
                    finished.set()

        async def main():
            await asyncio.gather(*map(request, range(3000)))
            finished = asyncio.Event()
            await tick(999, finished)
            await finished.wait()

        asyncio.run(main())
    """)
    halves = dict.fromkeys(["request/even", "request/even/0", "request/odd", "request/odd/1"], 1500)
    assert done.counts() == {"request": 3000, **halves, "tick": 1000}


def test_coroutines_that_are_driven_by_hand(each_python):
    done = each_python("""
        import types
        from timemory import marker

        @types.coroutine
        def pause(): yield

        async def work(name):
            with marker(key=name):
                await pause()
                with marker(key="later"): await pause()

        both = [work("a"), work("b")]
        for each in both * 2: each.send(None)
        del both, each
        with marker(key="end"): pass
    """)
    assert done.counts() == dict.fromkeys(["a", "a/later", "b", "b/later", "end"], 1)


@pytest.mark.parametrize("components", ["", "wall_clock", "wall_clock trip_count"])
def test_a_generator_that_another_thread_finishes(each_python, components):
    done = each_python(f"""
        import threading, time
        from timemory import marker

        def steps():
            with marker({components!r}, "steps"):
                yield
                with marker(key="rest"): pass

        start = time.monotonic()
        moving = steps()
        next(moving)
        thread = threading.Thread(target=list, args=[moving])
        thread.start(), thread.join()
        print(time.monotonic() - start)
        time.sleep(0.1)
    """)
    assert (done.counts(), done.stderr) == ({"steps": 1, "steps/rest": 1}, "")
    assert done.rows()["steps"]["sum"] <= float(done.stdout) * 1.01


def test_under_the_function_profiler(each_python):
    done = each_python("""
        from timemory import marker, profiler

        def inside(): pass
        def consumer(): pass

        def steps():
            with marker(key="block"):
                yield
                inside()

        with profiler.profile():
            for _ in steps():
                consumer()
            consumer()
    """)
    assert done.counts() == {"steps": 2, "steps/block": 1, "steps/block/inside": 1, "consumer": 2}


def test_laps_that_share_a_marker_or_a_row(each_python):
    done = each_python("""
        from timemory import marker

        shared = marker(key="shared")

        def steps(mark, other=()):
            with mark:
                yield
                list(other)
                with marker(key="last"): pass

        early = steps(shared)
        next(early)
        with marker(key="consumer"), shared:
            list(early)
            with marker(key="after"): pass

        inner = steps(marker(key="row"))
        outer = steps(marker(key="row"), inner)
        next(inner), list(outer)
    """)
    once = ["shared", "shared/last", "consumer", "consumer/shared", "consumer/shared/after"]
    assert done.counts() == {**dict.fromkeys(once, 1), "row": 2, "row/last": 2}
