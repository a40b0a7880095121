"""`timemory runs`: the list, and what pruning must never remove."""

import re
import shutil
import signal
import struct

import harness
import pytest

STARTED_OFFSET = 48


@pytest.fixture
def subject(program):
    return program("launched.c")


@pytest.fixture
def runs(run):
    def command(*arguments, **options):
        return run(harness.COMMAND, "runs", *arguments, **options)

    return command


@pytest.fixture
def add_run(run, subject, tmp_path):
    """A run without `timemory run`, made to look as if it was that many days ago."""

    def added(name, *steps, days=0):
        run(subject, "work", *steps, env={"TIMEMORY_RUN_ID": name}, status=None)
        [path] = (tmp_path / "out/runs" / name).glob("*.tim")
        data = bytearray(path.read_bytes())
        [started] = struct.unpack_from("q", data, STARTED_OFFSET)
        struct.pack_into("q", data, STARTED_OFFSET, started - days * 86400 * 10**9)
        path.write_bytes(data)
        return path

    return added


def names(tmp_path):
    return sorted(path.name for path in tmp_path.glob("out/runs/[!.]*"))


def table(done):
    heading, *lines = (re.split(r"  +", line) for line in done.stdout.splitlines())
    return [dict(zip(heading, line, strict=True)) for line in lines]


def test_lists_each_run_oldest_first(runs, launch, add_run, subject):
    add_run("z", days=1)
    add_run("a", "kill")
    launch("--label", "new code", subject, "work")
    launch(subject, "kill", status=-signal.SIGKILL)
    rows = table(runs(env={"COLUMNS": 400}))
    assert [row["state"] for row in rows] == ["finished", "killed", "exit 0", "signal 9"]
    assert [row["label"] for row in rows] == ["-", "-", "new code", "-"]
    assert (rows[0]["run"], rows[2]["command"]) == ("z", f"{subject} work")
    assert rows[2]["memory"].endswith(" MB")


def test_finds_default_folders_but_prunes_only_named_ones(runs, launch, subject):
    unset = {"TIMEMORY_OUTPUT_PATH": None}
    launch(subject, env=unset)
    assert "name an output folder" in runs("--keep", "0", env=unset, status=2).stderr
    assert len(table(runs(env=unset))) == 1


@pytest.mark.parametrize(
    "options, left",
    [
        ("--keep 1", "d"),
        ("--keep 0", ""),
        ("--keep 9", "abcd"),
        ("--older-than 36h", "cd"),
        ("--older-than 1m --keep 3", "bcd"),
        ("--older-than 2.5d --keep 1", "bcd"),
    ],
)
def test_prunes(runs, add_run, tmp_path, options, left):
    for days, name in enumerate("dcba"):
        add_run(name, days=days)
    planned = runs(*options.split(), "--dry-run").stdout
    assert names(tmp_path) == list("abcd")
    assert runs(*options.split()).stdout == planned.replace("would remove", "removed")
    assert names(tmp_path) == list(left)


@pytest.mark.parametrize("prefix", [[], [harness.COMMAND, "run"]], ids=["alone", "under run"])
def test_live_run_stays(runs, start, subject, tmp_path, prefix):
    process = start(*prefix, subject, "work", "pause")
    process.stdout.readline()
    assert [row["state"] for row in table(runs())] == ["running"]
    assert "it is running" in runs("--keep", "0").stdout
    assert len(names(tmp_path)) == 1
    process.communicate("\n")
    runs("--keep", "0")
    assert names(tmp_path) == []


def test_unfinished_run_of_another_host_stays(runs, add_run, tmp_path):
    path = add_run("far", "kill")
    host = path.name.rsplit("-", 2)[0].encode()
    path.write_bytes(path.read_bytes().replace(b"far\0" + host, b"far\0" + b"~" * len(host)))
    assert "another host" in runs("--keep", "0").stdout
    assert path.exists()


def test_what_is_not_ours_stays(runs, add_run, tmp_path):
    elsewhere = shutil.move(add_run("moved").parent, tmp_path / "elsewhere")
    profile = add_run("mixed")
    folder = profile.parent
    (folder.parent / "link").symlink_to(elsewhere)
    (folder.parent / "empty").mkdir()
    (folder / "host-1-0.tim").write_text("not a profile")
    (folder / "host-2-0.tim").symlink_to(next(elsewhere.glob("*.tim")))
    (folder / ".notes-host-1").symlink_to(elsewhere)
    shutil.copy(profile, folder / "baseline.tim")
    damaged = add_run("damaged")
    damaged.write_bytes(damaged.read_bytes()[:200])

    before = set(tmp_path.rglob("*"))
    assert "left its other files" in runs("--keep", "0").stdout
    assert before - set(tmp_path.rglob("*")) == {profile, folder / ".first"}


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("--keep -1", "whole number"),
        ("--keep=", "whole number"),
        ("--older-than 7", "s, m, h or d"),
        ("--older-than -1d", "s, m, h or d"),
        ("--older-than d", "s, m, h or d"),
        ("--dry-run", "goes with"),
        ("missing", "No such file"),
        (". --keep 0", "not an output folder"),
    ],
)
def test_bad_usage(runs, arguments, message):
    assert message in runs(*arguments.split(), status=2).stderr
