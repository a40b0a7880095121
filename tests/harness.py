"""Builds small C programs against the library, runs them and reads what they wrote."""

import collections
import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("BUILD", REPOSITORY / "build" / "test")).resolve()
INCLUDE = REPOSITORY / "include"
LIB = BUILD / "lib"
COMMAND = BUILD / "bin" / "timemory"
# `timemory report` has one thread, so a ThreadSanitizer run may borrow a quicker build's command.
READER = Path(os.environ.get("READER", COMMAND)).resolve()
LINK_SHARED = [f"-L{LIB}", "-ltimemory", f"-Wl,-rpath,{LIB}"]


def cached(name):
    """A variable from the build's CMake cache."""
    found = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)
    return found[1] if found else ""


SANITIZER = cached("TIMEMORY_SANITIZER")
FORTRAN = cached("CMAKE_Fortran_COMPILER")
needs_fortran = pytest.mark.skipif(
    not (LIB / "libftimemory.so").exists(), reason="the build has no Fortran; it needs gfortran"
)


def compile_program(source, output, flags=(), link=LINK_SHARED):
    """Compiles as a user would, with the sanitizer of the build under test."""
    compiler = "c++" if Path(source).suffix == ".cpp" else cached("CMAKE_C_COMPILER")
    if Path(source).suffix == ".f90":
        compiler = FORTRAN
        flags, link = [f"-I{BUILD / 'modules'}", *flags], ["-lftimemory", *link]
    command = [compiler, "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-pthread", "-D_GNU_SOURCE"]
    if SANITIZER:
        command += [f"-fsanitize={SANITIZER}", "-fno-sanitize-recover=all"]
    command += [f"-I{INCLUDE}", f"-I{REPOSITORY / 'tests'}", *flags, source, "-o", output, *link]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return Path(output)


def variables(settings):
    """{"TRACE": "on"} as {"TIMEMORY_TRACE": "on"}."""
    return {f"TIMEMORY_{name}": value for name, value in settings.items()}


def environment(settings):
    """The caller's environment without its own settings, plus `settings`; None removes a name."""
    ours = ("TIMEMORY_", "SLURM_")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    kept["HOME"] = BUILD / "home"  # the caller's may hold a config file, and tools write there
    kept["PYTHONDONTWRITEBYTECODE"] = 1  # so that a script's first run is like its later ones
    kept.setdefault("TSAN_OPTIONS", "atexit_sleep_ms=50")  # it waits a second if threads remain
    # GCC's LeakSanitizer misreads the thread-local storage of libraries loaded later, and crashes.
    kept.setdefault("LSAN_OPTIONS", "intercept_tls_get_addr=0")
    return {name: str(value) for name, value in {**kept, **settings}.items() if value is not None}


def strict_json(data):
    """Parses bytes as JSON, refusing invalid UTF-8, NaN, Infinity and repeated keys."""

    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    def unique(pairs):
        assert len(dict(pairs)) == len(pairs), f"repeated key in {pairs}"
        return dict(pairs)

    return json.loads(data.decode("utf-8"), parse_constant=refuse, object_pairs_hook=unique)


def timemory(*arguments, cwd=None, env=None):
    """Runs the command; its output is bytes."""
    command = READER if arguments[:1] == ("report",) else COMMAND
    return subprocess.run(
        [command, *arguments], capture_output=True, cwd=cwd, env=environment(env or {}), timeout=120
    )


def report(*arguments):
    """What `timemory report --format json` prints."""
    done = timemory("report", "--format", "json", *arguments)
    assert done.returncode == 0, done.stderr.decode()
    return strict_json(done.stdout)


def rows_by_path(document, component="wall_clock"):
    """One component's rows, in order, keyed by "outer/inner"."""
    chosen = [row for row in document["rows"] if row["component"] == component]
    rows = {"/".join(row["path"]): row for row in chosen}
    assert len(rows) == len(chosen), "several rows have one path"
    return rows


@dataclass
class Run:
    """A program that has ended."""

    status: int
    stdout: str
    stderr: str
    output: Path

    def report(self, *options):
        return report(self.output, *options)

    def rows(self, component="wall_clock"):
        return rows_by_path(self.report(), component)

    def counts(self, component="wall_clock"):
        return {path: row["count"] for path, row in self.rows(component).items()}

    def sums(self, component="wall_clock"):
        return {path: row["sum"] for path, row in self.rows(component).items()}

    def laps_by_label(self):
        """The finished laps of wall_clock, wherever in the tree they are."""
        found = collections.Counter()
        for row in self.report()["rows"]:
            found[row["path"][-1]] += row["count"] * (row["component"] == "wall_clock")
        return found

    def json(self, name):
        return strict_json((self.output / name).read_bytes())


def run_program(folder, program, *arguments, env=None, status=0, timeout=120, **options):
    """Runs in `folder`, with output to its `out` and no tables on stdout unless `env` differs.

    `status` is the exit status that the program must have, or None for any.
    """
    settings = {"TIMEMORY_OUTPUT_PATH": "out", "TIMEMORY_COUT_OUTPUT": "off", **(env or {})}
    done = subprocess.run(
        [program, *map(str, arguments)],
        cwd=folder,
        env=environment(settings),
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        **options,
    )
    assert status is None or done.returncode == status, (done.returncode, done.stderr[-4000:])
    output = Path(folder) / (settings["TIMEMORY_OUTPUT_PATH"] or "")
    # LeakSanitizer, in a forked child, misses the threads that only the parent has.
    stderr = re.sub(r"==\d+==Running thread \d+ was not suspended\..*\n", "", done.stderr)
    return Run(done.returncode, done.stdout, stderr, output)
