"""Every allocation, mapping and write fails in turn: that one alone, and all from that one on."""

import shutil
import struct
from collections import Counter

import harness
import pytest
from hazards.processes import profiles

pytestmark = pytest.mark.unsanitized("a sanitizer replaces the same functions")
MEMORY, DISK = 1, 2
NEVER = 1 << 60
FIXTURES = harness.REPOSITORY / "tests" / "profile" / "fixtures"
ASCII = {"LC_ALL": "C"}  # a locale that cannot be loaded changes the symbols
HOST = (7, "first line\nlast line\n")


@pytest.fixture
def each_failure(program, run, tmp_path):
    """Yields a run without a failure, and then one for each. Each starts without an `out`."""
    shim = program("failing_calls.c", flags=["-shared", "-fPIC"], link=[])
    plan = tmp_path / "plan"

    def attempt(kind, first, last, command, env):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        plan.unlink(missing_ok=True)
        plan.write_bytes(struct.pack("4q", kind, first, last, 0))
        done = run(*command, env={**env, "LD_PRELOAD": shim, "FAILING_PLAN": plan}, status=None)
        print(f"calls {first} to {last} failed: status {done.status}\n{done.stderr[:600]}")
        return done

    def attempts(kind, *command, env=None):
        yield attempt(kind, NEVER, NEVER, command, env or {})
        count = struct.unpack("4q", plan.read_bytes())[3]
        assert count > 0
        for number in range(1, count + 1):
            yield attempt(kind, number, number, command, env or {})
            yield attempt(kind, number, NEVER, command, env or {})

    return attempts


def recorded(done):
    """The laps of each row in the profiles, and in wall.json. Samples differ from run to run."""
    found = {}
    if profiles(done.output):
        for row in done.report()["rows"]:
            if not row["component"].startswith("sampled") and row["count"]:
                found[(row["component"], *row["path"])] = row["count"]
                assert row["component"] != "wall_clock" or 0 <= row["min"] <= row["max"] < 600
    for path in done.output.glob("wall*.json"):
        harness.strict_json(path.read_bytes())
    return found


def by_label(rows):
    """A region whose parent was lost has a shorter path."""
    counts = Counter()
    for key, count in rows.items():
        counts[key[0], key[-1]] += count
    return counts


def files(done):
    """The kinds of file, without process ids."""
    names = [path.name for path in done.output.rglob("*") if path.is_file()]
    assert not [name for name in names if name.endswith(".tmp")]
    return sorted(
        ".tim" if name.endswith(".tim") else "".join(c for c in name if c not in "-0123456789")
        for name in names
        if not name.startswith(".")
    )


def check_host(attempts, may_refuse=False):
    clean = next(attempts)
    whole, all_files = recorded(clean), files(clean)
    assert (clean.status, clean.stdout) == HOST
    assert whole["wall_clock", "main", "worker", "often"] == 50
    assert whole["wall_clock", "main", "child"] == 6
    losses = 0
    for done in attempts:
        warned = "timemory: " in done.stderr
        if may_refuse and warned and (done.status, done.stdout) == (2, ""):
            continue
        assert (done.status, done.stdout) == HOST
        rows = recorded(done)
        if rows != whole or set(files(done)) != set(all_files):
            losses += 1
            assert warned, (whole.items() ^ rows.items(), files(done), all_files)
        assert set(by_label(rows) - by_label(whole)) <= {(key[0], "(overflow)") for key in rows}
    assert losses > 0


def settings(**values):
    """Each 3.3 file takes the same few steps, so only one case writes them."""
    views = {f"{name}_OUTPUT": "off" for name in ("TEXT", "JSON", "TREE", "FLAMEGRAPH")}
    return {
        f"TIMEMORY_{name}": value for name, value in {**views, "BUDGET": "off", **values}.items()
    }


CASES = {
    "files": settings(TEXT_OUTPUT="on", JSON_OUTPUT="on"),
    "rows": settings(),
    "wrappers": settings(WRAP="getppid", MALLOC="on", IO="on", TRACE="on", SAMPLE="1"),
    "functions": settings(FUNCTIONS="^patched$", LIVE="off"),
}


@pytest.mark.parametrize(
    "kind, case", [(DISK, "files"), (DISK, "rows"), *((MEMORY, case) for case in CASES)]
)
def test_the_library(each_failure, program, kind, case):
    check_host(each_failure(kind, program("failing_host.c"), case, env=CASES[case]))


@pytest.mark.parametrize("kind", [MEMORY, DISK])
def test_run(each_failure, program, kind):
    command = [harness.COMMAND, "run", "--", program("failing_host.c")]
    check_host(each_failure(kind, *command, env=settings()), may_refuse=True)


COMMANDS = [
    "report v1/finished.tim v1/killed.tim --component all --by thread",
    "report v1/finished.tim --callers",
    "report v1-sampled/sampled_finished.tim",
    "report v1-ranks/detailed.tim",
    "report v1-ranks/summary.tim --format json",
    "report v1-intervals/finished.tim",
    "report v1-intervals/finished.tim --format json --from 0.1",
    "report v1-intervals/finished.tim --format html",
    "report v1-traced/traced_finished.tim --format chrome",
    "report v1-traced/traced_finished.tim --format perfetto",
    *(f"report v1/finished.tim --format {name}" for name in "csv folded pprof hatchet xml".split()),
    "diff v1/finished.tim v1/finished.tim --all",
]


@pytest.mark.parametrize("line", COMMANDS)
def test_the_command_is_right_or_says_that_it_failed(each_failure, line):
    words = [FIXTURES / word if word.endswith(".tim") else word for word in line.split()]
    attempts = each_failure(MEMORY | DISK, harness.COMMAND, *words, "-o", "out/report", env=ASCII)
    clean = next(attempts)
    whole = (clean.output / "report").read_bytes()
    for done in attempts:
        assert not list(done.output.glob(".*"))
        if done.status == 2:
            assert done.stderr.startswith("timemory: ")
        else:
            assert done.status == clean.status
            assert (done.output / "report").read_bytes() == whole
