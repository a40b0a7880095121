"""The walker of unwind tables, against libgcc's and against damaged stacks."""

import platform

import harness
import pytest
from sample.sampled_rows import needs_unwinding

pytestmark = needs_unwinding


@pytest.fixture
def unwinding(program):
    def build(*flags):
        flags = [f"-I{harness.REPOSITORY / 'src'}", *flags]
        return program("unwinding.c", flags, [str(harness.LIB / "libtimemory.a"), "-lm"])

    return build


@pytest.mark.unsanitized("they change backtrace and the delivery of signals")
@pytest.mark.parametrize("scenario", ["everywhere", "from_two_registers"])
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -fno-omit-frame-pointer -no-pie"])
def test_stacks_are_whole(unwinding, run, flags, scenario):
    if scenario == "from_two_registers" and platform.machine() != "x86_64":
        pytest.skip("the return address is in a third register")
    assert run(unwinding(*flags.split()), scenario).stderr == ""


def test_garbage_is_survived(unwinding, run):
    assert run(unwinding("-O2"), "garbage").stderr == ""
