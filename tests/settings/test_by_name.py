"""timemory_setting_get and _set, the command line, and the program's metadata."""

import errno

import pytest

pytestmark = pytest.mark.single_threaded

ENOENT, EINVAL = str(-errno.ENOENT), str(-errno.EINVAL)


@pytest.mark.parametrize(
    "name", ["TIMEMORY_TIMING_UNITS", "timing_units", "timemory-timing-units", "Timing-Units"]
)
def test_every_spelling_names_the_setting(steps, name):
    done = steps(f"set {name} ms get timing_units get {name}")
    assert (done.lines, done.warnings) == (["0", "msec", "msec"], [])


def test_flags_and_switches_read_as_true_or_false(steps):
    script = "get banner get enabled get wall_enabled get cpu_enabled get tag_category_io"
    done = steps(f"{script} tag-off category::io get TIMEMORY_TAG_CATEGORY_IO", CPU_ENABLED="no")
    assert done.lines == ["false", "true", "true", "false", "true", "0", "false"]


@pytest.mark.parametrize("name", ["banner", "wall_enabled", "tag_project_mine"])
def test_precedence(steps, tmp_path, name):
    (tmp_path / ".timemory.cfg").write_text(f"{name} = off")
    get = f"get {name}"
    assert steps(get).lines == ["false"]
    assert steps(f"set {name} on {get} set {name} NULL {get}").lines == ["0", "true", "0", "false"]
    done = steps(
        f"set {name} on init {get} set {name} on {get} set {name} NULL {get}",
        **{name.upper(): "off"},
    )
    assert done.lines == ["0", "false", "0", "true", "0", "false"]


def test_a_bad_name_or_value_changes_nothing(steps):
    done = steps("set width 9 set width x get width set widht 1 get nonsense get NULL set NULL 1")
    assert done.lines == ["0", EINVAL, "9", ENOENT, "NULL", "NULL", ENOENT]
    assert "TIMEMORY_WIDHT is not a setting; did you mean TIMEMORY_WIDTH?" in done.warnings
    assert '"nonsense" is not a setting' in done.warnings


def test_a_name_of_a_missing_feature_is_known(steps):
    done = steps("set max_thread_bookmarks off get max_thread_bookmarks set upcxx_init on")
    assert done.lines == ["0", "off", "0"]
    [warning] = done.warnings
    assert "TIMEMORY_UPCXX_INIT has no effect" in warning


@pytest.mark.parametrize("name", ["enabled", "wall_enabled", "tag_category_timing"])
def test_a_change_takes_effect_at_once(steps, name):
    done = steps(f"init region a set {name} off region b set {name} on region c set {name} off")
    assert done.counts() == {"a": 1, "c": 1}


def test_components_and_the_folder_change_while_running(steps, tmp_path):
    done = steps("init region a set components peak_rss set output_path moved region b")
    done.output = tmp_path / "moved"
    assert (done.counts(), done.counts("peak_rss")) == ({"a": 1}, {"b": 1})


@pytest.mark.parametrize("resume", ["set enabled on", "parse --timemory-enabled END"])
def test_only_setting_enabled_ends_a_pause(steps, resume):
    assert steps(f"init pause set width 9 region a {resume} region b").counts() == {"b": 1}


def test_options_are_taken_out_and_beat_the_environment(steps, tmp_path):
    (tmp_path / "a.cfg").write_text("max_depth 3\nmax_width 30")
    (tmp_path / "b.cfg").write_text("max_depth 4")
    done = steps(
        """parse -v --timemory-precision -1 --timemory-width=7 --timemory-flat-profile in.dat
        --timemory-print-min off -C a.cfg --timemory-config=b.cfg --timemory-args""",
        "timing_units=ms  scientific wall_enabled=0",
        *"--timemory-time-output -- --timemory-width=1 END init".split(),
        *"""get precision get width get flat_profile get print_min get max_depth get max_width
        get timing_units get scientific get wall_enabled get time_output""".split(),
        PRECISION="5",
        WIDTH="5",
    )
    assert done.lines[:2] == ["0", "-v in.dat -- --timemory-width=1 ."]
    assert done.lines[2:] == "-1 7 true false 4 30 msec true false true".split()
    assert done.warnings == []


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--timemory-precison=2", "did you mean TIMEMORY_PRECISION?"),
        ("--timemory-precision", "--timemory-precision needs a value"),
        ("--timemory-precision x", 'command line: TIMEMORY_PRECISION="x" is not a whole number'),
        ("--timemory-args nonsense=1", '"nonsense" is not a setting'),
        ("-C", "-C needs a value"),
        ("-C absent.cfg", "absent.cfg: cannot read"),
    ],
)
def test_a_wrong_option_leaves_the_others(steps, option, cause):
    done = steps(f"parse {option} --timemory-width 7 rest END get width")
    assert done.lines == [EINVAL, "rest .", "7"]
    [warning] = done.warnings
    assert cause in warning


def test_metadata_joins_and_replaces_the_built_in_keys(steps):
    odd = 'a"\\\n\x1b</é'
    done = steps(
        """text USER me text TIMEMORY_VERSION 9 integer n 1 integer n -9007199254740993 real x 0.25
        real y nan text NULL a text a NULL region r""",
        *["text", odd, odd, "text", "k\udcff", "first", "text", "k\udcfe", "\udcff"],
    )
    assert done.lines == ["0"] * 6 + [EINVAL] * 2 + ["0"] * 3
    info = done.json("metadata.json")["timemory"]["metadata"]["info"]
    mine = {"USER": "me", "TIMEMORY_VERSION": "9", "n": -9007199254740993, "x": 0.25, "y": None}
    assert {**mine, odd: odd, "k\ufffd": "\ufffd"}.items() <= info.items()
    assert info["HW_CONCURRENCY"] > 0
