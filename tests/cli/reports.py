"""What the tests of the command share."""

import contextlib
import os
import pty
import struct
import subprocess
import termios

import harness

# Fields of a .tim file's header, as docs/file-format.md gives them.
VERSION = ("I", 8)
FLAGS = ("I", 24)
STARTED_NS = ("q", 48)
FINISHED, PARTIAL = 1, 2


def patch(path, field, value):
    code, offset = field
    data = bytearray(path.read_bytes())
    struct.pack_into(code, data, offset, value)
    path.write_bytes(data)


def profiles(folder):
    return sorted(folder.glob("runs/*/*.tim"))


def text(*arguments, columns=None, locale="C.UTF-8"):
    """What `timemory report` prints, which must be valid UTF-8."""
    done = harness.timemory("report", *arguments, env={"COLUMNS": columns, "LC_ALL": locale})
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def drain(screen, terminal):
    """All that was written to a pseudo-terminal, both of whose ends this closes."""
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO
        while part := os.read(screen, 4096):
            shown += part
    os.close(screen)
    return shown


def on_terminal(*arguments, env=None):
    """What the command shows on a terminal of 66 columns."""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 66))
    environment = harness.environment({"TERM": "xterm", "NO_COLOR": None, **(env or {})})
    subprocess.run([harness.COMMAND, *arguments], stdout=terminal, env=environment, check=True)
    return drain(screen, terminal).decode()


def refusal(*arguments, **options):
    """The one line that a command gives when it prints nothing and exits with status 2."""
    done = harness.timemory(*arguments, **options)
    assert (done.returncode, done.stdout) == (2, b"")
    (line,) = done.stderr.decode().splitlines()
    assert line.startswith("timemory: ")
    return line.removeprefix("timemory: ")
