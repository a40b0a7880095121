"""What perf_event and papi_vector must both get right."""

import functools

import harness
import pytest
from counters.support import faults, require, sums

EVENTS = {"perf_event": "page-faults", "papi_vector": "perf::PAGE-FAULTS"}


@pytest.fixture(params=EVENTS)
def component(request):
    require(EVENTS[request.param])
    return request.param


@pytest.fixture
def count(run, work, component):
    settings = {
        "TIMEMORY_COMPONENTS": f"wall_clock,{component}",
        "TIMEMORY_PERF_EVENTS": "page-faults,task-clock",
        "TIMEMORY_PAPI_EVENTS": "perf::PAGE-FAULTS,perf::TASK-CLOCK",
    }
    return functools.partial(run, work, env=settings)


@pytest.fixture
def counted(component):
    return lambda done, path: sums(done, component, path).get(EVENTS[component])


def test_nested_regions(count, counted):
    done = count("nested")
    assert done.stderr == ""
    assert counted(done, "outer/touch") == faults(600)
    assert counted(done, "outer") == faults(900, slack=100)  # the recorder makes the inner row


def test_each_of_many_threads_counts_its_own(count, counted):
    rounds = 2 if harness.SANITIZER else 18  # past the threads that keep their trees
    done = count("threads", rounds)
    assert done.stderr == ""
    assert counted(done, "100") == faults(rounds * 800, slack=rounds * 16)
    assert counted(done, "300") == faults(rounds * 2400, slack=rounds * 16)


def test_fork(count, counted):
    done = count("forks")
    assert done.stderr == ""
    assert counted(done, "child") == faults(500)
    assert counted(done, "parent") == faults(300)
    assert counted(done, "across") is not None


def test_forks_while_other_threads_open_and_read(count, counted):
    done = count("forks_while_others_count")
    assert done.stderr == ""
    assert counted(done, "child") >= 200


@pytest.mark.unsanitized("a sanitizer does not follow a raw clone")
def test_raw_clone(count, counted, component):
    done = count("clones")
    assert counted(done, "parent") == 300
    assert counted(done, "child") == (500 if component == "perf_event" else None)
    assert ("raw clone" in done.stderr) == (component == "papi_vector")


@pytest.mark.parametrize("scenario", ["closes", "hands_over"])
def test_program_takes_over_the_descriptors(count, counted, scenario):
    done = count(scenario)
    assert "closed the counters" in done.stderr and "PAPI Error" not in done.stderr
    assert counted(done, "across") is None
    assert counted(done, "touch") == faults(200)


def test_descriptors_run_out_for_a_while(count, counted):
    done = count("runs_out")
    assert "raise 'ulimit -n'" in done.stderr
    assert counted(done, "100") is None
    assert counted(done, "300") == faults(300, slack=2)


def test_lap_that_changes_threads_is_left_out(count, component):
    assert "ends in another thread" in count("moves", component).stderr


@pytest.mark.unsanitized("a sanitizer does not follow a raw clone")
def test_filter_that_kills(count):
    done = count("filtered")
    assert "a seccomp filter" in done.stderr
    assert done.counts() == {"touch": 1}
