"""timemory-analyze."""

import html
import re
import shutil
import subprocess

import pytest
from python.package import MARKUP, in_this_process
from report.views import NESTED, REFERENCE, SECOND, THREADED, lap, run_ranks

pytestmark = in_this_process
MODULE = "analyze"
WALL = REFERENCE / "wall.tree.json"
SPELT_OUT = sorted(label.replace("\x1b", r"\x1b").replace("\n", r"\n") for label in MARKUP)


@pytest.fixture
def table(command):
    """Each region's first figure, or with `columns` its first few."""

    def read(*words, columns=1):
        lines = [
            re.split(" {2,}", line) for line in command(*words, "-f", "table").out.splitlines()
        ]
        return {region: " ".join(figures[:columns]) for region, *figures in lines[1:]}

    return read


def test_tree_and_flamegraph(command, act):
    act(NESTED)
    assert command("out/wall.tree.json").out == (
        "sum.wall_clock (inc) [sec]\n8.000000 main\n└─ 7.000000 step\n   └─ 1.000000 io\n"
    )
    assert command("-f", "flamegraph", "out").out.splitlines() == [
        f"main {SECOND}", f"main;step {6 * SECOND}", f"main;step;io {SECOND}"
    ]  # fmt: skip


def test_every_format_of_the_files_of_3_3(command, tmp_path):
    formats = "dot flamegraph tree table markdown html".split()
    written = command(REFERENCE, "-f", *formats, "-o", "a/b").out.split()
    assert written == [f"a/b.{end}" for end in "dot folded tree.txt table.txt md html".split()]
    assert all("solve" in (tmp_path / name).read_text() for name in written)
    assert command(WALL, REFERENCE / "peak_rss.json", "-o", "c").out.split() == [
        "c-wall.tree.txt", "c-peak_rss.tree.txt"
    ]  # fmt: skip
    assert command(WALL, "-o", "d/", "-e").out == (
        '<DartMeasurementFile name="wall.tree.txt" type="file">'
        f"{tmp_path}/d/wall.tree.txt</DartMeasurementFile>\n"
    )


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["-m", "sum"], {"main": "1", "main/step": "6", "main/step/io": "1"}),
        (["-m", "max", "-s", "ascending"], {"main/step/io": "1", "main/step": "5", "main": "8"}),
        (["-m", "count", "-s"], {"main/step": "2", "main": "1", "main/step/io": "1"}),
        (["-m", "sum.trip_count.inc", "--search", "te"], {"step": "2"}),
        (["-m", "mean.wall_clock (inc)", "--match", "s"], {"step": "3.5"}),
        (["--select", "trip_count", "--match", "i"], {"io": "1"}),
        (["--field", "path", "--search", "n/s"], {"step": "7", "step/io": "1"}),
        (["--expression", "x > 7.5 || x>0 && x<=1"], {"main": "8", "main/io": "1"}),
    ],
)
def test_metrics_and_filters(table, act, words, expected):
    act(NESTED, COMPONENTS="wall_clock,trip_count")
    assert list(table("out", *words).items()) == list(expected.items())


def test_modes(table, command, act):
    act(lap("main", lap("both", 3 * SECOND), lap("old", SECOND)), OUTPUT_PATH="a")
    act(lap("main", lap("both", SECOND), lap("new", 2 * SECOND)), OUTPUT_PATH="b")

    def joined(mode, columns=1):
        return list(table("a", "b", "-M", mode, columns=columns).values())

    assert list(table("a", "b", "-M", "add")) == ["main", "main/both", "main/new", "main/old"]
    assert joined("add", 3) == ["7 0 2", "4 4 2", "2 2 1", "1 1 1"]
    assert joined("subtract", 3) == ["1 0 0", "2 2 0", "-2 -2 -1", "1 1 1"]
    assert joined("unify", 2) == ["4 3", "3 1", "0 2", "1 0"]
    assert table("a", "b", "-M", "group") == {"both": "4", "main": "7", "new": "2", "old": "1"}
    assert r"new\n-2 sec" in command("a", "b", "-M", "subtract", "-f", "dot").out
    unified = command("a", "b", "a", "-M", "unify", "-f", "tree", "flamegraph").out
    assert "3.000000 1.000000 both" in unified and "sum.wall_clock#3;main;old 1" in unified
    assert not command("a", "absent", "-M", "add", status=2).out


def test_groups_and_merged_siblings(table, act):
    inner = lap("f@a.c:1", SECOND, lap("[g][b.py:2]", SECOND))
    act(lap("f@a.c:1", inner), lap("h", lap("[g][b.py:2]", 3 * SECOND)))
    assert table("out", "-g", columns=3) == {
        "[g][b.py:2]": "4 4 2",
        "f@a.c:1": "2 1 2",
        "h": "3 0 1",
    }
    assert table("out", "-g", "--field", "file") == {"<unknown>": "3", "a.c": "2", "b.py": "4"}
    assert table("out", "--search", "g", "-m", "max", columns=4) == {"[g][b.py:2]": "- 4 4 2"}


def test_threads_and_ranks(table, command, act):
    run_ranks(act, THREADED, lap("main", SECOND))
    assert table("out") == {"main": "6", "main/task": "3"}
    assert table("out", "--per-rank", "--search", "main") == {
        "rank 0: main": "5",
        "rank 1: main": "1",
    }
    assert table("out", "--per-thread", "--search", "task") == {
        "rank 0, thread 1: task": "1", "rank 0, thread 2: task": "2"
    }  # fmt: skip
    printed = command("out", "--per-thread", "-f", "flamegraph", "dot", "tree").out
    assert f"rank 0, thread_2;main;task {2 * SECOND}" in printed
    assert 'label="rank 1, thread 0"' in printed


@pytest.mark.filterwarnings("ignore:::pydot.dot_parser")
def test_labels_stay_text(command, act):
    act([lap(label, SECOND) for label in MARKUP])

    def cells(page):
        return sorted(html.unescape(cell) for cell in re.findall(r"<tr>\s*<td[^>]*>([^<]*)<", page))

    assert cells(command("out", "-f", "html").out) == SPELT_OUT
    assert all(label in command("out", "-f", "tree").out for label in SPELT_OUT)
    stacks = command("out", "-f", "flamegraph").out.splitlines()
    assert len(stacks) == len(MARKUP) and f"a:b_7 {SECOND}" in stacks
    graph = pytest.importorskip("pydot").graph_from_dot_data(command("out", "-f", "dot").out)[0]
    labels = [node.get_label()[1:-8] for node in graph.get_nodes() if node.get_label()]
    assert sorted(html.unescape(re.sub(r"\\(.)", r"\1", each)) for each in labels) == SPELT_OUT
    if not shutil.which("cmark-gfm"):
        pytest.skip("it needs cmark-gfm")
    markdown = command("out", "-f", "markdown").out
    page = subprocess.check_output(["cmark-gfm", "-e", "table"], input=markdown, text=True)
    assert cells(page) == SPELT_OUT


def test_a_tree_that_is_too_deep(command, act):
    act("v1100", SECOND)
    assert "too deep for Hatchet" in command("out", status=2).err
    assert command("out", "-g").out.endswith("1.000000 level\n")


def test_a_bad_file_does_not_keep_the_others_out(command):
    printed = command("absent", WALL, status=2)
    assert printed.err == "timemory-analyze: absent: No such file or directory\n"
    assert "solve" in printed.out
    assert not command("absent", WALL, "--exit-on-failure", status=2).out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name a path"),
        (["-f", "png", WALL], "no format 'png'"),
        ([WALL, "-f", "dot", "png"], "no format 'png'"),
        ([WALL, "-M", "subtract"], "two paths"),
        ([WALL, "-e"], "give -o"),
        ([WALL, "-m", "sum.peak_rss"], "one of wall_clock"),
        ([WALL, "--select", "peak_rss"], "peak_rss"),
        ([WALL, "--search", "("], "unterminated"),
        ([WALL, "--search", "nothing"], "no region passes"),
        ([WALL, "--expression", "exit()"], "invalid condition"),
        ([WALL, "--per-thread"], "add them up"),
        ([WALL, "-o", "/dev/null/x"], "/dev/null"),
    ],
)
def test_bad_usage(command, words, message):
    assert message in command(*words, status=2).err


def test_without_hatchet(each_python):
    each_python.write("raise ModuleNotFoundError(name=__name__)", "hatchet.py")
    assert each_python.launch("-m", "timemory.analyze", WALL, status=2).stderr == (
        "timemory-analyze: this needs hatchet; install it with: "
        "pip install llnl-hatchet 'pandas<4'\n"
    )
