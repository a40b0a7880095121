"""Each export, read by the tool that it is for."""

import csv
import io
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import harness
import pytest
from report.views import (
    BUILT_IN,
    NESTED,
    SECOND,
    THREADED,
    exported,
    flat_rows,
    lap,
    run_ranks,
    words,
)

FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
EVERYTHING = ",".join(BUILT_IN)
FORKED = [lap("work", SECOND), "F", lap("work", 2 * SECOND)]

# Each label, and the text that is to come out.
HOSTILE = {
    text: text
    for text in [
        "</script><b>",
        "=1+1",
        'a,"b" & \\c',
        "a|b `c` *d* _e_ [f](g) ~~h~~ $i$ &amp; #1",
        "setup@sample.c:35",
        "www.example.org http://example.org",
        "]]> größe \U0001d11e",
    ]
} | {"\x1b[2Jtwo\nlines": "?[2Jtwo?lines", os.fsdecode(b"cut \xe2"): "cut \ufffd"}
WITH_HOSTILE_LABELS = [lap(label, SECOND) for label in HOSTILE]


def tool(package, path):
    if not path or not Path(path).exists():
        pytest.skip(f"it needs {package}")
    return path


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, timeout=120, **options)
    assert done.returncode == 0, (done.stdout, done.stderr)
    return done.stdout.decode()


@pytest.fixture
def pprof(tmp_path):
    found = [*Path("/usr/lib").glob("go-*/pkg/tool/*/pprof"), None]
    program = tool("golang-1.19-go", found[0])

    def read(result, *options, report=()):
        profile = tmp_path / "profile.pb.gz"
        exported("pprof", result.output, "-o", profile, *report)
        settings = {"PPROF_TMPDIR": tmp_path, "HOME": tmp_path}
        return output_of(program, "-symbolize=none", *options, profile, env=settings)

    return read


def top(pprof, result, *options, unit="ns", report=()):
    """{function: (flat, cumulative)}"""
    text = pprof(result, "-top", "-nodefraction=0", f"-unit={unit}", *options, report=report)
    rows = re.findall(r"^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+%  (.*)$", text, re.M)
    return {name: (int(flat), int(cumulative)) for flat, cumulative, name in rows}


def test_pprof_has_self_and_total(act, pprof):
    result = act(NESTED)
    assert top(pprof, result, unit="s") == {"main": (1, 8), "step": (6, 7), "io": (1, 1)}
    heading = pprof(result, "-top")
    assert "File: script\nType: wall_clock\n" in heading
    assert "Duration: 8s, Total samples = 8s" in heading
    assert top(pprof, result, unit="s", report=["--depth", "2"]) == {"main": (1, 8), "step": (7, 7)}


def test_pprof_has_a_type_for_each_value_that_adds_up(act, pprof):
    components = "wall_clock,cpu_util,written_char,trip_count,current_peak_rss"
    result = act(lap("main", lap("io", "c5000"), lap("io", "c2000")), COMPONENTS=components)
    types = re.search(r"Samples:\n(.*)", pprof(result, "-raw"))[1].split()
    assert types == ["wall_clock/nanoseconds[dflt]", "trip_count/count", "written_char/bytes"]
    assert top(pprof, result, "-sample_index=written_char", unit="B")["io"] == (7000, 7000)
    assert top(pprof, result, "-sample_index=trip_count", unit="count")["io"] == (2, 2)


def test_pprof_tags_threads(act, pprof):
    result = act(THREADED)
    assert top(pprof, result, unit="s") == {"main": (5, 8), "task": (3, 3)}
    chosen = top(pprof, result, "-tagfocus=owner=thread-2$", unit="s", report=["--by", "thread"])
    assert chosen == {"main": (0, 2), "task": (2, 2)}


def test_pprof_takes_labels_as_text(act, pprof):
    assert top(pprof, act(WITH_HOSTILE_LABELS), unit="s") == dict.fromkeys(HOSTILE.values(), (1, 1))


def test_pprof_reads_more_than_fills_a_buffer(act, pprof):
    laps = {f"{n * 2654435761:x}" * 4: n for n in range(1, 3000)}
    result = act([lap(label, n) for label, n in laps.items()], AUTO_OUTPUT="off")
    assert top(pprof, result) == {label: (n, n) for label, n in laps.items()}


@pytest.mark.unsanitized("it needs the sampler")
def test_sampled_stacks(program, run, pprof):
    result = run(program("script.c"), "+copy", *["c8000000"] * 30, env={"TIMEMORY_SAMPLE": 1000})
    rows = [row for row in result.report()["rows"] if row["component"] != "wall_clock"]
    name, total = rows[0]["component"], sum(row["self"] for row in rows) * SECOND
    functions = top(pprof, result, f"-sample_index={name}")
    assert sum(flat for flat, _ in functions.values()) == pytest.approx(total)
    assert functions["copy_bytes"][1] > total / 2
    lines = exported("folded", result.output, "--component", name).decode().splitlines()
    assert sum(int(line.split()[-1]) for line in lines) == pytest.approx(total)


@pytest.mark.parametrize("form", ["pprof", "folded"])
def test_stacks_need_something_that_adds_up(act, tmp_path, form):
    output = act(NESTED, COMPONENTS="cpu_util").output
    done = harness.timemory("report", output, "--format", form, "-o", tmp_path / "stacks")
    assert done.returncode == 2
    assert done.stderr.decode().endswith("a component that adds up, such as wall_clock\n")
    assert not (tmp_path / "stacks").exists()


def flames(folded):
    """{frame: its width}, from flamegraph.pl."""
    script = tool("libdevel-nytprof-perl", FLAMEGRAPH)
    done = subprocess.run(["perl", script], input=folded, capture_output=True, check=True)
    assert b"Ignored" not in done.stderr
    titles = ElementTree.fromstring(done.stdout).iterfind(".//{*}title")
    found = [re.fullmatch(r"(.*) \(([\d,]+) samples, [\d.]+%\)", title.text) for title in titles]
    return {match[1]: int(match[2].replace(",", "")) / SECOND for match in found}


def test_folded_stacks(act):
    output = act(NESTED, COMPONENTS="wall_clock,trip_count").output
    assert flames(exported("folded", output)) == {"all": 8, "main": 8, "step": 7, "io": 1}
    assert flames(exported("folded", output, "--depth", "1")) == {"all": 8, "main": 8}
    counts = exported("folded", output, "--component", "trip_count")
    assert counts == b"main 1\nmain;step 2\nmain;step;io 1\n"


def test_folded_stacks_of_each_rank(act):
    output = run_ranks(act, lap("work", SECOND), lap("work", 2 * SECOND)).output
    folded = exported("folded", output, "--by", "rank")
    assert folded == b"rank-0;work 1000000000\nrank-1;work 2000000000\n"


@pytest.mark.unsanitized("it replaces malloc")
def test_stacks_count_each_byte_of_the_heap_once(program, run):
    output = run(program("leaks.c"), env={"TIMEMORY_MALLOC": "on"}).output
    left = exported("folded", output, "--component", "memory_allocations.left")
    assert left == b"outer 1000\nouter;inner 20000\n"
    allocated = exported("folded", output, "--component", "malloc_gotcha")
    assert allocated == b"outer;malloc 1300\nouter;inner;malloc 20000\n"


def test_folded_labels_stay_one_frame(act):
    frames = {"a;b": "a:b", "step 2": "step_2", "": "?", "two\nlines": "two?lines"}
    frames |= {"=1+1": "=1+1", "</script>&": "(/script)&"}  # the script's own change
    folded = exported("folded", act([lap(label, SECOND) for label in frames]).output)
    assert flames(folded) == {"all": len(frames), **dict.fromkeys(frames.values(), 1)}


def csv_rows(*arguments):
    text = exported("csv", *arguments).decode()
    return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))


@pytest.mark.parametrize("by", [[], ["--by", "thread"], ["--by", "rank"], ["--flat"]], ids=str)
def test_csv_has_the_figures_of_json(act, by):
    open_lap = [NESTED, "+open", SECOND, lap("inside")]
    result = run_ranks(act, THREADED, open_lap, COMPONENTS=EVERYTHING, STACK_CLEARING="off")
    expected = result.report(*by)["rows"]
    assert any(row["open"] for row in expected)
    for cells, row in zip(csv_rows(result.output, *by), expected, strict=True):
        path, ranks = row.pop("path"), row.pop("ranks", {})
        row |= {"path": "/".join(path), "region": path[-1], "depth": len(path) - 1}
        row |= {f"rank_{key}": ranks[key] for key in ("min", "mean", "max") if ranks}
        row |= {"ranks": ranks["count"], "slowest_rank": ranks["slowest_rank"]} if ranks else {}
        for key, value in row.items():
            assert value == (
                cells[key] if isinstance(value, str) else json.loads(cells[key] or "null")
            ), key


def test_csv_cells_are_no_formulas(act):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "  =1"]
    labels = {**HOSTILE, **{text: f"'{text}" for text in formulas}, "\t=1": "?=1"}
    rows = csv_rows(act([lap(label, SECOND) for label in labels]).output)
    assert [row["region"] for row in rows] == [row["path"] for row in rows] == [*labels.values()]


@pytest.mark.unsanitized("this is about pandas")
def test_pandas_reads_csv(act):
    pandas = pytest.importorskip("pandas")
    frame = pandas.read_csv(io.BytesIO(exported("csv", act(NESTED).output)), index_col="path")
    assert frame["self"].to_dict() == {"main": 1, "main/step": 6, "main/step/io": 1}
    assert (frame["count"].dtype, frame["p99"].dtype) == ("int64", "float64")


def rendered(*arguments):
    """The Markdown as GitHub's renderer shows it, with any HTML in it let through."""
    program = tool("cmark-gfm", shutil.which("cmark-gfm"))
    extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough", "--unsafe"]
    page = output_of(program, *extensions, input=exported("markdown", *arguments))
    return ElementTree.fromstring(f"<page>{page}</page>")


def cells_of(page):
    return [["".join(cell.itertext()) for cell in row] for row in page.iter("tr")]


def test_markdown_is_a_table(act):
    page = rendered(act(NESTED).output)
    assert [row[:5] for row in cells_of(page)] == [
        ["region", "count", "total", "self", "share"],
        ["main", "1", "8.00 s", "1.00 s", "100%"],
        ["\u2003step", "2", "7.00 s", "6.00 s", "87.5%"],
        ["\u2003\u2003io", "1", "1.00 s", "1.00 s", "12.5%"],
    ]
    assert "wall_clock" in [heading.text for heading in page.iter("h3")]


def test_markdown_labels_stay_text(act):
    page = rendered(act(WITH_HOSTILE_LABELS).output)
    assert [row[0] for row in cells_of(page)[1:]] == list(HOSTILE.values())
    ours = {"page", "ul", "li", "p", "strong", "h3", "table", "thead", "tbody", "tr", "th", "td"}
    assert {element.tag for element in page.iter()} <= ours


@pytest.fixture
def hatchet_sums(tmp_path):
    hatchet = pytest.importorskip("hatchet")

    def load(result, *options, metric="sum.wall_clock (inc)", **loading):
        """{(name, rank, thread): metric}, as far as the index goes"""
        exported("hatchet", result.output, "-o", tmp_path / "tree.json", *options)
        frame = hatchet.GraphFrame.from_timemory(str(tmp_path / "tree.json"), **loading)
        data = frame.dataframe.reset_index()
        keys = ["name", *frame.dataframe.index.names[1:]]
        return data[data[metric] != 0].set_index(keys)[metric].to_dict()

    with pytest.importorskip("pandas").option_context("future.infer_string", False):
        yield load


@pytest.mark.unsanitized("this is about Hatchet")
@pytest.mark.filterwarnings("ignore:The 'future.infer_string' option", "ignore:The inplace keyword")
class TestHatchet:
    def test_all_components_in_one_file(self, act, hatchet_sums):
        result = act(NESTED, COMPONENTS=EVERYTHING)
        assert hatchet_sums(result) == {"main": 8, "step": 7, "io": 1}
        assert hatchet_sums(result, metric="sum.trip_count (inc)") == {
            "main": 1,
            "step": 2,
            "io": 1,
        }

    def test_threads(self, act, hatchet_sums):
        sums = hatchet_sums(act(THREADED), "--by", "thread", per_thread=True)
        assert sums == {("main", 0, 0): 5, ("task", 0, 1): 1, ("task", 0, 2): 2}

    def test_ranks(self, act, hatchet_sums):
        result = run_ranks(act, lap("work", SECOND), lap("work", 2 * SECOND))
        assert hatchet_sums(result) == {("work", 0): 1, ("work", 1): 2}

    @pytest.mark.parametrize("by", ["process", "thread"])
    def test_processes_become_ranks(self, act, hatchet_sums, by):
        result = act(FORKED)
        assert [*hatchet_sums(result).values()] == [3]
        assert hatchet_sums(result, "--by", by) == {("work", 0): 1, ("work", 1): 2}

    def test_no_lap_of_a_timeline_is_lost(self, act, hatchet_sums):
        assert hatchet_sums(act(NESTED, TIMELINE_PROFILE="on")) == {"main": 8, "step": 7, "io": 1}


def assert_same(element, value):
    """An XML element holds what the JSON value does."""
    if isinstance(value, list):
        assert element.get("size") == "dynamic"
        value = {f"value{index}": item for index, item in enumerate(value)}
    if isinstance(value, dict):
        assert [child.tag for child in element] == list(value)
        for child in element:
            assert_same(child, value[child.tag])
    else:
        assert value == (element.text or "" if isinstance(value, str) else json.loads(element.text))


def test_the_xml_setting_repeats_the_flat_json(act):
    result = act(NESTED, COMPONENTS=EVERYTHING, XML_OUTPUT="on")
    for label in BUILT_IN.values():
        root = ElementTree.parse(result.output / f"{label}.xml").getroot()
        assert_same(root, result.json(f"{label}.json"))
    listed = result.json("metadata.json")["timemory"]["metadata"]["output"]["xml"]
    assert {"key": "wall", "value": ["out/wall.xml"]} in listed
    wall = exported("xml", result.output, "--component", "wall_clock")
    assert wall == (result.output / "wall.xml").read_bytes()
    assert len(ElementTree.fromstring(exported("xml", result.output))[0]) == len(BUILT_IN)


def test_xml_labels_stay_text(act):
    root = ElementTree.fromstring(exported("xml", act(WITH_HOSTILE_LABELS).output))
    assert [prefix.text[4:] for prefix in root.iter("prefix")] == list(HOSTILE.values())


@pytest.mark.unsanitized("this is about cereal")
def test_cereal_reads_xml(act, program):
    tool("libcereal-dev", "/usr/include/cereal")
    reader = program("read_with_cereal.cpp", ["-O0", "-g0"], [])
    result = act(NESTED, lap('<a> & "b" ', 5), XML_OUTPUT="on")
    rows = [line.split("\t") for line in output_of(reader, result.output / "wall.xml").splitlines()]
    assert [row[1:] for row in rows] == [
        [">>> main", "1", "8000000000", "8", "8"],
        [">>> |_step", "2", "7000000000", "7", "5"],
        [">>>   |_io", "1", "1000000000", "1", "1"],
        ['>>> <a> & "b" ', "1", "5", "5e-09", "5e-09"],
    ]
    hashes = [row["hash"] for row in flat_rows(result.json("wall.json"))]
    assert [int(row[0]) for row in rows] == hashes


def test_indented_json_holds_the_same(act):
    script = [NESTED, WITH_HOSTILE_LABELS, lap('{"[,:]"} \\')]
    compact = act(script, OUTPUT_PATH="compact")
    indented = act(script, JSON_INDENT="on")
    assert indented.json("wall.json") == compact.json("wall.json")
    for name in ("wall.json", "wall.tree.json", "wall.flamegraph.json"):
        assert indented.json(name).keys() == compact.json(name).keys()
        assert (indented.output / name).read_text().startswith('{\n  "t')


def quoted(word):
    return f"[==[{word}]==]"


@pytest.fixture
def measurements(tmp_path):
    def run_test(*command, **settings):
        """{name: value}, as CTest would send them."""
        named = harness.variables(settings)
        variables = harness.environment({"TIMEMORY_CLOCK": "monotonic", **named})
        test = f"add_test(one {' '.join(map(quoted, command))})\n"
        (tmp_path / "CTestTestfile.cmake").write_bytes(os.fsencode(test))
        (tmp_path / "DartConfiguration.tcl").write_text(f"BuildDirectory: {tmp_path}\n")
        output_of("ctest", "-T", "Test", cwd=tmp_path, env=variables)
        [results] = tmp_path.glob("Testing/*/Test.xml")
        found = ElementTree.parse(results).iterfind(".//NamedMeasurement[@type='numeric/double']")
        pairs = [(each.get("name"), float(each.findtext("Value"))) for each in found]
        assert len(dict(pairs)) == len(pairs), "a name is repeated"
        return {
            name: value for name, value in pairs if name not in ("Execution Time", "Processors")
        }

    return run_test


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {"wall (sec)": 8, "trip_count": 1}),
        ({"DART_TYPE": "wall", "TIMING_UNITS": "ms", "COUT_OUTPUT": "off"}, {"wall (msec)": 8000}),
        ({"DART_TYPE": "trip_count", "DART_LABEL": "off"}, {"main trip_count": 1}),
        ({"DART_TYPE": "wall", "DART_COUNT": 2}, {"wall (sec)": 8, "main/step wall (sec)": 7}),
        (
            {"DART_TYPE": "wall", "DART_COUNT": 0, "TIMELINE_PROFILE": "on"},
            {"wall (sec)": 8, "main/step wall (sec)": 7, "main/step/io wall (sec)": 1},
        ),
        ({"DART_OUTPUT": "off"}, {}),
    ],
)
def test_ctest_collects_measurements(program, measurements, settings, expected):
    settings = {"DART_OUTPUT": "on", "COMPONENTS": "wall_clock,trip_count", **settings}
    assert measurements(program("script.c"), *words(NESTED), **settings) == expected


def test_measurements_add_up_threads(program, measurements):
    settings = {"DART_OUTPUT": "on", "DART_COUNT": 0, "COLLAPSE_THREADS": "off"}
    found = measurements(program("script.c"), *words(THREADED), **settings)
    assert found == {"wall (sec)": 5, "main/task wall (sec)": 3}


@pytest.mark.unsanitized("it preloads the library into a shell")
def test_measurements_of_a_program_without_markers(measurements):
    command = [harness.COMMAND, "run", "--wrap", "write", "--", "sh", "-c", "echo text"]
    assert measurements(*command, DART_OUTPUT="on", COMPONENTS="trip_count") == {"trip_count": 1}


def test_the_cdash_format_names_every_value_apart(act, measurements):
    output = act(NESTED, "+unfinished", COMPONENTS=EVERYTHING, STACK_CLEARING="off").output
    found = measurements(harness.READER, "report", output, "--format", "cdash")
    assert found["main/step wall (sec)"] == 7
    assert {"main read_char read_rate (MB/sec)", "main read_bytes (MB)"} <= set(found)
    assert [name for name in found if name.startswith("unfinished")] == []


def test_measurements_take_labels_as_text(act, measurements):
    output = act(WITH_HOSTILE_LABELS).output
    found = measurements(harness.READER, "report", output, "--format", "cdash")
    assert found == {f"{text} wall (sec)": 1 for text in HOSTILE.values()}


def test_ctest_takes_the_tables_as_notes(act, tmp_path):
    prefix = 'sub/a "b" $c-'
    result = act(NESTED, COMPONENTS="wall_clock,peak_rss", CTEST_NOTES="on", OUTPUT_PREFIX=prefix)
    moved = result.output.rename(tmp_path / "moved")
    script = f"include({quoted(f'{moved}/{prefix}CTestNotes.txt')})\n"
    script += 'file(WRITE listed "${CTEST_NOTES_FILES}")\n'
    (tmp_path / "notes.cmake").write_text(script)
    output_of("cmake", "-P", "notes.cmake", cwd=tmp_path)
    (tmp_path / "DartConfiguration.tcl").write_text(f"BuildDirectory: {tmp_path}\n")
    output_of("ctest", "-T", "Start", "-A", (tmp_path / "listed").read_text(), cwd=tmp_path)
    [notes] = tmp_path.glob("Testing/*/Notes.xml")
    texts = {note.findtext("Text") for note in ElementTree.parse(notes).iter("Note")}
    assert texts == {(moved / f"{prefix}{name}.txt").read_text() for name in ("wall", "peak_rss")}
