"""Wrapping by name leaves every kind of argument and result as it is."""

import platform
import signal
from pathlib import Path

import harness
import pytest

LAPS = 600
SCALARS = (
    "integers reals long_double long_complex wide_integer mixed two_reals large variadic vector "
    "errno third"
).split()

IS_X86 = platform.machine() == "x86_64"
WIDE = [("avx", ["avx"]), ("avx512f", ["avx512"])] if IS_X86 else []


@pytest.fixture
def signatures(program):
    library = program("signatures_library.c", ["-shared", "-fPIC", "-Wno-psabi"], [])
    link = [str(library), "-lm", "-Wl,--no-as-needed", *harness.LINK_SHARED]
    return program("signatures.c", ["-Wno-psabi", "-frounding-math"], link)


@pytest.mark.parametrize(
    "settings",
    [{}, {"TIMEMORY_COMPONENTS": "wall_clock,cpu_util,peak_rss"}, {"TIMEMORY_CLOCK": "monotonic"}],
    ids=["inlined", "components", "monotonic"],
)
@pytest.mark.parametrize(("kind", "names"), [("scalars", SCALARS), *WIDE])
def test_results_are_identical(signatures, run, kind, names, settings):
    if kind != "scalars" and kind not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"the processor has no {kind}")
    plain = run(signatures, kind)
    functions = ",".join(f"sig_{name}" for name in names)
    wrapped = run(signatures, kind, env={"TIMEMORY_WRAP": functions, **settings})
    assert len(plain.stdout.splitlines()) >= LAPS
    assert (wrapped.stdout, wrapped.stderr) == (plain.stdout, "")
    assert wrapped.counts() == {f"sig_{name}": LAPS for name in names}


if not IS_X86:

    def test_a_function_that_takes_scalable_vectors_is_declined(signatures, run):
        plain = run(signatures, "sve", status=None)
        if plain.status == -signal.SIGILL:
            pytest.skip("the processor has no SVE")
        wrapped = run(signatures, "sve", env={"TIMEMORY_WRAP": "sig_sve,printf"})
        assert wrapped.stdout == plain.stdout
        assert "sig_sve are not intercepted: it has a calling convention" in wrapped.stderr
        assert wrapped.counts() == {"printf": LAPS}
