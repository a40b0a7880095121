"""Runs the examples in the README and in docs/, and follows their links.

A `c` or `cpp` block with a main function, or a `fortran` block with a program, is compiled and run.
An `sh` block runs in a folder where ./heat has run once. `console` blocks build or install the
project, which the Makefile and test_package.py do, and `text` blocks are sample output.
"""

import os
import re
import subprocess

import harness
import pytest

PAGES = [harness.REPOSITORY / "README.md", *sorted(harness.REPOSITORY.glob("docs/*.md"))]


def blocks(language, containing=""):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
        )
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
