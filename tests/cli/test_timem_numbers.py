"""timem's numbers, against known work and against GNU time."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from cli.timem import TIMEM, UNTIL_SAMPLED, document, history, totals

pytestmark = pytest.mark.single_threaded
plain_memory = pytest.mark.unsanitized("its shadow memory is resident too")


@pytest.fixture
def work(program):
    return program("timem_work.c", link=[])


@plain_memory
def test_agrees_with_gnu_time(run, work, tmp_path):
    """GNU time measures the shell, and timem both of them."""
    form = "%e %U %S %M %R"
    script = f"{work} spike 80; {work} spin 200"
    done = run(TIMEM, "/usr/bin/time", "-o", "gnu", "-f", form, "sh", "-c", script)
    wall, user, system, peak_kib, faults = map(float, (tmp_path / "gnu").read_text().split())
    ours = totals(done.stderr)
    assert 0.2 <= ours["cpu"] == pytest.approx(ours["user"] + ours["sys"], abs=2e-6)
    assert ours["wall"] >= wall
    assert (ours["user"], ours["sys"]) == pytest.approx((user, system), abs=0.03)
    assert ours["cpu_util"] == pytest.approx(100 * ours["cpu"] / ours["wall"], rel=1e-3)
    assert 80 < ours["peak_rss"] == pytest.approx(peak_kib * 1024 / 1e6) and ours["peak_rss"] < 85
    assert faults <= ours["minor_page_flts"] < faults + 400


@plain_memory
def test_peak_between_samples_is_the_kernels(run, work):
    ours = totals(run(TIMEM, "-d", 100, "sh", "-c", f"{work} spike 50; true").stderr)
    assert ours["page_rss"] == 0 and 50 < ours["tree_peak_rss"] == ours["peak_rss"] < 55


@plain_memory
def test_peak_of_an_orphan_counts(run, work):
    script = f"pid=$({work} spike 50 & echo $!); while [ -e /proc/$pid ]; do sleep 0.01; done"
    ours = totals(run(TIMEM, "-d", 100, "sh", "-c", script).stderr)
    assert ours["peak_rss"] < 20 and 50 < ours["tree_peak_rss"] < 55


@plain_memory
@pytest.mark.parametrize(
    ("kind", "copies"),
    [("own", 3), ("orphans", 3), ("headless", 3), ("inherited", 1), ("shared", 1), ("cloned", 1)],
)
def test_tree_counts_each_page_once(start, work, tmp_path, kind, copies):
    stranger = start(work, "own", "10")
    stranger.stdout.readline()
    process = start(TIMEM, "--debug", "-f", "50", "-o", "x", work, kind, "40")
    for _ in range(3):
        assert process.stdout.readline() == "held\n"
    seen = 0
    for line in process.stderr:  # this ends with the program's alarm at the latest
        found = re.search(r"(\d+) KB in its tree", line)
        seen += bool(found) and int(found[1]) > copies * 40_000
        if seen == 15:
            break
    ours = totals(process.communicate()[1])
    assert copies * 40 < ours["tree_peak_rss"] < copies * 40 + 8
    assert ours["peak_rss"] < 45
    assert max(history(tmp_path / "x.json", "tree_rss")) == pytest.approx(copies * 40 + 4, abs=4)


@plain_memory
def test_children_from_before_are_not_the_commands(run, work):
    script = f"(sleep 0.1; exec {work} spike 60) & sleep 0.02; exec {TIMEM} -f 100 sleep 0.3"
    assert totals(run("sh", "-c", script).stderr)["tree_peak_rss"] < 20


def test_history_follows_the_cpu_time_of_the_tree(run, work, tmp_path):
    script = f"{work} spin 150; ({work} spin 150 &) | cat; sleep 0.3; {UNTIL_SAMPLED}"
    run(TIMEM, "-o", "x", "-f", 50, "sh", "-c", script)
    (rank,) = document(tmp_path / "x.json")["timem"]
    tree = history(tmp_path / "x.json", "tree_cpu_clock")
    assert tree == sorted(tree) and len(set(tree)) > 3
    assert rank["history"][-1]["cpu_clock"]["value"] == pytest.approx(
        rank["cpu_clock"]["value"], abs=0.05
    )
    assert 0.12 < tree[-1] - rank["cpu_clock"]["value"] < 0.25


@pytest.mark.unsanitized("its runtime reads files")
@pytest.mark.parametrize("privileged", [True, False])
def test_io_is_whole_without_a_sample(run, work, privileged):
    """Only root may read the I/O of a process that has ended."""
    user = {"user": 65534} if os.getuid() == 0 and not privileged else {}
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        timem, copy = (Path(shutil.copy(path, folder)) for path in (TIMEM, work))
        idle, busy = (
            totals(run(timem, "-d", 100, "sh", "-c", f"{copy} copy {size}; true", **user).stderr)
            for size in (0, 30)
        )
    assert (idle["char_written"], busy["char_written"]) == (0, 15)
    assert busy["char_read"] - idle["char_read"] == pytest.approx(30, abs=2e-6)
    assert 0 < idle["char_read"] < 0.02
