"""Which files are written, their names, stdout and metadata.json."""

import os
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest
from report.views import BUILT_IN, NESTED, SECOND, file_names, flat_rows, lap, table, tree_nodes

pytestmark = pytest.mark.single_threaded

RUN_FILES = {"metadata.json", "functions.json"}
WALL_FILES = {"wall.txt", "wall.json", "wall.tree.json", "wall.flamegraph.json"}


def metadata(result):
    return result.json("metadata.json")["timemory"]["metadata"]


@pytest.mark.parametrize(
    ("setting", "missing"),
    [
        ("COUT_OUTPUT", set()),
        ("TEXT_OUTPUT", {"wall.txt"}),
        ("JSON_OUTPUT", {"wall.json"}),
        ("TREE_OUTPUT", {"wall.tree.json"}),
        ("FLAMEGRAPH_OUTPUT", {"wall.flamegraph.json"}),
        ("FILE_OUTPUT", WALL_FILES),
        ("AUTO_OUTPUT", WALL_FILES),
    ],
)
def test_each_kind_of_output_has_a_switch(act, setting, missing):
    result = act(NESTED, ".", **{"COUT_OUTPUT": "on", setting: "off"})
    assert file_names(result.output) == RUN_FILES | WALL_FILES - missing
    assert list(result.json("functions.json")["timemory"]["functions"]) == ["main", "step", "io"]
    if setting in ("COUT_OUTPUT", "AUTO_OUTPUT"):
        assert result.stdout == ""
    else:
        assert ">>> |_step" in result.stdout
        assert set(re.findall(r"Outputting '.*/(.*)'", result.stdout)) == WALL_FILES - missing


def test_stdout_names_the_files_and_then_shows_the_table(act, tmp_path):
    result = act(NESTED, COUT_OUTPUT="on")
    lines = result.stdout.splitlines(keepends=True)
    named = [re.fullmatch(r"\[wall\]\|0> Outputting '(.*)'\.\.\.\n", line)[1] for line in lines[:4]]
    assert {tmp_path / name for name in named} == {result.output / name for name in WALL_FILES}
    assert "".join(lines[4:]) == (result.output / "wall.txt").read_text() + "\n"


def test_only_clocks_have_a_flamegraph(act):
    result = act(NESTED, COMPONENTS=",".join(BUILT_IN))
    clocks = [label for name, label in BUILT_IN.items() if name.endswith("_clock")]
    assert file_names(result.output) == RUN_FILES | {
        *(label + end for label in BUILT_IN.values() for end in (".txt", ".json", ".tree.json")),
        *(label + ".flamegraph.json" for label in clocks),
    }


def test_a_component_without_rows_has_no_files(act):
    assert not file_names(act(NESTED, MAX_DEPTH=0).output) & WALL_FILES


@pytest.mark.parametrize(
    ("settings", "start"),
    [
        ({"OUTPUT_PREFIX": "trial"}, "trial-"),
        ({"OUTPUT_PREFIX": "a//b__"}, "a/b_"),
        ({"TIME_OUTPUT": "on", "TIME_FORMAT": "day_%%", "OUTPUT_PREFIX": "7"}, "day_%/7-"),
    ],
)
def test_prefix(act, settings, start):
    expected = {start + name for name in RUN_FILES | WALL_FILES}
    assert file_names(act(NESTED, **settings).output) == expected


def test_the_launch_time_names_a_folder(act):
    before = datetime.now(UTC).replace(second=0, microsecond=0)
    result = act(NESTED, TIME_OUTPUT="on", env={"TZ": "UTC0"})
    (folder,) = {Path(name).parent for name in file_names(result.output)}
    launch = datetime.strptime(str(folder), "%Y-%m-%d_%I.%M_%p").replace(tzinfo=UTC)
    assert before <= launch <= datetime.now(UTC)
    result.output /= folder
    info = metadata(result)["info"]
    assert f"{info['LAUNCH_DATE']} {info['LAUNCH_TIME']}" == launch.strftime("%m/%d/%y %H:%M")


def test_the_default_folder_is_named_after_the_program(act, tmp_path):
    act(NESTED, OUTPUT_PATH=None)
    assert file_names(tmp_path / "timemory-script-output") == RUN_FILES | WALL_FILES


def with_pid(result, names):
    (path,) = result.output.glob("wall-*.tree.json")
    (pid,) = tree_nodes(result.json(path.name))[0]["pid"]
    return pid, {name.replace(".", f"-{pid}.", 1) for name in names}


def test_the_suffix_goes_on_component_files(act):
    result = act(NESTED, USE_OUTPUT_SUFFIX="on")
    assert file_names(result.output) == RUN_FILES | with_pid(result, WALL_FILES)[1]


def test_a_forked_child_overwrites_nothing(act):
    result = act("+parent", SECOND, "F", lap("child", SECOND))
    pid, names = with_pid(result, RUN_FILES | WALL_FILES)
    assert file_names(result.output) == RUN_FILES | WALL_FILES | names
    assert [row["LABEL"] for row in table(result)] == [">>> parent"]
    rows = [(row["LABEL"], row["SUM"]) for row in table(result, f"wall-{pid}")]
    assert rows == [(">>> parent", "-"), (">>> |_child", "1.000")]


def test_a_later_run_replaces_the_files(act):
    act(NESTED)
    result = act(lap("again"))
    assert file_names(result.output) == RUN_FILES | WALL_FILES
    assert [row["prefix"] for row in flat_rows(result.json("wall.json"))] == [">>> again"]


def test_a_file_that_fails_is_reported_and_the_rest_are_written(act, tmp_path):
    (tmp_path / "out" / "wall.json").mkdir(parents=True)
    result = act(NESTED)
    assert re.fullmatch(r"timemory: cannot write .*/wall\.json: Is a directory\n", result.stderr)
    assert file_names(result.output) == RUN_FILES | WALL_FILES - {"wall.json"}
    assert "/wall.json" not in str(metadata(result)["output"])


@pytest.mark.unsanitized("they need descriptors of their own")
def test_one_free_descriptor_is_enough(act):
    result = act(NESTED, "D", ".", LIVE="off")
    assert file_names(result.output) == RUN_FILES | WALL_FILES
    assert metadata(result)["info"]["CPU_FEATURES"]


def test_an_awkward_folder_name_stays_text(act):
    result = act(NESTED, OUTPUT_PATH=os.fsdecode(b'a"\x1b\xff'), COUT_OUTPUT="on")
    assert 'a"?\ufffd/wall.txt' in result.stdout
    assert metadata(result)["output"]["text"][0]["value"][0].endswith('a"\x1b\ufffd/wall.txt')


def test_the_locale_changes_nothing(act, tmp_path):
    definition = tmp_path / "comma.def"
    definition.write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
    )
    # Given no character map, localedef complains and uses ASCII.
    subprocess.run(["localedef", "-c", "-i", definition, tmp_path / "comma"], capture_output=True)
    if not (tmp_path / "comma" / "LC_NUMERIC").exists():
        pytest.skip("localedef cannot make a locale with a decimal comma here")
    variables = {"LOCPATH": tmp_path, "LC_NUMERIC": "comma", "LC_ALL": None, "LANG": None}
    plain = act(NESTED, OUTPUT_PATH="plain", TIMING_UNITS="usec").output
    result = act("L", NESTED, env=variables, TIMING_UNITS="usec")
    for name in "wall.txt", "wall.json":
        assert (result.output / name).read_bytes() == (plain / name).read_bytes()
    assert metadata(result)["settings"]["TIMEMORY_CHECKPOINT_INTERVAL"]["value"] == 60
    assert result.json("wall.flamegraph.json")["traceEvents"][0]["dur"] == 8e6


def test_metadata_describes_the_machine(act):
    info = metadata(act(NESTED))["info"]
    texts = "CPU_MODEL CPU_VENDOR CPU_FEATURES HOME PWD SHELL USER LAUNCH_DATE LAUNCH_TIME".split()
    texts += [f"TIMEMORY_{name}" for name in ("API", "VERSION", "GIT_DESCRIBE", "GIT_REVISION")]
    integers = ["CPU_FREQUENCY", "HW_CONCURRENCY", "HW_PHYSICAL_CPU"]
    integers += [f"HW_L{level}_CACHE_SIZE" for level in (1, 2, 3)]
    types = {key: type(value) for key, value in info.items()}
    assert types == {**dict.fromkeys(texts, str), **dict.fromkeys(integers, int)}
    assert info["TIMEMORY_VERSION"] == "3.3.0"
    assert 1 <= info["HW_PHYSICAL_CPU"] <= info["HW_CONCURRENCY"] == os.cpu_count()


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="knows only x86's /proc/cpuinfo")
def test_metadata_agrees_with_the_kernel(act):
    info = metadata(act(NESTED))["info"]
    listing = Path("/proc/cpuinfo").read_text()
    for key, name in ("MODEL", "model name"), ("VENDOR", "vendor_id"), ("FEATURES", "flags"):
        assert info[f"CPU_{key}"] == re.search(rf"^{name}\s*: (.*)", listing, re.M)[1]
    assert 100 < info["CPU_FREQUENCY"] < 10_000
    assert 1024 < info["HW_L1_CACHE_SIZE"] < info["HW_L2_CACHE_SIZE"]


def test_metadata_lists_settings_and_files(act, program, tmp_path):
    changed = {"MAX_DEPTH": 9, "TIMING_UNITS": "ms", "COMPONENTS": "wall_clock,peak_rss"}
    result = act(lap("a"), env={"PASSWORD": "hunter2"}, **changed)
    data = metadata(result)
    settings = data["settings"]
    assert settings["TIMEMORY_MAX_DEPTH"].pop("description")
    assert settings["TIMEMORY_MAX_DEPTH"] == {
        "name": "max_depth",
        "environ": "TIMEMORY_MAX_DEPTH",
        "count": -1,
        "max_count": 1,
        "cmdline": ["--timemory-max-depth"],
        "origin": "environment",
        "data_type": "long",
        "initial": 65535,
        "value": 9,
    }
    assert settings["TIMEMORY_COUT_OUTPUT"]["initial"] is True
    assert settings["TIMEMORY_COUT_OUTPUT"]["value"] is False
    assert settings["TIMEMORY_TIMING_UNITS"]["value"] == "msec"
    assert settings["command_line"] == [str(program("script.c")), "+a", "-a"]
    assert "TIMEMORY_MAX_DEPTH=9" in settings["environment"]
    assert {"key": "TIMEMORY_MAX_DEPTH", "value": "9"} in data["environment"]
    assert "hunter2" not in str(data)

    listed = set()
    for kind, extension in ("json", ".json"), ("text", ".txt"):
        assert sorted(item["key"] for item in data["output"][kind]) == ["peak_rss", "wall"]
        for item in data["output"][kind]:
            for path in item["value"]:
                assert path.endswith(extension) and Path(path).name.startswith(item["key"])
                listed.add(str((tmp_path / path).relative_to(result.output)))
    assert listed == file_names(result.output) - RUN_FILES
