from pathlib import Path

import harness
import pytest
from counters import support
from counters.support import faults, sums


def settings(events):
    return {"TIMEMORY_COMPONENTS": "perf_event", "TIMEMORY_PERF_EVENTS": events}


@pytest.fixture(autouse=True)
def needs_perf_events():
    support.require("page-faults")


def test_wrong_events_are_named_and_the_rest_count(run, work):
    wrong = {
        "cycels": "timemory avail -H",
        "PAPI_TOT_INS": "TIMEMORY_PAPI_EVENTS",
        "cs:u": "would read 0",
        "task-clock:k": "both modes",
        "nowhere/event=1,umask=2/": "no such unit",
    }
    done = run(work, "nested", env=settings(",".join([*wrong, "faults", "faults", "task-clock"])))
    for line, (name, remedy) in zip(done.stderr.splitlines(), wrong.items(), strict=True):
        assert f"'{name}'" in line and remedy in line
    values = sums(done, "perf_event", "outer/touch")
    assert list(values) == ["faults", "task-clock"]
    assert values["faults"] == faults(600) and 0 < values["task-clock"]


def test_usual_events_are_those_that_can_be_had(run, work):
    done = run(work, "nested", env=settings(None))
    assert done.stderr == "" or support.has_hardware()
    assert {"task-clock", "page-faults", "context-switches"} <= {*sums(done, "perf_event", "outer")}


def test_nothing_countable_leaves_the_component_out(run, work):
    done = run(work, "nested", env=settings("cycels"))
    assert "'perf_event' is unavailable: none of" in done.stderr


def test_ordinary_user_gets_no_silent_zero(run, work):
    if Path("/proc/sys/kernel/perf_event_paranoid").read_text().strip() != "2":
        pytest.skip("needs kernel.perf_event_paranoid=2")
    env = settings("page-faults,cs,migrations,faults:k") | {"TIMEMORY_LIVE": "off"}
    done = run(work, "unprivileged", env=env)
    for name in "migrations", "faults:k":
        assert f"'{name}': counting in the kernel is forbidden" in done.stderr
    assert {row["value"] for row in done.report()["rows"]} == {"page-faults:u", "cs"}
    assert sums(done, "perf_event", "touch")["page-faults"] == faults(200)
    assert sums(done, "perf_event", "naps")["cs"] >= 20


def test_run_adds_the_component(tmp_path, work):
    options = ["-e", "page-faults", "-c", "trip_count", "-e", "cs", "-o", tmp_path / "out"]
    done = harness.timemory("run", *options, work, "nested", cwd=tmp_path)
    assert done.returncode == 0 and b"page-faults" in done.stderr
    ran = harness.Run(0, "", "", tmp_path / "out")
    assert list(sums(ran, "perf_event", "outer")) == ["page-faults", "cs"]
    assert ran.counts("trip_count")["outer"] == 3


@pytest.mark.unsanitized("the counts must be exact")
def test_groups_ratios_and_turns(run, pretending):
    events = "cycles,branches,L1-dcache-loads,page-faults,instructions,branch-misses"
    done = run(pretending, "takes_turns", env=settings(events + ",L1-dcache-load-misses"))
    assert done.stderr.count("\n") == 1 and "are estimates" in done.stderr
    for path, pages, multiplexed in ("whole", 200, 0), ("half", 400, 50), ("once", 400, 50):
        assert sums(done, "perf_event", path) == {
            "cycles": 200 * pages,
            "branches": 40 * pages,
            "L1-dcache-loads": 20 * pages,
            "page-faults": pages,
            "instructions": 300 * pages,
            "branch-misses": 10 * pages,
            "L1-dcache-load-misses": 2 * pages,
            "instructions_per_cycle": 1.5,
            "branch_miss_rate": 25,
            "L1-dcache-load-miss_rate": 10,
            "multiplexed": multiplexed,
        }


def test_hardware_counts_a_loop(run, work):
    support.require_hardware()
    done = run(work, "loops", env=settings("instructions:u,cycles:u,branches:u"))
    values = sums(done, "perf_event", "loop")
    assert values["instructions"] == pytest.approx(2e8, rel=0.01)
    assert values["branches"] == pytest.approx(1e8, rel=0.01)
    expected = values["instructions"] / values["cycles"]
    assert values["instructions_per_cycle"] == pytest.approx(expected, rel=0.01)


def test_hardware_takes_turns(run, work):
    support.require_hardware()
    events = ",".join(f"instructions:{'u' * count}" for count in range(1, 21))
    values = sums(run(work, "loops", env=settings(events)), "perf_event", "loop")
    assert values.pop("multiplexed") > 0
    assert list(values.values()) == [pytest.approx(2e8, rel=0.5)] * 20
