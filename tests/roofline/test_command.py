"""Options, files, and what is kept with a run."""

import shutil
import struct
import subprocess

import harness
import pytest
from report.views import lap
from roofline.scripts import MACHINE, kernel, peak, write_roofs

TRIAD = kernel("triad", 1, 1, 5)
needs_converter = pytest.mark.skipif(not shutil.which("rsvg-convert"), reason="needs librsvg2-bin")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name either a program"),
        ("out -- true", "name either a program"),
        ("-ai x", "go together"),
        ("-t cpu_rofline -- true", "did you mean 'cpu_roofline'"),
        ("-b l4 -- true", "unknown level"),
        ("-n 0 -- true", "whole number"),
        ("-P 800 600", "three numbers"),
        ("--format bmp -- true", "unknown format"),
        ("-r ai out", "need a program"),
        ("-iP 489.6 -- true", "gpu_roofline_inst"),
        ("-t gpu_roofline_inst -tb 1 2 3 -- true", "--inst_peak"),
        ("-o ert -- true", "would replace"),
        ("/bin/true", "put '--' before it"),
        ("-o plots/ -- true", "--output-dir takes a folder"),
        ("--roofs . -- true", "it is a folder"),
        ("--roofs absent.json -- true", "absent.json: "),
    ],
)
def test_bad_usage(roofline, tmp_path, arguments, message):
    assert message in roofline(*arguments.split(), status=2).stderr
    assert not (tmp_path / "roofline.svg").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"threads": 0}, "lacks its device or threads"),
        ({"flops": {"fp64": -1}}, "impossible rate"),
        ({"flops": {"fp32": 1e9}}, "lack a peak for fp64"),
        ({"bandwidth": "none"}, "lack a bandwidth for dram"),
    ],
)
def test_bad_roofs(draw, tmp_path, change, message):
    write_roofs(tmp_path / "ert.json", [{**MACHINE[0], **change}])
    assert message in draw(TRIAD, status=2).stderr


def test_disturbed_roofs_stay_marked(draw, roofline, tmp_path):
    write_roofs(tmp_path / "ert.json", [{**MACHINE[0], "disturbed": True}])
    draw(TRIAD)
    drawn = roofline("out", roofs=None)
    assert "! The roofs of 1 thread were measured on a busy machine" in drawn.text
    assert drawn.data["roofs"][0]["disturbed"]
    assert "on a busy machine" in (tmp_path / "roofline.svg").read_text()


def test_a_program_without_work_is_told_how_to_declare_it(draw):
    assert "call timemory_declare_work" in draw(lap("idle", 1), status=2).stderr


def test_the_programs_failure_is_the_commands(draw, roofline):
    assert draw(TRIAD, "x7", status=7).text == ""
    assert list(draw(TRIAD, "x7", options=["-k", "-p"], status=7).regions) == ["triad"]
    roofline("--", "./absent", status=127)
    place = {"OMPI_COMM_WORLD_RANK": 0, "OMPI_COMM_WORLD_SIZE": 2}
    assert "put the launcher after" in draw(TRIAD, env=place, status=2).stderr


def test_roofs_and_choices_stay_with_their_run(draw, roofline, tmp_path):
    first = draw(TRIAD, options=["-b", "l3"]).data
    assert first["regions"][0]["fraction"] == 0.1
    write_roofs(tmp_path / "ert.json", [peak(1, 40, 20)])
    assert roofline("-b", "dram", "out").of("triad", "fraction") == [0.25]
    assert roofline("out", roofs=None).data == first

    (kept,) = tmp_path.glob("out/runs/*/roofs.json")
    kept.write_text("{")
    report = harness.timemory("report", "--format", "html", tmp_path / "out")
    assert report.returncode == 0 and b"roofs.json: " in report.stderr
    draw(TRIAD, roofs="ert.json")
    assert harness.timemory("runs", tmp_path / "out", "--keep", "1").returncode == 0
    assert not kept.parent.exists()


@pytest.mark.unsanitized("the kernels are slow there, and tests/ert has them")
def test_the_example_under_measured_roofs(roofline, tmp_path):
    example = harness.BUILD / "bin" / "roofline"
    drawn = roofline("--declared", "--time", 0.1, "--", example, 1, 0.01, roofs=None)
    assert "measuring the roofs of 1 thread" in drawn.stderr
    assert drawn.of("STREAM triad", "bound", "intensity") == ["memory", pytest.approx(1 / 12)]
    assert drawn.of("blocked product", "operations") == [2 * 768**3]
    roofs = drawn.data["roofs"]
    assert roofs[0]["bandwidth"][-1]["patterns"]["triad"] > 0
    again = roofline("out", roofs=None)
    assert "measuring" not in again.stderr and again.data["roofs"] == roofs


@needs_converter
def test_pictures_and_their_names(draw, roofline, tmp_path):
    options = ["-D", "plots", "-o", "mine", "-P", 640, 480, 80, "-e"]
    drawn = draw(TRIAD, options=options, form=None)
    png = tmp_path / "plots" / "mine.png"
    assert struct.unpack(">4s12xII", png.read_bytes()[:24]) == (b"\x89PNG", 640, 480)
    assert f'<DartMeasurementFile name="mine" type="image/png">{png}</' in drawn.text
    roofline("-o", "paper.pdf", "out", form=None)
    assert (tmp_path / "paper.pdf").read_bytes().startswith(b"%PDF")


def test_a_folder_that_cannot_be_written_is_refused_before_the_run(draw, tmp_path):
    (tmp_path / "taken").touch()
    assert "cannot write" in draw(TRIAD, options=["-D", "taken/plots"], status=2).stderr
    assert not (tmp_path / "out").exists()


def test_without_the_converter_only_an_explicit_png_fails(draw, roofline, tmp_path):
    bare = {"PATH": tmp_path}
    assert "librsvg2-bin" in draw(TRIAD, form="png", env=bare, status=2).stderr
    assert not (tmp_path / "out").exists()
    assert "a PNG needs rsvg-convert" in draw(TRIAD, form=None, env=bare).stderr

    (tmp_path / "xdg-open").write_text('#!/bin/sh\necho "shown $1"\n')
    (tmp_path / "xdg-open").chmod(0o755)
    assert f"shown {tmp_path}/roofline.svg" in roofline("-d", "out", env=bare).text


def test_long_tables_keep_the_longest_regions_and_fit(draw, roofline):
    script = lap("all", [kernel(f"k{n} " + "long " * 20, n, 1, 1) for n in range(1, 51)])
    drawn = draw(script, env={"COLUMNS": 60})
    assert "11 shorter regions" in drawn.text and "k11 " not in drawn.text
    assert max(map(len, drawn.text.splitlines())) <= 60 and len(drawn.regions) == 51
    assert "k1 " in roofline("-v", "out").text


def test_the_name_of_3_3():
    link = harness.COMMAND.with_name("timemory-roofline")
    done = subprocess.run([link, "-h"], capture_output=True, env=harness.environment({}))
    assert done.stdout == harness.timemory("roofline", "--help").stdout != b""
