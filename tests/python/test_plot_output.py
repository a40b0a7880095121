"""TIMEMORY_PLOT_OUTPUT."""

import os
import shutil
import signal

import harness
import pytest
from report.views import NESTED

ON = {"TIMEMORY_PLOT_OUTPUT": "on"}
UNNOTICED = "0 signals, wait gives -1, not charged"
needs_real_python = pytest.mark.unsanitized("the plotter is started without the sanitizer")


@pytest.fixture
def stand_in(tmp_path):
    """stand_in(script) gives the settings with which that script is the interpreter."""

    def write(script='shift 4; echo "$@" >> plotted'):
        path = tmp_path / "my python; $0"
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return {**ON, "TIMEMORY_PYTHON_EXE": path}

    return write


@needs_real_python
def test_a_c_program_gets_its_plots_and_notices_nothing(python, program, run, tmp_path):
    (tmp_path / "json.py").write_text("raise SystemExit('imported from the working directory')")
    settings = {
        "TIMEMORY_PYTHON_EXE": python.interpreter.executable,
        "TIMEMORY_COMPONENTS": "wall_clock,peak_rss",
        "TIMEMORY_OUTPUT_PATH": "-my out",
        "TIMEMORY_RUN_ID": "one",
    }
    (tmp_path / "-my out").mkdir()
    (tmp_path / "-my out/wall.png").symlink_to("../behind-a-link.png")
    result = run(program("plot_host.c"), env=python.interpreter.environment(ON | settings))
    assert (result.stdout, result.stderr) == (UNNOTICED, "")
    assert sorted(path.name for path in tmp_path.rglob("*.png")) == ["peak_rss.png", "wall.png"]
    assert (result.output / "wall.png").read_bytes().startswith(b"\x89PNG")
    assert len(list(tmp_path.rglob("*.tim"))) == 1


@needs_real_python
def test_a_python_program_uses_its_own_interpreter(each_python, tmp_path):
    (tmp_path / "hidden").mkdir()
    (tmp_path / "hidden" / "matplotlib.py").write_text("raise ModuleNotFoundError(name=__name__)")
    source = """
        import ctypes, timemory
        ctypes.CDLL("libtimemory.so.3.3").timemory_push_region(b"main")
    """
    path = f"{each_python.interpreter.site}:{tmp_path / 'hidden'}"
    assert each_python(source, env={**ON, "PYTHONPATH": path}).stderr == (
        f"timemory: no plots from TIMEMORY_PYTHON_EXE '{each_python.interpreter.executable}': "
        "timemory-plotter: this needs matplotlib; install it with: pip install 'matplotlib>=3.7'\n"
    )
    chosen = each_python(source, env={**ON, "TIMEMORY_PYTHON_EXE": "false"})
    assert chosen.stderr == "timemory: no plots from TIMEMORY_PYTHON_EXE 'false': it failed\n"


@pytest.mark.parametrize("ignores", [None, "1"])
def test_the_child_inherits_nothing_of_the_run(stand_in, program, run, tmp_path, ignores):
    settings = stand_in("env > variables; ls /proc/$$/fd > descriptors; echo noise; cat")
    settings |= {"TIMEMORY_IO": "on", "IGNORES": ignores}
    settings |= {} if harness.SANITIZER else {"LD_PRELOAD": harness.LIB / "libtimemory.so"}
    result = run(program("plot_host.c"), env=settings, input="for the program")
    assert (result.stdout, result.stderr) == (UNNOTICED, "")
    variables = (tmp_path / "variables").read_text().splitlines()
    ours = [line for line in variables if line.startswith(("TIMEMORY_", "LD_PRELOAD"))]
    assert ours == ["TIMEMORY_ENABLED=off"]
    assert "9" not in (tmp_path / "descriptors").read_text().split()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (None, "No such file or directory"),
        ("yes | head -c 999999 >&2; echo >&2; echo 'the cause' >&2; exit 3", "the cause"),
        ("kill -9 $$", "it failed"),
        (
            "echo \"No module named 'timemory'\" >&2; exit 1",
            "No module named 'timemory'; name a Python that has timemory's package",
        ),
    ],
)
def test_a_failure_is_one_warning(stand_in, act, script, cause):
    settings = stand_in(script) if script else {**ON, "TIMEMORY_PYTHON_EXE": "absent"}
    result = act(NESTED, "!", env=settings)
    python = settings["TIMEMORY_PYTHON_EXE"]
    assert result.stderr == f"timemory: no plots from TIMEMORY_PYTHON_EXE '{python}': {cause}\n"
    assert result.counts()["main"] == 1


def test_a_child_that_takes_too_long_is_killed(program, run):
    link = [harness.LIB / "libtimemory.a", "-ldl"]
    limited = program("child_limit.c", [f"-I{harness.REPOSITORY / 'src'}"], link)
    assert run(limited, "sleep", 600).status == 0


def test_the_commands_plot_the_files_that_they_write(stand_in, act, program, run, tmp_path):
    words = ["run", "-o", "ran", "--wrap", "getppid", "--", program("unmarked.c", link=[])]
    run(harness.COMMAND, *words, env=stand_in())
    act(NESTED, XML_OUTPUT="on", DIFF_OUTPUT="on")
    run(harness.COMMAND, "report", "out", "--write-files", env=stand_in())
    plotted = (tmp_path / "plotted").read_text().splitlines()
    assert plotted == [f"{tmp_path}/ran/wall.json", "out/wall.json"]


def test_nothing_is_started_without_need(stand_in, act, tmp_path):
    act(NESTED, env=stand_in() | {"TIMEMORY_PLOT_OUTPUT": None})
    act(NESTED, env=stand_in(), JSON_OUTPUT="off")
    assert not (tmp_path / "plotted").exists()


@pytest.mark.unsanitized("it has its own handler")
def test_nothing_is_started_after_a_fatal_signal(stand_in, program, run, tmp_path):
    settings = stand_in() | {"TIMEMORY_ENABLE_SIGNAL_HANDLER": "on"}
    result = run(program("plot_host.c"), "crash", env=settings, status=-signal.SIGSEGV)
    assert (result.output / "wall.json").exists() and not (tmp_path / "plotted").exists()


@pytest.mark.unsanitized("a sanitizer does not run with privileges")
def test_nothing_is_started_with_privileges(stand_in, program, run, tmp_path):
    if os.geteuid() != 0 or os.statvfs(tmp_path).f_flag & os.ST_NOSUID:
        pytest.skip("only root can give a file away, on a file system that allows set-gid")
    privileged = shutil.copy(program("plot_host.c"), tmp_path)
    os.chown(privileged, 0, 65534)
    os.chmod(privileged, 0o2755)
    assert "the program is set-uid" in run(privileged, env=stand_in()).stderr
    assert not (tmp_path / "plotted").exists()
