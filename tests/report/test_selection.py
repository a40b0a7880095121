"""`--under`, and the files that `--format files` names."""

import os
import signal

import harness
import pytest
from report.views import NESTED, SECOND, exported, lap, run_ranks, thread

SCRIPT = lap(
    "main",
    lap("before", 90 * SECOND, thread(lap("task", 9 * SECOND))),
    lap("part", SECOND, lap("part", SECOND), thread(lap("task", SECOND))),
    lap("other", lap("part", 2 * SECOND)),
)


def sums(document):
    return {path: row["sum"] for path, row in harness.rows_by_path(document).items()}


def test_under_is_as_if_nothing_else_had_run(act):
    result = act(SCRIPT)
    assert sums(result.report("--under", "part")) == {"part": 4, "part/part": 1, "part/task": 1}
    text = exported("text", result.output, "--under", "part").decode()
    assert "4.00 s in 1 process, with 2 threads" in text
    assert "100%" in text and "Not measured" not in text and "before" not in text
    assert b'"before"' not in exported("html", result.output, "--under", "part")


def test_under_keeps_only_the_processes_that_were_there(act):
    act(lap("elsewhere", SECOND))
    document = act(lap("part", SECOND, "F", lap("child", SECOND))).report(
        "--all-runs", "--under", "part"
    )
    assert (document["processes"], list(sums(document))) == (2, ["part", "part/child"])


def test_under_in_a_process_that_did_not_finish(run, tmp_path):
    (tmp_path / "dies.c").write_text("""
        #include <signal.h>
        #include <timemory/library.h>
        int main(void) {
            timemory_push_region("main");
            timemory_push_region("done");
            timemory_pop_region("done");
            timemory_push_region("stuck");
            raise(SIGKILL);
        }""")
    result = run(
        harness.compile_program(tmp_path / "dies.c", tmp_path / "dies"), status=-signal.SIGKILL
    )
    assert result.report("--under", "done")["complete"]
    (process,) = result.report("--under", "stuck")["unfinished"]
    assert [region["label"] for region in process["threads"][0]["regions"]] == ["stuck"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--under=mai"], b"no region has the label 'mai'"),
        (["--under=main", "--write-files"], b"the whole run"),
        (["--under=main", "--scaling"], b"cannot go with --under"),
        (["--under=main", "--format=hatchet"], b"cannot go with --under"),
    ],
)
def test_under_is_refused(act, options, message):
    done = harness.timemory("report", act(NESTED).output, *options)
    assert (done.returncode, done.stdout) == (2, b"") and message in done.stderr


def test_files_are_those_that_were_read(act):
    def listed(*arguments):
        return os.fsdecode(exported("files", *arguments)).split("\0")

    output = act(NESTED).output
    (older,) = output.glob("runs/*/*.tim")
    (newer,) = set(act(NESTED).output.glob("runs/*/*.tim")) - {older}
    assert listed(output) == [str(newer), ""]
    assert listed(output, "--all-runs") == [str(older), str(newer), ""]
    tree = output / "wall.tree.json"
    assert listed(output / "wall.json", tree) == [str(tree), ""]


def test_rows_of_threads_name_their_rank(act):
    rows = run_ranks(act, lap("a", SECOND), lap("b", SECOND)).report("--by", "thread")["rows"]
    assert [(row["path"], row["rank"]) for row in rows] == [(["a"], 0), (["b"], 1)]
