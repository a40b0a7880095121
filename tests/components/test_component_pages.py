"""What users see of each component: its files, its columns, its warning and its manual entry."""

import re
from pathlib import Path

import harness
import pytest

# test_registry.c checks this list against the registry.
KNOWN = re.findall(
    r'\{ \d+, ([A-Z]+), "(\w+)",\s+"(\w+)",\s+"(.*?)" \}',
    (Path(__file__).parent / "known.h").read_text(),
)
LABELS = {name: label for kind, name, label, _ in KNOWN if kind in ("MEASURES", "TRACKS")}
del LABELS["malloc_gotcha"]  # its rows are calls, and this program makes none
ADAPTED = [name for kind, name, _, _ in KNOWN if kind == "ADAPTED"]
# Systems that no test machine has.
ABSENT = ["allinea_map", "craypat_region", "tau_marker"]

ALL_COLUMNS = "LABEL,COUNT,DEPTH,METRIC,UNITS,SUM,MEAN,MIN,MAX,VAR,STDDEV,% SELF"
COLUMNS = {
    "current_peak_rss": ALL_COLUMNS.replace("SUM,", ""),
    "timestamp": "LABEL,DEPTH,METRIC,SUM",
    "trip_count": "LABEL,COUNT,DEPTH,METRIC,SUM",
    **{
        name: ALL_COLUMNS.replace("UNITS,", "") for name in LABELS if re.search("^num|switch", name)
    },
}


@pytest.fixture
def everything(program, run):
    names = ",".join(name for _, name, _, _ in KNOWN if name not in ADAPTED or name in ABSENT)
    return run(program("known_work.c"), "marks", env={"TIMEMORY_COMPONENTS": names})


def test_built_ins_measure_and_the_others_warn_once(everything):
    assert {row["component"] for row in everything.report()["rows"]} == set(LABELS)
    warnings = everything.stderr.splitlines()
    assert len(warnings) == len(ABSENT)
    for name in ABSENT:
        (warning,) = (line for line in warnings if re.search(rf"\b{name}\b", line))
        assert "is unavailable: " in warning


def test_files_and_columns(everything):
    for name, label in LABELS.items():
        table = (everything.output / f"{label}.txt").read_text()
        header = re.search(r"^\|(\s*LABEL.*)\|$", table, re.M)[1]
        cells = ",".join(cell.strip() for cell in header.split("|"))
        assert cells == COLUMNS.get(name, ALL_COLUMNS), name
        flamegraph = everything.output / f"{label}.flamegraph.json"
        assert flamegraph.exists() == name.endswith("_clock"), name


def test_shapes_of_json_entries(everything):
    def entry(name):
        return everything.json(f"{name}.json")["timemory"][name]["ranks"][0]["graph"][0]["entry"]

    for name in "current_peak_rss", "read_bytes", "read_char":
        assert list(entry(name)["repr_data"]) == ["first", "second"]
    for name, count in ("written_bytes", 2), ("written_char", 2), ("network_stats", 8):
        assert list(entry(name)["repr_data"]) == [f"value{i}" for i in range(count)]
    assert "accum" not in entry("trip_count")
    assert "sys_clock" in everything.json("sys.json")["timemory"]


def test_the_manual_lists_every_name_and_alias():
    page = (harness.REPOSITORY / "docs" / "components.md").read_text()
    measuring, adapted = page.split("## Components of other systems")
    assert len(KNOWN) == 79
    for _, name, label, aliases in KNOWN:
        words = [name, *aliases.split(), *([label] if name in LABELS else [])]
        for word in words:
            assert f"`{word}`" in (adapted if name in ADAPTED else measuring), word
