"""`--format html`, as Chromium shows it. A console message or a request fails any test."""

import json
import os
import re
import shutil
import signal
from collections import Counter

import harness
import pytest
from parallel.mpis import OPEN_MPI, PROGRAMS, under
from playwright.sync_api import expect, sync_playwright
from report.views import NESTED, REFERENCE, SECOND, lap, thread

in_browser = pytest.mark.unsanitized("the first test writes the same pages")

OFFLINE = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-background-networking"]
TREE = lap(
    "main",
    lap("small", SECOND),
    lap("solve", SECOND, lap("Multiply", 5 * SECOND), lap("add", SECOND), lap("add", SECOND)),
    lap("output", 2 * SECOND),
)
UNEVEN = lap("main", SECOND, [thread(lap("task", share * SECOND)) for share in (1, 2, 6)])
RAW_PER_UNIT = {"sec": 1e9, "MB": 1e6, "%": 1e-2, "MB/sec": 1e-3}
SHOWN_UNITS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "%": 1, "": 1}
SHOWN_UNITS |= {"B": 1e-6, "KB": 1e-3, "MB": 1, "GB": 1e3}
SHARED_KEYS = "count open threads sum self slowest mean min max stddev p50 p90 p99".split()
# A label, and how the page spells it.
HOSTILE = [
    (b"</script><script>document.title='owned'</script>", None),
    (b"<!--<script>", None),
    (b"<img src=x onerror=\"document.title='owned'\">", None),
    (b"=1+1 &amp; \"'\\", None),
    (b"__proto__", None),
    ("größe \U0001d11e".encode(), None),
    (b"\x1b[2J\ttwo\nlines", r"\x1b[2J\ttwo\nlines"),
    ("\u202eright\u2028".encode(), r"\u202eright\u2028"),
    (b"cut \xe2\x82", "cut \ufffd\ufffd"),
    (b"x" * 100_000, "x" * 2000 + "…"),
]


def write_page(path, *options):
    done = harness.timemory("report", "--format", "html", path, *options)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def embedded(text):
    """The page's labels, and its metrics by name."""
    metrics = re.findall(r'data-metric="([^"]*)">([^<]*)</script>', text)
    run = json.loads(re.search(r'id="run">([^<]*)</script>', text)[1])
    return run["labels"], {name: harness.strict_json(data.encode()) for name, data in metrics}


def by_metric(document):
    metrics = {}
    for row in document["rows"]:
        value = row.get("value", row["component"])
        name = row["component"] + ("" if value == row["component"] else f".{value}")
        metrics.setdefault(name, []).append(row)
    return metrics


def assert_same_figures(path, *options):
    labels, metrics = embedded(write_page(path, *options))
    expected = by_metric(harness.report(path, *options))
    assert list(metrics) == list(expected)
    for name, rows in expected.items():
        metric = metrics[name]
        assert [labels[number] for number in metric["label"][1:]] == [r["path"][-1] for r in rows]
        assert metric["level"][1:] == [len(row["path"]) for row in rows]
        scale = 1 if metric["quantity"] == "plain" else RAW_PER_UNIT[rows[0]["unit"]]
        for key in SHARED_KEYS:
            factor = 1 if key in ("count", "open", "threads") else scale
            figures = [row[key] and pytest.approx(row[key] * factor, rel=1e-6) for row in rows]
            assert metric[key][1:] == figures, (name, key)
        for bins, count in zip(metric.get("bins", []), metric["count"], strict=False):
            assert not bins or sum(bins) == count
    return metrics


def number(text):
    """A figure as shown, in the units of the JSON form."""
    figure, unit = re.fullmatch(r"(?:≥ )?(-?[\d.,e+-]+) ?(\S*?)(?:/s)?", text).groups()
    return float(figure.replace(",", "")) * SHOWN_UNITS[unit]


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("it needs chromium")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=OFFLINE
        )
        yield launched.new_context(
            offline=True, reduced_motion="reduce", viewport={"width": 1300, "height": 1400}
        )
        launched.close()


@pytest.fixture
def show(browser, tmp_path):
    """show(path, option...) opens the report."""
    page, file, complaints = browser.new_page(), tmp_path / "report.html", []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.stack))
    page.on("request", lambda sent: sent.url == file.as_uri() or complaints.append(sent.url))

    def open_report(path, *options):
        file.write_text(write_page(path, *options))
        page.goto(file.as_uri())
        return page

    yield open_report
    page.close()
    assert complaints == []


@pytest.fixture
def play(program, run):
    return lambda *arguments, **options: run(program("pages.c"), *arguments, **options)


@pytest.fixture
def varied(program, run):
    components = "wall_clock,cpu_util,current_peak_rss,read_char,trip_count,timestamp"
    heap = [] if harness.SANITIZER else ["--malloc", "--sample=1000"]
    options = ["run", "-o", "out", "-c", components, "--interval", "0.01", *heap, "--"]
    return run(harness.COMMAND, *options, program("pages.c"), "varied").output


def names(page):
    return page.locator("#table .label").all_text_contents()


def selected(page):
    return page.text_content("#details h2")


def details(page):
    cells = "cells => cells.map(cell => [cell.dataset.key, cell.lastChild.textContent])"
    return dict(page.locator("#details dl > div").evaluate_all(cells))


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def frame_at(page, fraction, level):
    """Points at the flame graph, and gives the frame's label."""
    box = page.locator("#flame canvas").bounding_box()
    page.mouse.move(box["x"] + fraction * box["width"], box["y"] + 24 * level + 12)
    return page.text_content("#tooltip b") if page.is_visible("#tooltip") else None


def colours(page, selector):
    """How many pixels of a canvas have each opaque colour."""
    read = """canvas => {
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        const counts = {};
        const { buffer } = copy.getImageData(0, 0, canvas.width, canvas.height).data;
        for (const pixel of new Uint32Array(buffer))
            if (pixel >>> 24 === 255) counts[pixel] = (counts[pixel] ?? 0) + 1;
        return counts;
    }"""
    return Counter(page.locator(selector).first.evaluate(read))


def readouts(page, card, count):
    """Reads the selected row's cells from left to right."""
    page.focus(f"{card} .chart")
    texts = []
    for key in ["Home", *["ArrowRight"] * (count - 1)]:
        press(page, key)
        texts.append(page.text_content(f"{card} .readout"))
    return texts


def test_the_page_holds_the_figures_of_the_json_form(varied, act):
    metrics = assert_same_figures(varied)
    assert {"amount", "ratio", "level", "tally", "instant"} <= {m["kind"] for m in metrics.values()}
    assert_same_figures(varied, "--from", "0.01", "--component", "cpu_util,wall_clock")
    assert_same_figures(REFERENCE / "wall.tree.json")
    uneven = act(UNEVEN, OUTPUT_PATH="uneven").output
    (heat,) = assert_same_figures(uneven)["wall_clock"]["heatMaps"]
    assert heat["columns"] == [f"thread {index}" for index in range(4)]
    assert heat["cells"] == [[None, SECOND, 2 * SECOND, 6 * SECOND], [SECOND, None, None, None]]


def test_options_choose_rows_or_are_refused(act):
    output = act(TREE).output
    text = write_page(output, "--match", "add", "--component", "wall_clock")
    assert embedded(text)[0][1:] == ["main", "solve", "add"]
    assert_same_figures(output, "--sort", "total", "--min-percent", "10")
    refused = harness.timemory("report", "--format", "html", "--by", "thread", output)
    assert refused.returncode == 2 and b"cannot go with --by" in refused.stderr


@pytest.mark.unsanitized("it starts 300 processes")
def test_a_column_for_several_processes_has_their_largest(play):
    output = play("forks", 300, env={"TIMEMORY_COMPONENTS": "trip_count"}).output
    (heat,) = embedded(write_page(output))[1]["trip_count"]["heatMaps"]
    assert (heat["over"], heat["perColumn"]) == ("processes", 2)
    laps = {row["pid"]: row["sum"] for row in harness.report(output, "--by", "process")["rows"]}
    ends = [[laps.get(int(pid), 0) for pid in re.findall(r"\d+", name)] for name in heat["columns"]]
    assert [cell or 0 for cell in heat["cells"][0]] == [max(pair) for pair in ends]
    assert max(map(max, ends)) == 300


@in_browser
def test_shown_figures_agree_with_the_json_form(varied, show):
    page, expected = show(varied), by_metric(harness.report(varied))
    assert page.locator("#component option").all_text_contents() == list(expected)
    assert expected["memory_allocations.change"][-1]["sum"] < 0 and "sampled_cpu" in expected
    meanings = {"total": "sum", "overall": "sum", **{key: key for key in SHARED_KEYS}}
    for name, rows in expected.items():
        page.select_option("#component", name)
        if name == "timestamp":
            continue
        label = "release" if name == "memory_allocations.change" else "allocate"
        (row,) = [row for row in rows if row["path"] == ["main", label]]
        page.fill("#search", label)
        page.locator(f"#table .label[title={label}]").dispatch_event("click")
        shown = {key: text for key, text in details(page).items() if key in meanings}
        assert len(shown) >= 4
        for key, text in shown.items():
            coarsest = 0.06 if "%" in text else 0.6e-6 if "B" in text else 0.6e-9
            figure = row[meanings[key]]
            assert number(text) == pytest.approx(figure, 0.006, coarsest), (name, key)


@in_browser
def test_the_heading_and_the_table_say_what_the_text_says(act, show):
    output = act(NESTED).output
    page = show(output)
    text = harness.timemory("report", output, env={"COLUMNS": 500}).stdout.decode()
    lines = [" ".join(line.strip("-│├└─ ").split()) for line in text.splitlines()]
    paragraphs = page.locator("#facts p, #findings p").all_text_contents()
    assert len(paragraphs) >= 5 and set(paragraphs) <= set(lines)
    row = page.locator("#table [data-row='2'] [role=gridcell]").all_text_contents()
    assert row == ["step", "2", "7.00 s", "87.5%", "6.00 s", "3.50 s", "2.00 s", "5.00 s"]
    assert "step 2 7.00 s 6.00 s 87.5% 2.00 s 5.00 s" in lines
    assert not any(map(page.is_visible, ["#heat", "#history", "#warnings", "#unfinished"]))


@in_browser
def test_the_table_folds_sorts_and_searches_by_keyboard(act, show):
    page = show(act(TREE).output)
    recorded = ["main", "small", "solve", "Multiply", "add", "output"]
    assert (names(page), selected(page)) == (recorded, "Multiply")
    press(page, "r", "ArrowLeft", "ArrowLeft")
    assert (names(page), selected(page)) == (["main", "small", "solve", "output"], "solve")
    press(page, "ArrowRight", "ArrowRight", "ArrowDown")
    active = page.get_attribute("[role=treegrid]", "aria-activedescendant")
    assert (names(page), page.text_content(f"#{active} .label")) == (recorded, "add")

    press(page, "Tab", "Enter")
    assert names(page) == ["main", "output", "small", "solve", "add", "Multiply"]
    press(page, "Tab", "Tab", "Enter")
    assert names(page) == ["main", "solve", "Multiply", "add", "output", "small"]
    assert page.text_content("[aria-sort=descending]") == "total"
    press(page, "Enter")
    assert names(page) == ["main", "small", "output", "solve", "add", "Multiply"]
    press(page, "Enter", "/", "m", "u", "Enter")
    assert (names(page), selected(page)) == (["main", "solve", "Multiply"], "Multiply")
    assert page.text_content("#matches") == "1 match"
    press(page, "Escape")
    assert names(page) == recorded
    page.get_by_role("button", name="List").press("Enter")
    page.get_by_role("button", name="self").press("Enter")
    assert names(page) == ["Multiply", "add", "output", "small", "solve", "main"]
    press(page, "?")
    assert page.is_visible("#keys")
    press(page, "Escape")
    assert not page.is_visible("#keys")


@in_browser
def test_the_flame_graph_zooms(act, show):
    page = show(act(TREE).output)
    places = [0.05, 0.5, 0.75, 0.9]
    assert [frame_at(page, x, 2) for x in places] == ["small", "solve", "solve", "output"]
    assert [frame_at(page, x, 3) for x in [0.05, 0.5, 0.6, 0.9]] == [None, "Multiply", "add", None]
    areas = [pixels for _, pixels in colours(page, "#flame canvas").most_common(3)]
    assert areas[2] == pytest.approx(areas[0] * 8 / 11, rel=0.05)

    frame_at(page, 0.5, 2)
    page.mouse.down()
    page.mouse.up()
    assert selected(page) == "solve"
    assert [frame_at(page, x, 3) for x in places] == ["Multiply", "Multiply", "add", None]
    press(page, "ArrowDown", "ArrowRight", "Enter")
    assert (selected(page), frame_at(page, 0.05, 3)) == ("add", "add")
    assert page.text_content("#announcement") == "add: 2.00 s · 18.2% · self 2.00 s · 2 laps"
    press(page, "Escape")
    assert frame_at(page, 0.06, 2) == "small"


@in_browser
def test_the_histogram_counts_every_lap(act, show):
    page = show(act([lap("step", 1000)] * 7, [lap("step", 100_000)] * 2).output)
    assert page.text_content("#histogram figcaption") == "Histogram of 9 laps, log scale"
    assert max(colours(page, "#histogram canvas").values()) > 1000
    page.press("#histogram canvas", "Home")
    assert page.text_content("#histogram figcaption") == "7 laps from 1.00 µs to 1.78 µs"
    press(page, "End")
    assert page.text_content("#histogram figcaption") == "2 laps from 56.2 µs to 100 µs"


@in_browser
def test_the_heat_map_of_threads(act, show):
    page = show(act(UNEVEN).output)
    cells = ["did not run it", "1.00 s", "2.00 s", "6.00 s"]
    assert readouts(page, "#heat", 4) == [f"task: thread {i}: {c}" for i, c in enumerate(cells)]
    drawn = colours(page, "#heat .selected canvas")
    assert sum(pixels > 1000 for pixels in drawn.values()) == 3
    press(page, "ArrowUp")
    assert selected(page) == "main"


@in_browser
@under(OPEN_MPI)
def test_the_heat_map_of_ranks_and_of_their_summary(mpi, compiled, tmp_path, show):
    ranks = mpi.build(compiled, PROGRAMS / "ranks.c")
    steps = ["+main", "uneven", "-main", "MPI_Finalize"]
    done = mpi.run(tmp_path, 3, ranks, *steps)
    page = show(done.output, "--depth", "1")
    totals = [row["sum"] for row in done.report("--by", "rank")["rows"] if row["path"] == ["main"]]
    cells = [text.split(": ") for text in readouts(page, "#heat", 3)]
    assert [cell[1] for cell in cells] == ["rank 0", "rank 1", "rank 2"]
    assert [number(cell[2]) for cell in cells] == pytest.approx(totals, rel=0.006)

    done = mpi.run(tmp_path, 3, ranks, *steps, env={"TIMEMORY_RANK_DETAIL": 2})
    page, spread = show(done.output, "--depth", "1"), done.rows()["main"]["ranks"]
    cells = [number(text.split(": ")[2]) for text in readouts(page, "#heat", 3)]
    assert cells == pytest.approx([spread[key] for key in ("min", "mean", "max")], rel=0.006)
    assert "only a summary" in page.text_content("#heat .note")
    assert details(page)["rankMax"].endswith(f"#{spread['slowest_rank']}")


@in_browser
def test_the_history_has_each_interval(play, show):
    done = play("slowing", env={"TIMEMORY_INTERVAL": 0.03})
    page, series = show(done.output), done.rows()["step"]["series"]
    text = harness.timemory("report", done.output, env={"COLUMNS": 500}).stdout.decode()
    for change in re.findall(r"^! step (.*)", text, re.M):
        assert page.text_content("#history .readout") == f"step: {change}".replace(" us", " µs")
    cells = readouts(page, "#history", len(series["count"]))
    assert [int(re.search(r"(\d+) lap", cell)[1]) for cell in cells] == series["count"]
    totals = [number(cell.split("total ")[1]) for cell in cells]
    assert totals == pytest.approx(series["sum"], rel=0.006)
    assert max(colours(page, "#history canvas").values()) > 500


@in_browser
def test_what_is_incomplete_says_so(play, program, run, show):
    page = show(play("killed", status=-signal.SIGKILL).output)
    assert "did not finish" in page.text_content("#warnings")
    assert re.search(r"thread 0 .* main\n.* </pre><b>&amp;\n", page.text_content("#unfinished"))
    assert page.locator("#table .tag").all_text_contents() == ["open", "open"]
    press(page, "r", "Home")
    assert "1 lap has not ended" in page.text_content("#details .caveats")
    assert details(page)["total"].startswith("≥ ") and details(page)["mean"] == "–"

    link = ["-ltimemory-compiler-instrument", *harness.LINK_SHARED]
    page = show(run(program("pages.c", ["-finstrument-functions"], link), "hot").output)
    assert page.locator("#table .tag").all_text_contents() == ["off"]
    assert "switched off" in page.text_content("#warnings")


@in_browser
def test_labels_stay_text(act, show):
    laps = [lap(os.fsdecode(label), SECOND, thread(lap("task", 1))) for label, _ in HOSTILE]
    page = show(act(laps).output)
    spelt = [shown or label.decode() for label, shown in HOSTILE]
    page.get_by_role("button", name="Collapse all").click()
    assert names(page) == spelt
    assert frame_at(page, 0.25, 1) == spelt[2]
    assert spelt[0][:40] in page.text_content("#findings")
    assert spelt[0] in page.text_content("#facts") and spelt[0] in page.text_content("#heat")
    assert page.title() == "script - timemory"
    assert (page.locator("script").count(), page.locator("img").count()) == (3, 0)


@in_browser
def test_the_deepest_and_a_wide_tree(act, play, show):
    page = show(act("v65535", SECOND).output)
    assert page.text_content("#details .path").startswith("in 65,530 more")
    assert page.locator("#table .depth").last.text_content() == "[65534]"
    press(page, "f", "Enter")
    assert frame_at(page, 0.5, 13) == "level"
    assert page.evaluate("document.querySelector('#flame .scroller').scrollTop") > 65000 * 24

    page = show(play("wide", 20_000, env={"TIMEMORY_OUTPUT_PATH": "wide"}).output)
    press(page, "r", "End")
    assert names(page)[-1] == "row 19999" and len(names(page)) < 40
    page.locator("#table .scroller").evaluate("box => box.scrollTop = 26 * 5000")
    expect(page.locator("#table .label").first).to_have_text("row 5000")
    page.fill("#search", "ROW 1234")
    assert page.text_content("#matches") == "11 matches"


@in_browser
def test_themes_narrow_screens_and_no_regions(act, show):
    page = show(act(UNEVEN).output)
    background = "getComputedStyle(document.body).backgroundColor"
    light, frames = page.evaluate(background), colours(page, "#flame canvas").most_common(1)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("#theme")).to_have_text("Light")
    assert page.evaluate(background) != light
    assert colours(page, "#flame canvas").most_common(1) != frames
    press(page, "t")
    assert page.evaluate(background) == light

    page.set_viewport_size({"width": 360, "height": 700})
    expect(page.locator("[role=columnheader]")).to_have_text(["region", "slowest"])
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page = show(act(TREE).output, "--match", "nothing")
    assert (names(page), page.is_visible("#details")) == ([], False)
    press(page, "r", "ArrowDown", "ArrowLeft", "Enter", "f", "ArrowDown", "ArrowRight", "Enter")
    assert show(act(OUTPUT_PATH="empty").output).is_visible("#no-regions")
