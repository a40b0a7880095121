"""The SVG, and the section of the HTML report."""

import itertools
import math
import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from report.test_html import HOSTILE, browser, in_browser, show, write_page  # noqa: F401
from report.views import SECOND, lap, thread
from roofline.scripts import kernel, work

SVG = "{http://www.w3.org/2000/svg}"
MIXED = lap(
    "step",
    kernel("triad", 2, 1.5, 18),
    kernel("product", 4, 40, 2),
    kernel("cached", 1, 8, 80),
    kernel("copy", 1, 0, 5),
    kernel("spin", 1, 4, 0),
    lap("team", thread(kernel("each", 1, 4, 4)), kernel("each", 1, 4, 4)),
)


def test_points_lie_where_the_axes_say(draw, tmp_path):
    draw(kernel("a", 1, 1, 10), kernel("b", 2, 20, 2))
    picture = ElementTree.parse(tmp_path / "roofline.svg")
    texts = [(each.get("class"), each.text, each.attrib) for each in picture.iter(f"{SVG}text")]
    across = {text: float(at["x"]) for kind, text, at in texts if kind == "small middle"}
    up = {text: float(at["y"]) - 4 for kind, text, at in texts if kind == "small end"}
    points = {
        group[0].text[0]: (float(group[1].get("cx")), float(group[1].get("cy")))
        for group in picture.iterfind(f".//{SVG}g[@data-point]")
    }
    assert math.dist(points["a"], (across["0.1"], up["1"])) < 0.2
    assert math.dist(points["b"], (across["10"], up["10"])) < 0.2
    assert {text for kind, text, _ in texts if "legend" in kind} == {
        *("L1 200 GB/s", "L2 100 GB/s", "L3 50.0 GB/s", "DRAM 10.0 GB/s"),
        *("fp32 80.0 GFLOP/s", "fp64 40.0 GFLOP/s"),
    }


def test_a_leader_passes_through_no_other_point(draw, tmp_path):
    script = [kernel("the slower triad", 2, 1, 12), kernel("the faster triad", 1.5, 1, 12)]
    draw(script, options=["-P", 960, 600, 62])
    picture = ElementTree.parse(tmp_path / "roofline.svg")
    dots = picture.iterfind(f".//{SVG}g[@data-point]/{SVG}circle")
    points = [(float(dot.get("cx")), float(dot.get("cy"))) for dot in dots]
    assert len(picture.findall(f".//{SVG}text[@class='name']")) > 0
    for leader in picture.iterfind(f".//{SVG}path[@class='leader']"):
        ends = [float(each) for each in re.findall(r"[\d.]+", leader.get("d"))]
        start, end = ends[:2], ends[2:]
        detours = [math.dist(start, at) + math.dist(at, end) for at in points]
        assert sum(each < math.dist(start, end) + 0.5 for each in detours) == 1


def test_labels_stay_text_and_extremes_stay_numbers(draw, tmp_path):
    labels = [label for label, _ in HOSTILE] + ["\ufffe\uffff".encode()]
    script = [[b"+" + label, SECOND, work(1e9, 1e9), b"-" + label] for label in labels]
    extremes = [lap("huge", 1, work(1e30, 1e-300)), lap("tiny", SECOND, work(1e-300, 1e30))]
    drawn = draw(script, extremes, options=["-T", "<script>&"])
    picture = ElementTree.parse(tmp_path / "roofline.svg")
    tags = {each.tag.removeprefix(SVG) for each in picture.iter()}
    assert tags == {"svg", "style", "rect", "text", "g", "path", "circle", "title"}
    assert picture.find(f"{SVG}text").text == "<script>&"
    attributes = " ".join(value for each in picture.iter() for value in each.attrib.values())
    assert "nan" not in attributes and "inf" not in attributes
    assert "\x1b" not in drawn.text and len(drawn.regions) == len(labels) + 2


@in_browser
def test_labels_do_not_collide_in_either_theme(draw, browser, tmp_path):  # noqa: F811
    draw([kernel(f"WIDE kernel {n}", 1 + n / 50, 2 + n % 3, 4) for n in range(12)], MIXED)
    page = browser.new_page()
    page.goto((tmp_path / "roofline.svg").as_uri())
    boxes = page.evaluate(
        """[...document.querySelectorAll("text:not([transform]), .point")]
            .map(each => [each.tagName, each.getBoundingClientRect().toJSON()])"""
    )
    assert page.locator("text.name").count() >= 16
    for (first, a), (second, b) in itertools.combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        up = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        assert "text" not in (first, second) or min(across, up) < 2, (a, b)
    expect(page.locator("svg > .card")).to_have_css("fill", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("svg > .card")).to_have_css("fill", "rgb(24, 28, 37)")
    page.close()


@in_browser
def test_the_section_follows_the_selection_the_search_and_the_theme(draw, show, tmp_path):  # noqa: F811
    hostile = HOSTILE[0][0].decode()
    drawn = draw(MIXED, kernel(hostile, 1, 1, 1))
    page = show(tmp_path / "out")
    rows = page.locator("#roofline tbody tr")
    expect(rows.locator(".label")).to_have_text(
        [each["path"][-1] for each in drawn.data["regions"]]
    )
    expect(rows.nth(3)).to_contain_text("8.0x above: fits L2")
    expect(page.locator("#roofline .panel")).to_have_count(2)

    page.locator("#roofline .point", has_text="triad").click()
    expect(page.locator("#details h2")).to_have_text("triad")
    expect(page.locator("#roofline tr.selected .label")).to_have_text("triad")
    rows.last.press("Enter")
    expect(page.locator("#details h2")).to_have_text(hostile)

    page.locator("#theme").click()
    expect(page.locator("#roofline text.name").first).to_have_css("fill", "rgb(230, 233, 240)")
    page.locator("#search").fill("PROD")
    expect(page.locator("#roofline .point:not(.dimmed)")).to_have_count(1)


@pytest.mark.parametrize("option", ["--match=triad", "--under=team", "--depth=1"])
def test_a_part_of_the_run_has_no_section(draw, tmp_path, option):
    draw(MIXED)
    assert '<section id="roofline"' in write_page(tmp_path / "out")
    assert '<section id="roofline"' not in write_page(tmp_path / "out", option)
