"""The hottest tiny functions are switched off, and every report says so."""

import harness
import pytest
from instrument.building import MECHANISMS, build, needs_adapter, preloads, run_hooked, totals

pytestmark = [needs_adapter, preloads]

CALLS = 40 * 50000
CHOSEN = "--functions=^(tiny|slow|work)$"


@pytest.fixture(params=["moved", "pad", "hooks"])
def hot(request, tmp_path_factory):
    return build(tmp_path_factory, "gcc", "hot.c", *MECHANISMS[request.param])


@pytest.fixture
def patched(tmp_path_factory):
    return build(tmp_path_factory, "gcc", "hot.c")


def test_the_tiny_function_goes_and_its_hook_is_removed(hot, run):
    done = run_hooked(run, [CHOSEN], hot, "alone")
    rows = done.rows()
    assert 0 < rows["work/tiny"]["count"] < CALLS / 2 and rows["work/tiny"]["partial"]
    assert rows["work/slow"]["count"] == 40 and "partial" not in rows["work/slow"]
    assert rows["work"]["self"] == pytest.approx(
        rows["work"]["sum"] - rows["work/tiny"]["sum"] - rows["work/slow"]["sum"]
    )
    assert [(one["function"], one["reason"]) for one in done.report()["switched_off"]] == [
        ("tiny", "budget")
    ]
    assert "code changed" in done.stderr
    assert "1 function was switched off" in done.stderr and "% (estimated)" in done.stderr


def test_off_keeps_every_call_in_constant_memory(hot, run):
    done = run_hooked(run, [CHOSEN, "--budget", "off"], hot, "alone")
    assert done.counts() == {"work": 1, "work/tiny": CALLS, "work/slow": 40}
    assert "switched_off" not in done.report() and "code kept" in done.stderr
    assert done.report()["overhead_percent"] > 5
    assert sum(path.stat().st_size for path in done.output.rglob("*.tim")) < 20000


def test_threads_run_through_the_removal(hot, run):
    found = totals(run_hooked(run, [CHOSEN], hot, "threads"))
    assert (found["work"], found["slow"]) == (4, 160) and found["tiny"] < 2 * CALLS


def test_every_format_marks_the_row(patched, run):
    done = run_hooked(run, [CHOSEN], patched, "alone")
    text = harness.timemory("report", done.output).stdout.decode()
    assert "tiny (off)" in text and "slow (" not in text and "partial" in text
    assert "|_~tiny" in (done.output / "wall.txt").read_text()
    rows = done.json("wall.json")["timemory"]["wall_clock"]["ranks"][0]["graph"]
    assert [row.get("partial") for row in rows] == [None, True, None]


def test_a_killed_process_has_the_mark(patched, run):
    assert run_hooked(run, [CHOSEN], patched, "killed", status=-9).rows()["work/tiny"]["partial"]


def test_a_forked_child_inherits_the_mark(patched, run):
    done = run_hooked(run, [CHOSEN], patched, "forked")
    assert totals(done)["slow"] == 80
    assert done.report()["switched_off"][0]["processes"] == 2


def test_the_stored_profile_keeps_its_marks():
    document = harness.report(harness.REPOSITORY / "tests" / "profile/fixtures/v1-switched-off")
    rows = harness.rows_by_path(document)
    assert rows["work/tiny"]["switched_off"] and rows["work/slow"]["count"] == 40
