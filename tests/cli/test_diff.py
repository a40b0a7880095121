"""`timemory diff`, on runs whose times are exact. test_verdict.c has its error rates."""

import math
import os
import statistics
import subprocess
import xml.etree.ElementTree as ElementTree

import harness
import pytest
from cli.reports import profiles, refusal
from pytest import approx

JITTER = [1, 1.01, 0.99, 1.005]
REBUILT = ["-Wl,--build-id=0x0123456789abcdef"]


@pytest.fixture
def side(script):
    """side("name", a=100, b=50) leaves runs with these regions, of about so many milliseconds."""

    def runs(into, jitter=JITTER, flags=(), **regions):
        for factor in jitter:
            words = [(f"+{name}", ms * factor, f"-{name}") for name, ms in regions.items()]
            out = script([word for region in words for word in region], into, flags)
        return out

    return runs


def diff(*arguments, status):
    done = harness.timemory("diff", *arguments, env={"COLUMNS": 1000})
    assert done.returncode == status, (done.stdout.decode(), done.stderr.decode())
    return done.stdout.decode()


def verdict(*arguments, status):
    document = harness.strict_json(diff(*arguments, "--format", "json", status=status).encode())
    return document, {"/".join(row["path"]): row for row in document["rows"]}


def test_the_files_ending_is_the_default_format(side, tmp_path):
    runs, file = side("runs", jitter=[1], a=100), tmp_path / "comment.md"
    for options, form in ([], "markdown"), (["--format", "text"], "text"):
        diff(runs, runs, *options, "-o", file, status=3)
        assert file.read_text() == diff(runs, runs, "--format", form, status=3)


def test_each_region_gets_its_status(side):
    base = side("base", slower=100, faster=100, same=100, slightly=100, tiny=1, removed=5)
    new = side("new", slower=120, faster=80, same=100, slightly=104, tiny=1.9, added=5)
    document, rows = verdict(base, new, status=1)
    assert document["verdict"] == "regression"
    assert {path: row["status"] for path, row in rows.items()} == {
        "slower": "worse",
        "faster": "better",
        "same": "unchanged",
        "slightly": "unchanged",
        "tiny": "unchanged",
        "removed": "removed",
        "added": "added",
    }
    assert rows["slower"]["low_percent"] < rows["slower"]["change_percent"] == approx(20, 1e-4)
    shown = diff(base, new, status=1)
    assert "Regression: 1 region is slower." in shown
    assert all(run in shown for run in document["base"]["runs"] + document["new"]["runs"])

    diff(base, new, "--threshold", "25", status=0)
    diff(base, new, "--absolute", "0.025", status=0)
    diff(base, new, "--match", "^(same|faster)$", status=0)
    _, rows = verdict(base, new, "--absolute", "0", "--threshold", "3", status=1)
    assert rows["tiny"]["status"] == rows["slightly"]["status"] == "worse"


def test_one_region_has_students_interval(side):
    _, rows = verdict(side("base", a=100), side("new", a=110), status=1)
    # 3.707 is the t of 99 %, with 6 degrees of freedom.
    margin = 3.707 * statistics.stdev(map(math.log, JITTER)) * math.sqrt(2 / 4)
    assert 1 + rows["a"]["low_percent"] / 100 == approx(1.1 * math.exp(-margin), 1e-4)
    assert 1 + rows["a"]["high_percent"] / 100 == approx(1.1 * math.exp(margin), 1e-4)


def test_too_few_runs_are_inconclusive(side):
    base, new = side("base", a=100), side("new", [1], a=200)
    assert "0 more runs of the base and 2 more of the new" in diff(base, new, status=3)
    document, rows = verdict(base, new, status=3)
    assert (document["new"]["more_runs"], rows["a"]["status"]) == (2, "uncertain")
    diff(base, base, "--last", "1", status=3)


def test_noise_is_inconclusive_until_the_runs_are_added(side):
    noisy = [1, 1.06, 0.94]
    base, new = side("base", noisy, a=100), side("new", noisy, a=100)
    assert "too noisy to detect a change of 20%" in diff(base, new, status=3)
    more = verdict(base, new, status=3)[0]["base"]["more_runs"]
    assert 1 <= more <= 4
    for name in ("base", "new"):
        side(name, (noisy * 2)[:more], a=100)
    diff(base, new, status=0)


@pytest.mark.parametrize("small", [4, 20])
def test_a_small_region_that_became_large_and_erratic_is_no_pass(side, small):
    base = side("base", JITTER[:3], a=small, b=1000)
    for erratic in (100, 1000, 20000):
        new = side("new", [1], a=erratic, b=1000)
    assert "too noisy" in diff(base, new, status=3)


def test_a_folder_gives_the_runs_of_its_newest_build(side, script):
    base = side("base", a=100)
    side("new", a=300)
    new = side("new", JITTER[:3], REBUILT, a=100)
    script("+a 1 -a kill", "new", REBUILT)
    shown = diff(base, new, status=0)
    assert "3 runs in" in shown and "left out 4 of another program" in shown
    assert "left out 1 unfinished" in shown
    script("+a 1 -a kill", "new")
    diff(base, new, status=1)


def test_a_folder_gives_the_runs_of_its_newest_rank_count(job):
    job("+a 200 -a", "+a 200 -a", "+a 200 -a")
    for _ in range(3):
        out = job("+a 50 -a", "+a 100 -a")
    document, rows = verdict(out, out, status=0)
    assert (document["new"]["left_out"], rows["a"]["new"]) == (1, approx(0.1))


def test_a_build_that_only_crashed_is_no_pass(side, script):
    base, new = side("base", a=100), side("new", a=100)
    script("+a 1 -a kill", "new", REBUILT)
    assert "no run of the newest build has finished" in refusal("diff", base, new)


def test_runs_can_be_named(side):
    runs = sorted((side("out", JITTER, a=100) / "runs").glob("2*"))
    side("out", JITTER, a=150)
    later = sorted(set(runs[0].parent.glob("2*")) - set(runs))
    assert verdict(*runs, "--vs", *later, status=1)[1]["a"]["change_percent"] == approx(50, 1e-4)


def test_last_takes_the_newest_runs_of_several_paths(side):
    older, newer = side("older", [1], a=100), side("newer", [1], a=200)
    _, rows = verdict(newer, older, "--vs", older, newer, "--last", "1", status=3)
    assert (rows["a"]["base"], rows["a"]["new"]) == (approx(0.2), approx(0.2))


def test_a_folder_of_output_folders(side, tmp_path):
    for number, factor in enumerate(JITTER):
        side(f"kept/{number}", [factor], a=100)
    (tmp_path / "kept/notes.json").write_text("{}")
    assert len(verdict(tmp_path / "kept", tmp_path / "kept", status=0)[0]["new"]["runs"]) == 4


def test_3_3_files_are_runs(side):
    base, new = side("base", [1], a=100), side("new", [1], a=150)
    _, rows = verdict(base / "wall.json", new / "wall.tree.json", status=3)
    assert rows["a"]["change_percent"] == approx(50)


def test_the_slowest_thread_counts(script):
    for into, times in [("base", (50, 50)), ("new", (80, 20))] * 3:
        out = script("{{ +w {} -w }} {{ +w {} -w }}".format(*times), into)
    assert verdict(out.parent / "base", out, status=1)[1]["w"]["change_percent"] == approx(60)


def test_the_slowest_thread_counts_in_timeline_mode(script):
    words = "{ +w 10 -w +w 90 -w } { +w 90 -w +w 20 -w }"
    out = script(words, env={"TIMEMORY_TIMELINE_PROFILE": "on"})
    assert verdict(out, out, status=3)[1]["w"]["new"] == approx(0.11)


def test_only_one_amount_is_compared(script):
    out = script("+a 1 -a", env={"TIMEMORY_COMPONENTS": "wall_clock,trip_count,timestamp"})
    for several in ("all", "wall_clock,trip_count", "wall_clock;trip_count"):
        assert "one component at a time" in refusal("diff", out, out, "--component", several)
    assert "time of day" in refusal("diff", out, out, "--component", "timestamp")
    assert "trip_count over all threads" in diff(out, out, "--component", "trip_count", status=3)


def test_another_component(script):
    for into, laps in [("base", 10), ("new", 12)] * 3:
        out = script("+a -a " * laps, into, env={"TIMEMORY_COMPONENTS": "trip_count"})
    document, rows = verdict(out.parent / "base", out, "--component", "trip_count", status=1)
    assert (document["component"], rows["a"]["base"], rows["a"]["new"]) == (
        "trip_count",
        approx(10),
        approx(12),
    )
    assert "no regions that measured wall_clock" in refusal("diff", out, out)


def test_a_throttled_function_is_folded_on_both_sides(side, script):
    throttled = harness.REPOSITORY / "tests/profile/fixtures/v1-switched-off"
    whole = script("+work 1 +tiny 5 +slow 2 -slow -tiny +slow 3 -slow -work")
    _, rows = verdict(whole, throttled, status=3)
    assert (list(rows), rows["work/slow"]["base"]) == (["work", "work/slow"], approx(0.005))


@pytest.mark.unsanitized("the command preloads the library")
def test_a_program_without_regions_is_compared_whole(launch):
    for into, seconds in [("base", 0.01), ("new", 0.05)]:
        out = launch("--", "sleep", seconds, env={"TIMEMORY_OUTPUT_PATH": into}).output
    assert verdict(out.parent / "base", out, status=3)[1]["(whole program)"]["new"] >= 0.05


@pytest.mark.unsanitized("the command preloads the library")
def test_runs_that_failed_are_counted(launch):
    base = launch("--", "true", env={"TIMEMORY_OUTPUT_PATH": "base"}).output
    new = launch("--", "false", env={"TIMEMORY_OUTPUT_PATH": "new"}, status=1).output
    document, _ = verdict(base, new, status=3)
    assert (document["base"]["failed"], document["new"]["failed"]) == (0, 1)
    assert diff(base, new, status=3).count("1 of those runs had an exit status other than 0") == 1


def test_nothing_in_common_is_no_pass(side):
    assert "no region in common" in diff(side("base", a=100), side("new", b=100), status=3)


def test_a_bad_file_is_named_and_the_rest_compared(side):
    base, new = side("base", a=100), side("new", a=150)
    os.truncate(profiles(base)[1], 200)
    done = harness.timemory("diff", base, new)
    (line,) = done.stderr.decode().splitlines()
    assert done.returncode == 2 and str(profiles(base)[1]) in line and "truncated" in line
    assert b"Regression" in done.stdout


@pytest.mark.parametrize(
    "arguments", [[], ["a"], ["a", "b", "c"], ["--vs", "a"], ["a", "b", "--vs"], ["--vs", "a", "b"]]
)
def test_two_sides_are_needed(arguments):
    assert "name two sides" in refusal("diff", *arguments)


def test_labels_stay_text_in_every_format(side):
    label = "</svg><b>|=1+1;\x1b[31m`"
    base, new = side("base", **{label: 100, "same": 50}), side("new", **{label: 150, "same": 50})
    assert verdict(base, new, status=1)[1][label]["status"] == "worse"
    written = {
        form: diff(base, new, "--format", form, status=1)
        for form in ("text", "markdown", "svg", "html", "folded")
    }
    assert not any("\x1b" in output for output in written.values())
    assert written["html"].count("</svg>") == 1

    page = subprocess.run(
        ["cmark-gfm", "--unsafe", "-e", "table"],
        input=written["markdown"],
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    cells = [cell.text for cell in ElementTree.fromstring(f"<p>{page}</p>").iter("td")]
    assert len(cells) == 14 and cells[0].startswith("</svg><b>|=1+1;")

    stacks = [line.rsplit(" ", 2) for line in written["folded"].splitlines()]
    assert [(";" in stack, int(new) / int(base)) for stack, base, new in stacks] == [
        (False, approx(1.5)),
        (False, 1),
    ]


def test_the_flame_graph_has_the_new_widths_and_colours_the_changes(side):
    base, new = side("base", up=100, down=100, same=50), side("new", up=200, down=50, same=50)
    graph = ElementTree.fromstring(diff(base, new, "--format", "svg", status=1))
    frames = {
        frame.find("{*}title").text.partition(":")[0]: frame.find("{*}rect").attrib
        for frame in graph.iterfind("{*}g")
    }
    assert [float(frame["width"]) for frame in frames.values()] == [800, 200, 200]
    assert frames["up"]["fill"].startswith("hsl(4,85%")
    assert frames["down"]["fill"].startswith("hsl(212,85%")
    assert ",0%," in frames["same"]["fill"]
