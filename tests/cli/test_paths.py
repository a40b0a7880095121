"""Which files a PATH stands for, and what is said about bad ones."""

import os
import resource
import shutil
import subprocess

import harness
import pytest
from cli.reports import STARTED_NS, VERSION, patch, profiles, refusal, text

pytestmark = pytest.mark.single_threaded


@pytest.fixture
def out(record):
    """Three runs, each with one region of its own name, and neither names nor times in order."""
    for name in ("oldest", "zebra", "newest"):
        output = record("labels", name, env={"TIMEMORY_RUN_ID": name}).output
    newest = output / "runs" / "newest"
    for path in (newest, *newest.iterdir()):
        os.utime(path, (1, 1))
    return output


def profile_of(out, run):
    (path,) = (out / "runs" / run).glob("*.tim")
    return path


def regions(*arguments):
    rows = harness.rows_by_path(harness.report(*arguments))
    return [(path, row["count"]) for path, row in rows.items()]


def test_each_kind_of_path(out):
    assert regions(out) == regions(f"{out}/") == regions(out / "runs") == [("newest", 1)]
    assert regions(out / "runs" / "zebra") == [("zebra", 1)]
    assert regions(profile_of(out, "oldest")) == [("oldest", 1)]


def test_all_runs_merge_in_order_of_start(out):
    in_order = [("oldest", 1), ("zebra", 1), ("newest", 1)]
    assert regions(out, "--all-runs") == regions(out / "runs", "--all-runs") == in_order
    assert regions(out, out / "runs" / "zebra", profile_of(out, "oldest")) == in_order


def test_a_run_starts_with_its_earliest_process(out, record):
    record("labels", "straggler", env={"TIMEMORY_RUN_ID": "oldest"})
    assert regions(out) == [("newest", 1)]
    assert regions(out / "runs" / "oldest") == [("oldest", 1), ("straggler", 1)]


def test_a_file_counts_once_however_it_is_named(out, tmp_path):
    profile = profile_of(out, "newest")
    (tmp_path / "link").symlink_to(profile)
    assert regions(out, profile, profile.parent, tmp_path / "link", out) == [("newest", 1)]


def test_the_default_path_is_the_output_path(out):
    done = harness.timemory("report", "--format=json", env={"TIMEMORY_OUTPUT_PATH": out})
    assert harness.strict_json(done.stdout) == harness.report(out)
    assert "TIMEMORY_OUTPUT_PATH" in refusal("report", env={"TIMEMORY_OUTPUT_PATH": ""})


def test_text_tells_of_the_runs_that_it_leaves_out(out):
    assert "2 older runs not shown; --all-runs adds them" in text(out)
    assert "1 older run not shown" in text(out, out, out / "runs" / "zebra")
    assert "not shown" not in text(out / "runs" / "zebra")
    everything = text(out, "--all-runs")
    assert "not shown" not in everything and "oldest and 2 more" in everything


def test_hidden_files_and_runs_without_a_profile_are_ignored(out):
    (out / "runs" / "empty").mkdir()
    (out / "runs" / "notes.tim").mkdir()
    for name in (".timemory-1.tmp", ".hidden.tim", "notes.txt"):
        for run in ("empty", "newest"):
            (out / "runs" / run / name).write_text("half written")
    assert regions(out) == [("newest", 1)]
    assert "2 older runs" in text(out)


def test_ten_thousand_files_with_few_descriptors(record):
    output = record("labels", "rank").output
    (profile,) = profiles(output)
    data = profile.read_bytes()
    for number in range(1, 10000):
        profile.with_name(f"host-{number}-0.tim").write_bytes(data)
    done = subprocess.run(
        [harness.COMMAND, "report", output, "--format=json"],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)),
    )
    shutil.rmtree(output)
    assert done.returncode == 0, done.stderr
    document = harness.strict_json(done.stdout)
    assert document["processes"] == document["rows"][0]["count"] == 10000


def flip_a_byte(path):
    data = bytearray(path.read_bytes())
    data[-20] ^= 0x40
    path.write_bytes(data)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: os.truncate(path, 0), "empty"),
        (lambda path: os.truncate(path, 40), "truncated"),
        (lambda path: os.truncate(path, path.stat().st_size - 8), "truncated"),
        (lambda path: path.write_text("a shopping list\n" * 20), "not a timemory profile"),
        (lambda path: patch(path, VERSION, 99), "needs a newer timemory"),
        (flip_a_byte, "damaged"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(record, spoil, cause):
    output = record("nested").output
    (profile,) = profiles(output)
    spoil(profile)
    for path in (profile, profile.parent, output):
        name, _, told = refusal("report", path).partition(": ")
        assert name == str(profile) and cause in told


def test_paths_that_hold_no_profile(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "out" / "runs" / "run").mkdir(parents=True)
    os.mkfifo(tmp_path / "pipe")
    for name, cause in [
        ("missing", "No such file or directory"),
        ("", "No such file or directory"),
        ("empty", "no runs here"),
        ("out", "no runs here"),
        ("pipe", "not a regular file"),
    ]:
        assert refusal("report", name, cwd=tmp_path).startswith(f"{name}: {cause}")


def test_a_bad_file_does_not_hide_the_rest(out):
    bad = out / "runs" / "newest" / "bad.tim"
    bad.touch()
    as_json = harness.timemory("report", out, "--format=json")
    as_text = harness.timemory("report", out)
    for done in (as_json, as_text):
        assert done.returncode == 2
        assert done.stderr.decode() == f"timemory: {bad}: the file is empty\n"
    document = harness.strict_json(as_json.stdout)
    assert not document["complete"] and list(harness.rows_by_path(document)) == ["newest"]
    assert b"1 input could not be read" in as_text.stdout


def test_a_bad_file_matters_only_if_its_run_could_be_the_newest(out):
    (out / "runs" / "oldest" / "bad.tim").touch()
    assert regions(out) == [("newest", 1)]
    os.truncate(profile_of(out, "newest"), 0)
    done = harness.timemory("report", out)
    assert done.returncode == 2 and str(profile_of(out, "newest")) in done.stderr.decode()


def test_the_start_comes_from_the_file(out):
    patch(profile_of(out, "oldest"), STARTED_NS, 2**62)
    assert regions(out) == [("oldest", 1)]
