"""`timemory run --pid`: whatever the command does, the program goes on as before."""

import os
import random
import signal
import subprocess
import time
from pathlib import Path

import harness
import pytest
from instrument.building import build, listing, needs_adapter, preloads, totals

SCOPE = Path("/proc/sys/kernel/yama/ptrace_scope")
is_forbidden = SCOPE.exists() and int(SCOPE.read_text()) > (2 if os.geteuid() == 0 else 1)
pytestmark = [
    needs_adapter,
    preloads,
    pytest.mark.skipif(is_forbidden, reason="ptrace is forbidden"),
]


@pytest.fixture
def start(tmp_path):
    started = []

    def popen(*command):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(
            subprocess.Popen(command, cwd=tmp_path, env=harness.environment({}), text=True, **pipes)
        )
        return started[-1]

    yield popen
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def server(start, tmp_path_factory):
    def started(scenario, source="server.c", flags=()):
        process = start(build(tmp_path_factory, "gcc", source, *flags), scenario)
        assert process.stdout.readline() == "ready\n"
        return process

    return started


@pytest.fixture
def attach(start, tmp_path):
    def attached(process, *options, command=(harness.COMMAND, "run", "-o", "out")):
        tool = start(*command, "-p", str(process.pid), *options)
        said = ""
        while "attached to" not in said:
            line = tool.stderr.readline()
            assert line, said
            said += line

        def finish(number=signal.SIGINT):
            if number:
                tool.send_signal(number)
            errors = tool.communicate(timeout=60)[1]
            return harness.Run(tool.returncode, "", said + errors, tmp_path / "out")

        return finish

    return attached


def tell(process, order):
    """Returns the first byte of the function `request`."""
    process.stdin.write(order)
    process.stdin.flush()
    answer = process.stdout.readline()
    assert answer, process.stderr.read()
    return answer


def ends_as_usual(process):
    return process.communicate("", timeout=60) == ("", "") and process.returncode == 7


def facts(process):
    folder = Path(f"/proc/{process.pid}")
    lines = (folder / "status").read_text().splitlines()
    kept = [line for line in lines if line.startswith(("SigBlk", "TracerPid"))]
    return kept, sorted(os.listdir(folder / "fd")), (folder / "environ").read_bytes()


@pytest.mark.parametrize("scenario", ["serve", "crowd"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_only_the_calls_in_between_count(server, attach, scenario, number):
    process = server(scenario)
    original, before = tell(process, "3"), facts(process)
    finish = attach(process, "--budget", "off")
    assert tell(process, "5") != original
    tell(process, "f")
    done = finish(number)
    assert tell(process, "9") == original and facts(process) == before
    assert ends_as_usual(process)
    assert done.status == 0 and ": detached" in done.stderr and "did not finish" not in done.stderr
    assert totals(done)["request"] == 5 and (scenario == "serve" or totals(done)["spin"] > 0)
    assert done.report()["programs"][0]["attached_until"] == "detached"


def test_a_child_is_not_sampled(server, attach):
    process = server("serve")
    finish = attach(process, "--sample-wall")
    tell(process, "f")
    assert finish().report()["processes"] == 1
    assert ends_as_usual(process)


def test_the_program_ends_first(server, attach):
    process = server("serve")
    finish = attach(process, "--functions=request", "--wrap", "getppid", "--list")
    tell(process, "4")
    assert ends_as_usual(process)
    done = finish(None)
    assert done.counts() == {"request": 4, "request/getppid": 4}
    assert listing(done) == {"request": "moved"} and "ended while attached" in done.stderr


def test_the_spelling_of_3_3(server, attach):
    process = server("serve")
    command = (harness.BUILD / "bin" / "timemory-run", "--env", "TIMEMORY_OUTPUT_PATH=out")
    finish = attach(process, "-I", "request", "-d", "cpu_clock", command=command)
    tell(process, "2")
    assert finish().counts("cpu_clock") == {"request": 2}


def user_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[11]) / os.sysconf("SC_CLK_TCK")


def test_a_busy_single_thread_is_sampled(server, attach):
    process = server("busy")
    finish = attach(process, "--sample")
    enough = user_seconds(process) + 0.3
    while user_seconds(process) < enough:
        assert process.poll() is None
        time.sleep(0.02)
    assert "spin" in totals(finish())
    assert process.poll() is None


def test_a_thread_inside_the_bytes_keeps_them_unpatched(server, attach):
    process = server("thread_in_prologue", "entries.c")
    finish = attach(process, "--functions=^f_", "--list")
    assert process.communicate("x", timeout=60)[0].strip().isdigit() and process.returncode == 0
    done = finish(None)
    assert "another thread may be running" in listing(done)["f_faults_in_prologue"]
    assert totals(done)["f_branches_first"] == 100


def test_a_killed_command_leaves_the_program_whole(server, start):
    delays = random.Random(1)
    for _ in range(20):
        process = server("busy")
        tool = start(harness.COMMAND, "run", "-o", "out", "-p", str(process.pid))
        status = Path(f"/proc/{process.pid}/status")
        while "TracerPid:\t0" in (text := status.read_text()) and "Threads:\t1" in text:
            assert tool.poll() is None, tool.stderr.read()
        time.sleep(delays.expovariate(500))
        tool.kill()
        tool.wait()
        deadline = time.monotonic() + 60
        while not all(
            fact in status.read_text() for fact in ("Threads:\t1", "SigBlk:\t" + "0" * 16)
        ):
            assert time.monotonic() < deadline and process.poll() is None
            time.sleep(0.005)
        process.terminate()
        assert process.wait(60) == -signal.SIGTERM


def refusal(run, pid, *before):
    done = run(*before, harness.COMMAND, "run", "--pid", pid, status=2)
    return done.stderr


def test_refusals(server, attach, run, tmp_path):
    assert "no such process" in refusal(run, 2**22 + 1)
    assert "is not a process id" in refusal(run, "12x")
    static = server("serve", flags=["-static"])
    assert "statically linked" in refusal(run, static.pid)
    assert not (tmp_path / "out").exists() and ends_as_usual(static)

    process = server("serve")
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    assert "it is stopped" in refusal(run, process.pid)
    process.send_signal(signal.SIGCONT)
    attach(process)()
    assert "measured only once" in refusal(run, process.pid)
    assert ends_as_usual(process)


def test_a_system_that_forbids_it_is_explained(server, run):
    unprivileged = ["setpriv", "--bounding-set=-sys_ptrace"] if os.geteuid() == 0 else []
    process = server("secret")
    assert "the system forbids ptrace" in refusal(run, process.pid, *unprivileged)
    assert ends_as_usual(process)
