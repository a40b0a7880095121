"""timemory_declare_work, as any report shows it."""

import signal

import harness
import pytest
from report.views import lap, thread
from roofline.scripts import work


def declared(done):
    """Operations and bytes by path."""
    found = {}
    for row in done.report()["rows"]:
        if row["component"] == "declared_work":
            amount = round(row["sum"] * 1e6) if row["value"] == "bytes" else row["sum"]
            found.setdefault("/".join(row["path"]), []).append(amount)
    return found


def test_goes_to_the_innermost_region_and_those_around_it(act):
    inner = lap("inner", work(0.5, 8))
    done = act(lap("outer", work(10, 100), inner, inner, lap("idle")), work(7, 0))
    assert declared(done) == {
        "outer": [11, 116],
        "outer/(declared)": [10, 100],
        "outer/inner": [1, 16],
        "outer/inner/(declared)": [1, 16],
        "(declared)": [7, 0],
    }
    assert list(done.counts()) == ["outer", "outer/inner", "outer/idle"]
    assert done.stderr == ""


def test_threads_and_forked_children_add_to_the_region_that_started_them(act):
    found = declared(act(lap("all", thread(work(1, 2)), thread(lap("task", work(10, 20))))))
    assert (found["all"], found["all/task"]) == ([11, 22], [10, 20])
    assert declared(act(lap("all", work(1, 2), "[", work(10, 20), "]")))["all"] == [11, 22]


def test_a_killed_process_keeps_it(act):
    done = act("+solve", work(3, 4), "K", status=-signal.SIGKILL)
    assert declared(done)["solve"] == [3, 4]


def test_nonsense_is_refused_with_one_warning_and_no_trap(act):
    nonsense = [work("nan", 1), work(1, "nan"), work(-1, 1), work(1, "inf"), work(1e31, 1)]
    done = act("T", lap("a", nonsense, work(1e30, 2), work("-0.0", 0)))
    assert declared(done)["a"] == [1e30, 2]
    assert done.stderr.count("\n") == 1 and "from 0 to 1e30" in done.stderr


def test_nothing_counts_while_paused(act):
    assert declared(act(lap("a", work(1, 1), "P", work(5, 5), "R")))["a"] == [1, 1]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("FLAT_PROFILE", {"outer": [11, 22], "inner": [10, 20]}),
        ("MAX_DEPTH", {"outer": [11, 22]}),
    ],
)
def test_follows_the_shape_of_the_profile(act, setting, expected):
    script = lap("outer", work(1, 2), lap("inner", work(10, 20)))
    found = declared(act(script, env={f"TIMEMORY_{setting}": 1}))
    assert {path: each for path, each in found.items() if "(" not in path} == expected


@pytest.mark.unsanitized("nothing runs")
def test_compiles_out(tmp_path):
    source = tmp_path / "out.c"
    source.write_text("#include <timemory/work.h>\nint main(void) { timemory_declare_work(1, 2); }")
    built = harness.compile_program(source, tmp_path / "bare", ["-DTIMEMORY_DISABLED"], link=[])
    assert not harness.run_program(tmp_path, built).output.exists()
