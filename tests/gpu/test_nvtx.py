"""NVTX in both directions, through NVIDIA's own headers, library and Python package."""

import importlib.metadata
from pathlib import Path

import harness
import pytest
from gpu import gpus
from python.pythons import INTERPRETERS, Python, parameters

TOOL = harness.LIB / "libtimemory-nvtx.so"
HEADERS = Path(harness.cached("TIMEMORY_NVTX_INCLUDE_DIR"))
INCLUDES = ("-isystem", str(HEADERS))
SHARED = (*INCLUDES, "-shared", "-fPIC")
NESTED = {
    "outer": 1,
    "outer/step 0": 2,
    "outer/step 0/mark": 2,
    "outer/step 1": 2,
    "outer/step 1/mark": 2,
}
MIXED = {
    "ours": 1,
    "ours/theirs": 1,
    "ours/theirs/inner": 2,
    "ours/theirs/mark": 1,
    "ours/theirs/started": 1,
}

pytestmark = pytest.mark.skipif(not TOOL.exists(), reason="the build has no NVTX headers")


@pytest.fixture
def ranges(program):
    return program("nvtx_ranges.c", INCLUDES, [])


@pytest.fixture
def marked(program):
    return program("nvtx_ranges.c", [*INCLUDES, "-DMARKERS"])


@pytest.fixture
def other_tool(program):
    return {"NVTX_INJECTION64_PATH": program("nvtx_tool.c", SHARED, [])}


@pytest.fixture
def measure(run):
    return lambda *command, **options: run(harness.COMMAND, "run", "--nvtx", *command, **options)


def test_pushed_ranges_nest(measure, ranges):
    done = measure("-c", "wall_clock,cpu_clock", ranges, "nested")
    assert done.counts() == done.counts("cpu_clock") == NESTED
    rows = done.rows()
    assert rows["outer/step 0"]["min"] >= 0.0019 and rows["outer"]["sum"] >= 0.0079


def test_the_variable_alone_is_enough(run, ranges):
    assert run(ranges, "nested", env={"NVTX_INJECTION64_PATH": TOOL}).counts() == NESTED


def test_the_setting_can_overrule_the_variable(run, marked):
    env = {"NVTX_INJECTION64_PATH": TOOL, "TIMEMORY_NVTX": "off"}
    assert run(marked, "marked", env=env).counts() == {"ours": 1, "ours/inner": 2, "ours/mark": 1}


def test_every_kind_of_message(measure, ranges):
    path = ["wé€😀\ufffd", 'a "b"', "wide", "kept"]
    assert measure(ranges, "messages").counts() == {
        **{"/".join(path[: i + 1]): 1 for i in range(4)},
        "dö:r": 1,
        "dö:" + "€" * 300: 1,
        "(unnamed)": 6,
    }


def test_each_domain_has_its_own_stack(measure, ranges):
    done = measure(ranges, "domains")
    assert done.counts() == {"solve": 1, "solve/io:write": 1, "later": 1}
    assert done.rows()["solve/io:write"]["sum"] >= 0.019
    assert done.stderr.count("had none open") == 1


def test_names_that_are_made_in_a_pause_last(measure, marked):
    assert measure(marked, "paused").counts() == {"io:write": 1}


def test_copies_of_nvtx_share_their_domains(measure, ranges, program):
    library = program("nvtx_ranges.c", [*SHARED, "-DLIBRARY"], [])
    counts = measure(ranges, "copies", library).counts()
    assert counts == {"io:program": 1, "io:program/io:library": 1}


def test_started_ranges_end_on_any_thread(measure, ranges):
    done = measure("--trace", ranges, "started")
    assert done.counts() == {
        "main": 1,
        "main/serve": 400,
        "main/abandoned": 4,
        "main/request": 400,
        "main/serve/reply": 400,
        "main/orphan": 1,
    }
    rows = done.rows()
    assert (
        0.0049 <= rows["main/request"]["min"] <= rows["main/request"]["max"] <= rows["main"]["sum"]
    )
    assert rows["main"]["self"] == rows["main"]["sum"]


def test_stale_ids_end_nothing_and_open_ranges_end_with_the_process(measure, ranges):
    done = measure(ranges, "misused")
    assert done.counts() == {"first": 1, "io:second": 1, "endless": 1}
    assert min(done.rows()[label]["sum"] for label in ("io:second", "endless")) >= 0.019
    assert done.stderr.count("was not open") == 1


def test_a_child_leaves_its_parents_ranges_alone(measure, ranges):
    counts = measure(ranges, "forked").counts()
    assert counts == {"started": 1, "pushed": 1, "pushed/child": 1, "pushed/child's": 1}


def test_ranges_with_payloads_keep_the_stack_right(measure, ranges):
    if not (HEADERS / "nvtx3/nvToolsExtPayload.h").exists():
        pytest.skip("these NVTX headers have no payloads")
    counts = measure(ranges, "payloads").counts()
    assert counts == {"outer": 1, "outer/(unnamed)": 1, "outer/started": 1, "(unnamed)": 1}


def test_the_library_of_version_2(measure, program):
    try:
        package = importlib.metadata.distribution("nvidia-nvtx-cu12")
    except importlib.metadata.PackageNotFoundError:
        pytest.skip("it needs the package nvidia-nvtx-cu12")
    folder = package.locate_file("nvidia/nvtx")
    link = [f"{folder}/lib/libnvToolsExt.so.1", f"-Wl,-rpath,{folder}/lib"]
    old = program("nvtx_ranges.c", ["-DVERSION_2", "-isystem", f"{folder}/include"], link)
    assert measure(old, "nested").counts() == NESTED
    assert measure(old, "domains").counts() == {"solve": 1, "solve/io:write": 1, "later": 1}


@pytest.mark.unsanitized("the C tests make the same calls")
def test_cxx(measure, program):
    counts = measure(program("nvtx_scoped.cpp", INCLUDES, [])).counts()
    assert counts == {
        "all": 1,
        "all/solver:step": 2,
        "all/solver:step/checked": 2,
        "all/movable": 1,
    }


def test_ranges_mix_with_markers_and_follow_the_setting(run, marked):
    done = run(marked, "marked", env={"TIMEMORY_NVTX": "on"})
    assert done.counts() == MIXED and not done.stderr


@pytest.mark.unsanitized("it has its own allocator")
def test_our_own_memory_is_not_counted(run, marked):
    done = run(marked, "marked", env={"TIMEMORY_NVTX": "on", "TIMEMORY_MALLOC": "on"})
    assert done.counts("malloc_gotcha")["ours/theirs"] == 1


def test_another_tool_keeps_its_place(measure, ranges, other_tool):
    done = measure(ranges, "unchecked", env=other_tool)
    assert done.stdout == "+range -range "
    assert done.stderr.count("NVTX takes one tool, and NVTX_INJECTION64_PATH names") == 1


def test_it_cannot_attach(measure):
    assert "--nvtx cannot attach" in measure("--pid", 2**22 + 1, status=2).stderr


@gpus.needs_toolkit
def test_the_marker_forwards_regions(run, marked, other_tool):
    done = run(marked, "marked", env={"TIMEMORY_COMPONENTS": "wall_clock,nvtx", **other_tool})
    assert done.stdout == (
        "+ours +inner -inner +inner -inner +started -started +ignored -ignored -ours "
    )
    assert done.counts() == {"ours": 1, "ours/inner": 2}


@gpus.needs_toolkit
@pytest.mark.parametrize("setting", ["on", "off"])
def test_the_marker_never_leads_back_to_us(run, marked, setting):
    env = {"TIMEMORY_COMPONENTS": "wall_clock,nvtx", "TIMEMORY_NVTX": setting}
    done = run(marked, "marked", env=env)
    assert done.counts() == (MIXED if setting == "on" else {"ours": 1, "ours/inner": 2})
    assert done.stderr.count("tool is timemory itself") == (setting == "on")


@pytest.mark.parametrize("setting, outcome", [(None, "waited\n"), ("off", "went on\n")])
def test_the_marker_waits_as_the_setting_says(gpu_program, simulate, gpu_calls, setting, outcome):
    env = {"TIMEMORY_COMPONENTS": "nvtx", "TIMEMORY_NVTX_MARKER_DEVICE_SYNC": setting}
    done = simulate(gpu_program("nvtx_waits.c"), "launches", env=env)
    assert (done.stdout, done.stderr) == (outcome, "")
    assert gpu_calls().count("cuEventSynchronize") == (setting is None)


def test_the_marker_leaves_captures_whole(gpu_program, simulate):
    env = {"TIMEMORY_COMPONENTS": "wall_clock,nvtx"}
    done = simulate(gpu_program("nvtx_waits.c"), "captures", env=env)
    assert done.counts() == {"captured": 2, "until after CUDA's end": 1} and not done.stderr


SCRIPT = """
    import nvtx

    @nvtx.annotate(domain="solver")
    def step():
        nvtx.mark("checked")

    def work():
        step()

    request = nvtx.start_range("request")
    with nvtx.annotate("all", color="red", payload=7):
        work()
        nvtx.push_range("ö")
        step()
        nvtx.pop_range()
    nvtx.end_range(request)
"""


@pytest.mark.unsanitized("the command would have to preload the sanitizer")
@pytest.mark.parametrize("interpreter", parameters(INTERPRETERS[:1]))
def test_python(interpreter, measure, tmp_path):
    script = [interpreter.executable, Python(interpreter, tmp_path).write(SCRIPT)]
    assert measure(*script).counts() == {
        "request": 1,
        "all": 1,
        **{
            f"all/{path}": 1
            for path in ("solver:step", "solver:step/checked", "ö", "ö/solver:step")
        },
        "all/ö/solver:step/checked": 1,
    }
    assert {
        "<module>/all/work/solver:step/step/checked",
        "<module>/all/ö/solver:step/step/checked",
    } <= set(measure("--python", *script).counts())
