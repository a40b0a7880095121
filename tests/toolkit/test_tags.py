"""Switching groups of components and a project's markers."""

import pytest

EVERYTHING = {"wall_clock", "cpu_clock", "peak_rss", "page_rss", "read_char", "num_io_in"}
EVERYTHING |= {"trip_count", "data_tracker_integer"}
SILENCED = {
    "category::timing": {"wall_clock", "cpu_clock"},
    "category::memory": {"peak_rss", "page_rss"},
    "category::io": {"read_char", "num_io_in"},
    "category::resource_usage": {"peak_rss", "page_rss", "num_io_in"},
    "category::logger": {"data_tracker_integer"},
    "os::agnostic": {"wall_clock", "trip_count", "data_tracker_integer"},
    "os::supports_unix": {"cpu_clock", "peak_rss", "num_io_in"},
    "os::supports_linux": {"page_rss", "read_char"},
    "project::timemory": EVERYTHING,
    "project::mesh": set(),
}
NESTED = ["refine_scoped", "refine_scoped/refine_token", "refine_scoped/refine_token/plain"]


def variable(tag):
    return "TIMEMORY_TAG_" + tag.replace("::", "_").upper()


@pytest.fixture
def act(program, run):
    return lambda *arguments, **settings: run(program("tags.c"), *arguments, env=settings)


@pytest.mark.parametrize("way", ["c", "environment", "file"])
@pytest.mark.parametrize("tag", SILENCED)
def test_a_tag_silences_its_components(act, tmp_path, tag, way):
    listed = {"TIMEMORY_COMPONENTS": ",".join(EVERYTHING)}
    if way == "c":
        done = act("from_c", tag, **listed)
    elif way == "file":
        (tmp_path / "tags.cfg").write_text(f"{variable(tag)} = off\n")
        done = act("tagged", **listed, TIMEMORY_CONFIG_FILE="tags.cfg")
    else:
        done = act("tagged", **listed, **{variable(tag): "off"})
    tables = list(done.output.glob("*.txt"))
    measured = {row["component"] for row in done.report()["rows"]} if tables else set()
    assert (done.stderr, EVERYTHING - measured) == ("", SILENCED[tag])


@pytest.mark.parametrize("tag", ["tpls::nvidia", "device::gpu", "category::external"])
def test_a_component_that_is_off_is_not_missed(act, tag):
    assert "unavailable" in act("tagged", TIMEMORY_COMPONENTS="cupti_counters").stderr
    assert act("tagged", TIMEMORY_COMPONENTS="cupti_counters", **{variable(tag): 0}).stderr == ""


def test_a_projects_markers(act):
    assert list(act("tagged", TIMEMORY_OUTPUT_PATH="on").counts()) == NESTED
    assert act("tagged", TIMEMORY_TAG_PROJECT_MESH="off").counts() == {"plain": 1}
    assert act("from_c", "project::mesh", TIMEMORY_OUTPUT_PATH="c").counts() == {"plain": 1}


def test_the_program_overrides_the_environment(act):
    assert act("overrides", TIMEMORY_TAG_PROJECT_MESH="off").stderr.count("is not a tag") == 2


def test_a_switch_acts_on_what_begins_after_it(act):
    done = act("mid_lap", TIMEMORY_COMPONENTS="wall_clock,peak_rss")
    begun = {"tagged": 1, "tagged/bundle": 1, "tagged/bundle/plain": 1, "after": 1}
    assert (done.counts("peak_rss"), done.counts()) == (begun, {**begun, "plain": 1})


def test_switching_from_another_thread(act):
    done = act("from_thread", TIMEMORY_COMPONENTS="wall_clock,peak_rss")
    assert sum(count for path, count in done.counts().items() if path.endswith("plain")) == 2000
    assert (done.stderr, done.counts("peak_rss")["after"]) == ("", 1)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_compiled_out(program, run, level):
    built = program("tags.c", ["-DMESH=0", level, "-g0"])
    assert run(built, "tagged").counts() == {"plain": 1}
    for remnant in b"refine_", b"project::mesh", b"timemory_tag_switch", b"timemory_site_begin":
        assert remnant not in built.read_bytes()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("CATEGORY_MEMROY", "CATEGORY_MEMORY"),
        ("CATAGORY_TIMING", "CATEGORY_TIMING"),
        ("MEMORY", "CATEGORY_MEMORY"),
        ("CATEGORY_MEMORY", None),
        ("PROJECT_MESH2", None),
        ("DEVICE_TPU", None),
        ("CATEGORY", None),
    ],
)
def test_a_near_miss_gets_one_warning(act, typed, meant):
    warning = f"TIMEMORY_TAG_{typed} switches no tag; did you mean TIMEMORY_TAG_{meant}?"
    expected = f"timemory: {warning}\n" if meant else ""
    assert act("tagged", **{f"TIMEMORY_TAG_{typed}": "off"}).stderr == expected


def test_a_tag_in_use_is_no_near_miss(act):
    assert act("from_c", "memory", TIMEMORY_TAG_MEMORY="off").stderr == ""
