"""What the tests of processes and files share."""

import contextlib
import shutil
import subprocess
import time
from pathlib import Path

import harness
import pytest

PATIENCE = 60
KILLED = -9


def profiles(folder):
    return sorted(Path(folder).glob("runs/*/*.tim"))


def pid_of(profile):
    return int(profile.stem.split("-")[-2])


def counts_in(*arguments):
    rows = harness.rows_by_path(harness.report(*arguments))
    return {path: row["count"] for path, row in rows.items()}


def rows_named(stem, count):
    """What the step rows:<stem>:<count> records."""
    return {f"{stem}{number}": 1 for number in range(count)}


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


class Running(subprocess.Popen):
    """A program beside the test, with the settings of harness.run_program. Killed on leaving."""

    def __init__(self, folder, program, *arguments, env=None):
        settings = {"TIMEMORY_OUTPUT_PATH": "out", "TIMEMORY_COUT_OUTPUT": "off", **(env or {})}
        super().__init__(
            [program, *map(str, arguments)],
            cwd=folder,
            env=harness.environment(settings),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def __exit__(self, *details):
        self.kill()
        super().__exit__(*details)

    def reach_wait(self):
        assert self.stdout.readline() == "waiting\n", self.stderr.read()

    def resume(self):
        self.stdin.write("\n")
        self.stdin.flush()

    def finish(self):
        """Lets it run from its last wait to a clean end, and returns its stderr."""
        errors = self.communicate("\n", timeout=PATIENCE)[1]
        assert self.returncode == 0, errors
        return errors


class Steps:
    """Runs programs/files_steps.c in the test's folder."""

    def __init__(self, program, folder):
        self.program = program
        self.folder = folder

    def run(self, steps, **options):
        path = self.program("files_steps.c")
        return harness.run_program(self.folder, path, *steps.split(), **options)

    def start(self, steps, env=None):
        return Running(self.folder, self.program("files_steps.c"), *steps.split(), env=env)

    def run_unchanged(self, steps, env=None):
        """Also checks that stdout and the exit status are those of a build without the library."""
        bare = self.program("files_steps.c", flags=["-DTIMEMORY_DISABLED"], link=[])
        folder = self.folder / "bare"
        folder.mkdir(exist_ok=True)
        wanted = harness.run_program(folder, bare, *steps.split(), env=env, status=None)
        assert wanted.status != 99, wanted.stderr
        done = self.run(steps, env=env, status=wanted.status)
        assert done.stdout == wanted.stdout
        assert all(line.startswith("timemory: ") for line in done.stderr.splitlines())
        return done


@contextlib.contextmanager
def mounted(point, kind, options="rw"):
    """A new file system, in a mount namespace that ends with the block. Yields a path into it."""
    if not shutil.which("unshare"):
        pytest.skip("there is no unshare command")
    point.mkdir()
    script = 'mount -t "$1" -o "$2" none "$3" && echo mounted && exec cat'
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "-"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*command, kind, options, point], text=True, **pipes) as holder:
        if holder.stdout.readline() != "mounted\n":
            pytest.skip(f"mounting is not allowed: {holder.stderr.read().strip()}")
        yield Path(f"/proc/{holder.pid}/root{point}")
