"""The command line, and where the output goes."""

import os
import re
import signal
import stat
import subprocess

import harness
import pytest
from cli.reports import profiles, refusal, text

pytestmark = pytest.mark.single_threaded


def test_version_is_the_headers():
    header = (harness.INCLUDE / "timemory" / "version.h").read_text()
    version = re.search(r'VERSION_STRING "(.*)"', header)[1]
    done = harness.timemory("--version")
    assert (done.returncode, done.stdout.decode()) == (0, f"timemory {version}\n")


@pytest.mark.parametrize("option", ["-h", "--help"])
@pytest.mark.parametrize(
    ("command", "entries"),
    [
        ([], ["report", "diff", "--version"]),
        (["diff"], ["--threshold", "--absolute", "--format"]),
        (["report"], ["--format", "--by", "--all-runs", "text", "json"]),
    ],
)
def test_help_lists_what_there_is(command, entries, option):
    done = harness.timemory(*command, option)
    assert (done.returncode, done.stderr) == (0, b"")
    lines = done.stdout.decode().splitlines()
    assert set(entries) <= {line.split()[0] for line in lines if line.startswith("  ")}
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("command", [[], ["run"]])
def test_help_is_a_command_too(command):
    done = harness.timemory("help", *command)
    assert (done.returncode, done.stdout) == (0, harness.timemory(*command, "--help").stdout)


def test_no_command_is_bad_usage():
    done = harness.timemory()
    assert (done.returncode, done.stdout) == (2, b"")
    assert done.stderr.startswith(b"Usage: timemory")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("reprot", "unknown command 'reprot'; did you mean 'report'?"),
        ("xyzzy", "unknown command 'xyzzy'; choose from: "),
        ("--verison", "unknown option '--verison'; did you mean '--version'?"),
        ("report out --fromat=json", "unknown option '--fromat'; did you mean '--format'?"),
        ("report --allruns out", "unknown option '--allruns'; did you mean '--all-runs'?"),
        ("report --xyzzy", "unknown option '--xyzzy'; see 'timemory report --help'"),
        ("report -x", "unknown option '-x'"),
        ("report --all-runs -xh", "unknown option '-x'"),
        ("report --all-runs=yes", "option '--all-runs' takes no value"),
        ("report out --by", "option '--by' needs a value"),
        ("report out -o", "option '-o' needs a value"),
        ("report --format jsno", "unknown format 'jsno'; did you mean 'json'?"),
        ("report --by threads", "unknown group 'threads'; did you mean 'thread'?"),
        ("report --by node", "unknown group 'node'; choose from: thread, process, rank"),
        ("report", "name an output folder"),
    ],
)
def test_bad_usage_names_the_slip(arguments, message, tmp_path):
    assert refusal(*arguments.split(), cwd=tmp_path).startswith(message)


def test_a_program_in_place_of_a_command_gets_a_hint():
    done = harness.timemory("./solver")
    assert done.returncode == 2 and b"put 'timemory run' before it" in done.stderr


def test_report_takes_the_only_output_folder(record, tmp_path):
    folder = record("nested").output.rename(tmp_path / "timemory-a-output")
    done = harness.timemory("report", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, harness.timemory("report", folder).stdout)
    (tmp_path / "timemory-b-output").mkdir()
    assert refusal("report", cwd=tmp_path).startswith("name one of the 2 output folders")


def test_a_missing_output_folder_gets_the_nearest(tmp_path):
    for name in ("timemory-output", "timemory-my-solver-output"):
        (tmp_path / name).mkdir()
    done = harness.timemory("report", "timemory-my_solver-output", cwd=tmp_path)
    assert done.returncode == 2 and done.stderr.endswith(b" is 'timemory-my-solver-output'\n")


@pytest.mark.parametrize(
    ("name", "options", "form"),
    [
        ("a.CSV", [], "csv"),
        ("a.md", [], "markdown"),
        ("a.log", [], "text"),
        ("a.csv", ["--format", "text"], "text"),
    ],
)
def test_the_files_ending_is_the_default_format(record, tmp_path, name, options, form):
    output = record("nested").output
    text(output, *options, "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().decode() == text(output, "--format", form)


def test_options_go_anywhere_and_two_dashes_end_them(record, tmp_path):
    record("nested").output.rename(tmp_path / "--by")
    before = harness.timemory("report", "--format=json", "--", "--by", cwd=tmp_path)
    after = harness.timemory("report", "./--by", "--format", "json", cwd=tmp_path)
    assert harness.strict_json(before.stdout)["processes"] == 1
    assert before.stdout == after.stdout


@pytest.mark.parametrize("form", ["text", "json"])
def test_output_file_holds_what_stdout_would(record, tmp_path, form):
    arguments = [record("nested").output, "--format", form]
    target = tmp_path / "new" / "report"
    for _ in ("created", "replaced"):
        assert text(*arguments, "-o", target) == ""
        assert target.read_text() == text(*arguments) == text(*arguments, "-o", "-")
        target.write_text("old" * 10000)
    assert os.listdir(target.parent) == ["report"]


def test_output_goes_through_links_and_pipes(record, tmp_path):
    output = record("nested").output
    link, pipe = tmp_path / "link", tmp_path / "pipe"
    link.symlink_to("target")
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        text(output, "-o", link)
        text(output, "-o", pipe)
        assert reader.read() == (tmp_path / "target").read_text() == text(output)
    assert link.is_symlink() and stat.S_ISFIFO(pipe.stat().st_mode)


def test_output_never_replaces_a_profile(record):
    (profile,) = profiles(record("nested").output)
    before = profile.read_bytes()
    assert "it is a profile" in refusal("report", profile, "-o", profile)
    assert profile.read_bytes() == before


def test_output_that_cannot_be_written_is_an_error(record, tmp_path):
    output = record("nested").output
    assert refusal("report", output, "-o", tmp_path) == f"cannot write {tmp_path}: Is a directory"
    with open("/dev/full", "wb") as full:
        done = subprocess.run(
            [harness.COMMAND, "report", output], stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 2
    assert done.stderr == b"timemory: cannot write to stdout: No space left on device\n"


def test_bad_input_leaves_the_output_file_alone(tmp_path):
    target = tmp_path / "report"
    target.write_text("old")
    refusal("report", tmp_path / "missing", "-o", target)
    assert target.read_text() == "old"


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("sigpipe", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_reader_that_stops_early_ends_it_quietly(record, form, sigpipe):
    output = record("many_rows", 5000, env={"TIMEMORY_AUTO_OUTPUT": "off"}).output
    with subprocess.Popen(
        [harness.COMMAND, "report", output, "--format", form],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGPIPE, sigpipe),
    ) as command:
        assert command.stdout.readline()
        command.stdout.close()
        assert command.stderr.read() == b""
    assert command.returncode == 0
