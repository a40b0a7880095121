"""A plug-in that points the tests at a build for aarch64 or musl: `pytest -p platforms.foreign`.

It gives them that build's compilers, and starts aarch64 programs in qemu. What those programs start
in turn runs only where the kernel knows qemu (binfmt_misc).
"""

import os
import platform
import shutil
import subprocess

import harness
import pytest

SYSROOT = "/usr/aarch64-linux-gnu"
AARCH64 = (183).to_bytes(2, "little")
SIGNED = "-mbranch-protection=standard"


def is_for_aarch64(path):
    try:
        with open(path, "rb") as file:
            header = file.read(20)
    except OSError:
        return False
    return header[:4] == b"\x7fELF" and header[18:] == AARCH64


EMULATED = is_for_aarch64(harness.LIB / "libtimemory.so")
if EMULATED:
    C, CXX = ["aarch64-linux-gnu-gcc", SIGNED], ["aarch64-linux-gnu-g++", SIGNED]
    CLANG = ["clang", "--target=aarch64-linux-gnu", SIGNED]
    CLANGXX = ["clang++", *CLANG[1:]]
else:
    C = ["musl-gcc", f"-isystem{harness.BUILD}/musl-root/include", "-Wl,--eh-frame-hdr"]
    CXX = CLANG = CLANGXX = []
COMPILERS = {"cc": C, "gcc": C, C[0]: C, "c++": CXX, "g++": CXX, "clang": CLANG, "clang++": CLANGXX}


def compiling(command):
    compiler = COMPILERS[os.path.basename(command[0])]
    if not compiler or (not CXX and any(word.endswith(".cpp") for word in command)):
        pytest.skip("musl-gcc is the only compiler for musl, and knows only C")
    return [*compiler, *command[1:]]


def emulating(command, env):
    """The loader's variables are meant for the program, and not for qemu."""
    env = {"QEMU_LD_PREFIX": SYSROOT, "QEMU_CPU": "max,pauth-impdef=on", **(env or os.environ)}
    passed = [f"{name}={env.pop(name)}" for name in list(env) if name.startswith("LD_")]
    options = [word for setting in passed for word in ("-E", setting)]
    return [shutil.which("qemu-aarch64"), *options, *command], env


class Popen(subprocess.Popen):
    def __init__(self, command, *arguments, env=None, **options):
        self._child_created = False  # for the destructor, after a skip
        if not isinstance(command, str):
            command = [os.fsdecode(word) for word in command]
            if os.path.basename(command[0]) in COMPILERS:
                command = compiling(command)
            elif is_for_aarch64(os.path.join(options.get("cwd") or "", command[0])):
                command, env = emulating(command, env)
        super().__init__(command, *arguments, env=env, **options)


@pytest.fixture(scope="session", autouse=True)
def foreign_processes():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess, "Popen", Popen)
        yield


def pytest_configure():
    cached = harness.cached  # which lacks what a toolchain file sets
    harness.cached = lambda name: C[0] if name == "CMAKE_C_COMPILER" else cached(name)
    if EMULATED:
        platform.machine = lambda: "aarch64"
        # qemu shows the host's clock source, which would rule the counter and the inlined path out.
        usual = harness.environment
        defaults = {"TIMEMORY_CLOCK": "counter", "MEMORY_MAY_GROW": 1}
        harness.environment = lambda settings: usual({**defaults, **settings})


def pytest_collection_modifyitems(items):
    for item in items:
        if EMULATED and hasattr(item.module, "MANY"):
            item.module.MANY = min(item.module.MANY, 2000)
