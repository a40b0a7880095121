"""`timem -e`, `timemory avail -H` and `timemory roofline`."""

import re
import shutil
import subprocess

import harness
import pytest
from counters import support
from roofline.scripts import MACHINE, Drawn, write_roofs

TIMEM = harness.BUILD / "bin" / "timem"


@pytest.fixture(autouse=True)
def needs_perf_events():
    support.require("page-faults")


@pytest.fixture
def timem(run, tmp_path):
    """Returns stderr, and the events of the JSON file."""

    def measure(events, *command, env=None):
        done = run(TIMEM, "-o", "result", "-e", *events.split(), "--", *command, env=env)
        rank = harness.strict_json((tmp_path / "result.json").read_bytes())["timemory"]["timem"][0]
        found = rank.get("events", {})
        return done.stderr, {name.removesuffix(":u"): found[name] for name in found}

    return measure


@pytest.mark.unsanitized("the counts must be exact")
@pytest.mark.parametrize("event", ["page-faults", "perf::PAGE-FAULTS"])
def test_descendants_count(timem, work, event):
    support.require(event)
    script = f"{work} faults $0; {work} faults $0; true"
    few, many = (timem(f"{event} task-clock", "sh", "-c", script, count) for count in (1, 5001))
    assert many[1][event]["value"] - few[1][event]["value"] == pytest.approx(10000, abs=100)
    assert re.search(rf"^ +{many[1][event]['value']} {event}", many[0], re.M)
    assert many[1]["task-clock"]["unit_repr"] == "sec"


@pytest.mark.unsanitized("the counts must be exact")
def test_counting_starts_at_exec(timem, tmp_path):
    (tmp_path / "bare.c").write_text("#include <unistd.h>\nvoid _start(void) { _exit(0); }")
    harness.compile_program(
        tmp_path / "bare.c", tmp_path / "bare", ["-static", "-nostartfiles"], []
    )
    assert 1 <= timem("page-faults:u", "./bare")[1]["page-faults"]["value"] <= 3


def test_wrong_events_are_named_and_the_rest_count(timem):
    stderr, events = timem("cycels,faults PAPI_NONSENSE", "true")
    assert "cannot count 'cycels': no event has" in stderr and "count 'PAPI_NONSENSE'" in stderr
    assert list(events) == ["faults"]


def test_derived_presets(timem, tmp_path):
    faults, majors = "perf::PAGE-FAULTS", "perf::MAJOR-FAULTS"
    env = support.presets(
        tmp_path,
        PAPI_TOT_INS=f"DERIVED_POSTFIX,N0|4|*|,{faults}",
        PAPI_TOT_CYC=f"DERIVED_ADD,{majors},{faults}",
    )
    _, events = timem(f"{faults} {majors} PAPI_TOT_INS PAPI_TOT_CYC", "true", env=env)
    count, major, instructions, cycles = (event["value"] for event in events.values())
    assert count > 0 and (instructions, cycles) == (4 * count, count + major)


@pytest.mark.unsanitized("it preloads a library")
def test_estimates_are_marked(timem, compiled):
    library = compiled(support.PRETEND, ("-shared", "-fPIC"), ())
    env = {"LD_PRELOAD": library, "PRETENDED_SHARE": 0.25}
    stderr, events = timem("cycles:u page-faults:u", "true", env=env)
    assert "cycles:u (estimated: 75 % multiplexed)\n" in stderr and "page-faults:u\n" in stderr
    assert events["cycles"]["value"] == pytest.approx(200 * events["page-faults"]["value"], abs=5)
    assert events["cycles"]["multiplexed_percent"] == pytest.approx(75, abs=0.1)


def test_ranks_add_up(tmp_path):
    def start(rank):
        launch = {"TIMEMORY_RUN_ID": "job", "PMI_RANK": rank, "PMI_SIZE": 2}
        command = [TIMEM, "--mpi", "-o", "all", "-e", "faults:u", "--", "true"]
        env = harness.environment(launch)
        return subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE, text=True)

    stderr, _ = (process.communicate(timeout=60)[1] for process in [start(0), start(1)])
    ranks = harness.strict_json((tmp_path / "all.json").read_bytes())["timemory"]["timem"]
    first, second = (rank["events"]["faults:u"]["value"] for rank in ranks)
    assert second > 0 and f" {first + second} faults:u\n" in stderr


def test_what_is_listed_counts(timem):
    # Asking for them all at once would make hardware events take turns.
    software = r"faults|clock|migrations|^msr"
    names = [name for name in support.listed() if re.search(software, name, re.I)]
    stderr, events = timem(" ".join(names[:48]), "true")
    assert "cannot count" not in stderr and len(events) == len(names[:48])
    if shutil.which("perf"):
        has_instructions = any(name.startswith("instructions") for name in support.listed())
        assert has_instructions == support.has_hardware()


def test_hardware_counts_a_loop(timem, work):
    support.require_hardware()
    _, events = timem("instructions:u", work, "loops", env={"TIMEMORY_ENABLED": "off"})
    assert 2e8 <= events["instructions"]["value"] < (4e8 if harness.SANITIZER else 2.2e8)


@pytest.mark.skipif(not support.HAS_PAPI, reason="needs libpapi-dev")
def test_roofline_command_runs_both_modes(tmp_path, work):
    write_roofs(tmp_path / "ert.json", MACHINE)
    options = ["--roofs", "ert.json", "--format", "svg", "-t", "cpu_roofline_dp"]
    env = support.ROOFLINE_BY_SDE | {"TIMEMORY_COMPONENTS": None}
    done = harness.timemory("roofline", *options, "--", work, "nested", cwd=tmp_path, env=env)
    assert done.returncode == 0, done.stderr
    drawn = Drawn(done, tmp_path)
    assert drawn.data["source"] == "counters"
    assert drawn.of("outer/touch", "operations", "bytes") == [3000, 4800]
