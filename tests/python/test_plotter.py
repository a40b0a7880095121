"""timemory-plotter."""

import os

import pytest
from python.package import MARKUP, in_this_process
from report.views import NESTED, REFERENCE, SECOND, lap

pytestmark = in_this_process
MODULE = "plotting"
WALL, PEAK = REFERENCE / "wall.json", REFERENCE / "peak_rss.json"


@pytest.fixture
def drawn(monkeypatch):
    """The figures, in place of their files."""
    figures = []
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda it, *_, **__: figures.append(it))
    return figures


def texts(labels):
    return [label.get_text().replace("\xa0", " ").rstrip() for label in labels]


def bars(figure):
    """The widths of each series, by label."""
    axes = figure.axes[0]
    widths = [[bar.get_width() for bar in series] for series in axes.containers]
    return dict(zip(texts(axes.get_yticklabels()), zip(*widths, strict=True), strict=True))


def test_a_bar_has_total_and_self(command, drawn, act):
    command("-f", act(NESTED).output / "wall.json", "-T")
    (figure,) = drawn
    assert bars(figure) == {"main": (8, 1), "└─step": (7, 6), "  └─io": (1, 1)}
    assert texts(figure.axes[0].texts) == ["8 s", "7 s", "1 s"]
    table = [line.split() for line in texts(figure.axes[0].child_axes[0].get_yticklabels())]
    assert table[0] == ["count", "self", "mean", "min", "max", "stddev"]
    assert " ".join(table[2]) == "2 6 s 3.5 s 2 s 5 s 2.12 s"


def test_the_files_of_3_3_with_options(command, drawn):
    words = ["-t", "Time", "Memory", "--min-percent", 30, "--log-x", "--font-size", 14]
    assert command("-f", WALL, PEAK, *words).out.split() == ["./wall.png", "./peak_rss.png"]
    assert [figure.get_suptitle() for figure in drawn] == ["Time", "Memory"]
    assert list(bars(drawn[0])) == ["main", "├─step", "│ └─solve", "└─parallel", "  └─task"]
    assert texts(drawn[1].axes[0].texts) == ["20.3 MB", "19.5 MB"]
    axes = drawn[0].axes[0]
    assert (axes.get_xscale(), axes.xaxis.label.get_size()) == ("log", 14)
    assert axes.get_xlabel() == "wall_clock, total (smaller regions left out: 1)"


def test_several_files_in_one_chart(command, drawn, act):
    act(lap("both", SECOND), lap("old", 4 * SECOND), OUTPUT_PATH="a")
    act(lap("both", 2 * SECOND, lap("new", SECOND)), OUTPUT_PATH="b")
    files = ["-f", "a/wall.json", "b/wall.json"]
    assert command(*files, "-c", "-t", "_before", "after").out == "./combined.png\n"
    assert bars(drawn[0]) == {"both": (1, 3), "└─new": (0, 1), "old": (4, 0)}
    assert texts(drawn[0].legends[0].texts) == [" _before", "after"]
    assert command(*files, "--plot-max", "worst").out == "./worst.png\n"
    assert bars(drawn[1]) == {"both": (3, 2), "└─new": (1, 1), "old": (4, 4)}
    assert command(*files).out.split() == ["./wall.png", "./wall-2.png"]


def test_each_metric_gets_a_chart(command, drawn, act):
    act(NESTED, COMPONENTS="cpu_util,current_peak_rss,timestamp", TIMELINE_PROFILE="on")
    assert command("out", "--log-x").out.split() == [
        "./out.cpu_util.png",
        "./out.current_peak_rss.start_peak_rss.png",
        "./out.current_peak_rss.stop_peak_rss.png",
    ]
    act(NESTED, COMPONENTS="read_char")
    assert command("out/read_char.json").out.split() == [
        "./read_char.png",
        "./read_char.read_rate.png",
    ]
    assert [figure.axes[0].get_xlabel().split()[-1] for figure in drawn[:2]] == ["overall", "mean"]


def test_a_large_profile_shows_its_largest_regions(command, drawn, act):
    act(lap("main", [lap(f"part {n}", n * SECOND) for n in range(200)]), "v300", SECOND)
    command("out")
    assert list(bars(drawn[0])) == ["main", *(f"├─part {n}" for n in range(151, 199)), "└─part 199"]


def test_images_with_any_labels(command, act, tmp_path):
    image = pytest.importorskip("PIL.Image")
    act([lap(label, SECOND) for label in [*MARKUP, "long" * 1000, ""]])
    words = ["-t", MARKUP[0], "-o", "a/b", "--img-size", 900, 500, "--img-dpi", 72, "-e", "-T"]
    printed = command("out", *words, "--img-type", "JPEG")
    assert printed == (
        '<DartMeasurementFile name="out.jpeg" type="image/jpeg">'
        f"{tmp_path}/a/b/out.jpeg</DartMeasurementFile>\n",
        "",
    )
    with image.open("a/b/out.jpeg") as picture:
        assert (picture.format, picture.size) == ("JPEG", (900, 500))
    command("out", "--img-type", "svg")
    assert "<img" not in (tmp_path / "out.svg").read_text().replace("<!-- <img", "")


def test_display(command, drawn, monkeypatch):
    pyplot = pytest.importorskip("matplotlib.pyplot")
    pyplot.switch_backend("agg")
    assert "--display needs a screen" in command(WALL, "-d", status=2).err
    shown = []
    monkeypatch.setattr("timemory.plotting.__main__._has_screen", lambda: True)
    monkeypatch.setattr(pyplot, "show", lambda: shown.extend(pyplot.get_fignums()))
    command(WALL, PEAK, "-d")
    assert len(shown) == 2


def test_a_bad_file_does_not_keep_the_others_out(command, drawn):
    printed = command("-f", "absent.json", REFERENCE / "wall.txt", WALL, status=2)
    assert printed.err.startswith("timemory-plotter: absent.json: No such file or directory\n")
    assert (len(printed.err.splitlines()), len(drawn)) == (2, 1)
    assert not command("-f", "absent.json", WALL, "--exit-on-failure", status=2).out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name a file"),
        ([WALL, "-t", "a", "b"], "one for each file"),
        ([WALL, "--img-dpi", "0"], "not between"),
        ([WALL, "--min-percent", "nan"], "not between"),
        ([WALL, "--img-type", "doc"], "invalid choice"),
        ([WALL, "-c", "--plot-max"], "not allowed with"),
        ([WALL, "-o", os.devnull], os.devnull),
    ],
)
def test_bad_usage(command, words, message):
    assert message in command(*words, status=2).err


def test_without_matplotlib(each_python):
    each_python.write("raise ModuleNotFoundError(name=__name__)", "matplotlib.py")
    assert each_python.launch("-m", "timemory.plotting", WALL, status=2).stderr == (
        "timemory-plotter: this needs matplotlib; install it with: pip install 'matplotlib>=3.7'\n"
    )
