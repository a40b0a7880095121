"""Hatchet loads the tree JSON."""

import re

import harness
import pytest
from report.views import BUILT_IN, NESTED, THREADED

pytestmark = [
    pytest.mark.unsanitized("this is about Hatchet; test_json.py covers the writer"),
    pytest.mark.filterwarnings(
        "ignore:The 'future.infer_string' option", "ignore:The inplace keyword"
    ),
]
EVERYTHING = ",".join(BUILT_IN)


@pytest.fixture
def load():
    hatchet = pytest.importorskip("hatchet")
    return lambda path, **options: hatchet.GraphFrame.from_timemory(str(path), **options)


@pytest.fixture
def object_strings():
    """Hatchet fills the gaps between threads with 0, which the text columns of pandas 3 refuse."""
    with pytest.importorskip("pandas").option_context("future.infer_string", False):
        yield


def values(frame, metric):
    """The rows that were measured. Hatchet fills the gaps between threads with 0."""
    data = frame.dataframe[frame.dataframe[metric] != 0]
    return sorted(zip(data["name"], data[metric], strict=True))


def test_one_file(act, load):
    frame = load(act(NESTED).output / "wall.tree.json")
    assert frame.default_metric == "sum.wall_clock"
    assert values(frame, "sum.wall_clock (inc)") == [("io", 1), ("main", 8), ("step", 7)]
    assert values(frame, "sum.wall_clock") == [("io", 1), ("main", 1), ("step", 6)]
    assert values(frame, "count") == [("io", 1), ("main", 1), ("step", 2)]
    (root,) = frame.graph.roots
    assert [node.frame["name"] for node in root.traverse()] == ["main", "step", "io"]


def test_a_folder_with_every_component(act, load):
    output = act(NESTED, COMPONENTS=EVERYTHING).output
    frame = load(output)
    assert values(frame, "sum.wall_clock (inc)") == [("io", 1), ("main", 8), ("step", 7)]
    assert values(frame, "sum.trip_count (inc)") == [("io", 1), ("main", 1), ("step", 2)]
    named = {
        "sum.rx-bytes",
        "sum.tx-dropped",
        "mean.read-rate",
        "max.stop-peak-rss",
        "sum.cpu_util",
    }
    assert named <= set(frame.exc_metrics)
    for label in BUILT_IN.values():
        assert set(load(output / f"{label}.tree.json").dataframe["name"]) == {"main", "step", "io"}


@pytest.mark.parametrize("name", ["wall.tree.json", ""])
@pytest.mark.parametrize(
    ("collapse", "per_thread", "tasks"),
    [("on", False, [3]), ("off", False, [1, 2]), ("off", True, [1, 2])],
)
def test_threads(act, load, object_strings, name, collapse, per_thread, tasks):
    output = act(THREADED, COMPONENTS=EVERYTHING, COLLAPSE_THREADS=collapse).output
    frame = load(output / name, per_thread=per_thread)
    assert frame.dataframe.index.names == ["node", "rank", "thread"]
    assert values(frame, "sum.wall_clock (inc)") == [("main", 5), *(("task", t) for t in tasks)]


def test_the_example_in_the_manual(act, load, tmp_path, monkeypatch, capsys):
    manual = (harness.REPOSITORY / "docs" / "output.md").read_text()
    act(THREADED, OUTPUT_PATH="timemory-heat-output")
    monkeypatch.chdir(tmp_path)
    with pytest.importorskip("pandas").option_context("future.infer_string", True):
        exec(re.search(r"```python\n(.*?)```", manual, re.S)[1], {})
    assert re.search(r"task +3\.0", capsys.readouterr().out)
