"""`timemory report --scaling`."""

import csv
import io

import harness
import pytest
from cli.reports import refusal, text
from pytest import approx


def team(threads, work):
    return "+serial 10 -serial +team " + f"{{ +work {work} -work }} " * threads + "-team"


@pytest.fixture
def out(script):
    """One of the runs with 2 threads was disturbed."""
    for threads, work in [(4, 40), (1, 120), (2, 60), (2, 500), (2, 60)]:
        out = script(team(threads, work))
    return out


def test_speed_up_and_efficiency_of_each_region(out):
    document = harness.report(out, "--scaling")
    assert [(size["size"], size["runs"]) for size in document["sizes"]] == [(1, 1), (2, 3), (4, 1)]
    rows = {row["path"][-1]: row for row in document["rows"]}
    assert rows["work"]["total"] == approx([0.12, 0.06, 0.04])
    assert rows["work"]["speedup"] == approx([1, 2, 3])
    assert rows["work"]["efficiency"] == approx([1, 1, 0.75])
    assert rows["serial"]["efficiency"] == approx([1, 0.5, 0.25])

    table = csv.DictReader(io.StringIO(text(out, "--scaling", "--format", "csv")))
    assert [float(row["speedup"]) for row in table if row["region"] == "work"] == approx([1, 2, 3])
    (line,) = [line for line in text(out, "--scaling", columns=200).splitlines() if "work" in line]
    assert line.split()[-4:] == ["40.0", "ms", "3.00", "75.0%"]


def test_timeline_mode_has_the_same_sizes_and_totals(script):
    for threads, work in [(1, 120), (2, 60)]:
        out = script(team(threads, work), env={"TIMEMORY_TIMELINE_PROFILE": "on"})
    assert harness.report(out, "--scaling")["rows"][-1]["speedup"] == approx([1, 2])


@pytest.mark.unsanitized("the command preloads the library")
def test_a_size_counts_threads_that_the_component_missed(compiled, launch):
    heat = compiled(harness.REPOSITORY / "examples" / "heat.c", (), (*harness.LINK_SHARED, "-lm"))
    for threads in (1, 3):
        out = launch("--io", "--", heat, 64, threads).output
    document = harness.report(out, "--scaling", "--component", "file_io")
    assert [size["size"] for size in document["sizes"]] == [1, 3]


def test_several_components_are_refused(script):
    for threads in (1, 2):
        out = script(team(threads, 5), env={"TIMEMORY_COMPONENTS": "wall_clock,trip_count"})
    assert "one component at a time" in refusal("report", out, "--scaling", "--component", "all")


def test_ranks_are_a_size(job):
    job("+a 90 -a")
    (row,) = harness.report(job("+a 30 -a", "+a 45 -a", "+a 20 -a"), "--scaling")["rows"]
    assert (row["speedup"], row["efficiency"]) == (approx([1, 2]), approx([1, 2 / 3]))


def test_a_killed_run_is_left_out(out, script):
    script(team(8, 1) + " kill")
    done = harness.timemory("report", out, "--scaling", "--format", "json")
    assert done.returncode == 0 and b"did not finish" in done.stderr
    assert len(harness.strict_json(done.stdout)["sizes"]) == 3


@pytest.mark.unsanitized("the command preloads the library")
def test_labels_give_sizes_and_several_folders_add_up(script):
    outs = [
        script(
            f"+a {time} -a", f"on-{size}", before=[harness.COMMAND, "run", "--label", size, "--"]
        )
        for size, time in [(64, 25), (16, 80)]
    ]
    (row,) = harness.report(*outs, "--scaling")["rows"]
    assert (row["speedup"], row["efficiency"]) == (approx([1, 3.2]), approx([1, 0.8]))


def test_one_size_is_refused_with_the_remedy(script):
    assert "--label" in refusal("report", script(team(2, 1)), "--scaling")
