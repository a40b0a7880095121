"""The calls that each tool gets. ITT's pass through Intel's own library."""

import re
import subprocess

import harness
import pytest
from python.pythons import INTERPRETERS, Python, parameters

LIKWID = dict.fromkeys(["LIKWID_MODE", "LIKWID_EVENTS", "LIKWID_THREADS", "LIKWID_FILEPATH"], "1")
TAU = "Tau_init, Tau_set_node 0, "
NESTED = "+a +b -b -a"
CROSSED = "+a +b -a -b"

needs_itt = pytest.mark.skipif(
    not (harness.LIB / "libtimemory-itt.so").exists(), reason="the build has no libittnotify.a"
)


@pytest.fixture
def forward(play, stand_in, with_stand_in, calls):
    """The calls. stderr must have one line with `notice`, or none."""

    def forward(components, steps, notice=None, **env):
        itt = {"INTEL_LIBITTNOTIFY64": stand_in, "INTEL_ITTNOTIFY_GROUPS": "all"}
        forward.done = play(components, steps, with_stand_in, **{**itt, **LIKWID, **env})
        lines = forward.done.stderr.splitlines()
        assert [notice in line for line in lines] == [True] if notice else not lines, lines
        return calls()

    return forward


def ranges(begin, end, order):
    return ", ".join(f"{begin if step[0] == '+' else end} {step[1:]}" for step in order.split())


@pytest.mark.parametrize(
    "component, before, begin, end, order",
    [
        ("tau", TAU, "Tau_start", "Tau_stop", "+a +b -b -a +b -b"),
        ("caliper", "", "cali_begin_region", "cali_end_region", "+a +b -b -a +b -b"),
        ("roctx", "", "roctxRangeStartA", "roctxRangeStop", CROSSED),
        pytest.param(
            "vtune_event", "", "__itt_event_start", "__itt_event_end", CROSSED, marks=needs_itt
        ),
        pytest.param(
            "vtune_frame",
            "",
            "__itt_frame_begin_v3",
            "__itt_frame_end_v3",
            CROSSED,
            marks=needs_itt,
        ),
    ],
)
def test_crossed_regions_nest_where_they_must(forward, component, before, begin, end, order):
    assert forward(component, CROSSED) == before + ranges(begin, end, order)
    assert forward.done.counts() == {"a": 1, "a/b": 1}


@pytest.mark.parametrize(
    "component, on, off",
    [
        ("allinea_map", "allinea_start_sampling", "allinea_stop_sampling"),
        pytest.param("vtune_profiler", "__itt_resume", "__itt_pause", marks=needs_itt),
    ],
)
def test_a_switch_follows_the_outermost_region_of_the_process(forward, component, on, off):
    steps = "+a thread [ +t -t ] fork [ -a +c -c ] +b -a -b +open"
    assert forward(component, steps) == f"{on}, {off}, {on}, {off}"


def test_open_regions_end_with_their_thread_and_a_child_ends_none(forward):
    assert forward("tau", "+a thread [ +t ] fork [ +c -c -a ] +b") == (
        f"{TAU}Tau_start a, thread Tau_register_thread, thread Tau_start t, thread Tau_stop t, "
        "Tau_start b, Tau_stop b, Tau_stop a"
    )


def test_a_bundle_may_end_on_another_thread(forward):
    assert forward("roctx,tau", ">a thread [ < ] +b -b", notice="another thread") == (
        f"{TAU}roctxRangeStartA a, Tau_start a, thread roctxRangeStop a, "
        "thread Tau_register_thread, Tau_stop a, "
        "roctxRangeStartA b, Tau_start b, roctxRangeStop b, Tau_stop b"
    )


def test_threads_race(forward):
    noted = forward("tau,caliper,craypat_region,likwid_marker,allinea_map", "+a -a race")
    for function in ("Tau_start", "Tau_stop", "cali_end_region", "likwid_markerStopRegion"):
        assert noted.count(f"thread {function} race") == 200
    assert noted.count("thread PAT_region_begin 99 race") == 200
    assert re.fullmatch("(startstop)+", "".join(re.findall(r"allinea_(\w+)_sampling", noted)))


@pytest.mark.parametrize("node, setting", [(-1, "Tau_set_node 3, "), (5, "")])
def test_taus_node_is_the_rank_unless_it_has_one(forward, node, setting):
    noted = forward("tau", "+a -a", NODE=node, OMPI_COMM_WORLD_RANK=3, OMPI_COMM_WORLD_SIZE=4)
    assert noted == f"Tau_init, {setting}Tau_start a, Tau_stop a"


@pytest.mark.parametrize(
    "component, variable, prefix",
    [
        ("likwid_marker", "LIKWID_FILEPATH", "likwid_marker"),
        ("likwid_nvmarker", "LIKWID_GPUFILEPATH", "likwid_gpuMarker"),
        ("likwid_nvmarker", "LIKWID_NVMON_FILEPATH", "nvmon_marker"),
    ],
)
def test_likwid_gets_a_recursive_region_once(forward, component, variable, prefix):
    noted = forward(component, "+a +a +b -a fork [ +c -c ] -a", **{variable: "file"})
    assert noted.replace(prefix, "") == (
        f"Init, {ranges('StartRegion', 'StopRegion', CROSSED)}, Close"
    )


def test_likwids_tags_are_short_words_that_stay_apart(forward):
    labels = ["a b", "a\nb", "a_b", "é" * 200 + "1", "é" * 200 + "2"]
    noted = forward("likwid_marker", " ".join(f"'+{label}'" for label in labels))
    tags = re.findall("StartRegion ([^,]*)", noted)
    assert len(set(tags)) == len(labels) and tags[2] == "a_b" and tags[0].startswith("a_b_")
    assert all(len(tag.encode()) <= 90 and len(tag.split()) == 1 for tag in tags)


@pytest.mark.parametrize("end", ["", "finalize"])
def test_caliper_is_configured_and_flushed_once(forward, end):
    noted = forward("caliper,caliper_config", f"+a -a +b -b {end}", TIMEMORY_CALIPER_CONFIG="spot")
    assert re.sub("cali_(ConfigManager_)?", "", noted) == (
        "add spot, start, begin_region a, end_region a, stop, "
        "start, begin_region b, end_region b, stop, flush"
    )


def test_a_config_that_caliper_refuses_is_named(forward):
    noted = forward("caliper_config", "+a -a +a -a", notice="'?'", TIMEMORY_CALIPER_CONFIG="?")
    assert noted == "cali_ConfigManager_add ?"


def test_only_the_main_thread_starts_caliper(forward):
    noted = forward("caliper", "thread [ +t -t ] +a -a", notice="main thread")
    assert noted == "cali_begin_region a, cali_end_region a"


def test_calipers_loops(forward):
    assert forward("caliper_loop_marker,caliper", ">l i I I i7 i <").replace("cali_", "") == (
        "begin_region l, begin_string loop l, begin_int l 0, end l, begin_int l 7, end l, "
        "begin_int l 8, end l, end loop, end_region l"
    )


def test_craypat_records_each_threads_outermost_region(forward):
    components = "craypat_record,craypat_region,craypat_heap_stats"
    assert forward(components, "+a +b -b thread [ +b -b ] -a").replace("PAT_", "") == (
        "record 1, region_begin 100 a, region_begin 99 b, heap_stats, region_end 99, "
        "thread record 1, thread region_begin 99 b, thread heap_stats, thread region_end 99, "
        "thread record 0, heap_stats, region_end 100, record 0"
    )


def test_craypat_has_a_limited_number_of_regions(forward):
    noted = forward("craypat_region", NESTED, notice="PAT_RT_REGION_MAX", PAT_RT_REGION_MAX=1)
    assert noted == "PAT_region_begin 1 a, PAT_region_end 1"


@pytest.mark.parametrize(
    "categories, notice, sums",
    [("", None, [20, 30, 8192]), ("PAT_CTRS_PM, gpu", "'gpu'", [30, 8192])],
)
def test_craypats_numbers_become_rows(forward, categories, notice, sums):
    components = "craypat_counters,craypat_flush_buffer"
    forward(components, "+a -a +a -a", notice=notice, TIMEMORY_CRAYPAT=categories)
    rows = [row for row in forward.done.report()["rows"] if row["component"] != "wall_clock"]
    assert [row["sum"] for row in rows] == sums
    assert "ENERGY" in (forward.done.output / "craypat_counters.txt").read_text()


@pytest.mark.unsanitized("it has its own allocator")
def test_a_tools_own_calls_are_not_measured(forward):
    wrappers = {"TIMEMORY_WRAP": "open,Tau_st*", "TIMEMORY_IO": "on", "TIMEMORY_MALLOC": "on"}
    assert forward("tau", NESTED, **wrappers) == TAU + ranges("Tau_start", "Tau_stop", NESTED)
    paths = {"/".join(row["path"]) for row in forward.done.report()["rows"]}
    assert paths - {"(process)", "free"} == {"a", "a/b"}  # libc frees our hook for the thread's end


def test_a_tool_may_forward_back(forward):
    noted = forward("tau", "+a +b -b +c", ECHO=1)
    assert noted == TAU + ranges("Tau_start", "Tau_stop", "+a +b -b +c -c -a")
    assert forward.done.counts() == {"a": 1, "a/b": 1, "a/c": 1}


def test_a_library_is_loaded_for_use_and_not_for_a_listing(play, stand_in, calls, tmp_path):
    (tmp_path / "libroctx64.so.4").symlink_to(stand_in)
    env = {"LD_LIBRARY_PATH": tmp_path, "NOTE_LOADING": 1}
    listing = harness.timemory("avail", cwd=tmp_path, env=env).stdout.decode()
    assert re.search(r"roctx_marker\W+true", listing) and calls() == ""
    play("roctx", "+a -a", **env)
    assert calls() == "loaded, roctxRangeStartA a, roctxRangeStop a"


def test_an_absent_system_costs_one_notice(play):
    names = "craypat_region,craypat_record,craypat_counters,tau,vtune_event,vtune_frame,allinea"
    done = play(names, NESTED)
    itt = "vtune -collect" if (harness.LIB / "libtimemory-itt.so").exists() else "ittapi-static"
    for remedy, line in zip(
        ["map", "pat_run", "tau_exec", itt], done.stderr.splitlines(), strict=True
    ):
        assert remedy in line
    assert done.counts() == {"a": 1, "a/b": 1}


@needs_itt
def test_a_collector_that_does_not_load_costs_one_notice(play):
    done = play("vtune_event,vtune_frame,vtune_profiler", NESTED, INTEL_LIBITTNOTIFY64="./none.so")
    (notice,) = done.stderr.splitlines()
    assert "collector" in notice and done.counts() == {"a": 1, "a/b": 1}


def test_the_real_likwid_without_its_launcher(play):
    if "liblikwid.so.5" not in subprocess.check_output(["/sbin/ldconfig", "-p"], text=True):
        pytest.skip("it needs the package likwid")
    done = play("likwid_marker", f"liblikwid.so.5 {NESTED}")
    (notice,) = done.stderr.splitlines()
    assert "markers are off; run under likwid-perfctr -m" in notice
    assert done.counts() == {"a": 1, "a/b": 1}


LOOP = (
    "cali_begin_string loop steps, roctxRangeStartA steps, cali_begin_int steps 3, cali_end steps, "
    "cali_end loop, roctxRangeStop steps"
)


@pytest.mark.unsanitized("the C++ header is slow to compile")
def test_cxx_bundles_forward(program, run, with_stand_in, calls):
    run(program("loop.cpp", ["-O0"], [*harness.LINK_SHARED, *with_stand_in]))
    assert sorted(calls().split(", ")) == sorted(LOOP.split(", "))


@pytest.mark.unsanitized("the interpreter would need the runtime first")
@pytest.mark.parametrize("interpreter", parameters(INTERPRETERS[:1]))
def test_python_markers_forward(interpreter, stand_in, calls, tmp_path):
    script = """
        import timemory
        from timemory.util import marker

        with marker(["wall_clock", "roctx_marker"], key="block", mode="blank"):
            loop = timemory.component.CaliperLoopMarker("steps")
            loop.start()
            loop.mark_begin(3)
            loop.stop()
    """
    Python(interpreter, tmp_path)(script, env={"LD_PRELOAD": stand_in})
    assert calls() == (
        "roctxRangeStartA block, cali_begin_string loop steps, cali_begin_int steps 3, "
        "cali_end steps, cali_end loop, roctxRangeStop block"
    )
