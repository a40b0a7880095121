"""Compiles and launches programs under each of Debian's MPIs, on shared memory and loopback.

    @each_mpi
    def test_it(mpi, compiled, tmp_path):
        program = mpi.build(compiled, PROGRAMS / "ring.c")
        done = mpi.run(tmp_path, 4, program, "argument", env={"TIMEMORY_VERBOSE": 1})

Import it as `from parallel.mpis import ...`.
"""

import functools
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import harness
import pytest

PROGRAMS = Path(__file__).parent / "programs"
TIME_LIMIT = 100  # seconds; reached only by a job that hangs


@dataclass(frozen=True)
class Mpi:
    abi: str
    package: str
    launcher: tuple
    variables: tuple

    @property
    def is_available(self):
        adapter = harness.LIB / f"libtimemory-mpi-{self.abi}.so"
        return adapter.exists() and shutil.which(f"mpicc.{self.abi}") is not None

    def flags(self, source):
        """What the MPI's own wrapper adds for this language: for compiling, and for linking."""
        wrapper = {".c": "mpicc", ".cpp": "mpicxx", ".f90": "mpif90"}[Path(source).suffix]
        words = _shown(f"{wrapper}.{self.abi}")
        link = tuple(word for word in words if word.startswith(("-L", "-l", "-Wl,")))
        folders = [word[2:] for word in words if word.startswith("-I")]
        option = "-I" if wrapper == "mpif90" else "-isystem"
        return tuple(option + folder for folder in folders), link

    def build(self, compiled, source, flags=(), link=harness.LINK_SHARED):
        """`compiled` is the fixture. With link=(), a C program knows nothing of timemory."""
        own_flags, own_link = self.flags(source)
        return compiled(Path(source), (*own_flags, *flags), (*link, *own_link))

    def command(self, *parts):
        """The launch line. Each part is (ranks, program, argument...); several make one job."""
        words = ["timeout", "--kill-after=5", TIME_LIMIT, *self.launcher]
        for index, (ranks, *program) in enumerate(parts):
            words += [":"] * (index > 0) + ["-np", ranks, *program]
        return words

    def environment(self, env=None):
        return {**dict(self.variables), **(env or {})}

    def launch(self, folder, *words, env=None, **options):
        """harness.run_program for any command that holds a launch line."""
        return harness.run_program(
            folder, *words, env=self.environment(env), stdin=subprocess.DEVNULL, **options
        )

    def run(self, folder, ranks, *program, **options):
        return self.launch(folder, *self.command((ranks, *program)), **options)


@functools.cache
def _shown(wrapper):
    return shlex.split(subprocess.check_output([wrapper, "-show"], text=True))[1:]


_LEAKS = ("ASAN_OPTIONS", "detect_leaks=0")  # both MPIs leave memory allocated

OPEN_MPI = Mpi(
    "openmpi",
    "libopenmpi-dev",
    ("mpirun.openmpi", "--oversubscribe", "--bind-to", "none"),
    (
        ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
        ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
        ("OMPI_MCA_pml", "ob1"),
        ("OMPI_MCA_btl", "self,vader"),
        ("OMPI_MCA_btl_vader_single_copy_mechanism", "none"),  # containers forbid the others
        ("OMPI_MCA_osc", "sm,pt2pt"),
        ("OMPI_MCA_oob_tcp_if_include", "lo"),
        ("OMPI_MCA_mpi_yield_when_idle", "1"),
        ("OMPI_MCA_odls_base_sigkill_timeout", "0"),
        ("HWLOC_COMPONENTS", "-gl,-opencl"),  # the first looks for X servers
        _LEAKS,
    ),
)
# This build of MPICH never yields, so give it no more than a few ranks.
MPICH = Mpi(
    "mpich",
    "libmpich-dev",
    ("mpiexec.mpich", "-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo"),
    (("UCX_TLS", "self,sm"), ("HWLOC_COMPONENTS", "-gl,-opencl"), _LEAKS),
)


def needs(mpi):
    return pytest.mark.skipif(not mpi.is_available, reason=f"it needs {mpi.package}")


def under(*mpis):
    """Gives the test the argument `mpi`, once for each."""
    return pytest.mark.parametrize(
        "mpi", [pytest.param(mpi, id=mpi.abi, marks=needs(mpi)) for mpi in mpis]
    )


each_mpi = under(OPEN_MPI, MPICH)
