"""The components that read /proc keep measuring, whatever becomes of their descriptors."""

import os

import harness
import pytest

SELECTION = {"TIMEMORY_COMPONENTS": "wall_clock,page_rss,written_char"}

pytestmark = pytest.mark.skipif(not os.path.exists("/proc/self/io"), reason="no /proc/self/io")


def assert_saw_the_work(done, region="work"):
    sums = {
        row["component"]: row["sum"]
        for row in done.report()["rows"]
        if row["path"][-1] == region and row.get("value") != "written_rate"
    }
    assert sums["page_rss"] == pytest.approx(16.8, abs=6 if harness.SANITIZER else 2)
    assert sums["written_char"] == pytest.approx(2.097, abs=0.01)


@pytest.mark.parametrize(
    "arguments",
    [
        ["closed"],
        ["reused", "numbers"],
        ["reused", "/proc/self/statm"],
        ["forked"],
        ["main_thread_ends"],
    ],
    ids=" ".join,
)
def test_measures_on(program, run, tmp_path, arguments):
    (tmp_path / "numbers").write_text("1 1 1 1 1 1 1\n")
    done = run(program("proc_files.c"), *arguments, env=SELECTION)
    assert done.stderr == ""
    assert_saw_the_work(done)


def test_target_pid_is_followed_until_the_process_is_gone(program, run):
    done = run(program("proc_files.c"), "other_process", env=SELECTION)
    assert_saw_the_work(done)
    assert_saw_the_work(done, "own")
    assert done.counts()["gone"] == 1
    assert not done.counts("page_rss").get("gone")
    assert done.stderr.count("/statm: No such process") == 1


def test_a_file_that_cannot_be_opened_is_the_reason(program, run):
    no_process = 2**22  # no pid is this high
    env = {**SELECTION, "TIMEMORY_TARGET_PID": no_process}
    done = run(program("known_work.c"), "marks", env=env)
    (warning,) = (line for line in done.stderr.splitlines() if "page_rss" in line)
    assert f"/proc/{no_process}/statm: No such file or directory" in warning
    assert done.counts() == {"step": 3}
    assert done.counts("page_rss") == {}
