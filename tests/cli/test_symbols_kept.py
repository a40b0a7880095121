"""Names stay in the profile, and come only from the files that the program had loaded."""

import os
import shutil
import signal
import subprocess

import harness
import pytest
from cli.sampled import PROGRAMS, UNSANITIZED, build, busy, preloading, sample, text

pytestmark = pytest.mark.unsanitized(UNSANITIZED)

NAMED = {"main/outer/middle/inner", "main/outer/leaf"}
UNNAMED = {"(code in calls)"}


@pytest.fixture
def calls(program, tmp_path):
    return shutil.copy(program("symbols_calls.c", link=[]), tmp_path / "calls")


def only_profile(folder):
    (path,) = (
        path for path in folder.glob("out/runs/*/*") if path.name[:4] not in ("run-", ".fir")
    )
    return path


@pytest.mark.parametrize(("mode", "status"), [("", 0), ("die", -signal.SIGKILL)])
def test_run_keeps_the_names(tmp_path, calls, mode, status):
    sample(tmp_path, calls, mode, status=status)
    calls.unlink()
    assert busy(tmp_path / "out") == NAMED
    assert harness.report("--lines", tmp_path / "out")["lines"][0]["function"] == "inner"


def test_every_rank_keeps_its_own(tmp_path, calls):
    launch = {"OMPI_COMM_WORLD_RANK": 1, "OMPI_COMM_WORLD_SIZE": 2, "TIMEMORY_RUN_ID": "job"}
    assert "sampled_cpu" not in sample(tmp_path, calls, env=launch)
    calls.unlink()
    assert busy(tmp_path / "out") == NAMED


def test_report_keeps_the_names_once(tmp_path, calls, run):
    run(calls, env=preloading())
    table = (tmp_path / "out" / "sampled_cpu.txt").read_text()
    assert "(code in calls)" in table and "0x" not in table

    profile = only_profile(tmp_path)
    profile.chmod(0o640)
    before = profile.read_bytes()
    first = harness.report(tmp_path / "out")
    after = profile.read_bytes()
    assert after[128:].startswith(before[128:]) and len(after) > len(before)
    assert profile.stat().st_mode & 0o777 == 0o640
    assert harness.report(tmp_path / "out") == first and profile.read_bytes() == after
    calls.unlink()
    assert harness.report(tmp_path / "out") == first and busy(tmp_path / "out") == NAMED


@pytest.mark.parametrize("obstacle", ["read-only", "symbolic link", "hard link"])
def test_a_file_that_is_not_ours_to_replace_stays(tmp_path, calls, run, obstacle):
    run(calls, env=preloading())
    path = profile = only_profile(tmp_path)
    if obstacle == "read-only":
        profile.chmod(0o444)
    else:
        path = tmp_path / "link.tim"
        (os.link if obstacle == "hard link" else os.symlink)(profile, path)
    before = profile.read_bytes()
    assert busy(path) == NAMED
    assert path.read_bytes() == before and path.samefile(profile)


def test_a_running_process_is_named_and_its_file_left_alone(tmp_path, calls):
    settings = harness.environment({**preloading(), "TIMEMORY_OUTPUT_PATH": tmp_path / "out"})
    with subprocess.Popen(
        [calls, "wait"], env=settings, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout.readline() == b"ready\n"
        inode = only_profile(tmp_path).stat().st_ino
        assert busy(tmp_path / "out") == NAMED
        assert only_profile(tmp_path).stat().st_ino == inode
        process.communicate()
    assert busy(tmp_path / "out") == NAMED | {"main/leaf"}


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize("fate", ["rebuilt", "deleted", "text", "pipe"])
def test_another_file_at_the_path_gives_no_names(tmp_path, run, fate, build_id):
    flags = ["-O1", "-g", f"-Wl,--build-id={build_id}"]
    calls = build(tmp_path / "calls", *flags)
    run(calls, env=preloading())
    original = calls.rename(tmp_path / "original")
    if fate == "rebuilt":
        build(calls, *flags, "-Dleaf=fake")  # the same code in the same places
    elif fate == "text":
        calls.write_text("#!/bin/sh\n")
    elif fate == "pipe":
        os.mkfifo(calls)

    problem = "is missing" if fate == "deleted" else "has changed since the program ran"
    assert busy(tmp_path / "out") == UNNAMED
    listed = harness.report(tmp_path / "out")["unnamed_files"]
    assert listed == [{"path": str(calls), "problem": problem}]
    assert f"! {calls} {problem}" in text(tmp_path / "out")

    original.replace(calls)
    assert busy(tmp_path / "out") == NAMED


def test_a_source_that_was_edited_is_not_quoted(tmp_path):
    source = shutil.copy(PROGRAMS / "symbols_calls.c", tmp_path / "calls.c")
    sample(tmp_path, build(tmp_path / "calls", "-g", f"-I{PROGRAMS}", source=source))
    assert "hottest" in text("--lines", tmp_path / "out")
    source.write_text("/* a new first line */\n" + source.read_text())
    hottest = harness.report("--lines", tmp_path / "out")["lines"][0]
    assert hottest["file"] == str(source) and "text" not in hottest


def test_without_libdw_the_report_names_the_package(tmp_path, calls, run):
    run(calls, env=preloading())
    (tmp_path / "libdw.so.1").write_text("")
    done = harness.timemory("report", tmp_path / "out", env={"LD_LIBRARY_PATH": tmp_path})
    assert done.returncode == 0 and b"libdw1" in done.stdout and b"(code in calls)" in done.stdout
