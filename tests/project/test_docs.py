"""Runs the examples in the README and in docs/, and follows their links.

A `c` or `cpp` block with a main function, or a `fortran` block with a program, is compiled and run.
An `sh` block runs in a folder where ./heat has run once. `console` blocks build or install the
project, which the Makefile and test_package.py do, and `text` blocks are sample output.
The tutorial's blocks build on each other, and run as one script.
"""

import os
import re
import subprocess

import harness
import pytest
from parallel.mpis import OPEN_MPI, needs

PAGES = [harness.REPOSITORY / "README.md", *sorted(harness.REPOSITORY.glob("docs/*.md"))]
TUTORIAL = harness.REPOSITORY / "docs" / "tutorial.md"


def blocks_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def blocks(language, containing=""):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        if page != TUTORIAL
        for number, text in enumerate(blocks_of(page, language))
        if containing in text
    ]


@pytest.mark.parametrize("text", blocks("c", "int main("))
def test_c_example(tmp_path, run, text):
    (tmp_path / "example.c").write_text(text)
    done = run(harness.compile_program(tmp_path / "example.c", tmp_path / "example"))
    assert "timemory: traces measure" in done.stderr or done.stderr == ""
    assert done.report()["rows"]


@pytest.mark.unsanitized("it is slow to compile, and tests/cxx covers the headers")
@pytest.mark.parametrize("text", blocks("cpp", "int main("))
def test_cxx_example(tmp_path, run, text):
    (tmp_path / "example.cpp").write_text(text)
    flags = ["-std=c++14", "-O0"]
    done = run(harness.compile_program(tmp_path / "example.cpp", tmp_path / "example", flags))
    assert done.stderr == ""
    assert done.report()["rows"]


@harness.needs_fortran
@pytest.mark.parametrize("text", blocks("fortran", "end program"))
def test_fortran_example(tmp_path, run, text):
    (tmp_path / "example.f90").write_text(text)
    done = run(harness.compile_program(tmp_path / "example.f90", tmp_path / "example"))
    assert done.stderr == ""
    assert done.counts()


@pytest.fixture(scope="module")
def after_heat(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shell")
    (folder / "heat").symlink_to(harness.BUILD / "bin" / "heat")
    harness.run_program(folder, "./heat", env={"TIMEMORY_OUTPUT_PATH": None})
    return folder


@pytest.mark.unsanitized("the solver is slow there, and has a test of its own")
@pytest.mark.parametrize("text", blocks("sh"))
def test_shell_example(after_heat, tmp_path, text):
    subprocess.run(["cp", "-a", f"{after_heat}/.", tmp_path], check=True)
    settings = harness.environment({"PATH": f"{harness.COMMAND.parent}:{os.environ['PATH']}"})
    done = subprocess.run(["bash", "-ec", text], cwd=tmp_path, env=settings, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.unsanitized("it compiles as a user does, without the sanitizer's flags")
@needs(OPEN_MPI)
def test_tutorial(tmp_path):
    for source in blocks_of(TUTORIAL, "c"):
        (tmp_path / source.split()[1]).write_text(source)  # its first comment names it
    (tmp_path / "timemory.pc").write_text(
        "Name: timemory\nDescription: the build under test\nVersion: 3.3\n"
        f"Cflags: -I{harness.INCLUDE}\nLibs: {' '.join(harness.LINK_SHARED)}\n"
    )
    script = "".join(blocks_of(TUTORIAL, "sh")).replace("mpicc ", "mpicc.openmpi ")
    script = script.replace("mpirun ", " ".join(OPEN_MPI.launcher) + " ")
    env = {
        "PATH": f"{harness.COMMAND.parent}:{os.environ['PATH']}",
        "PKG_CONFIG_PATH": tmp_path,
        "TIMEMORY_OUTPUT_PATH": None,
    }
    shown = OPEN_MPI.launch(tmp_path, "bash", "-ec", script, env=env).stdout

    assert harness.rows_by_path(harness.report(tmp_path / "timemory-sort-output"), "sampled_cpu")
    marked = harness.report(tmp_path / "timemory-sum-output")
    assert harness.rows_by_path(marked, "peak_rss")["step/solve"]["count"] == 50
    killed = harness.rows_by_path(harness.report(tmp_path / "timemory-job-output"))
    assert killed["step/refine"]["open"] == 1 and killed["step"]["count"] >= 42 + 41
    assert "(rank 1) did not finish" in shown
    assert re.search(r"^Base +5 runs in base.*^New +5 runs in new", shown, re.M | re.S)


def anchors(page):
    """Those that GitHub gives its headings."""
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (name, anchor)


def test_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
