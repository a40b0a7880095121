"""`timemory run` says why a program does not start, or cannot be looked into."""

import os
import shutil
from pathlib import Path

import harness
import pytest

TRUE = Path(shutil.which("true")).read_bytes()


@pytest.mark.parametrize(
    "content, mode, status, message",
    [
        (None, 0, 127, "it does not exist"),
        (TRUE, 0o644, 126, "it is not executable"),
        (TRUE[:18] + b"\x02\x7f" + TRUE[20:], 0o755, 126, "built for another architecture"),
        (TRUE.replace(b"/ld-linux", b"/no-linux"), 0o755, 127, "its dynamic loader '/lib"),
        (TRUE[:40], 0o755, 126, "neither a program nor a script"),
        (b"\0\1\2", 0o755, 126, "neither a program nor a script"),
        (b"#! /no/python -u\n", 0o755, 127, "its interpreter '/no/python' does not exist"),
        (b"#!/bin/sh\r\n", 0o755, 127, "Windows line endings"),
        (b"#!/etc/passwd\n", 0o755, 126, "its interpreter '/etc/passwd' is not executable"),
        (b"#!./program\n", 0o755, 126, "cannot run './program'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_program_that_cannot_start(launch, tmp_path, content, mode, status, message):
    if content:
        (tmp_path / "program").write_bytes(content)
        (tmp_path / "program").chmod(mode)
    done = launch("./program", status=status)
    assert message in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert not done.output.exists()


def test_names_that_are_not_programs(launch, tmp_path):
    assert "not found in PATH" in launch("no-such-program", status=127).stderr
    assert "not found in PATH" in launch("", status=127).stderr
    assert "it is a folder" in launch("/", status=126).stderr
    (tmp_path / "here").touch()
    assert "did you mean './here'?" in launch("here", status=127).stderr


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["--sample", "100", "true"], "as in '--sample=100'"),
        (["--functions", "solve", "true"], "as in '--functions=solve'"),
        (["NAME=a/b", "true"], "put it before 'timemory run'"),
        (["true 1"], "leave out the quotes"),
        (["--sample", "absent"], "not found in PATH"),
    ],
)
def test_slips_in_the_command_get_advice(run, words, advice):
    assert advice in run(harness.COMMAND, "run", *words, status=127).stderr.splitlines()[-1]


@pytest.mark.unsanitized("it runs a shell")
def test_script_without_an_interpreter_goes_to_the_shell(launch, tmp_path):
    (tmp_path / "script").write_text('echo "$1"\n')
    (tmp_path / "script").chmod(0o755)
    assert launch("./script", "hello").stdout == "hello\n"


@pytest.mark.unsanitized("it links statically")
def test_static_interpreter(launch, program, tmp_path):
    (tmp_path / "static").symlink_to(program("unaware.c", link=("-static",)))
    (tmp_path / "script").write_text("#!./static\n")
    (tmp_path / "script").chmod(0o755)
    assert "interpreter './static' is statically linked" in launch("./script", status=7).stderr


@pytest.mark.unsanitized("it runs a program of the system")
@pytest.mark.parametrize("mode, message", [(0o4755, "is set-uid"), (0o2755, "is set-gid")])
def test_privileged_program(launch, tmp_path, mode, message):
    if os.geteuid() != 0 or os.statvfs(tmp_path).f_flag & os.ST_NOSUID:
        pytest.skip("only root can give a file away, on a file system that allows set-uid")
    program = tmp_path / "program"
    program.write_bytes(TRUE)
    os.chown(program, 65534, 65534)
    program.chmod(mode)
    done = launch(program)
    assert message in done.stderr
    assert done.report()["programs"][0]["exit_status"] == 0
