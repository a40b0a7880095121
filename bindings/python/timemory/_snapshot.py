"""Runs `timemory report` on files as they were at one moment."""

import errno
import os
import subprocess
import tempfile
import warnings
from collections.abc import Sequence

from . import _layout

_ATTEMPTS = 3


class Snapshot:
    """Holds the files' bytes: later runs replace 3.3's files, and a live profile moves on."""

    def __init__(self, paths: Sequence[str], all_runs: bool) -> None:
        self._said: set[str] = set()
        options = ["--format=files", *(["--all-runs"] if all_runs else [])]
        for attempt in range(1, _ATTEMPTS + 1):
            names = self._run(options, paths).split(b"\0")[:-1]
            try:
                self._files = _read([os.fsdecode(name) for name in names])
                return
            except FileNotFoundError:  # a rank removes its file once the merged one is there
                if attempt == _ATTEMPTS:
                    raise

    def report(self, form: str, options: Sequence[str]) -> str:
        with tempfile.TemporaryDirectory(prefix="timemory-") as folder:
            for name, content in self._files.items():
                os.makedirs(os.path.join(folder, os.path.dirname(name)), exist_ok=True)
                with open(os.path.join(folder, name), "wb") as copy:
                    copy.write(content)
            output = self._run([f"--format={form}", *options], list(self._files), folder)
        return output.decode(errors="replace")

    def _run(
        self, options: Sequence[str], paths: Sequence[str], folder: str | None = None
    ) -> bytes:
        command = [_layout.command(), "report", *options, "--", *paths]
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=_unmeasured_environment(),
        )
        lines = done.stderr.decode(errors="replace").splitlines()
        messages = [line.removeprefix("timemory: ") for line in lines]
        # A program that ignores SIGCHLD sees every status as 0.
        if done.returncode or not done.stdout:
            raise _error("\n".join(messages), done.returncode)
        for message in messages:
            if message not in self._said:
                self._said.add(message)
                warnings.warn(message, RuntimeWarning, stacklevel=4)
        return done.stdout


def _read(paths: list[str]) -> dict[str, bytes]:
    """By their names from the folder that they share, which a report's heading shows."""
    folders = [os.path.realpath(os.path.dirname(path)) for path in paths]
    shared = os.path.commonpath(folders)
    files = {}
    for folder, path in zip(folders, paths, strict=True):
        name = os.path.relpath(os.path.join(folder, os.path.basename(path)), shared)
        with open(path, "rb") as file:
            files[name] = file.read()
    return files


def _unmeasured_environment() -> dict[str, str]:
    kept = {name: text for name, text in os.environ.items() if not name.startswith("TIMEMORY_")}
    return {**kept, "TIMEMORY_ENABLED": "off"}


def _error(message: str, status: int) -> Exception:
    if status not in (0, 2):
        return RuntimeError(f"timemory report ended with status {status}\n{message}".strip())
    for number, kind in (errno.ENOENT, FileNotFoundError), (errno.EACCES, PermissionError):
        if any(line.endswith(f": {os.strerror(number)}") for line in message.splitlines()):
            return kind(message)
    return ValueError(message)
