"""timemory-run, with the options of 3.3's Dyninst tool."""

import functools
import re

import harness
import pytest
from instrument.building import SHARED, build, needs_adapter, preloads, totals

pytestmark = [needs_adapter, preloads]

TOOL = harness.BUILD / "bin" / "timemory-run"


@pytest.fixture
def solver(tmp_path_factory):
    return build(tmp_path_factory, "gcc", "solver.cpp", "-g")


@pytest.fixture
def plugin(tmp_path_factory):
    return build(tmp_path_factory, "gcc", "plugin.c", "-g", *SHARED, name="libplugin.so")


@pytest.fixture
def tool(run):
    return functools.partial(run, TOOL)


def short_names(done):
    return {re.sub(r"^solver::|\(.*", "", name) for name in totals(done)}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "main large"),
        ("--min-address-range-loop 100 -E use_plugin", "main large looping"),
        ("--dynamic-callsites -E use_plugin", "main large indirect"),
        ("-I small looping", "small looping"),
        ("-R solver:: -E small --function-exclude=indirect", "large looping"),
        ("-I solver:: -r 100", "large looping"),
        ("-MI solver.cpp --driver -m main --label args -v 0 --mpi", "main large"),
        ("-ME solver.cpp -I solver::", ""),
    ],
)
def test_selection(tool, solver, options, expected):
    done = tool(*options.split(), "--", solver)
    assert done.stdout == "3 1 \n"
    assert short_names(done) == set(expected.split())


def test_standard_templates_need_their_option(tool, solver):
    assert not any("std::" in name for name in totals(tool("-r", "0", "--", solver)))
    assert any("std::" in name for name in totals(tool("-r", "0", "-S", "--", solver)))


def test_patterns_from_the_environment(tool, solver):
    env = {"TIMEMORY_REGEX_INCLUDE": "solver::l", "TIMEMORY_REGEX_EXCLUDE": "large"}
    assert short_names(tool("-I", "small", "--", solver, env=env)) == {"looping", "small"}


@pytest.mark.parametrize("module", ["libplugin", r"plugin\.c$"])
def test_a_library_by_its_name_or_its_source(tool, solver, plugin, module):
    done = tool("-MI", module, "-r", "0", "--", solver, plugin)
    assert totals(done) == {"plugin_start": 2, "plugin_work": 2, "plugin_helper": 2}


@pytest.mark.parametrize("style", [str, lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n")])
def test_collections(tool, solver, plugin, tmp_path, style):
    (tmp_path / "lists").mkdir()
    text = "solver::small\n# a remark\nplugin_work\nsolver::looping()\n! solver::looping\n"
    (tmp_path / "lists" / "MINE").write_bytes(style(text).encode())
    expected = {"solver::small(int)": 20, "plugin_work": 2}
    assert totals(tool("-C", "mine", "-P", "lists", "--", solver, plugin)) == expected
    env = {"TIMEMORY_COLLECTION_PATH": "/absent:lists"}
    assert totals(tool("-C", "MINE", "--", solver, plugin, env=env)) == expected


def test_a_collection_in_utf_16_is_named(tool, solver, tmp_path):
    (tmp_path / "wide").write_text("main\n", encoding="utf-16")
    assert "UTF-16" in tool("-C", "wide", "--", solver, status=2).stderr


@pytest.mark.parametrize("mode", ["trace", "region"])
def test_default_components_yield_to_the_environment(tool, solver, mode):
    options = ["-M", mode, "-d", "cpu_clock", "peak_rss", "--", solver]
    done = tool(*options)
    assert done.counts("cpu_clock")["main"] == done.counts("peak_rss")["main"] == 1
    done = tool(
        *options, env={"TIMEMORY_COMPONENTS": "page_rss", "TIMEMORY_TRACE_COMPONENTS": "wall_clock"}
    )
    assert {row["component"] for row in done.report()["rows"]} == {
        "wall_clock" if mode == "trace" else "page_rss"
    }
    assert tool("-M", mode, "-d", "none", "--", solver).report()["rows"] == []


def test_only_trace_mode_throttles(tool, tmp_path_factory):
    hot = build(tmp_path_factory, "gcc", "hot.c")
    assert 10000 <= totals(tool("-I", "tiny", "--", hot, "alone"))["tiny"] < 11000
    assert totals(tool("-I", "tiny", "-M", "region", "--", hot, "alone")) == {"tiny": 2000000}


def test_a_command_as_one_word(tool, solver):
    assert tool("-c", f"{solver} one 'two words'").stdout == "3 3 two words\n"


def test_libraries_and_their_entry_points(tool, solver, plugin):
    options = ["--load", plugin, "--init-functions", "plugin_hello", "absent"]
    done = tool(*options, "--fini-functions", "plugin_goodbye", "--env", "MARKER=set", "--", solver)
    assert done.stdout == "hello 1\n3 1 \ngoodbye\n"
    assert "cannot call absent" in done.stderr and "set" in totals(done)


def test_the_launcher_works_from_anywhere_and_keeps_text_as_text(tool, solver, tmp_path):
    marker = "it's $(touch x) `y` \\"
    (tmp_path / "names").write_text("solver::looping\n")
    done = tool(
        "-o", "solver.inst", "-I", "small", "-C", "names", "--env", f"MARKER={marker}", "--", solver
    )
    assert done.stdout == done.stderr == ""
    (tmp_path / "elsewhere").mkdir()
    done = harness.run_program(tmp_path / "elsewhere", tmp_path / "solver.inst", "a", "b c")
    assert done.stdout == "3 3 b c\n"
    assert totals(done) == {marker: 1, "solver::small(int)": 20, "solver::looping()": 10}


def test_listings_do_not_run_the_program(tool, solver, tmp_path):
    assert (
        tool("--print-instrumented", "functions", "--", solver).stdout == "main\nsolver::large()\n"
    )
    pairs = tool("--print-available", "pair+", "--", solver).stdout
    assert (
        re.search(r"^\S*solver\.cpp\tsolver::large\(\)\t6\d\d$", pairs, re.M) and "small" in pairs
    )
    assert list(tmp_path.iterdir()) == []
    tool(
        "--print-instrumented",
        "modules",
        "--print-overlapping",
        "pair",
        "--print-dir",
        "lists",
        "--",
        solver,
    )
    assert re.fullmatch(
        r"\S*solver\.cpp\n", (tmp_path / "lists" / "instrumented-modules.txt").read_text()
    )
    assert (tmp_path / "lists" / "overlapping-pair.txt").read_text() == ""


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-l -- true", "option '-l' cannot be honoured: only whole functions"),
        ("--traps -- true", "option '--traps' cannot be honoured"),
        ("--label line -- true", "option '--label line' cannot be honoured"),
        ("--prefer static -- true", "option '--prefer static' cannot be honoured"),
        ("-p 1 --load x", "option '--load' cannot be honoured with --pid"),
        ("--modul-include x -- true", "did you mean '--module-include'?"),
        ("-I -- true", "option '-I' needs a value"),
        ("-I ( -- true", "is not a regular expression"),
        ("-r big -- true", "not a number of bytes"),
        ("-C absent -- true", "cannot find the collection 'absent'"),
        ("--env A -- true", "needs NAME=VALUE"),
        ("true", "put -- before the program"),
        ("", "name a program"),
        ("-o . -- true", "it is 'timemory run -o' that takes an output folder"),
        ("-o x -- absent", "not found"),
        ("-c wall_clock -- true", "it is 'timemory run -c' that takes components"),
        ("-c wall_clock", "it is 'timemory run -c' that takes components"),
    ],
)
def test_refusals(tool, tmp_path, line, message):
    assert message in tool(*line.split(), status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_the_launcher_never_replaces_its_program(tool, tmp_path):
    (tmp_path / "mine").write_text("#!/bin/sh\n")
    (tmp_path / "mine").chmod(0o755)
    assert "would replace" in tool("-o", "mine", "--", "./mine", status=2).stderr
    assert (tmp_path / "mine").read_text() == "#!/bin/sh\n"


def test_the_other_spelling_points_here(run):
    assert "'timemory-run -c'" in run(harness.COMMAND, "run", "-c", "./solver 10", status=2).stderr
    assert "'timemory-run -o'" in run(harness.COMMAND, "run", "-o", "true.inst", "true").stderr
