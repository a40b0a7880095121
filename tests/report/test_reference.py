"""Our files beside those that timemory 3.3 wrote for the same program."""

import harness
import pytest
from report.views import (
    REFERENCE,
    column,
    component,
    flat_rows,
    lap,
    reference,
    table_lines,
    thread,
    tree_nodes,
)

HEADINGS = 3  # the index of that line in a table


def replay(setup=18937277):
    """sample.c with the times of the reference run."""
    steps = [(30499258, 20188158), (50394417, 40134833), (70445238, 60175726)]
    workers = [(15115674, 15139849), (30150515, 30185611)]
    return lap(
        "main",
        420227,
        lap("setup@sample.c:35", setup),
        [lap("step", step - solve, lap("solve", solve)) for step, solve in steps],
        lap("parallel", [thread([lap("task", ns) for ns in laps]) for laps in workers], 62057859),
    )


def shape(value):
    """The keys in their order, and the type of everything else."""
    if isinstance(value, dict):
        return [(key, shape(item)) for key, item in value.items()]
    return [shape(item) for item in value] if isinstance(value, list) else type(value)


def header(document):
    data = component(document)
    return {key: data[key] for key in data if key not in ("description", "ranks", "graph", "mpi")}


@pytest.fixture
def sample(compiled, run):
    built = compiled(REFERENCE / "sample.c", (), tuple(harness.LINK_SHARED))
    return lambda **settings: run(built, env=settings)


@pytest.mark.parametrize("label", ["wall", "peak_rss"])
def test_sample_gives_the_rows_counts_and_keys_of_3_3(sample, label):
    result = sample()
    ours, theirs = result.json(f"{label}.json"), reference(f"{label}.json")
    assert shape(ours) == shape(theirs)
    assert header(ours) == header(theirs)

    def outline(document):
        return [(row["prefix"], row["depth"], row["entry"]["laps"]) for row in flat_rows(document)]

    assert outline(ours) == outline(theirs)

    ours, theirs = result.json(f"{label}.tree.json"), reference(f"{label}.tree.json")
    component(theirs)["mpi"] = component(theirs).pop("graph")  # which Hatchet needs for threads
    assert shape(ours) == shape(theirs)
    assert header(ours) == header(theirs)

    def nodes(document):
        return [
            (node["prefix"], node["depth"], node["tid"], node["inclusive"]["stats"]["count"])
            for node in tree_nodes(document)
        ]

    assert nodes(ours) == nodes(theirs)

    def text_cells(lines):
        return [[cell.strip() for cell in line.rsplit("|", 12)[:5]] for line in lines[5:-1]]

    theirs = (REFERENCE / f"{label}.txt").read_text().splitlines()
    assert text_cells(table_lines(result, label)) == text_cells(theirs)


def test_sample_lasts_at_least_as_long_as_it_sleeps(sample):
    result = sample()
    least = [0.21, 0, 0.15, 0.12, 0.06, 0.09]
    for total, naps in zip(column(result, "SUM"), least, strict=True):
        assert float(total) >= naps


def test_sample_per_thread(compiled, run):
    one_by_one = str(REFERENCE.parent / "programs/one_by_one.c")
    link = (one_by_one, "-Wl,--wrap=pthread_create,--wrap=nanosleep", *harness.LINK_SHARED)
    built = compiled(REFERENCE / "sample.c", (), link)
    ours = table_lines(run(built, env={"TIMEMORY_COLLAPSE_THREADS": "OFF"}))
    theirs = (REFERENCE / "wall.per-thread.txt").read_text().splitlines()
    end = theirs[HEADINGS].index("SUM") - 2
    assert [line[:end] for line in ours[HEADINGS:]] == [line[:end] for line in theirs[HEADINGS:]]


def test_the_same_times_give_the_same_table(act):
    result = act(replay())
    assert (result.output / "wall.txt").read_bytes() == (REFERENCE / "wall.txt").read_bytes()


def test_the_same_times_give_the_same_table_per_thread(act):
    ours = act(replay(setup=18437277), COLLAPSE_THREADS="off").output / "wall.txt"
    assert ours.read_bytes() == (REFERENCE / "wall.per-thread.txt").read_bytes()


def test_the_frame_around_a_wider_metric(act):
    ours = table_lines(act(replay(), COMPONENTS="peak_rss"), "peak_rss")
    assert ours[:5] == (REFERENCE / "peak_rss.txt").read_text().splitlines()[:5]


def test_the_same_times_give_the_same_flat_json(act):
    ours = flat_rows(act(replay()).json("wall.json"))
    for our, their in zip(ours, flat_rows(reference("wall.json")), strict=True):
        assert our["entry"] == their["entry"]
        assert our["stats"] == pytest.approx(their["stats"], rel=1e-11)


def test_the_same_times_give_the_same_tree_json(act):
    ours = tree_nodes(act(replay()).json("wall.tree.json"))
    for our, their in zip(ours, tree_nodes(reference("wall.tree.json")), strict=True):
        for part in "inclusive", "exclusive":
            entry, stats = their[part]["entry"], their[part]["stats"]
            # 3.3 counts the laps of only one thread here.
            assert our[part]["entry"] == {**entry, "laps": stats["count"]}
            for key in stats if part == "inclusive" else ("sum", "count", "sqr", "mean"):
                assert our[part]["stats"][key] == pytest.approx(stats[key], rel=1e-11)


def test_the_flamegraph_has_microseconds_and_bare_names(act):
    result = act(replay())
    ours, theirs = result.json("wall.flamegraph.json"), reference("wall.flamegraph.json")
    assert shape(ours) == shape(theirs)
    (pid,) = tree_nodes(result.json("wall.tree.json"))[0]["pid"]
    for our, their in zip(ours["traceEvents"], theirs["traceEvents"], strict=True):
        their.update(name=their["name"].strip(), dur=their["dur"] * 1000, ts=their["ts"] * 1000)
        assert our == pytest.approx({**their, "pid": pid})
