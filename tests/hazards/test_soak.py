"""Every source of events at once, on many threads that fork. `make soak` sets SOAK_WAVES."""

import os

import harness
import pytest

THREADS, ROUNDS = 24, 200
WAVES = int(os.environ.get("SOAK_WAVES", "2"))


@pytest.mark.unsanitized("a sanitizer's own locks do not survive a fork among threads")
@pytest.mark.parametrize("sampling", ["--sample=2000", "--sample-wall"])
def test_every_count_is_exact(program, run, sampling):
    options = ["--wrap", "getppid", "--malloc", "--trace", "--interval", "0.05", sampling]
    host = [program("soak.c"), THREADS, WAVES, ROUNDS]
    env = {"TIMEMORY_AUTO_OUTPUT": "off", "TIMEMORY_TRACE_BUFFER_KB": "64"}
    env["TIMEMORY_BUDGET"] = "off"
    done = run(harness.COMMAND, "run", *options, "--", *host, env=env, timeout=120 * WAVES)
    document = done.report()
    threads = THREADS * WAVES
    children = threads * ROUNDS // 100
    assert (document["complete"], document["processes"]) == (True, children + 1)

    wanted = {"main": 1, "main/thread": threads}
    steps = {"main/thread/step": threads * ROUNDS, "main/thread/child": children * 10}
    for path, count in steps.items():
        wanted |= {path: count, f"{path}/tiny": 20 * count}
        wanted |= {f"{path}/getppid": count, f"{path}/record": count}
    rows = harness.rows_by_path(document)
    assert {path: row["count"] for path, row in rows.items()} == wanted
    assert not any(row["open"] for row in rows.values())
    assert any(row["component"].startswith("sampled") for row in document["rows"])
    heap = harness.rows_by_path(document, "malloc_gotcha")
    for path, count in steps.items():
        assert heap[f"{path}/malloc"]["count"] == heap[f"{path}/record/free"]["count"] == count
