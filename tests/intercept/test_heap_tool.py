"""libtimemory-mallocp, linked or loaded by libtimemory's forwarders."""

import harness
import pytest
from intercept.heap_results import calls, levels


@pytest.mark.parametrize("link", [[], [f"-L{harness.LIB}", "-ltimemory-mallocp"]])
def test_starts_nest_and_the_first_id_ends_all(program, run, link):
    done = run(program("heap_tool.c", link=[*link, *harness.LINK_SHARED]), "nested")
    assert done.stderr == ""
    assert set(calls(done)) == {"started", "registered"}
    assert calls(done, "started") == {"malloc": (2, 200), "free": (2, 200)}
    assert levels(done) == dict.fromkeys(["(process)", "started", "registered"], (100, 0, 0))
    assert list(done.counts()) == ["started", "stopped", "registered", "deregistered"]


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"TIMEMORY_ENABLE_MALLOCP": "off"}, ""),
        (
            {"TIMEMORY_MALLOCP_LIBRARY": "missing.so"},
            "cannot load TIMEMORY_MALLOCP_LIBRARY: missing",
        ),
        ({"TIMEMORY_MALLOCP_LIBRARY": "libtimemory.so"}, "has no timemory_start_mallocp"),
    ],
)
def test_a_start_that_is_refused_returns_zero(program, run, env, message):
    done = run(program("heap_tool.c"), "refused", env=env)
    assert message in done.stderr if message else done.stderr == ""
    assert calls(done) == {}
