"""The limits that batch systems set on a job."""

import harness
import pytest
from hazards.processes import KILLED, Steps, counts_in, profiles, rows_named

ROWS = 2000
WORK = f"lap:step:100 rows:row:{ROWS} lap:step:100 print:done exit:3"
COUNTS = {"step": 200} | rows_named("row", ROWS)

needs_address_space = pytest.mark.unsanitized("it reserves terabytes")


@pytest.fixture
def steps(program, tmp_path, monkeypatch):
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")  # it needs descriptors at exit
    return Steps(program, tmp_path)


def assert_nothing_half_written(folder):
    assert not list(folder.rglob("*.tmp"))
    for path in folder.glob("*.json"):
        harness.strict_json(path.read_bytes())


@pytest.mark.parametrize("size", [0, 100, 4096, 65535, 65536, 100_000, 300_000, 700_000])
def test_a_limit_on_file_size(steps, size):
    done = steps.run_unchanged(f"limit_file_size:{size} {WORK}")
    assert "File too large" in done.stderr
    assert_nothing_half_written(done.output)
    if size >= 300_000:
        assert done.counts() == COUNTS
        assert done.report()["complete"]
    elif size >= 65536:
        # The mapped part is all that fits, and it says so.
        assert done.counts().items() <= COUNTS.items()
        assert done.counts()["step"] == 200
        assert not done.report()["complete"]
    else:
        assert not profiles(done.output)


def test_a_compact_profile_fits_where_a_mapped_one_does_not(steps):
    done = steps.run_unchanged("limit_file_size:60000 lap:step:100")
    assert done.stderr.count("\n") == 1
    assert done.counts() == {"step": 100}


def test_a_limit_on_file_size_that_is_set_later(steps):
    done = steps.run_unchanged("lap:step:100 limit_file_size:0 lap:step:100")
    assert done.counts() == {"step": 200}
    assert done.report()["complete"]


@needs_address_space
@pytest.mark.parametrize("kilobytes", [0, 64, 128, 256, 384, 512, 768, 1024, 2048, 4096, 16384])
@pytest.mark.parametrize("live_path", [None, "live"])
def test_a_limit_on_address_space(steps, tmp_path, kilobytes, live_path):
    done = steps.run_unchanged(
        f"print:start leave_address_space:{kilobytes << 10} {WORK}",
        env={"TIMEMORY_LIVE_PATH": live_path},
    )
    assert_nothing_half_written(done.output)
    if kilobytes >= 16384:
        assert (done.counts(), done.stderr) == (COUNTS, "")
    elif kilobytes >= 512:
        (profile,) = profiles(done.output) + profiles(tmp_path / "live")
        counts = counts_in(profile)
        assert counts["step"] == 200
        assert sum(counts.values()) == sum(COUNTS.values())
    else:
        assert "memory" in done.stderr


@needs_address_space
def test_the_host_uses_up_the_address_space(steps):
    done = steps.run_unchanged(
        f"print:start leave_address_space:{64 << 20} lap:step:1 use_up_address_space {WORK}"
    )
    counts = done.counts()
    assert counts["step"] == 201
    assert counts["(overflow)"] > 0
    assert sum(counts.values()) == 201 + ROWS


@pytest.mark.parametrize("most", [4, 5, 6, 16, 52])
def test_with_few_descriptors_the_host_gets_them_all(steps, most):
    done = steps.run_unchanged(f"limit_descriptors:{most} init use_up_descriptors {WORK}")
    assert done.counts() == COUNTS
    assert f"row{ROWS - 1} " in (done.output / "wall.txt").read_text()
    assert_nothing_half_written(done.output)


@pytest.mark.parametrize("most", [4, 5, 53, 54])
def test_with_few_descriptors_the_profile_still_survives_a_kill(steps, most):
    done = steps.run(f"limit_descriptors:{most} rows:row:{ROWS} kill", status=KILLED)
    assert (done.counts(), done.stderr) == (rows_named("row", ROWS), "")


def test_no_descriptor_at_all(steps):
    done = steps.run_unchanged(f"limit_descriptors:3 {WORK}")
    assert "Too many open files" in done.stderr
    assert not profiles(done.output)


@pytest.mark.parametrize("live", ["on", "off"])
@pytest.mark.parametrize("before", ["", "init", "init close_all"])
def test_the_host_uses_up_every_descriptor(steps, before, live):
    done = steps.run(
        f"limit_descriptors:100 {before} use_up_descriptors lap:early:1 report {WORK}",
        env={"TIMEMORY_LIVE": live, "TIMEMORY_COUT_OUTPUT": "on"},
        status=3,
    )
    assert done.counts() == COUNTS | {"early": 1}
    assert done.stderr.count("\n") <= 1
    assert f"row{ROWS - 1} " in (done.output / "wall.txt").read_text()
    assert f"row{ROWS - 1} " in done.stdout
    assert done.json("metadata.json")
