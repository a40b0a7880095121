"""`timemory report` on the flat, tree and XML files of timemory 3.3."""

import json
import random
import re
import shutil

import harness
import pytest
from report.views import (
    BUILT_IN,
    NESTED,
    REFERENCE,
    SECOND,
    THREADED,
    component,
    exported,
    flat_rows,
    lap,
    reference,
    run_ranks,
    thread,
)

FORMS = ["wall.json", "wall.tree.json", "wall.xml"]
KEPT = [
    "path",
    "component",
    "value",
    "unit",
    "count",
    "sum",
    "self",
    "mean",
    "min",
    "max",
    "stddev",
]
NO_ROWS = "not a timemory profile, nor a flat or tree file of timemory 3.3"


def figures(document, keys=KEPT):
    return [{key: row.get(key) for key in keys} for row in document["rows"]]


def sums(*arguments):
    return {
        path: row["sum"] for path, row in harness.rows_by_path(harness.report(*arguments)).items()
    }


def assert_alike(read, expected, keys=KEPT):
    for got, wanted in zip(figures(read, keys), figures(expected, keys), strict=True):
        reals = {key: value for key, value in wanted.items() if isinstance(value, float)}
        assert got == wanted | {key: pytest.approx(real, rel=1e-9) for key, real in reals.items()}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="wall.json"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    return save


@pytest.fixture(scope="module")
def originals():
    """3.3's own two files, and the XML of the same rows."""
    files = {name: (REFERENCE / name).read_bytes() for name in FORMS[:2]}
    return {**files, "wall.xml": exported("xml", REFERENCE / "wall.json")}


def refusal(*paths):
    """The one message, after the first path."""
    done = harness.timemory("report", *paths)
    assert (done.returncode, done.stdout) == (2, b"")
    [line] = done.stderr.decode().splitlines()
    assert line.startswith(f"timemory: {paths[0]}: ")
    return line


@pytest.mark.parametrize("name", FORMS)
def test_what_3_3_wrote(originals, saved, name):
    rows = harness.rows_by_path(harness.report(saved(originals[name], name)))
    assert list(rows) == [
        "main",
        "main/setup@sample.c:35",
        "main/step",
        "main/step/solve",
        "main/parallel",
        "main/parallel/task",
    ]
    for row, theirs in zip(rows.values(), flat_rows(reference("wall.json")), strict=True):
        for key in ("count", "sum", "mean", "min", "max", "stddev"):
            assert row[key] == pytest.approx(theirs["stats"][key], rel=1e-12), key
    assert rows["main/step"]["self"] == pytest.approx(0.030840196)
    assert [rows["main/parallel/task"][key] for key in ("p50", "threads", "slowest")] == [None] * 3


def test_a_folder_counts_each_lap_once(saved, tmp_path):
    shutil.copytree(REFERENCE, tmp_path, dirs_exist_ok=True)
    for name in ("metadata.json", "functions-17.json", "wall.diff.json"):
        saved({"timemory": {}}, name)
    document = harness.report(tmp_path, f"{tmp_path}/./wall.json")
    assert document["processes"] == 1
    assert harness.rows_by_path(document)["main/parallel/task"]["count"] == 4
    assert harness.rows_by_path(document, "peak_rss")["main"]["sum"] == 20.336


def test_several_runs_are_merged(act):
    for prefix in ("functions", "other"):
        output = act(NESTED, COMPONENTS="wall_clock,trip_count", OUTPUT_PREFIX=prefix).output
    shutil.rmtree(output / "runs")
    assert sums(output) == {"main": 16, "main/step": 14, "main/step/io": 2}
    assert harness.report(output)["processes"] == 2


def test_a_stray_export_hides_no_run(act):
    runs = act(NESTED).output / "runs"
    exported("json", runs, "-o", runs / "profile.json")
    assert sums(runs)["main"] == 8


@pytest.mark.parametrize("extension", ["json", "tree.json", "xml"])
def test_every_component_survives_the_round_trip(act, extension):
    script = lap("main", SECOND, lap("io", 5, "c9000000"), lap("io", SECOND, "c5000"), lap("idle"))
    settings = {"TIMING_UNITS": "ms", "MEMORY_UNITS": "kib", "XML_OUTPUT": "on"}
    result = act(script, COMPONENTS=",".join(BUILT_IN), **settings)
    read = harness.report(*(result.output / f"{label}.{extension}" for label in BUILT_IN.values()))
    expected = result.report()
    for row in read["rows"] + expected["rows"]:
        if row["component"] == "timestamp":  # the files have whole seconds
            row |= dict.fromkeys(KEPT[5:], int(row["sum"]))
        if row["component"] == "trip_count":  # and none of its statistics
            row |= dict.fromkeys(["min", "max", "stddev"])
    assert_alike(read, expected)


@pytest.mark.unsanitized("it replaces malloc")
def test_rows_that_include_those_below_are_not_summed_again(act):
    result = act(lap("main", lap("io", "c5000")), MALLOC="on", IO="on")
    files = [path for path in result.output.glob("*.tree.json")]
    keys = ["path", "component", "value", "count", "sum"]
    expected = figures(result.report(), keys)
    assert {"malloc_gotcha"} < {row["component"] for row in expected}
    assert figures(harness.report(*files), keys) == expected
    together = harness.report(result.output, *files)["rows"]
    heap = [row for row in together if row["component"] == "malloc_gotcha"]
    assert sum(row["sum"] for row in heap if row["path"] == ["main"]) == 0.01


@pytest.mark.parametrize("name", FORMS)
def test_threads_that_were_kept_apart(act, name):
    result = act(THREADED, COLLAPSE_THREADS="off", XML_OUTPUT="on")
    for options, keys in ([], ["threads", "slowest"]), (["--by", "thread"], ["thread"]):
        read = harness.report(result.output / name, *options)
        assert_alike(read, result.report(*options), KEPT + keys)


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize(
    "script", [THREADED, [lap("a", 1), "F", lap("a", 2)]], ids=["threads", "fork"]
)
def test_threads_that_were_added_up(act, tmp_path, name, script):
    output = act(script).output
    harness.timemory(
        "report", output, "--write-files=all", cwd=tmp_path, env={"TIMEMORY_XML_OUTPUT": 1}
    )
    path = tmp_path / "all" / name
    assert sums(path) == sums(output)
    assert {row["slowest"] for row in harness.report(path)["rows"]} == {None}
    assert b"add up threads or ranks" in exported("text", path)
    done = harness.timemory("report", path, "--by", "thread")
    assert (done.returncode, b"add them up" in done.stderr) == (2, True)


@pytest.mark.parametrize("form", ["hatchet", "xml"])
def test_ranks_and_their_threads(act, saved, form):
    scripts = [lap("main", n * SECOND, thread(lap("task", 7 - n))) for n in (1, 2, 3)]
    result = run_ranks(act, *scripts, COMPONENTS="wall_clock,trip_count")
    path = saved(exported(form, result.output, "--by", "thread"), "all")
    keys = ["path", "component", "count", "sum", "self", "threads", "slowest"]
    assert_alike(
        harness.report(path, "--by", "rank"), result.report("--by", "rank"), [*keys, "rank"]
    )
    read, expected = harness.report(path), result.report()
    assert figures(read, [*keys, "ranks"]) == figures(expected, [*keys, "ranks"])
    assert (read["processes"], read["ranks"]) == (3, 3)


@pytest.mark.parametrize("name", FORMS)
def test_the_laps_of_a_timeline_are_merged(act, name):
    output = act(NESTED, TIMELINE_PROFILE="on", XML_OUTPUT="on").output
    step = harness.rows_by_path(harness.report(output / name))["main/step"]
    assert (step["count"], step["sum"], step["min"], step["p99"]) == (2, 7, 2, 5)


@pytest.mark.parametrize("name", FORMS)
def test_labels_come_back(act, name):
    labels = ["", " ", " a ", "|_b", ">>> c", "|1>>> d", "NaN", '"-Infinity', "</e>&", "größe", "1"]
    result = act([lap(label, lap(label, 1)) for label in labels], XML_OUTPUT="on")
    assert_alike(harness.report(result.output / name), result.report(), ["path", "sum"])


def test_a_label_cannot_drive_the_terminal(saved):
    document = reference("wall.json")
    flat_rows(document)[0]["prefix"] = ">>> \x1b[2J"
    component(document)["properties"]["id"] = component(document)["unit_repr"] = "\x1b[2J"
    for form in ("text", "markdown", "csv", "folded", "xml", "hatchet", "cdash"):
        text = exported(form, saved(document))
        assert b"[2J" in text and b"\x1b" not in text


def test_units_that_3_3_does_not_state(saved):
    document = reference("wall.json")
    for row in flat_rows(document):
        row["entry"]["repr_data"] *= 1000
        row["stats"] |= {key: row["stats"][key] * 1000 for key in ("sum", "min", "max", "stddev")}
    assert_alike(harness.report(saved(document)), harness.report(REFERENCE / "wall.json"))


def test_the_rates_that_3_3_gets_wrong(act, saved):
    script = [lap("io", SECOND, "c1000000"), lap("io", SECOND, "c3000000")]
    document = act(script, COMPONENTS="written_char").json("written_char.json")
    [row] = flat_rows(document)
    row["entry"]["repr_data"]["value1"] *= 2e-9
    for key in ("sum", "min", "max", "mean", "stddev"):
        row["stats"][key]["value1"] *= 1e-9
    amount, rate = figures(harness.report(saved(document)), ["sum", "mean", "max"])
    assert amount == {"sum": 4, "mean": 2, "max": 3}
    assert rate == {"sum": 2, "mean": None, "max": None}


def test_a_component_that_is_not_known(saved, tmp_path):
    document = reference("peak_rss.json")
    component(document).update(properties={"id": "energy"}, type="joules", unit_repr="J")
    flat_rows(document)[2]["entry"]["repr_data"] = float("nan")
    flat_rows(document)[3]["stats"]["min"] = float("-inf")
    rows = harness.rows_by_path(harness.report(saved(document)), "energy")
    assert (rows["main"]["sum"], rows["main"]["unit"]) == (20.336, "J")
    assert (rows["main/step"]["sum"], rows["main/step/solve"]["min"]) == (None, None)
    harness.timemory("report", saved(document), "--write-files=again", cwd=tmp_path)
    assert "20.336" in (tmp_path / "again" / "joules.txt").read_text()


@pytest.mark.parametrize("name", FORMS)
def test_files_as_people_save_them(originals, saved, name):
    clean = originals[name]
    lines = clean if name.endswith("xml") else json.dumps(json.loads(clean), indent=4).encode()
    variants = {
        name: b"\xef\xbb\xbf" + lines,
        name.upper(): lines.replace(b"\n", b"\r\n"),
        f"{name}.txt": b"\n" * 1000 + lines.replace(b"\n", b" \n\n"),
    }
    expected = harness.report(saved(clean, name))
    for other_name, content in variants.items():
        assert harness.report(saved(content, other_name)) == expected
    assert "UTF-16" in refusal(saved(lines.decode().encode("utf-16"), name))


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("wall.json", lambda text: b"", "empty"),
        ("wall.json", lambda text: b"\xef\xbb\xbf \r\n", "empty"),
        ("wall.json", lambda text: b"// note\n" + text, "the JSON is damaged at line 1"),
        ("wall.json", lambda text: text[:1000], "the JSON is truncated at line 1"),
        ("wall.json", lambda text: text.replace(b"[{", b"[[", 1), "the JSON is damaged at line 1"),
        ("wall.json", lambda text: text[:900] + bytes(100) + text[1000:], "it has zero bytes"),
        ("wall.json", lambda text: text.replace(b'"laps":3', b'"lips":3'), "row 3 of wall_clock"),
        ("wall.json", lambda text: text.replace(b":18937277", b":-18937277"), "row 2 of wall"),
        ("wall.json", lambda text: text.replace(b'"depth":2', b'"depth":"2"'), "row 4 of wall"),
        ("wall.json", lambda text: b'{"name": "package"}', NO_ROWS),
        ("wall.json", lambda text: b'{"timemory": {"metadata": {}}}', NO_ROWS),
        ("wall.json", lambda text: b'{"a":' + b"[" * 100_000, "it nests more than 2040 deep"),
        ("wall.tree.json", lambda text: text.replace(b'"children":[]', b'"c":[]'), "row 2 of wall"),
        ("wall.xml", lambda text: text[:2000], "the XML is truncated or damaged at line"),
        ("wall.xml", lambda text: text.replace(b">3</laps", b">3x</laps"), "row 3 of wall_clock"),
        ("wall.xml", lambda text: b"<html><body/></html>", NO_ROWS),
        ("wall.xml", lambda text: b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "it has a DOCTYPE"),
        ("wall.xml", lambda text: b"<a>" * 100_000, "it nests more than 2040 deep"),
    ],
)
def test_a_bad_file_gets_one_message(originals, saved, name, change, cause):
    assert cause in refusal(saved(change(originals[name]), name))


def test_a_file_over_the_limit_is_not_read(originals, saved):
    path = saved(originals["wall.json"])
    with path.open("ab") as file:
        file.truncate(10**9 + 1)
    assert refusal(path).endswith("it is over the limit of 1000 MB")


def test_a_diff_is_no_run(originals, saved):
    assert "the difference of two runs" in refusal(saved(originals["wall.json"], "wall.diff.json"))


def test_a_bad_file_hides_no_other(originals, saved, tmp_path):
    bad = saved(originals["wall.tree.json"].replace(b'"task"', b"7"), "wall.tree.json")
    saved(originals["wall.json"])
    shutil.copy(REFERENCE / "peak_rss.json", tmp_path)
    done = harness.timemory("report", tmp_path, "--format", "json")
    [message] = done.stderr.decode().splitlines()
    assert (done.returncode, str(bad) in message) == (2, True)
    document = harness.strict_json(done.stdout)
    assert not document["complete"]
    assert document["rows"] == harness.report(*tmp_path.glob("*[ls].json"))["rows"]


def mangled(text, chance):
    """With one word changed, which keeps the syntax, or else with a few bytes."""
    words = list(re.finditer(rb'(?<=[:>\[])(-?[\d.]+|"[^"]*")|(?<=")\w+(?=":)', text))
    if chance.random() < 0.8:
        word = chance.choice(words)
        others = [
            b"0",
            b"-1",
            b"0.5",
            b"1e308",
            b"4294967296",
            b"1e19",
            b"NaN",
            b"[]",
            b"{}",
            b'""',
        ]
        other = chance.choice([*others, chance.choice(words)[0]])
        return text[: word.start()] + other + text[word.end() :]
    at = chance.randrange(len(text))
    return text[:at] + chance.randbytes(chance.randrange(3)) + text[at + chance.randrange(9) :]


@pytest.mark.single_threaded
@pytest.mark.parametrize("form", ["json", "text", "xml", "hatchet", "pprof"])
def test_random_damage_never_crashes(act, originals, tmp_path, form):
    components = "cpu_util,read_char,timestamp,network_stats,trip_count"
    output = act(NESTED, COMPONENTS=components).output
    texts = [*originals.values(), exported("xml", output), exported("hatchet", output)]
    chance = random.Random(form)
    for number in range(60):
        (tmp_path / f"{number}.bad").write_bytes(mangled(chance.choice(texts), chance))
    done = harness.timemory("report", "--format", form, *tmp_path.glob("*.bad"))
    named = [line.split(b": ")[1] for line in done.stderr.splitlines()]
    assert done.returncode == 2 and done.stdout
    assert len(set(named)) == len(named) and all(name.endswith(b".bad") for name in named)
