"""Signal detection: what is printed and written, and that the process ends as it would have."""

import re
import resource
import subprocess
import sys
from pathlib import Path
from signal import SIGABRT, SIGINT, SIGQUIT, SIGSEGV, SIGTERM, SIGUSR1

import harness
import pytest

ON = {"TIMEMORY_ENABLE_SIGNAL_HANDLER": "on"}
CLOSED = {"outer": 1, "outer/done": 300, "outer/open": 1}
crashes = pytest.mark.unsanitized("they catch faults themselves, and own malloc and the stacks")


def core_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_CORE, (size, size))


@pytest.fixture
def binary(program):
    return program("crashes.c", ["-rdynamic", *(["-DSANITIZED"] if harness.SANITIZER else [])])


@pytest.fixture
def play(binary, run):
    def play_scenario(*arguments, status=-SIGSEGV, env=None, core=0):
        return run(binary, *arguments, status=status, env=env, preexec_fn=core_limit(core))

    return play_scenario


def assert_complete(done, counts=CLOSED):
    assert counts.items() <= done.counts().items()
    assert "done" in (done.output / "wall.txt").read_text()
    assert done.json("wall.json") and done.json("metadata.json")
    assert "may be missing" not in done.stderr


@crashes
def test_a_fault_is_described(play, binary):
    done = play("fault", env={**ON, "TIMEMORY_COMPONENTS": "wall_clock thread_cpu_clock page_rss"})
    first, innermost, *outer = done.stderr.splitlines()
    assert re.fullmatch(
        r"timemory: \[(\d+)/\1\] caught SIGSEGV \(11\): nothing is mapped at 0x1230", first
    )
    offset = re.search(rf"#0  {binary}\+(0x\w+) touch_wild_pointer\+0x", innermost)[1]
    place = subprocess.check_output(["addr2line", "-e", binary, offset], text=True)
    file, line = place.split()[0].split(":")
    assert Path(file).read_text().splitlines()[int(line) - 1].strip() == "*wild = 1;"
    assert any("libc.so.6+0x" in line and "__libc_start_main" in line for line in outer)
    assert done.stdout == ""
    assert_complete(done)
    assert done.counts("thread_cpu_clock") == CLOSED


@crashes
def test_the_rank_is_named(play):
    launch = {"SLURM_PROCID": 3, "SLURM_NTASKS": 4, "SLURM_STEP_NUM_TASKS": 4}
    launch |= {"SLURM_JOB_ID": 1, "SLURM_STEP_ID": 0}
    assert "] rank 3 caught SIGSEGV" in play("fault", env=ON | launch).stderr


@crashes
@pytest.mark.parametrize("arguments", [["fault"], ["with_action", "crashes"]])
def test_the_core_dump_has_the_first_fault(play, binary, tmp_path, arguments):
    if resource.getrlimit(resource.RLIMIT_CORE)[1] != resource.RLIM_INFINITY:
        pytest.skip("core dumps are limited here")
    if "/" in Path("/proc/sys/kernel/core_pattern").read_text():
        pytest.skip("core dumps go elsewhere here")
    play(*arguments, env=ON, core=resource.RLIM_INFINITY)
    (core,) = tmp_path.glob("core*")
    questions = ["-ex", "bt 1", "-ex", "p $_siginfo._sifields._sigfault.si_addr"]
    seen = subprocess.run(
        ["gdb", "-nx", "-batch", *questions, binary, core], capture_output=True, text=True
    ).stdout
    assert re.search(r"#0 .*touch_wild_pointer", seen) and "0x1230" in seen


@crashes
@pytest.mark.parametrize(
    "scenario",
    ["overflow", "in_malloc", "in_loader", "with_loader_locked", "in_marker", "aborts"],
)
def test_wherever_it_strikes(play, scenario):
    done = play(scenario, status=-SIGABRT if scenario == "aborts" else -SIGSEGV)
    assert_complete(done)
    assert ("#31" in done.stderr) == (scenario == "overflow") and "#32" not in done.stderr


@crashes
@pytest.mark.parametrize(
    "scenario",
    [
        "overflow_in_thread",
        "overflow_in_markers_of_older_thread",
        "all_at_once",
        "main_exits_meanwhile",
    ],
)
def test_in_any_thread(play, scenario):
    done = play(scenario)
    assert_complete(done, {"outer/done": 300})
    assert done.stderr.count("#0 ") == 1


@crashes
@pytest.mark.parametrize(
    "action, said", [("tells", ""), ("hangs", "ran out of time"), ("crashes", "report crashed")]
)
def test_the_exit_action_costs_no_file(play, action, said):
    done = play("with_action", action, env={"TIMEMORY_SIGNAL_TIMEOUT": 3})
    assert said in done.stderr and done.stdout == ("action\n" if action == "tells" else "")
    assert done.counts() == CLOSED and done.json("wall.json")


@crashes
def test_a_full_stderr_costs_no_file(play):
    assert_complete(play("with_stderr_full"))


@crashes
@pytest.mark.parametrize("how", ["return", "raise", "once", "exit"])
def test_the_programs_handler_ends_the_process(play, how):
    done = play("own_handler_gives_up", how, status=42 if how == "exit" else -SIGSEGV)
    assert done.stdout == "own handler\n" and done.stderr.count("at 0x1230") == 1
    assert_complete(done)


@crashes
def test_a_handler_does_not_stop_abort(play):
    done = play("own_handler_returns_to_abort", status=-SIGABRT)
    assert done.stdout == "own handler\n" * 2
    assert_complete(done, {**CLOSED, "outer/open/later": 1})


@crashes
def test_a_program_that_recovers_is_left_alone(play):
    done = play("own_handlers_recover", status=0)
    assert (done.stdout, done.stderr) == ("survived\n", "")
    assert done.counts()["outer/open/later"] == 1


@crashes
def test_a_child_reports_for_itself(play):
    done = play("in_child", status=0)
    assert done.stderr.count("caught") == 1 and done.counts()["outer/open/child"] == 2


@crashes
def test_threads_give_their_stacks_back(play):
    assert play("threads_give_their_stacks_back", status=0).stderr == ""


def test_earlier_handlers_come_back(play):
    assert play("on_and_off", status=0).stderr == ""


def test_refusals_are_explained(play):
    said = play("refusals", status=0).stderr
    assert "signal 9 cannot be detected" in said and "`size`" in said


@crashes
@pytest.mark.parametrize(
    "number, settings, is_caught",
    [
        (SIGQUIT, "", True),
        (SIGTERM, "", False),
        (SIGTERM, "SIGNAL_ENABLE_TERMINATE=1", True),
        (SIGQUIT, "SIGNAL_DISABLE_QUIT=1", False),
        (SIGINT, "SIGNAL_ENABLE_INTERRUPT=1 SIGNAL_DISABLE_INTERRUPT=1", False),
        (SIGUSR1, "SIGNAL_DISABLE_USER1=1 TIMEMORY_ENABLE_ALL_SIGNALS=1", True),
        (SIGQUIT, "TIMEMORY_ENABLE_ALL_SIGNALS=1 TIMEMORY_DISABLE_ALL_SIGNALS=1", False),
        (SIGQUIT, "TIMEMORY_ALLOW_SIGNAL_HANDLER=off", False),
        (SIGQUIT, "TIMEMORY_ENABLE_SIGNAL_HANDLER=off", False),
    ],
)
def test_selection(binary, run, number, settings, is_caught):
    env = ON | dict(setting.split("=") for setting in settings.split())
    # A shell's background jobs start with SIGINT and SIGQUIT ignored.
    command = ["env", "--default-signal", binary, "raises", int(number)]
    done = run(*command, status=-number, env=env, preexec_fn=core_limit(0))
    assert (f"caught {number.name} ({int(number)}): sent by process" in done.stderr) == is_caught
    assert (done.output / "wall.json").exists() == is_caught


@crashes
def test_python_and_its_own_fault_handler(run):
    script = "import ctypes; ctypes.string_at(8)"
    env = {**ON, "LD_PRELOAD": harness.LIB / "libtimemory.so"}
    command = [sys.executable, "-X", "faulthandler", "-c", script]
    done = run(*command, status=-SIGSEGV, env=env, preexec_fn=core_limit(0))
    assert "Fatal Python error" in done.stderr and "caught SIGSEGV" in done.stderr
    assert "ffi_call" in done.stderr
