"""Config files: where they are found, the three formats, and what is said about bad ones."""

import errno
import json
import os
import shutil

import harness
import pytest

STATIC = (harness.LIB / "libtimemory.a", "-ldl")
GET = "get components get precision get flat_profile get output_prefix"
EXPECTED = ["wall_clock,peak_rss", "4", "true", "é-"]
CLEAN = {
    "cfg": """TIMEMORY_COMPONENTS = wall_clock,peak_rss
TIMEMORY_PRECISION = 4
TIMEMORY_FLAT_PROFILE = on
TIMEMORY_OUTPUT_PREFIX = é-
""",
    "json": """{"timemory": {"settings": {
"TIMEMORY_COMPONENTS": {"value": "wall_clock,peak_rss"},
"TIMEMORY_PRECISION": {"value": 4},
"TIMEMORY_FLAT_PROFILE": {"value": true},
"TIMEMORY_OUTPUT_PREFIX": {"value": "é-"}}}}
""",
    "xml": """<timemory><settings>
<TIMEMORY_COMPONENTS><value>wall_clock,peak_rss</value></TIMEMORY_COMPONENTS>
<TIMEMORY_PRECISION><value>4</value></TIMEMORY_PRECISION>
<TIMEMORY_FLAT_PROFILE><value>true</value></TIMEMORY_FLAT_PROFILE>
<TIMEMORY_OUTPUT_PREFIX><value>é-</value></TIMEMORY_OUTPUT_PREFIX>
</settings></timemory>
""",
}


def skip_unless_built(name):
    library = {"json": "JANSSON", "xml": "LIBXML2"}.get(name.rpartition(".")[2])
    if library and harness.cached(f"TIMEMORY_{library}_INCLUDE_DIR").endswith("NOTFOUND"):
        pytest.skip(f"built without {library.lower()}")


@pytest.fixture
def write(tmp_path):
    def create(name, contents):
        skip_unless_built(name)
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return name

    return create


@pytest.mark.parametrize("kind", CLEAN)
@pytest.mark.parametrize(
    "vary",
    [
        pytest.param(lambda text: text, id="clean"),
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="crlf"),
        pytest.param(lambda text: text.replace("\n", "\r"), id="cr"),
        pytest.param(lambda text: "\ufeff" + text, id="mark"),
        pytest.param(str.lower, id="lower"),
        pytest.param(lambda text: text.replace("\n", " \t\n\n\t "), id="spacing"),
        pytest.param(str.rstrip, id="unended"),
    ],
)
def test_ordinary_variations(steps, write, kind, vary):
    done = steps(GET, CONFIG_FILE=write(f"a.{kind}", vary(CLEAN[kind])))
    assert (done.lines, done.warnings) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.cfg",
            """# precision = 9
            components\u00a0wall_clock; peak_rss   # both
            timemory-precision\t"4"#four
            Flat_Profile=ON
            output_prefix = 'é-'
            TIMEMORY_TIMING_UNITS =
            TIMEMORY_WIDTH = ""
            TIMEMORY_STACK_CLEARING = off
            papi_events = PAPI_TOT_CYC""",
        ),
        (
            "a.json",
            """{"timemory": {"settings": {"components": ["wall_clock", "peak_rss"], "width": null,
            "precision": "4", "flat_profile": 1, "output_prefix": "\\u00e9-"}}}""",
        ),
        (
            "a.xml",
            """<?xml version="1.0" encoding="utf-8"?><cereal><timemory><settings><!-- mine -->
            <components>wall_clock,<![CDATA[peak_rss]]></components><precision> 4 </precision>
            <flat_profile>on</flat_profile><output_prefix>&#233;-</output_prefix>
            </settings></timemory></cereal>""",
        ),
    ],
)
def test_other_ways_to_say_it(steps, write, name, text):
    done = steps(GET, CONFIG_FILE=write(name, text))
    assert (done.lines, done.warnings) == (EXPECTED, [])


def test_quotes_keep_separators(steps, write):
    name = write("a.cfg", 'output_prefix "my run; #1"\nlive_path my run')
    assert steps("get output_prefix get live_path", CONFIG_FILE=name).lines == [
        "my run; #1",
        "my,run",
    ]


def test_a_semicolon_comments_a_line_out(steps, write):
    done = steps("get precision", CONFIG_FILE=write("a.cfg", "precision 4\n ; precision 5\n;Notes"))
    assert (done.lines, done.warnings) == (["4"], [])


def test_a_tilde_is_the_home_folder(steps, write, tmp_path):
    name = write("a.cfg", "input_path ~/old\noutput_prefix ~old\nlive_path a/~/b")
    done = steps("get input_path get output_prefix get live_path", CONFIG_FILE=name)
    assert done.lines == [f"{tmp_path}/old", "~old", "a/~/b"]


def test_the_default_files_in_order(steps, write, tmp_path):
    def as_json(**values):
        return json.dumps({"timemory": {"settings": values}})

    write(".timemory.cfg", "width 1\nprecision 1\nmax_depth 1\nmax_width 1")
    write(".timemory.json", as_json(precision=2, max_depth=2, max_width=2))
    write(".config/timemory.cfg", "max_depth 3\nmax_width 3")
    write(".config/timemory.json", as_json(max_width=4))
    get = "get width get precision get max_depth get max_width"
    assert steps(get).lines == ["1", "2", "3", "4"]
    for done in (
        steps(get, SUPPRESS_CONFIG="on"),
        steps(get, CONFIG_FILE=""),
        steps(get, env={"HOME": None}),
        steps(get, env={"HOME": tmp_path / "absent"}),
        steps(get, env={"HOME": "/dev/null"}),
    ):
        assert (done.lines, done.warnings) == (["-1", "-1", "65535", "120"], [])


def test_a_new_list_replaces_the_old_and_added_files_override_both(steps, write):
    write(".timemory.cfg", "width 1\nprecision 1\nmax_depth 1")
    write("b.cfg", "precision 2\nmax_depth 2")
    write("c.cfg", "max_depth 3")
    done = steps(
        "read c.cfg get width set config_file ~/b.cfg get width get precision get max_depth"
    )
    assert done.lines == ["0", "1", "0", "-1", "2", "3"]


def test_a_missing_file_is_a_warning(steps, write):
    write("a.cfg", "width 1")
    write("b.cfg", "precision 2")
    done = steps("get width get precision read absent", CONFIG_FILE="a.cfg;absent, b.cfg:")
    assert done.lines == ["1", "2", str(-errno.ENOENT)]
    assert done.warnings == ["absent: cannot read this config file: No such file or directory"]


def test_a_file_chooses_the_folder_and_the_components(steps, write, tmp_path):
    write(".timemory.cfg", "output_path mine\ncomponents peak_rss")
    done = steps("init region a", OUTPUT_PATH=None)
    done.output = tmp_path / "mine"
    assert (done.counts("peak_rss"), done.counts()) == ({"a": 1}, {})


def test_variables(steps, write):
    write("a.cfg", "$digits = 4\n$both = wall_clock peak_rss\nwidth 7\nmax_depth 1")
    write(
        "b.cfg",
        """precision = $digits
        components = $both
        output_prefix = $env:WHO
        timing_width = $TIMEMORY_WIDTH
        memory_width = $max_depth""",
    )
    done = steps(
        "get precision get components get output_prefix get timing_width get memory_width",
        CONFIG_FILE="a.cfg:b.cfg",
        MAX_DEPTH="8",
        env={"WHO": "me"},
    )
    assert (done.lines, done.warnings) == (["4", "wall_clock,peak_rss", "me", "7", "8"], [])


def test_unknown_keys_with_our_prefix_are_exported(steps, write):
    name = write("a.cfg", "TIMEMORY_MY_TOOL 1\nTIMEMORY_MY_TOOL 2\nTIMEMORY_SITE_NAME 3")
    done = steps(
        "init getenv TIMEMORY_MY_TOOL getenv TIMEMORY_SITE_NAME", CONFIG_FILE=name, SITE_NAME="kept"
    )
    assert (done.lines, done.warnings) == (["2", "kept"], [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("width wide", 'TIMEMORY_WIDTH="wide" is not a whole number'),
        ("TIMEMORY_WIDHT 3", "did you mean TIMEMORY_WIDTH?"),
        ("colour red", '"colour" is not a setting'),
        ("width $nothing", "$nothing is neither a variable nor a setting"),
        ("width $env:NOTHING", "$env:NOTHING is not set"),
        ('width "3', 'the closing " is missing'),
        ("config_file b.cfg", "has no effect inside a config file"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_applies(steps, write, line, cause):
    write("a.cfg", f"width 5\r\n\r\n{line}\r\nprecision 2")
    done = steps("read a.cfg get width get precision")
    assert done.lines == [str(-errno.EINVAL), "5", "2"]
    [warning] = done.warnings
    assert warning.startswith("a.cfg:3: ")
    assert cause in warning


@pytest.mark.parametrize(
    ("kind", "good", "bad", "cause"),
    [
        ("json", '"value": 4', '"value": "x"', "is not a whole number"),
        ("json", '"value": 4', '"valve": 4', 'needs a "value"'),
        ("xml", ">4<", ">x<", "is not a whole number"),
        ("xml", "<value>4</value>", "<valve>4</valve>", "needs a <value>"),
    ],
)
def test_a_bad_entry_is_named_and_the_rest_applies(steps, write, kind, good, bad, cause):
    done = steps(GET, CONFIG_FILE=write(f"a.{kind}", CLEAN[kind].replace(good, bad)))
    assert done.lines == [EXPECTED[0], "-1", *EXPECTED[2:]]
    [warning] = done.warnings
    assert warning.startswith(f"a.{kind}:3: ")
    assert cause in warning


ENTITY = """<!DOCTYPE timemory [<!ENTITY other SYSTEM "other.txt">]>
<timemory><settings><precision>&other;</precision></settings></timemory>"""


@pytest.mark.parametrize(
    ("name", "contents", "start"),
    [
        *((f"a.{kind}", CLEAN[kind].encode("utf-16"), ": it has zero bytes, as") for kind in CLEAN),
        ("a.cfg", "precision 4\n" + "#" * 2**20, ": a config file may have 1 MiB at most"),
        ("a.json", CLEAN["json"].replace("4},", "4}"), ":4: '}' expected"),
        ("a.json", "[]", ": it has no object timemory.settings"),
        ("a.json", "[" * 5000, ": its brackets nest"),
        ("a.xml", CLEAN["xml"].replace("4</value>", "4</v>"), ":3: Opening and ending tag"),
        ("a.xml", "<other/>", ": it has no <settings>"),
        ("a.xml", ENTITY, ": a config file may have no DOCTYPE"),
    ],
    ids=lambda item: repr(item[:12]),
)
def test_an_unusable_file_gets_its_cause(steps, write, name, contents, start):
    write("other.txt", "4")
    done = steps("get precision", CONFIG_FILE=write(name, contents))
    assert done.lines == ["-1"]
    [warning] = done.warnings
    assert warning.startswith(name + start)


def test_a_folder_or_a_pipe_does_not_hold_the_program_up(steps, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert steps("region a", CONFIG_FILE="pipe:.").warnings == [
        "pipe: cannot read this config file: it is a pipe",
        ".: cannot read this config file: Is a directory",
    ]


def test_an_earlier_runs_metadata(steps, write, tmp_path):
    skip_unless_built("json")
    chosen = {
        "COMPONENTS": "wall_clock,cpu_clock",
        "SCIENTIFIC": "on",
        "MEMORY_SCIENTIFIC": "off",
        "CHECKPOINT_INTERVAL": "0.5",
        "THROTTLE_COUNT": "1000000000000",
        "CPU_ENABLED": "off",
    }
    own = {"RUN_ID": "one", "TARGET_PID": "1", "CONFIG_FILE": write("a.cfg", "width 9")}
    steps("init region a set enabled off", OUTPUT_PATH=None, **chosen, **own)
    (tmp_path / "timemory-steps-output").rename(tmp_path / "first")
    done = steps("init region a", OUTPUT_PATH=None, CONFIG_FILE="first/metadata.json")
    assert done.warnings == []

    def choices(folder):
        document = json.loads((tmp_path / folder / "metadata.json").read_text())
        return {
            name.removeprefix("TIMEMORY_"): entry["value"]
            for name, entry in document["timemory"]["metadata"]["settings"].items()
            if isinstance(entry, dict) and "origin" in entry
        }

    first = choices("first")
    assert choices("timemory-steps-output") == {
        **{name: first[name] for name in [*chosen, "WIDTH", "COUT_OUTPUT"]},
        "CONFIG_FILE": "first/metadata.json",
    }


def test_metadata_in_the_shape_of_3_3(steps, write):
    values = {
        "TIMEMORY_OUTPUT_PATH": ("timemory-output", "timemory-solve-output"),
        "TIMEMORY_PRECISION": (-1, 4),
        "TIMEMORY_WIDTH": (-1, -1),
        "TIMEMORY_DART_COUNT": (1, 1),
        "TIMEMORY_ERT_MAX_DATA_SIZE": (0, 2**64 - 1),
        "TIMEMORY_FROM_ANOTHER_VERSION": (0, 1),
    }
    settings = {name: {"initial": old, "value": new} for name, (old, new) in values.items()}
    settings |= {"cereal_class_version": 2, "command_line": ["solve"], "environment": []}
    write("a.cfg", "width 9")
    write("metadata.json", json.dumps({"timemory": {"metadata": {"settings": settings}}}))
    done = steps(
        "get output_path get precision get width",
        OUTPUT_PATH=None,
        CONFIG_FILE="a.cfg:metadata.json",
    )
    assert (done.lines, done.warnings) == (["", "4", "9"], [])


def test_a_parser_is_loaded_only_for_its_format_also_by_a_static_library(steps, write):
    loaded = "loaded libjansson.so.4"
    names = [write(f"a.{kind}", text) for kind, text in CLEAN.items()]
    script = " ".join(f"read {name} {loaded}" for name in names)
    assert steps(script, link=STATIC).lines == ["0", "no", "0", "yes", "0", "yes"]


@pytest.mark.parametrize("kind", CLEAN)
def test_threads_with_small_stacks_that_start_together_all_see_the_file(steps, write, kind):
    done = steps("race precision", CONFIG_FILE=write(f"a.{kind}", CLEAN[kind]))
    assert (done.lines, done.warnings) == (["4"] * 4, [])
    assert done.counts("peak_rss") == {"worker": 4}


@pytest.mark.unsanitized("the sanitizers cannot inspect a set-gid process")
def test_a_set_gid_program_reads_no_config(program, run, write, tmp_path):
    if os.geteuid() != 0 or os.statvfs(tmp_path).f_flag & os.ST_NOSUID:
        pytest.skip("cannot make a set-gid program here")
    executable = shutil.copy(program("steps.c", link=STATIC), tmp_path)
    arguments = "get width read a.cfg get width".split()
    env = {"TIMEMORY_CONFIG_FILE": write("a.cfg", "width 9")}
    assert run(executable, *arguments, env=env).stdout.split() == ["9", "0", "9"]
    os.chown(executable, -1, 65534)
    os.chmod(executable, 0o2755)
    with open("/proc/self/status") as status:
        if "NoNewPrivs:\t1" in status.read():
            pytest.skip("set-gid has no effect in this process")
    assert run(executable, *arguments, env=env).stdout.split() == ["-1", str(-errno.EPERM), "-1"]
