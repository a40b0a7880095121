from pathlib import Path

from spack.package import conflicts, depends_on, extends, license, requires, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage

# Each variant's default, its options without TIMEMORY_, what it depends on, and what it gives.
VARIANTS = {
    "tools": (True, "BUILD_TOOLS", "", "The commands and the tool libraries"),
    "fortran": (False, "BUILD_FORTRAN", "", "The Fortran module"),
    "python": (False, "USE_PYTHON BUILD_PYTHON", "python@3.10:", "The Python package"),
    "mpi": (False, "USE_MPI", "mpi", "MPI's calls, and one profile for a job"),
    "papi": (False, "USE_PAPI", "papi", "Hardware counters through PAPI"),
    "cuda": (False, "USE_CUDA USE_CUPTI USE_NVTX USE_NVML", "cuda@12:", "NVIDIA's GPUs"),
    "nccl": (False, "USE_NCCL", "nccl", "NCCL's calls"),
    "rocm": (False, "USE_HIP", "hip", "AMD's GPUs"),
    "ompt": (False, "USE_OMPT", "llvm-openmp", "The OpenMP of LLVM and Intel"),
    "gperftools": (False, "USE_GPERFTOOLS", "gperftools", "Driving gperftools' profilers"),
    "likwid": (False, "USE_LIKWID", "likwid", "Forwarding regions to LIKWID"),
    "caliper": (False, "USE_CALIPER", "caliper", "Forwarding regions to Caliper"),
    "tau": (False, "USE_TAU", "tau", "Forwarding regions to TAU"),
    "elfutils": (True, "USE_LIBDW USE_LIBELF", "elfutils", "Names and lines of functions"),
    # Spack builds Zydis as an archive, which goes into a shared library of ours.
    "zydis": (True, "USE_DYNINST", "zydis@4 cflags=-fPIC", "Patching ordinary functions"),
    "json": (True, "USE_JANSSON", "jansson", "Reading JSON config files and reports"),
    "xml": (False, "USE_XML", "libxml2", "Reading XML config files and reports"),
    "zlib": (True, "USE_ZLIB", "zlib-api", "The export for pprof"),
    "ncurses": (True, "USE_NCURSES", "ncurses", "The live view of timemory top"),
}


class Timemory(CMakePackage):
    """Call-tree profiles of time and memory, cheap enough to leave on."""

    # The clone that this recipe is in.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("MIT")
    version("main", branch="main")
    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.15:", type="build")

    variant("static", default=True, description="Static libraries beside the shared ones")
    for _name, (_default, _, _dependency, _description) in VARIANTS.items():
        variant(_name, default=_default, description=_description)
        if _dependency:
            depends_on(_dependency, type=("build", "link", "run"), when=f"+{_name}")
    extends("python", when="+python")
    conflicts("+zydis", when="~elfutils")

    def cmake_args(self):
        arguments = [
            self.define("TIMEMORY_REQUIRE_PACKAGES", True),
            self.define_from_variant("BUILD_STATIC_LIBS", "static"),
        ]
        for name, (_, options, _, _) in VARIANTS.items():
            arguments += [self.define_from_variant(f"TIMEMORY_{o}", name) for o in options.split()]
        if self.spec.satisfies("+mpi"):
            arguments.append(self.define("TIMEMORY_MPI_COMPILERS", self.spec["mpi"].mpicc))
        if self.spec.satisfies("+python"):
            python = self.spec["python"].command.path
            arguments.append(self.define("TIMEMORY_PYTHON_EXECUTABLES", python))
        if self.spec.satisfies("+cuda"):
            arguments.append(self.define("CUDACXX", self.spec["cuda"].prefix.bin.nvcc))
        return arguments
