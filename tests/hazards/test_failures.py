"""Every allocation, mapping and write fails in turn: that one alone, and all from that one on."""

import harness
import pytest
from hazards.failures import DISK, MEMORY, by_label, recorded, settings

pytestmark = pytest.mark.unsanitized("a sanitizer replaces the same functions")
FIXTURES = harness.REPOSITORY / "tests" / "profile" / "fixtures"
ASCII = {"LC_ALL": "C"}  # a locale that cannot be loaded changes the symbols
HOST = (7, "first line\nlast line\n")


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
