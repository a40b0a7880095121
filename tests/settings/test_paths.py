"""Output folders, prefixes, placeholders and run ids."""

import hashlib
import re
import shutil
import subprocess
import time

import pytest

pytestmark = pytest.mark.single_threaded

COMMAND = ["/opt/bin/heat_2d.exe", "--size", "in/a.dat"]
STEP = {"SLURM_JOB_ID": 77, "SLURM_STEP_ID": 3, "SLURM_PROCID": 2, "SLURM_STEP_NUM_TASKS": 4}


def md5(text):
    return hashlib.md5(text.encode()).hexdigest()


@pytest.mark.parametrize(
    ("command", "folder"),
    [
        ([], "timemory-output"),
        ([""], "timemory-output"),
        (["./my_solver", "x"], "timemory-my-solver-output"),
        (["/a/b.c/_run__it_.py"], "timemory-run-it-output"),
        (["a.exe"], "timemory-a-output"),
        (["a.out"], "timemory-a.out-output"),
        (["%p\n"], "timemory-%p-output"),
    ],
)
def test_default_folder(probe, command, folder):
    answer = probe(*command)
    assert (answer.folder, answer.prefix) == (folder, "")


@pytest.mark.parametrize(
    ("pattern", "folder"),
    [
        ("/a--b///c__d/", "/a-b/c_d"),
        ("/", "/"),
        ("../up", "../up"),
        ("%r.%rank%.%s.%size%.%j.%job%", "2.2.4.4.77.77"),
        ("%tag%", "heat_2d"),
        ("%arg0%/%argv%", "opt_bin_heat_2d.exe/opt_bin_heat_2d.exe"),
        ("%args%", "-size_in_a.dat"),
        ("%argt%", "heat_2d_-size_in_a.dat"),
        ("%tag_hash%", md5("heat_2d")),
        ("%arg0_hash%%argv_hash%", 2 * md5(COMMAND[0])),
        ("%args_hash%", md5("--size_in/a.dat")),
        ("%argt_hash%%m", 2 * md5("heat_2d_--size_in/a.dat")),
        ("%x%tag%%tag_%", "%xheat_2d%tag_%"),
        ("x" * 4095, "x" * 4095),
        ("x" * 4096, "(too long)"),
    ],
    ids=lambda text: text[:30],
)
def test_folder(probe, pattern, folder):
    assert probe(*COMMAND, env=STEP, OUTPUT_PATH=pattern).folder == folder


def test_placeholders_outside_a_job_and_before_initialization(probe):
    assert probe(OUTPUT_PATH="%r.%s.%j.%tag%").folder == "0.1.0.probe"


def test_the_pid_is_that_of_the_process_that_asks(probe):
    answer = probe(OUTPUT_PATH="%p.%pid%")
    assert answer.folder == f"{answer.pid}.{answer.pid}"
    assert answer.child["folder"] == "{pid}.{pid}".format(**answer.child) != answer.folder


@pytest.mark.parametrize("text", ["", ".", "..", "/", "../../etc", "a/../..", "\x1b\n", "€" * 999])
def test_outside_text_stays_one_piece(probe, text):
    pattern = "%args%/.%args%./%arg0%/%tag%/%argt%/%j/%r"
    launcher = {"SLURM_JOB_ID": text, "SLURM_PROCID": text}
    answer = probe(text, text, env=launcher, OUTPUT_PATH=pattern, RUN_ID=text)
    pieces = [*answer.folder.split("/"), *answer.run.split("/")]
    assert len(pieces) == 8
    for piece in pieces:
        assert piece.strip(".") and piece.isprintable() and len(piece.encode()) <= 255
        assert "\ufffd" not in piece


@pytest.mark.parametrize(
    ("typed", "prefix"),
    [
        ("run", "run-"),
        ("RUN7", "RUN7-"),
        ("run_", "run_"),
        ("run--", "run-"),
        ("/a//b/", "a/b/"),
        ("%tag%", "heat_2d-"),
        ("x" * 5000, "(too long)"),
    ],
    ids=lambda text: text[:30],
)
def test_prefix(probe, typed, prefix):
    assert probe(*COMMAND, OUTPUT_PREFIX=typed).prefix == prefix


def launched(answer, pattern, hours_east):
    return time.strftime(pattern, time.gmtime(answer.time // 10**9 + hours_east * 3600))


def test_time_folder_is_local_and_shared_with_children(probe):
    before = time.time_ns()
    answer = probe(env={"TZ": "TEST-7"}, TIME_OUTPUT="on", OUTPUT_PREFIX="a")
    assert before <= answer.time <= time.time_ns()
    assert answer.prefix == answer.child["prefix"] == launched(answer, "%F_%I.%M_%p/a-", 7)


def test_an_empty_time_format_makes_no_folder(probe):
    assert probe(TIME_OUTPUT="on", TIME_FORMAT="").prefix == ""


def test_the_hosts_locale_changes_nothing(probe, tmp_path):
    if shutil.which("localedef"):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"])
    if not (tmp_path / "de_DE" / "LC_TIME").exists():
        pytest.skip("cannot build a German locale: install the package `locales`")
    answer = probe(
        env={"LOCPATH": tmp_path, "LC_ALL": "de_DE", "TZ": "UTC0"},
        TIME_OUTPUT="on",
        TIME_FORMAT="%A_%B_%p",
        CHECKPOINT_INTERVAL="1.5",
    )
    assert answer.prefix == launched(answer, "%A_%B_%p/", 0)
    assert answer.values["CHECKPOINT_INTERVAL"] == 1.5


def test_the_real_command_line_is_read_whole(probe):
    arguments = ["a b", "", "x" * 100_000, "y" * 100_000, "last"]
    answer = probe(*arguments, env={"OWN_COMMAND": 1}, OUTPUT_PATH="%tag%.%args_hash%")
    assert answer.folder == "probe." + md5("_".join(arguments))


def test_a_new_run_is_inherited_by_forks_only(probe):
    first, second = probe(), probe()
    assert re.fullmatch(rf"\d{{8}}-\d{{6}}\.\d{{6}}-{first.pid}", first.run)
    assert first.child["run"] == first.run != second.run
    assert (first.shared, first.rank, first.size) == (0, -1, 1)


def test_different_run_ids_stay_different(probe):
    typed = ["a/b", "a b", "a_b", "é", "è", "x" * 300 + "1", "x" * 300 + "2"]
    assert len({probe(RUN_ID=text).run for text in typed}) == len(typed)


@pytest.mark.parametrize(
    ("launcher", "expected"),
    [
        ({}, ("mine", -1, 1)),
        (STEP, ("slurm-77.3", 2, 4)),
        ({**STEP, "SLURM_PROCID": 0, "SLURM_STEP_NUM_TASKS": 1}, ("mine", -1, 1)),
        ({"SLURM_JOB_ID": 77, "SLURM_PROCID": 0, "SLURM_NTASKS": 4}, ("mine", -1, 1)),
        ({**STEP, "OMPI_COMM_WORLD_RANK": 9, "OMPI_COMM_WORLD_SIZE": 16}, ("slurm-77.3", 9, 16)),
        ({"PMI_RANK": 1, "PMI_SIZE": 2}, ("mine", 1, 2)),
        ({"PMI_RANK": 2, "PMI_SIZE": 2}, ("mine", -1, 1)),
        ({"PMI_RANK": 1, "PMI_SIZE": "9" * 30}, ("mine", -1, 1)),
    ],
)
def test_launchers(probe, launcher, expected):
    answer = probe(env=launcher, RUN_ID="mine")
    assert (answer.run, answer.rank, answer.size) == expected
    assert answer.shared
