"""`timemory avail` and `timemory-avail`, and the reference pages that they generate."""

import fcntl
import os
import re
import struct
import subprocess
import termios
import tty
import unicodedata

import harness
import pytest

pytestmark = pytest.mark.single_threaded
PROGRAM = [harness.COMMAND.with_name("timemory-avail")]
SUBCOMMAND = [harness.COMMAND, "avail"]
AWKWARD = "a|b\\|c\n\x1b[2J\u202e<b>*x*`_y_ 漢字漢字 " + "long" * 30 + "\udcff"


@pytest.fixture
def call(tmp_path):
    """Runs in an empty folder, which is also the home."""

    def command(*arguments, name=PROGRAM, env=None, stdout=subprocess.PIPE):
        settings = {"HOME": tmp_path, "LC_ALL": "C.UTF-8", **(env or {})}
        return subprocess.run(
            [*name, *arguments],
            cwd=tmp_path,
            env=harness.environment(settings),
            stdout=stdout,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            timeout=60,
        )

    return command


@pytest.fixture
def avail(call):
    """The output of a call that has nothing to complain of."""

    def command(*arguments, **options):
        done = call(*arguments, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return command


@pytest.fixture
def plugin(program):
    return {"TIMEMORY_PLUGINS": program("avail_plugin.c", ["-shared", "-fPIC"])}


def cells(text):
    lines = [line for line in text.splitlines() if not line.startswith("|-")]
    return [[cell.strip() for cell in line[2:-2].split(" | ")] for line in lines]


def table(text):
    """Each row's other cells, by its first."""
    return {first: rest for first, *rest in cells(text)[1:]}


def width(line):
    return sum(1 + (unicodedata.east_asian_width(letter) == "W") for letter in line)


def test_default_is_two_columns_in_enumerator_order(avail):
    header = (harness.INCLUDE / "timemory" / "enum.h").read_text()
    names = [name.lower() for name in re.findall(r"^ +TIMEMORY_(\w+)_idx\b", header, re.M)[:81]]
    names = [name for name in names if name not in ("user_list_bundle", "user_tuple_bundle")]
    heading, *rows = cells(avail())
    assert heading == ["COMPONENT", "AVAILABLE"]
    assert [name.replace("system_clock", "sys_clock") for name, _ in rows[:79]] == names
    ours = ["file_io", "sampled_cpu", "sampled_wall", "kokkos_memory"]
    assert rows[79 : 79 + len(ours)] == [[name, "true"] for name in ours]
    assert ["wall_clock", "true"] in rows and ["craypat_region", "false"] in rows


def test_the_subcommand_adds_the_reasons(avail):
    text = avail(name=SUBCOMMAND)
    assert text == avail("--reason")
    assert avail("--reason=false", name=SUBCOMMAND) == avail()
    rows = table(text)
    assert {(state, bool(why)) for state, why in rows.values()} == {
        ("true", False),
        ("false", True),
    }
    assert "CrayPat" in rows["craypat_region"][1]


def test_a_reason_comes_from_this_machine(avail):
    rows = table(avail("-R", env={"TIMEMORY_TARGET_PID": 2**31 - 1}))
    assert rows["page_rss"][0] == "false" and "statm" in rows["page_rss"][1]


def test_columns_keep_their_order(avail):
    heading, row = cells(avail("-d", "-f", "-s", "-l", "-e", "-v", "^system_clock$"))
    assert list(zip(heading, row, strict=True))[:-1] == [
        ("COMPONENT", "system_clock"),
        ("AVAILABLE", "true"),
        ("VALUE_TYPE", "int64_t"),
        ("ENUMERATION", "TIMEMORY_SYS_CLOCK"),
        ("C++/PYTHON NAME", "system_clock"),
        ("STRING_IDS", "system_clock, sys_clock"),
        ("FILENAME", "sys"),
    ]
    assert heading[-1] == "DESCRIPTION" and row[-1]


def test_value_types(avail):
    rows = table(avail("-bv"))
    names = ["cpu_util", "network_stats", "read_char", "printer", "craypat_counters"]
    assert [rows[name][0] for name in names] == [
        "double",
        "int64_t[8]",
        "int64_t, double",
        "void",
        "",
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("--components --settings", "-CS"),
        ("--print-settings --print-components", "-C -S"),
        ("--value --enum --language-types --string --filename --description", "-velsfd"),
        ("--all -C", "-velsfdtR"),
        ("--brief true", "-b"),
        ("--brief=ON", "-b"),
        ("-b false -d", "-d"),
        ("--filter wall peak --brief", "-b -r wall|peak"),
        ("--filter=wall", "wall"),
        ("-d wall", "wall --description"),
        ("-b -- true", "-b -r true"),
        ("--ignore-case WALL", "wall"),
        ("--hl wall", "-p wall"),
        ("--highlight wall", "-p wall"),
        ("--width 9", "-w 9"),
        ("--columns=30", "-c 30"),
        ("-d -c 0 -w 0", "-d"),
        ("--markdown --alphabetical", "-M -A"),
        ("-?", "--help"),
    ],
)
def test_spellings(avail, one, other):
    assert avail(*one.split()) == avail(*other.split()) != avail()


def test_filter_and_sort(avail):
    assert list(table(avail("-r", "^wall", "^(page|peak)_rss$"))) == [
        "page_rss",
        "peak_rss",
        "wall_clock",
    ]
    assert table(avail("WALL")) == table(avail("real_clock")) == {}
    assert list(table(avail("-s", "real_clock"))) == ["wall_clock"]
    assert list(table(avail("-A"))) == sorted(table(avail())) != list(table(avail()))


def test_colour_marks_the_matches_and_nothing_else(avail):
    coloured = avail("-p", "cl.ck", "^cpu", "z*")
    assert set(re.findall("\x1b\\[1;31m(.*?)\x1b\\[0m", coloured)) == {"clock", "cpu"}
    assert re.sub("\x1b.*?m", "", coloured) == avail()


@pytest.mark.parametrize(("name", "status"), [(PROGRAM, 1), (SUBCOMMAND, 2)])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--setings", "unknown option '--setings'; did you mean '--settings'?"),
        ("-x", "unknown option '-x'"),
        ("-r", "option '-r' needs a value"),
        ("-w wide", "option '--width' takes a number from 0 up, not 'wide'"),
        ("-c -1", "option '--columns' takes a number from 0 up, not '-1'"),
        ("--brief=maybe", "option '--brief' takes true or false, not 'maybe'"),
        ("wall (", "cannot use '(' as a regular expression"),
        ("-O .", "cannot write .: Is a directory"),
    ],
)
def test_bad_usage(call, name, status, arguments, message):
    done = call(*arguments.split(), name=name)
    assert (done.returncode, done.stdout) == (status, "")
    assert done.stderr.startswith(f"timemory: {message}")


def test_help_fits_and_the_manual_has_its_options(avail):
    text = avail("-h")
    assert text.startswith("Usage: timemory-avail") and max(map(len, text.splitlines())) <= 80
    manual = (harness.REPOSITORY / "docs" / "avail.md").read_text()
    options = re.findall(r"--[a-z-]+", text)
    assert len(options) > 20 and [name for name in options if f"`{name}" not in manual] == []


def test_output_file_and_debug(call, avail, tmp_path):
    rows = len(table(avail()))
    done = call("--debug", "-O", "new/list", "^wall")
    assert (done.stdout, done.stderr) == ("", f"timemory: COMPONENT: kept 1 of {rows} rows\n")
    assert (tmp_path / "new" / "list").read_text() == avail("^wall")


def test_only_countable_events_are_listed(call):
    done = call("-H")
    heading, *rows = cells(done.stdout)
    assert (done.returncode, heading) == (0, ["HARDWARE COUNTER", "AVAILABLE", "SUMMARY"])
    assert {row[1] for row in rows} == {"true"} or "no perf events are listed" in done.stderr


def test_all_is_every_table(call):
    headings = [cells(text)[0][0] for text in call("-a").stdout.split("\n\n")]
    assert headings == ["COMPONENT", "ENVIRONMENT VARIABLE", "TAG", "HARDWARE COUNTER"]


def test_settings_show_current_values(avail):
    text = avail("-S", env={"TIMEMORY_MAX_DEPTH": " 7 ", "TIMEMORY_COUT_OUTPUT": "off"})
    rows = table(text)
    assert cells(text)[0] == ["ENVIRONMENT VARIABLE", "VALUE"]
    assert list(rows) == sorted(rows, key=str.lower)
    assert rows["TIMEMORY_MAX_DEPTH"] == ["7"] and rows["TIMEMORY_COUT_OUTPUT"] == ["false"]


@pytest.mark.parametrize("value", ["true", "false"])
def test_enabled_is_shown_as_the_user_set_it(avail, value):
    rows = table(avail("-S", env={"TIMEMORY_ENABLED": value}))
    assert rows["TIMEMORY_ENABLED"] == [value]


def test_each_tag_names_the_variable_that_switches_it(avail, plugin):
    tags = table(avail("-T", env=plugin))
    assert tags["project::mesh"] == ["true", "TIMEMORY_TAG_PROJECT_MESH"]
    assert {state for state, _ in tags.values()} == {"true"}
    off = {variable: "off" for tag, (_, variable) in tags.items() if tag != "category::io"}
    after = table(avail("-T", env={**plugin, **off}))
    assert [tag for tag, (state, _) in after.items() if state == "true"] == ["category::io"]


def test_plug_ins_follow_the_built_in_components(avail, plugin):
    rows = cells(avail("-vsfdtR", env=plugin))
    assert [row[0] for row in rows[1:-2]] == [*table(avail())]
    assert rows[-2][:6] == [
        "mesh_cells",
        "true",
        "int64_t",
        "mesh_cells, cells",
        "mesh",
        "Cells of the mesh",
    ]
    assert [rows[-1][i] for i in (0, 1, -1)] == ["sensor", "false", "there is no sensor"]


def test_a_missing_plug_in_is_named(call, avail):
    done = call(env={"TIMEMORY_PLUGINS": "./missing.so"})
    assert "missing.so" in done.stderr and done.stdout == avail()


@pytest.mark.parametrize("option", ["-C", "-S", "-T", "-G"])
def test_nothing_is_recorded_even_if_a_plug_in_has_markers(avail, plugin, tmp_path, option):
    text = avail(option, env={**plugin, "TIMEMORY_ENABLED": "on", "TIMEMORY_OUTPUT_PATH": "out"})
    assert "in the plug-in" not in text
    assert os.listdir(tmp_path) == []


def test_report_reads_no_settings_and_loads_no_plug_in(call, program, run):
    output = run(program("profiles.c"), "nested").output
    noisy = {"TIMEMORY_PLUGINS": "./missing.so", "TIMEMORY_MAX_DEPTH": "x", "TIMEMORY_BANNER": "on"}
    done = call("report", output, name=[harness.COMMAND], env=noisy)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
@pytest.mark.parametrize("limit", [20, 60, 80, 120, 250])
def test_tables_fit_whatever_the_text(avail, plugin, limit, locale):
    settings = {**plugin, "AVAIL_TEXT": AWKWARD, "TIMEMORY_RUN_ID": AWKWARD, "LC_ALL": locale}
    for text in avail("-aCST", "-c", str(limit), env=settings).split("\n\n"):
        (size,) = {width(line) for line in text.splitlines()}
        assert size <= limit
        assert text.replace("\n", "").isprintable()


def test_wrapping_loses_nothing(avail):
    whole = cells(avail("-d", "-R"))
    for limit in (["-w", "5"], ["-c", "110"]):
        wrapped = cells(avail("-d", "-R", *limit))
        assert len(wrapped) > len(whole)
        for column in range(4):
            before, after = ("".join(row[column] for row in rows) for rows in (whole, wrapped))
            assert before.replace(" ", "") == after.replace(" ", "")
    assert max(len(cell) for row in cells(avail("-d", "-w", "5")) for cell in row) == 5


def test_too_many_columns_get_a_line_each(avail):
    rows = cells(avail("-velsf", "-c", "60", "^wall_clock"))
    assert rows[:2] == [["COMPONENT", "wall_clock"], ["AVAILABLE", "true"]]


@pytest.mark.parametrize(
    ("options", "fits"), [([], True), (["-c", "0"], False), (["-w", "0"], False)]
)
def test_on_a_terminal(call, options, fits):
    reader, writer = os.openpty()
    tty.setraw(writer)
    fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("4H", 24, 50, 0, 0))
    done = call("-s", "^process_cpu_util$", *options, stdout=writer)
    line = os.read(reader, 4096).decode().splitlines()[0]
    os.close(reader), os.close(writer)
    assert (len(line) <= 50) == fits
    assert "add --reason" in done.stderr


def test_markdown_keeps_text_as_text(avail, plugin):
    lines = avail("-M", "-d", "^sensor", env={**plugin, "AVAIL_TEXT": AWKWARD}).splitlines()
    assert lines == [
        "| COMPONENT | AVAILABLE | DESCRIPTION |",
        "|---|---|---|",
        r"| sensor | false | a\|b\\\|c\n\x1b\[2J\u202e\<b\>\*x\*\`\_y\_ 漢字漢字 "
        + "long" * 30
        + r"\xff |",
    ]


def test_starter_config_never_overwrites(call, avail, tmp_path):
    target = tmp_path / "new" / "my.cfg"
    assert avail("--generate-config", target) == ""
    assert target.read_text() == avail("-G")
    target.write_text("mine")
    for arguments in (["-G", target], [f"--generate-config={target}"], ["-G", "-O", target]):
        done = call(*arguments)
        assert done.returncode == 1 and "exists" in done.stderr
    assert target.read_text() == "mine"


def test_starter_config_changes_nothing_until_it_is_edited(avail, tmp_path):
    before = avail("-CST")
    starter = tmp_path / ".timemory.cfg"
    avail("-G", starter)
    assert avail("-CST") == before

    active, count = re.subn(r"^# (?=TIMEMORY_)", "", starter.read_text(), flags=re.M)
    assert count > 70
    starter.write_text(active)
    assert avail("-CST").replace(".0 ", "   ") == before  # a real number that is set gains a point

    edited = active.replace("MAX_DEPTH = 65535", "MAX_DEPTH = 3")
    starter.write_text(edited.replace("CATEGORY_IO = true", "CATEGORY_IO = false"))
    assert table(avail("-S"))["TIMEMORY_MAX_DEPTH"] == ["3"]
    assert table(avail("-S", env={"TIMEMORY_MAX_DEPTH": 4}))["TIMEMORY_MAX_DEPTH"] == ["4"]
    assert table(avail("-T"))["category::io"][0] == "false"


REFERENCE_PAGES = {
    "reference-components.md": [
        "# Reference: components\n\n"
        "Every built-in component. [`timemory avail`](avail.md) says which of them work on your\n"
        "machine, and [Components](components.md) what they count and how finely.\n",
        ["-besfdt"],
    ],
    "reference-settings.md": [
        "# Reference: settings\n\n"
        "Every setting. [Settings](settings.md) says how to set them, and\n"
        "[`timemory avail -S`](avail.md) shows their current values. Under VALUE_TYPE, semicolons\n"
        "separate the choices, and commas the spellings of one choice.\n",
        ["-Sbvd"],
    ],
}


@pytest.mark.parametrize("name", REFERENCE_PAGES)
def test_reference_page_is_current(avail, name):
    parts = [
        part if isinstance(part, str) else avail("-M", *part) for part in REFERENCE_PAGES[name]
    ]
    current = "\n".join([*parts, "<!-- Generated by tests/cli/test_avail.py. -->\n"])
    page = harness.REPOSITORY / "docs" / name
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(current)
    assert page.read_text() == current, (
        f"docs/{name} is stale: run UPDATE_DOCS=1 pytest tests/cli/test_avail.py -k reference"
    )
