"""Signal detection, and the exit action."""

import signal

import pytest

pytestmark = pytest.mark.usefixtures("raising")
unsanitized = pytest.mark.unsanitized("it has handlers of its own, and minds a change of stack")

DIES = """
    import ctypes, os, signal, sys, threading, time
    import timemory

    def tell(number):
        print("action", *map(lambda each: each, [number]))  # C calls Python on the handler's stack

    def spin(number):
        while True:
            pass

    def signal_a_worker_and_keep_the_gil():
        sys.setswitchinterval(99)
        worker = threading.Thread(target=time.sleep, args=(99,))
        worker.start()
        ctypes.PyDLL(None).pthread_kill(ctypes.c_ulong(worker.ident), signal.SIGTERM)
        ctypes.PyDLL(None).pause()

    timemory.enable_signal_detection([signal.SIGSEGV, signal.SIGTERM])
    timemory.set_exit_action({action})
    with timemory.component.WallClock("open"):
        {death}
"""
FAULT_WITH_THE_GIL = "ctypes.string_at(8)"
FAULT_WITHOUT_THE_GIL = "ctypes.CDLL(None).strlen(8)"


@unsanitized
@pytest.mark.parametrize(
    "death, number",
    [
        (FAULT_WITH_THE_GIL, signal.SIGSEGV),
        (FAULT_WITHOUT_THE_GIL, signal.SIGSEGV),
        ("os.kill(os.getpid(), signal.SIGTERM)", signal.SIGTERM),
    ],
)
def test_the_action_runs_and_the_files_are_written(each_python, death, number):
    done = each_python(DIES.format(action="tell", death=death), status=-number)
    assert done.stdout == f"action {number:d}\n"
    assert f"caught {number.name}" in done.stderr and "may be missing" not in done.stderr
    assert ">>> open" in (done.output / "wall.txt").read_text()


@unsanitized
@pytest.mark.parametrize(
    "action, death, complaint",
    [
        ("lambda number: 1 / 0", FAULT_WITH_THE_GIL, "ZeroDivisionError"),
        ("spin", FAULT_WITH_THE_GIL, "ran out of time"),
        ("tell", "signal_a_worker_and_keep_the_gil()", "ran out of time"),
    ],
)
def test_an_action_that_fails_costs_no_files(python, action, death, complaint):
    done = python(
        DIES.format(action=action, death=death), env={"TIMEMORY_SIGNAL_TIMEOUT": 2}, status=None
    )
    assert done.status in (-signal.SIGSEGV, -signal.SIGTERM)
    assert complaint in done.stderr
    assert (done.output / "metadata.json").exists()


def test_wrong_arguments_and_disabling(each_python):
    done = each_python(
        """
        import os, signal
        import timemory
        from raising import refuses

        for wrong in (3, None, ["SIGTERM"], [1.5]):
            refuses(TypeError, timemory.enable_signal_detection, wrong)
        for wrong in (0, -1, 65, 2**70):
            refuses(ValueError, timemory.enable_signal_detection, [wrong])
        refuses(TypeError, timemory.set_exit_action, 3)
        timemory.set_exit_action(print)
        timemory.set_exit_action(None)
        timemory.enable_signal_detection([signal.SIGTERM])
        timemory.disable_signal_detection()
        os.kill(os.getpid(), signal.SIGTERM)
        """,
        status=-signal.SIGTERM,
    )
    assert done.stderr == ""
