"""Samples programs whose calls are known."""

import subprocess
from pathlib import Path

import harness

PROGRAMS = Path(__file__).parent / "programs"
UNSANITIZED = "the sampled programs are ordinary builds, with the library preloaded"


def build(output, *flags, source="symbols_calls.c", compiler="gcc"):
    subprocess.run(
        [compiler, *flags, PROGRAMS / source, "-o", output], check=True, cwd=output.parent
    )
    return output


def sample(folder, *command, status=0, env=None):
    """Returns the summary. The profiles are in `folder`/out."""
    done = harness.timemory(
        "run", "--sample=1000", "-o", "out", "--", *command, cwd=folder, env=env
    )
    assert done.returncode == status, done.stderr.decode()
    return done.stderr.decode()


def preloading():
    """The settings that sample a program without `timemory run`, which would add the names."""
    return {"LD_PRELOAD": harness.LIB / "libtimemory.so", "TIMEMORY_SAMPLE": "1000"}


def rows(path):
    return harness.rows_by_path(harness.report(path), "sampled_cpu")


def busy(path, least=0.015):
    """The paths in which time was spent, and not just a stray sample."""
    found = {name for name, row in rows(path).items() if row["self"] >= least}
    return found - {"(between samples)"}


def text(*arguments):
    done = harness.timemory("report", *arguments, env={"COLUMNS": "200", "LC_ALL": "C"})
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()
