"""PAPI's components, against the real library."""

from pathlib import Path

import harness
import pytest
from counters import support
from counters.support import faults, sums

pytestmark = pytest.mark.skipif(not support.HAS_PAPI, reason="needs libpapi-dev")

PAGES, FLOPS, FAULTS = "sde:::work::pages", "sde:::work::flops", "perf::PAGE-FAULTS"


def settings(events, components="papi_vector", **others):
    named = {"COMPONENTS": components, "PAPI_EVENTS": events, **others}
    return harness.variables(named)


def test_misspelt_software_defined_event_is_no_silent_zero(run, work):
    done = run(work, "nested", env=settings(f"{PAGES} sde:::work::flosp"))
    (warning,) = done.stderr.splitlines()
    assert "nothing has registered 'sde:::work::flosp'" in warning


def test_software_defined_events(run, work):
    done = run(work, "nested", env=settings(f"{PAGES} {FLOPS}", "papi_vector,papi_array"))
    assert done.stderr == ""
    for component in "papi_vector", "papi_array":
        assert sums(done, component, "outer") == {PAGES: 900, FLOPS: 4500}
        assert sums(done, component, "outer/touch") == {PAGES: 600, FLOPS: 3000}
        assert PAGES in (done.output / f"{component}0.txt").read_text()


def test_single_event_keeps_its_name(run, work):
    done = run(work, "nested", env=settings(PAGES))
    assert done.json("papi_vector0.json")["timemory"]["papi_vector"]["type"] == [PAGES]
    for source in done.output, done.output / "papi_vector0.json":
        rows = harness.rows_by_path(harness.report(source), "papi_vector")
        assert (rows["outer"]["value"], rows["outer"]["sum"]) == (PAGES, 900)
    assert PAGES in harness.timemory("report", done.output).stdout.decode()


def test_software_defined_events_after_fork(run, work):
    done = run(work, "forks", env=settings(PAGES))
    assert sums(done, "papi_vector", "child") == {PAGES: 500}
    assert sums(done, "papi_vector", "across") == {PAGES: 0}


def test_array_takes_eight_of_several_kinds(run, work):
    support.require(FAULTS)
    kinds = "PAGE-FAULTS MINOR-FAULTS MAJOR-FAULTS TASK-CLOCK CPU-CLOCK".split()
    events = [PAGES, *(f"perf::{kind}" for kind in kinds), FLOPS]
    events += [f"perf::PERF_COUNT_SW_PAGE_FAULTS{ending}" for ending in ("_MIN", "_MAJ")]
    done = run(work, "nested", env=settings(",".join(events), "papi_array"))
    values = sums(done, "papi_array", "outer/touch")
    assert list(values) == events[:8] and "takes eight events" in done.stderr
    assert (values[PAGES], values[FAULTS], values[FLOPS]) == (600, faults(600), 3000)


@pytest.mark.parametrize("quiet", [False, True])
def test_wrong_event_is_named_and_the_rest_count(run, work, quiet):
    done = run(work, "nested", env=settings(f"PAPI_NONSENSE,{PAGES}", PAPI_QUIET=quiet))
    assert ("'PAPI_NONSENSE': PAPI has no event" in done.stderr) != quiet
    assert sums(done, "papi_vector", "outer") == {PAGES: 900}


def test_fail_on_error(run, work):
    env = settings(f"PAPI_NONSENSE,{PAGES}", PAPI_FAIL_ON_ERROR="on")
    stderr = run(work, "nested", env=env, status=1).stderr
    assert "PAPI_NONSENSE" in stderr and "FAIL_ON_ERROR" in stderr


def test_no_events(run, work):
    assert "name some in TIMEMORY_PAPI_EVENTS" in run(work, "nested", env=settings(None)).stderr


def test_threading_off(run, work):
    done = run(work, "threads", 1, env=settings(PAGES, PAPI_THREADING="off"))
    assert "only in the first thread" in done.stderr
    assert (sums(done, "papi_vector", "warm"), sums(done, "papi_vector", "100")) == ({PAGES: 1}, {})


def test_overflow_spares_a_thread_that_blocks_it(run, work):
    support.require(FAULTS)
    done = run(work, "blocks", env=settings(FAULTS, PAPI_OVERFLOW=50))
    assert "block its signal" in done.stderr
    assert sums(done, "papi_vector", "outer/touch") == {FAULTS: faults(600), "overflows": 0}


@pytest.mark.unsanitized("ThreadSanitizer delays the signal, and the counter waits for it")
def test_overflow(run, work):
    support.require(FAULTS)
    done = run(work, "nested", env=settings(FAULTS, PAPI_OVERFLOW=50))
    values = sums(done, "papi_vector", "outer/touch")
    assert values[FAULTS] == faults(600, slack=20)
    assert values["overflows"] == pytest.approx(values[FAULTS] / 50, abs=3)


@pytest.mark.unsanitized("the counts must be exact")
def test_attach(run, pretending):
    support.require(FAULTS)
    done = run(pretending, "watches", env=settings(FAULTS, PAPI_ATTACH="on"))
    assert sums(done, "papi_vector", "other") == {FAULTS: 400}


@pytest.mark.unsanitized("the counts must be exact")
def test_multiplexed_counts_are_marked(run, pretending):
    support.require(FAULTS)
    done = run(pretending, "nested", env=settings(FAULTS, PAPI_MULTIPLEXING="on"))
    row = done.rows("papi_vector")["outer/touch"]
    assert (row["sum"], row["unit"]) == (600, "estimated")


def test_ordinary_user_gets_no_silent_zero(run, work):
    support.require(FAULTS)
    if Path("/proc/sys/kernel/perf_event_paranoid").read_text().strip() != "2":
        pytest.skip("needs kernel.perf_event_paranoid=2")
    done = run(work, "unprivileged", env=settings(f"perf::CS,{FAULTS}", LIVE="off"))
    assert "'perf::CS': counting in the kernel is forbidden" in done.stderr
    assert sums(done, "papi_vector", "touch") == {FAULTS: faults(200)}


@pytest.mark.parametrize("scenario", ["first", "later", "shuts_down"])
def test_program_that_uses_papi_itself(run, program, scenario):
    own = program("own_papi.c", link=[*harness.LINK_SHARED, "-lpapi", "-lsde"])
    done = run(own, scenario, env=settings("sde:::own::steps", "wall_clock,papi_vector"))
    assert "perf_event can count" in done.stderr
    counted = {path: row["sum"] for path, row in done.rows("papi_vector").items() if row["count"]}
    assert counted == ({} if scenario == "first" else {"before": 7})


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("op", {FLOPS: 3000, "operations": 3000}), ("ai", {PAGES: 600, "bytes": 0.0048})],
)
def test_roofline_of_chosen_events(run, work, mode, expected):
    env = {**support.ROOFLINE_BY_SDE, "TIMEMORY_ROOFLINE_MODE": mode}
    done = run(work, "nested", env=env)
    values = sums(done, "cpu_roofline_dp_flops", "outer/touch")
    assert list(values) == [*expected, "runtime"]
    assert values.pop("runtime") > 0
    assert values == pytest.approx(expected)
    assert (done.output / f"cpu_roofline_{mode}.json").exists()


@pytest.mark.parametrize(
    ("component", "mode", "label", "per_page"),
    [
        ("sp_flops", "op", "float_op", 4),
        ("dp_flops", "counters", "double_op", 2),
        ("flops", "op", "float_double_op", 6),
        ("sp_flops", "ai", "float_ai", 4 * 8 / 1e6),
        ("dp_flops", "activity", "double_ai", 8 * 8 / 1e6),
    ],
)
@pytest.mark.unsanitized("the counts must be exact")
def test_roofline_of_presets(run, work, tmp_path, component, mode, label, per_page):
    factors = {"PAPI_SP_OPS": 4, "PAPI_DP_OPS": 2, "PAPI_LD_INS": 5, "PAPI_SR_INS": 3}
    formulas = {name: f"DERIVED_POSTFIX,N0|{by}|*|,{FAULTS}" for name, by in factors.items()}
    component = f"cpu_roofline_{component}"
    env = support.presets(tmp_path, **formulas) | settings(
        None, component, ROOFLINE_MODE_CPU=mode, ROOFLINE_EVENTS_CPU=PAGES, ROOFLINE_TYPE_LABELS=1
    )
    done = run(work, "nested", env=env)
    *counts, total, _ = sums(done, component, "outer/touch").values()
    assert (counts[-1], total) == (600, pytest.approx(600 * per_page))
    assert (done.output / f"cpu_roofline_{label}.txt").exists()


def test_roofline_without_its_counter_points_to_declared_work(run, work):
    env = settings(None, "cpu_roofline", ROOFLINE_EVENTS_CPU=f"operations={FLOPS} operations=NO")
    stderr = run(work, "nested", env=env).stderr
    assert "unavailable: it needs 'NO'" in stderr and "docs/roofline.md" in stderr


def test_second_component_disturbs_no_lap(run, work):
    done = run(work, "grows", env=settings(PAGES, ROOFLINE_EVENTS_CPU=f"operations={FLOPS}*2"))
    assert sums(done, "papi_vector", "outer") == {PAGES: 300}
    assert sums(done, "cpu_roofline_flops", "touch")["operations"] == 2000


@pytest.mark.unsanitized("it is slow to compile, and tests/cxx covers the headers")
def test_cxx_types(run, program):
    support.require(FAULTS)
    env = settings(f"perf::TASK-CLOCK,{FAULTS}", PERF_EVENTS="task-clock,faults,cs")
    done = run(program("types.cpp", ["-O0"]), env=env)
    assert done.stdout.splitlines() == ["perf_event 3 1", "papi_vector0 2 1", "papi_array0 2 1"]


def test_hardware_counts_a_loop(run, work):
    support.require_hardware()
    support.require("perf::INSTRUCTIONS")
    done = run(work, "loops", env=settings("perf::INSTRUCTIONS"))
    assert sums(done, "papi_vector", "loop") == {"perf::INSTRUCTIONS": pytest.approx(2e8, rel=0.01)}
