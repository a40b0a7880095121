# Every option of the build. The closing table, build_options.h and the tables of docs/building.md
# are made from these lines; `UPDATE_DOCS=1 pytest tests/project/test_options.py` rewrites the last.
include(${CMAKE_CURRENT_LIST_DIR}/option.cmake)

set(so BUILD_SHARED_LIBS)

timemory_option(REQUIRE_PACKAGES OFF "Use only the optional systems that are turned on by name")
timemory_option(SKIP_BUILD OFF "Compile nothing; install the headers and the files for `find_package`")
timemory_option(BUILD_SHARED_LIBS ON "`libtimemory.so`, which `timemory run` and all adapters need" STANDARD)
timemory_option(BUILD_STATIC_LIBS ON "`libtimemory.a`" STANDARD)

timemory_option(USE_MPI SYSTEM "MPI's calls, and one merged profile for a job" NEEDS ${so}
    FROM "an mpicc of MPI 3 (package libopenmpi-dev or libmpich-dev)")
timemory_option(USE_PAPI SYSTEM "PAPI's components and the counted CPU roofline" NEEDS ${so}
    FROM "papi.h (package libpapi-dev)")
timemory_option(USE_CUDA SYSTEM "`cuda_event` and `cuda_profiler`" NEEDS ${so}
    FROM "the CUDA toolkit, 12 or later (see CUDACXX)")
timemory_option(USE_CUDA_HALF PART "`gpu_roofline_hp_flops`, and NVIDIA's half precision in `timemory ert`"
    NEEDS USE_CUDA)
timemory_option(USE_CUPTI SYSTEM "`timemory run --gpu`, `cuda_memory` and CUPTI's components" NEEDS USE_CUDA
    FROM "cupti.h (package cuda-cupti-dev)")
timemory_option(CUPTI_COUNTERS DERIVED "GPU counters, samples and rooflines" NEEDS USE_CUPTI
    FROM "the CUPTI of CUDA 12.6.2 or later")
timemory_option(HALF_ROOFLINE DERIVED "`gpu_roofline_hp_flops`" NEEDS USE_CUDA_HALF CUPTI_COUNTERS)
timemory_option(USE_NVTX SYSTEM "`timemory run --nvtx`, and with CUDA `nvtx_marker`" NEEDS ${so}
    FROM "nvtx3/nvToolsExt.h (package cuda-nvtx-dev)")
timemory_option(NVTX_MARKER DERIVED "`nvtx_marker`" NEEDS USE_NVTX USE_CUDA)
timemory_option(USE_NVML SYSTEM "`timemory nvml`" FROM "nvml.h (package cuda-nvml-dev)")
timemory_option(USE_NCCL SYSTEM "NCCL's calls" NEEDS ${so} INTO BUILD_NCCLP_LIBRARY
    FROM "libnccl.so (package libnccl2)")
timemory_option(USE_HIP SYSTEM "`hip_event` and `hip_memory`" NEEDS ${so}
    FROM "HIP's headers (package libamdhip64-dev)")
timemory_option(USE_ROCTX PART "`roctx_marker`" NEEDS ${so} FOLLOWS USE_HIP
    FROM "libroctx64.so (package roctracer)")
timemory_option(USE_OMPT SYSTEM "The OpenMP of LLVM and Intel" NEEDS ${so} INTO BUILD_OMPT_LIBRARY
    FROM "omp-tools.h (package libomp-dev)")
timemory_option(USE_GPERFTOOLS SYSTEM "The components for gperftools" NEEDS ${so}
    FROM "gperftools (package libgoogle-perftools4)")
timemory_option(GPERFTOOLS_CPU DERIVED "`gperftools_cpu_profiler`" NEEDS USE_GPERFTOOLS
    FROM "profiler in TIMEMORY_gperftools_COMPONENTS")
timemory_option(GPERFTOOLS_HEAP DERIVED "`gperftools_heap_profiler`" NEEDS USE_GPERFTOOLS
    FROM "tcmalloc in TIMEMORY_gperftools_COMPONENTS")
timemory_option(USE_LIKWID SYSTEM "LIKWID's markers" NEEDS ${so} FROM "liblikwid.so (package likwid)")
timemory_option(USE_LIKWID_PERFMON PART "`likwid_marker`" NEEDS USE_LIKWID)
timemory_option(USE_LIKWID_NVMON PART "`likwid_nvmarker`" NEEDS USE_LIKWID)
timemory_option(USE_VTUNE SYSTEM "VTune's components" NEEDS ${so}
    FROM "a recent libittnotify.a (package ittapi-static)")
timemory_option(USE_TAU SYSTEM "`tau_marker`" NEEDS ${so} FROM "libTAU.so (package tau)")
timemory_option(USE_CALIPER SYSTEM "Caliper's components" NEEDS ${so} FROM "libcaliper.so (package caliper)")
timemory_option(USE_CRAYPAT SYSTEM "CrayPat's components" NEEDS ${so} FROM "pat_api.h (module perftools-base)")
timemory_option(USE_ALLINEA_MAP SYSTEM "`allinea_map`" NEEDS ${so} FROM "mapsampler_api.h (package Linaro Forge)")
timemory_option(USE_UPCXX SYSTEM "Only a notice: every build measures UPC++'s ranks, and `timemory report` merges them")
timemory_option(USE_XML SYSTEM "Reading XML config files and reports" FROM "libxml2 (package libxml2-dev)")
timemory_option(USE_JANSSON SYSTEM "Reading JSON config files and reports" FROM "jansson.h (package libjansson-dev)")
timemory_option(USE_ZLIB SYSTEM "`timemory report --format pprof`" FROM "zlib.h (package zlib1g-dev)")
timemory_option(USE_NCURSES SYSTEM "The live view of `timemory top`" FROM "curses.h (package libncurses-dev)")
timemory_option(USE_LIBDW SYSTEM "Names and lines for addresses" FROM "libdw (package libdw-dev or elfutils-devel)")
timemory_option(USE_LIBELF SYSTEM "`timemory run --functions`, for code with hooks or pads" NEEDS ${so}
    FROM "libelf (package libelf-dev)")
timemory_option(USE_DYNINST SYSTEM "Patching ordinary functions, with our own code" NEEDS USE_LIBELF
    FROM "Zydis 4 (package libzydis-dev)")
timemory_option(USE_XRAY PART "Patching functions at XRay's sleds" NEEDS USE_LIBELF)
timemory_option(USE_GOTCHA PART "Intercepting calls, with our own code: `--wrap`, `--malloc`, `--io`, `--mpi` and more")
timemory_option(USE_LIBUNWIND PART "Sampling call stacks, with our own code")
timemory_option(USE_PERFETTO PART "`perfetto_trace`, and `timemory report --format perfetto`")
timemory_option(USE_PYTHON SYSTEM "The interpreters that the Python package needs" NEEDS ${so} INTO BUILD_PYTHON
    FROM "CPython 3.10 or later and its headers (package python3-dev)")

timemory_option(BUILD_C PART "`libctimemory`")
timemory_option(BUILD_FORTRAN SYSTEM "`libftimemory` and its module" FROM "a Fortran compiler (package gfortran)")
timemory_option(BUILD_TOOLS PART "The `timemory` command, and the default for the other tools")
set(tool FOLLOWS BUILD_TOOLS)
timemory_option(BUILD_PYTHON PART "The Python package" ${tool} NEEDS USE_PYTHON)
timemory_option(BUILD_TIMEM PART "`timem`, `timem-mpi` and `timemory time`" ${tool})
timemory_option(BUILD_AVAIL PART "`timemory avail`" ${tool})
timemory_option(BUILD_ERT PART "`timemory ert`" ${tool})
timemory_option(ERT_CUDA DERIVED "Its kernels for NVIDIA's GPUs" NEEDS BUILD_ERT USE_CUDA FROM "an nvcc that works")
timemory_option(ERT_HIP DERIVED "Its kernels for AMD's GPUs" NEEDS BUILD_ERT USE_HIP
    FROM "a Clang for AMD's GPUs (packages clang and lld)")
timemory_option(BUILD_DYNINST_TOOLS PART "`timemory-run`" ${tool} NEEDS USE_DYNINST)
timemory_option(BUILD_KOKKOS_TOOLS PART "`kp_timemory.so` and `kp_timemory_filter.so`" ${tool} NEEDS ${so})
timemory_option(BUILD_COMPILER_INSTRUMENTATION PART "`libtimemory-compiler-instrument`" ${tool} NEEDS ${so})
timemory_option(BUILD_MALLOCP_LIBRARY PART "`libtimemory-mallocp`" ${tool} NEEDS ${so} USE_GOTCHA)
timemory_option(BUILD_MPIP_LIBRARY PART "`libtimemory-mpip`" ${tool} NEEDS USE_MPI USE_GOTCHA)
timemory_option(BUILD_NCCLP_LIBRARY PART "`libtimemory-ncclp`, which measures NCCL" ${tool} NEEDS USE_NCCL USE_GOTCHA)
timemory_option(BUILD_OMPT_LIBRARY PART "`libtimemory-ompt`, which measures any OpenMP" ${tool} NEEDS ${so})

timemory_option(BUILD_EXAMPLES OFF "The programs in `examples/`")
timemory_option(BUILD_BENCHMARKS OFF "The programs in `bench/`" NEEDS ${so} BUILD_TOOLS BUILD_TIMEM)
timemory_option(BUILD_TESTING OFF "The unit tests" FROM "cmocka (packages libcmocka-dev and pkg-config)")
timemory_option(BUILD_DOCS OFF "This manual as HTML" FROM "cmark-gfm (package cmark-gfm)")
timemory_option(USE_MPI_INIT OFF "The default of the setting: `MPI_Init` initializes timemory")
timemory_option(USE_STATISTICS ON "The default of `TIMEMORY_PRINT_STATS`: tables show MIN, MAX, VAR and STDDEV")
timemory_option(USE_ARCH OFF "Compile the library for this machine's processor"
    FROM "a compiler that knows this machine's processor")
timemory_option(BUILD_PORTABLE OFF "Use no instruction that an older processor lacks; `TIMEMORY_USE_ARCH` then only tunes")
timemory_option(BUILD_LTO OFF "Optimize `libtimemory.so` across its files"
    FROM "a compiler and a linker with link-time optimization")
timemory_option(BUILD_EXTRA_OPTIMIZATIONS OFF "Compile a release with `-O3`, and none of it for size")
timemory_option(BUILD_DEVELOPER OFF "Warnings are errors")
timemory_option(USE_SANITIZER PART "Build with `TIMEMORY_SANITIZER`, or with AddressSanitizer if that is empty"
    FROM "the sanitizer's runtime (package libasan or libclang-rt-dev)")
timemory_option(USE_COVERAGE OFF "Count the lines that run, for `gcov`"
    FROM "the runtime of --coverage (package libgcc-dev or libclang-rt-dev)")
timemory_option(USE_CLANG_TIDY OFF "Check each C file as it is compiled" FROM "clang-tidy (package clang-tidy)")
timemory_option(BUILD_EXCLUDE_FROM_ALL OFF "Build only the targets that are named or linked, and install only those")
timemory_option(INSTALL_ALL ON "Installing builds everything first; if off, it takes what has been built")
timemory_option(INSTALL_HEADERS ON "Install the headers and the Fortran module")
timemory_option(INSTALL_CONFIG ON "Install the files for `find_package` and pkg-config")

timemory_option(CUDACXX TEXT "The toolkit's `nvcc`; else from that environment variable, `CUDA_HOME`, the `PATH` or `/usr/local/cuda`"
    STANDARD)
timemory_option(MPI_COMPILERS TEXT "The MPIs to build adapters for; the first of each ABI counts"
    DEFAULT mpicc mpicc.openmpi mpicc.mpich)
timemory_option(PYTHON_EXECUTABLES TEXT "The interpreters to build the Python package for" DEFAULT python3)
timemory_option(gperftools_COMPONENTS TEXT "`profiler` gives the CPU profiler's component, and `tcmalloc` the heap profiler's"
    DEFAULT profiler tcmalloc)
timemory_option(ITT_ROOT TEXT "Where `libittnotify.a` and its header are, if not in VTune's installation")
timemory_option(NVML_ROOT TEXT "Where `nvml.h` is, if not in the CUDA toolkit")
timemory_option(CUDA_ARCHITECTURES TEXT "The GPUs for `timemory ert`, the oldest first, such as `80;90`; else all that nvcc knows")
timemory_option(HIP_ARCHITECTURES TEXT "The same for AMD's, such as `gfx90a`")
timemory_option(SANITIZER TEXT "What to pass to `-fsanitize=`, such as `address,undefined`")

if(SKBUILD)
    set(tim_BUILD_PYTHON_WISH ON)
    set(TIMEMORY_PYTHON_EXECUTABLES ${Python_EXECUTABLE})
endif()
timemory_weigh_wishes()

if(NOT TIM_BUILD_SHARED_LIBS AND NOT TIM_BUILD_STATIC_LIBS AND NOT TIM_SKIP_BUILD)
    message(FATAL_ERROR "BUILD_SHARED_LIBS and BUILD_STATIC_LIBS are both off. "
        "For the headers alone, set TIMEMORY_SKIP_BUILD=ON")
endif()
if(TIM_SKIP_BUILD)
    foreach(name EXAMPLES TESTING)
        timemory_leave_out(BUILD_${name} "with TIMEMORY_SKIP_BUILD=ON")
    endforeach()
endif()
if(tim_USE_UPCXX_WISH STREQUAL "ON")
    message(NOTICE "timemory: TIMEMORY_USE_UPCXX has no effect: every build measures the ranks that "
        "mpirun, srun or flux starts. Unlike 3.3, timemory neither starts UPC++ nor merges through it. "
        "Each rank keeps its own file, and `timemory report` merges them. See docs/mpi.md")
endif()
timemory_set_outcome(USE_UPCXX 0 "with no need for it: UPC++'s ranks are known from their launcher")

# Of the libraries: shared, static or both. A program gets the first.
set(timemory_kinds "")
foreach(kind SHARED STATIC)
    if(TIM_BUILD_${kind}_LIBS)
        string(TOLOWER ${kind} kind)
        list(APPEND timemory_kinds ${kind})
    endif()
endforeach()
# For each install rule of something that is built.
set(timemory_if_built "")
if(TIM_BUILD_EXCLUDE_FROM_ALL OR NOT TIM_INSTALL_ALL)
    set(timemory_if_built OPTIONAL)
endif()
if(NOT TIM_INSTALL_ALL)
    set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY TRUE)
endif()
