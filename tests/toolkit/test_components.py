"""Components that a program registers: their shapes, hooks and flags, and wrong descriptions."""

import re

import harness
import pytest

FLAGS = {
    name: 1 << int(bit)
    for name, bit in re.findall(
        r"TIMEMORY_(\w+) = 1 << (\d+)", (harness.INCLUDE / "timemory/component.h").read_text()
    )
}
PROGRAM = "components.c"


def figure(done, component, key="sum"):
    return {path: row[key] for path, row in done.rows(component).items()}


def table(done, label):
    """The lines below the headings, each by heading."""
    lines = (done.output / f"{label}.txt").read_text().replace("|_", "").splitlines()
    cells = [[cell.strip() for cell in line[1:-1].split(" |")] for line in lines if line[1] == " "]
    headings, *rows = (line for line in cells if len(line) > 1)
    return [dict(zip(headings, row, strict=True)) for row in rows]


def entries(done, name):
    return done.json(f"{name}.json")["timemory"][name]["ranks"][0]["graph"]


@pytest.mark.parametrize("scenario", ["names", "fields", "sizes", "too_many"])
def test_a_wrong_description_gets_a_code_and_a_message(program, run, scenario):
    done = run(program("descriptors.c"), scenario)
    warnings = done.stderr.splitlines()
    assert len(warnings) == len(done.stdout.splitlines()) > 0
    assert all(re.match(r"timemory: cannot register .*component.*: \S", line) for line in warnings)


def test_shapes(play):
    done = play("shapes", TIMING_UNITS="usec", MEMORY_UNITS="kb", TIMING_PRECISION=1)
    assert done.stderr == ""
    assert figure(done, "whole") == {"outer": 4000, "outer/inner": 3000}
    assert figure(done, "whole", "self") == {"outer": 1000, "outer/inner": 3000}
    assert figure(done, "real") == {"outer": 2000, "outer/inner": 1500}
    assert [(row["METRIC"], row["UNITS"], row["SUM"]) for row in table(done, "array")[5:]] == [
        ("time", "usec", "3.0"),
        ("memory", "kb", "3.000"),
        ("down", "", "-3000"),
        ("at_stop", "", "6000"),
        ("ratio", "", "150.000"),
    ]
    assert table(done, "whole")[0]["% SELF"] == "25.0"
    assert done.stdout.count("marker+") == done.stdout.count("marker-") == 3
    assert not list(done.output.glob("marker*"))


def test_an_unsigned_total_above_63_bits(play):
    done = play("huge")
    assert figure(done, "huge") == {"lap": 2**63 + 5}
    assert entries(done, "huge")[0]["entry"]["accum"] == 2**63 + 5
    assert float(table(done, "huge")[0]["MAX"]) == pytest.approx(2**63)


def test_merge_rules_across_laps_threads_and_processes(play):
    done = play("merges", COMPONENTS="sum,max,min,mean")
    for rule, everywhere, in_parent in (
        ("sum", 14, 13),
        ("max", 7, 7),
        ("min", 1, 2),
        ("mean", 3.5, 13 / 3),
    ):
        assert figure(done, rule)["lap"] == everywhere
        assert entries(done, rule)[0]["entry"]["accum"] == pytest.approx(in_parent)
        assert float(table(done, rule)[0]["SUM"]) == pytest.approx(in_parent, abs=1e-3)
        assert figure(done, rule, "self")["outer"] == (1000 if rule == "sum" else 4000)
        assert table(done, rule)[1]["% SELF"] == ("25.0" if rule == "sum" else "100.0")
    # Extremes and means are no share of anything.
    assert harness.timemory("report", done.output).stdout.decode().count("share") == 1


def test_components_with_one_function_share_a_call(play):
    done = play("shared_reading")
    assert (figure(done, "few"), figure(done, "more")) == ({"lap": 3}, {"lap": -3})


def test_priorities_then_the_order_listed(play):
    assert play("priorities").stdout == "early+ b+ a+ late+ late- b- a- early- "


def test_every_operation_reaches_its_hook(play):
    names = "CONSTRUCT GET AUDIT START STOP STORE RECORD SAMPLE MEASURE MARK_BEGIN MARK_END"
    assert play("hooked_operations").stdout.split() == [f"{name}(x)" for name in names.split()]


def test_operations_without_hooks(play):
    assert play("default_operations").stderr == ""


def test_life_cycle_hooks_pair_up_in_each_thread_and_process(play):
    done = play("life", COMPONENTS="lively")
    assert [line.strip() for line in done.stdout.splitlines()] == [
        "global_init thread_init",
        "thread: thread_init thread_finalize",
        "child: global_init thread_init thread_finalize global_finalize",
        "idle child:",
        "end: thread_finalize global_finalize",
    ]
    assert done.counts("lively") == {"lap": 4}


def test_threads_wait_for_global_init(play):
    row = play("racing_first_use", COMPONENTS="slow").rows("slow")["lap"]
    assert (row["count"], row["min"], row["max"]) == (4, 1, 1)


def test_assemble_and_derive(play):
    assert figure(play("derived"), "twice") == {"outer": 8000, "outer/inner": 6000, "alone": -1}


@pytest.mark.parametrize("flat", ["off", "on"])
def test_secondary_rows(play, flat):
    done = play("secondary", FLAT_PROFILE=flat)
    peers = {f"lap/peer{i}": 2 for i in range(3000)}
    assert figure(done, "rows") == {"lap": 20000, "lap/kernel": 14, "lap/kernel/part": 6, **peers}
    assert done.counts() == {"lap": 2}


@pytest.mark.parametrize("setting", [{"ADD_SECONDARY": "off"}, {"MAX_DEPTH": 1}])
def test_secondary_rows_left_out(play, setting):
    assert figure(play("secondary", **setting), "rows") == {"lap": 20000}


@pytest.fixture
def flagged(play):
    return lambda flag, **more: play("flagged", FLAGS.get(flag, 0), COMPONENTS="flagged", **more)


def test_flags_that_hide_columns(flagged):
    everything = set(table(flagged(None), "flagged")[0])
    special = {"STATISTICS": {"MIN", "MAX", "VAR", "STDDEV"}, "SELF": {"% SELF"}}
    for name in "COUNT", "DEPTH", "METRIC", "UNITS", "SUM", "MEAN", *special:
        shown = set(table(flagged(f"HIDE_{name}"), "flagged")[0])
        assert everything - shown == special.get(name, {name})


def test_flags_that_shape_the_tree(flagged):
    def depths(flag):
        return [entry["depth"] for entry in entries(flagged(flag), "flagged")]

    assert depths(None) == [0, 1]
    assert depths("ALWAYS_FLAT") == [0, 0]
    assert depths("KEEP_THREADS_APART") == [0, 1, 0, 1]
    assert depths("ROW_PER_LAP") == [0, 1, 1, 0, 1, 1]


def test_flags_that_shape_the_files(flagged):
    def entry(flag):
        return entries(flagged(flag), "flagged")[0]["entry"]

    assert entry(None)["accum"] == [8000, 8000]
    assert entry("JSON_PAIR")["accum"] == {"first": 8000, "second": 8000}
    assert entry("JSON_NUMBERED")["accum"] == {"value0": 8000, "value1": 8000}
    assert "accum" not in entry("JSON_NO_ACCUM")
    assert not (flagged(None).output / "flagged.flamegraph.json").exists()
    assert len(flagged("WRITE_FLAMEGRAPH").json("flagged.flamegraph.json")["traceEvents"]) == 2


def test_off_by_default(flagged):
    assert not (flagged("OFF_BY_DEFAULT").output / "flagged.txt").exists()
    assert table(flagged("OFF_BY_DEFAULT", FLAGGED_ENABLED="on"), "flagged")


def test_a_failed_lap_is_left_out_of_its_component_alone(play):
    done = play("failing")
    assert done.counts() == {"lap": 3}
    assert done.counts("whole") == done.counts("sharing") == {"lap": 2}
    assert figure(done, "inverse") == {"lap": 0.25}
    assert "'missing' is unavailable: no device" in done.stderr
    assert "'sharing': No such device" in done.stderr
    assert len(done.stderr.splitlines()) == 5


def test_markers_in_hooks_are_dropped(play):
    done = play("markers_in_hooks")
    assert done.counts() == {"outer": 1, "outer/inner": 2, "after": 1}
    assert (done.stderr, done.counts("data_tracker_integer")) == ("", {})


@pytest.mark.parametrize("hook", ["start", "stop"])
def test_exit_in_a_hook(play, hook):
    done = play("exit_in_hook", hook, status=7)
    assert {"outer": 1, "outer/first": 1}.items() <= done.counts().items()
    assert table(done, "wall")


@pytest.mark.parametrize("text", ["../up", '"\\%s%n', "a\x1b[2J\n|b", "\udcff\udcfe", "é" * 50])
def test_odd_text_stays_text(play, tmp_path, text):
    done = play("odd_text", text, COUT_OUTPUT="on")
    assert list(tmp_path.iterdir()) == [done.output]
    files = [path.name for path in done.output.glob("*.json")]
    assert len([done.json(name) for name in files]) == 4
    assert len(done.report()["rows"]) == 2
    printed = harness.timemory("report", done.output).stdout.decode()
    assert "\x1b" not in done.stdout + done.stderr + printed + "".join(files)


def test_registering_after_initialization(play):
    done = play("registered_late", COMPONENTS="whole")
    assert (done.stderr, figure(done, "whole")) == ("", {"lap": 1})


@pytest.mark.parametrize("hook", ["start", "stop"])
def test_a_lap_in_which_a_hook_forks_is_the_parents(play, hook):
    done = play("fork_in_hook", hook)
    rows = done.report("--by", "process")["rows"]
    assert done.stderr == ""
    assert sorted((row["component"], row["count"], row["open"]) for row in rows) == [
        (component, count, 0) for component in ("forker", "wall_clock") for count in (10, 60)
    ]


def test_a_sample_spoils_neither_a_clock_nor_its_own_maximum(play):
    assert play("sampled_while_running").stderr == ""
