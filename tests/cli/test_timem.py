"""timem's command line, report and JSON."""

import hashlib
import os
import re
import signal
import time

import harness
import pytest
from cli.timem import TIMEM, UNTIL_SAMPLED, document, history, totals

pytestmark = pytest.mark.single_threaded

KERNEL = "wall user sys cpu cpu_util peak_rss".split()
COUNTS = "major_page_flts minor_page_flts prio_cxt_swch vol_cxt_swch".split()
IO = "char_read bytes_read char_written bytes_written".split()
LINES = [*KERNEL, "page_rss", "virtual_memory", *COUNTS, *IO, "tree_peak_rss"]


@pytest.fixture
def timem(run):
    def timed(*arguments, env=None, **options):
        return run(TIMEM, *arguments, env={"SHELL": "/bin/sh", **(env or {})}, **options)

    return timed


@pytest.mark.parametrize("command", [[TIMEM], [harness.COMMAND, "time"]], ids=["timem", "time"])
def test_report_has_the_form_of_3_3(run, command):
    done = run(*command, "cat", input="text")
    assert done.stdout == "text"
    lines = done.stderr.split("\n")
    assert (lines[:2], lines[-2:]) == (["", "[cat]> Measurement totals:"], ["", ""])
    assert list(totals(done.stderr)) == LINES
    for line, name in zip(lines[2:-2], LINES, strict=True):
        unit = "%" if name == "cpu_util" else "sec" if name in KERNEL[:4] else "MB"
        assert re.fullmatch(r" +\d+" if name in COUNTS else r" +\d+\.\d{6}", line[:20])
        assert line[20:] == (f" {name}" if name in COUNTS else f" {unit} {name}")


@pytest.mark.parametrize(
    ("options", "env"),
    [
        ("--disable-sample", {}),
        ("--disable-sampling true --", {}),
        ("-f 0", {}),
        ("--sample-freq=-1", {}),
        ("", {"TIMEM_SAMPLE": "off"}),
        ("", {"TIMEM_SAMPLE_FREQ": "0"}),
    ],
)
def test_sampled_lines_go_with_sampling(timem, options, env):
    assert list(totals(timem(*options.split(), "true", env=env).stderr)) == KERNEL + COUNTS


def test_settings_take_our_prefix(timem):
    env = {"TIMEM_TIMING_UNITS": "ms", "TIMEM_MEMORY_PRECISION": 1, "TIMEMORY_MEMORY_UNITS": "kb"}
    done = timem("sh", "-c", "echo $TIMEMORY_MEMORY_UNITS; sleep 0.02", env=env)
    assert done.stdout == "kb\n"
    assert " msec wall" in done.stderr and totals(done.stderr)["wall"] >= 20
    assert re.search(r"\d\.\d MB peak_rss", done.stderr)
    assert "TIMEM_TIMING_UNITS" in timem("true", env={"TIMEM_TIMING_UNITS": "furlong"}).stderr


def test_json(timem, tmp_path):
    command = ["sh", "-c", UNTIL_SAMPLED, 'a"\n']
    before = time.time_ns()
    done = timem("-o", "result", "-f", 50, "--network-stats", "--", *command)
    written = document(tmp_path / "result.json")
    assert written["command_line"] == [str(TIMEM), *command]
    assert written["config"] == {
        **dict.fromkeys(["use_shell", "use_mpi", "use_papi", "debug"], False),
        **{"use_sample": True, "verbose": 0, "shell": "", "shell_flags": ""},
        **{"sample_freq": 50, "sample_delay": 1e-6, "buffer_size": 0},
    }
    (rank,) = written["timem"]
    shown = totals(done.stderr)
    wall = pytest.approx(shown["wall"], abs=1e-6)
    assert rank["wall_clock"] == dict(
        value=wall, repr=wall, laps=1, unit_value=1e9, unit_repr="sec"
    )
    assert rank["num_minor_page_faults"]["value"] == shown["minor_page_flts"]
    assert (rank["cpu_util"]["unit_value"], rank["cpu_util"]["unit_repr"]) == (1, "%")
    read = rank["read_char"]["value"]
    assert read["second"] == pytest.approx(read["first"] / rank["wall_clock"]["value"])
    assert len(rank["network_stats"]["value"]) == sum("network_" in name for name in shown) == 8
    assert rank["history"]
    for sample in rank["history"]:
        assert before < sample["sample_timestamp"]["time_since_epoch"] < time.time_ns()
        assert {"wall_clock", "cpu_util", "page_rss", "tree_rss", "tree_cpu_clock"} <= set(sample)


@pytest.mark.parametrize(
    ("options", "path"),
    [
        ("-q -o --", "timem-output/echo.json"),
        ("-o -q", "timem-output/echo.json"),
        ("-q -o a--b/c/d", "a--b/c/d.json"),
        ("-q --output=x.json", "x.json"),
        ("-q -b -v 0 -o %j-%r-%s-%x", "77-0-1-%x.json"),
        ("-q -o %m", hashlib.md5(b"echo_-o_x").hexdigest() + ".json"),
        ("-q", "variable.json"),
    ],
)
def test_output_paths(timem, tmp_path, options, path):
    env = {"SLURM_JOB_ID": 77, "TIMEM_OUTPUT": "variable"}
    done = timem(*options.split(), "/bin/echo", "-o", "x", env=env)
    assert (done.stdout, done.stderr) == ("-o x\n", "")
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [tmp_path / path]


def test_pid_in_the_path_is_the_commands(timem, tmp_path):
    pid = timem("-o", "%p/x", "sh", "-c", "echo $$").stdout.strip()
    assert os.listdir(tmp_path) == [pid]


def test_report_survives_a_limit_on_file_size(run, tmp_path):
    script = f'ulimit -f 0; exec {TIMEM} -q -b 1 -f 1000 -o x sh -c "$0"'
    done = run("sh", "-c", script, UNTIL_SAMPLED, status=2)
    assert "cannot keep every sample" in done.stderr and "wall" in totals(done.stderr)
    assert not os.listdir(tmp_path)


def test_report_survives_a_file_that_cannot_be_written(timem):
    done = timem("-q", "-o", "folder/x", "touch", "folder", status=2)
    assert "cannot write folder/x.json" in done.stderr and "wall" in totals(done.stderr)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-f fast", "--sample-freq: 'fast' is not a number"),
        ("-d -1", "--sample-delay: '-1' is not a number from 0"),
        ("-b 1.5", "'1.5' is not a whole number"),
        ("-F 2 99", "--forward-signal: '99'"),
        ("--debug=maybe", "'maybe' is neither on nor off"),
        ("--ouptut x", "did you mean '--output'?"),
        ("-o /dev/null/x", "cannot write /dev/null/x.json: Not a directory"),
    ],
)
def test_bad_usage_runs_nothing(timem, options, message):
    done = timem(*options.split(), "echo", "ran", status=2)
    assert message in done.stderr and not done.stdout


def test_events_can_be_disabled(timem):
    assert timem("-e", "A", "B", "--disable-papi", "--", "echo", "ran").stdout == "ran\n"


@pytest.mark.parametrize("options", ["", "-h", "-?", "-q --help"])
def test_usage(timem, options):
    lines = timem(*options.split()).stdout.splitlines()
    assert lines[0].startswith("Usage: timem ") and max(map(len, lines)) <= 80


@pytest.mark.parametrize(
    ("arguments", "stdout"),
    [
        (["echo a | tr a b"], "b\n"),
        (["-s", "echo", "a", "|", "tr", "a", "b"], "b\n"),
        (["-s", "/bin/bash", "--", "echo", "$0"], "/bin/bash\n"),
        (["-s", "bash", "--shell-flags", "-f -u", "--", "echo", "/*"], "/*\n"),
        (["command", "echo", "it's; $HOME"], "it's; $HOME\n"),
        (["A=/b", "printenv", "A"], "/b\n"),
        (["-q", "true", "-q"], ""),
    ],
)
def test_shell(timem, arguments, stdout):
    done = timem(*arguments)
    assert done.stdout == stdout and "wall" in totals(done.stderr)


def test_shell_variables(timem):
    env = {"TIMEM_USE_SHELL": "on", "TIMEM_SHELL": "/bin/bash", "TIMEM_SHELL_FLAGS": "-f"}
    assert timem("echo", "$0", "/*", env=env).stdout == "/bin/bash /*\n"


@pytest.mark.parametrize(
    ("script", "status"), [("exit 3", 3), ("exit 127", 127), ("kill $$", 143), ("kill -9 $$", 137)]
)
def test_exit_status(timem, script, status):
    done = timem("sh", "-c", script, status=status)
    assert "wall" in totals(done.stderr)
    assert ("killed by signal" in done.stderr) == (status > 128)


@pytest.mark.parametrize(
    ("name", "status", "message"),
    [
        ("absent", 127, "not found"),
        ("./absent", 127, "does not exist"),
        ("data", 127, "did you mean './data'?"),
        ("./data", 126, "is not executable"),
        ("/", 126, "is a folder"),
    ],
)
def test_command_that_cannot_run(timem, tmp_path, name, status, message):
    (tmp_path / "data").touch()
    done = timem("-o", "x", name, status=status)
    assert message in done.stderr and "Measurement" not in done.stderr
    assert os.listdir(tmp_path) == ["data"]


def test_command_inherits_what_it_would_have(timem, run):
    for command in (["ls", "/proc/self/fd"], ["grep", "^Sig[BI]", "/proc/self/status"]):
        assert timem("--network-stats", "-b", "-o", "x", *command).stdout == run(*command).stdout


def test_history_is_bounded_unless_all_is_asked_for(start, tmp_path):
    for options in (["-o", "merged"], ["-o", "all", "-b", "7"]):
        process = start(TIMEM, "-q", "--debug", "-f", "5000", *options, "cat")
        for _ in range(1100):
            process.stderr.readline()
        process.stdin.close()
        process.stdin = None
        count = 1100 - 2 + process.stderr.read().count("\n")  # two lines announce the command
        assert process.wait() == 0
    merged, every = (history(tmp_path / name, "wall_clock") for name in ("merged.json", "all.json"))
    assert 256 <= len(merged) <= 512 and merged == sorted(set(merged))
    assert len(every) == count and every == sorted(set(every))
    assert sorted(os.listdir(tmp_path)) == ["all.json", "merged.json"]


@pytest.fixture
def listener(start, program):
    """Starts timem on a program that prints its pid, and then the signals that it gets."""

    def started(*options):
        process = start(TIMEM, *options, program("timem_work.c", link=[]))
        return process, int(process.stdout.readline())

    return started


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_signals_arrive_once(listener, send):
    process, _ = listener()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGRTMIN):
        send(process.pid, number)
        assert int(process.stdout.readline()) == number
    time.sleep(0.05)  # a second copy of the real-time one would be queued
    process.send_signal(signal.SIGUSR2)
    stdout, stderr = process.communicate()
    assert (stdout, process.returncode) == (f"{signal.SIGUSR2:d}\n", 0) and "wall" in totals(stderr)


def test_signals_that_are_not_chosen_act_on_timem(listener):
    process, pid = listener("-F", "1", "2")
    process.send_signal(signal.SIGINT)
    assert int(process.stdout.readline()) == signal.SIGINT
    process.terminate()
    assert process.wait() == -signal.SIGTERM
    os.kill(pid, signal.SIGUSR2)
    assert process.stdout.read() == f"{signal.SIGUSR2:d}\n"


def test_stops_and_continues_with_the_command(listener):
    process, pid = listener()
    os.kill(pid, signal.SIGSTOP)
    assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
    os.killpg(process.pid, signal.SIGCONT)
    process.send_signal(signal.SIGUSR2)
    assert process.wait() == 0
