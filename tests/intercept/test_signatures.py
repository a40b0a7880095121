"""Wrapping by name leaves every kind of argument and result as it is."""

import platform
from pathlib import Path

import harness
import pytest

PROGRAMS = Path(__file__).parent / "programs"
LAPS = 600
SCALARS = (
    "integers reals long_double long_complex wide_integer mixed two_reals large variadic sse "
    "errno third"
).split()

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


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
@pytest.mark.parametrize(
    ("kind", "names"), [("sse2", SCALARS), ("avx", ["avx"]), ("avx512f", ["avx512"])]
)
def test_results_are_identical(signatures, run, kind, names, settings):
    if kind not in Path("/proc/cpuinfo").read_text().split():
        pytest.skip(f"the processor has no {kind}")
    plain = run(signatures, kind)
    wrapped = run(signatures, kind, env={"TIMEMORY_WRAP": "sig_*", **settings})
    assert len(plain.stdout.splitlines()) >= LAPS
    assert (wrapped.stdout, wrapped.stderr) == (plain.stdout, "")
    assert wrapped.counts() == {f"sig_{name}": LAPS for name in names}
