"""The public headers: any compiler and dialect, the enumerators, and compiling the markers away."""

import shutil
import subprocess
from pathlib import Path

import pytest
from harness import INCLUDE

PROGRAMS = Path(__file__).parent / "programs"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wundef", "-Werror", f"-I{INCLUDE}"]
DIALECTS = [
    (compiler, standard)
    for c, cxx in (("gcc", "g++"), ("clang", "clang++"))
    for compiler, standard in ((c, "c99"), (c, "c11"), (cxx, "c++11"), (cxx, "c++17"))
]
# In the order of their numbers, which 3.3 fixed.
ENUMERATORS = """
    ALLINEA_MAP CALIPER_MARKER CALIPER_CONFIG CALIPER_LOOP_MARKER CPU_CLOCK CPU_ROOFLINE_DP_FLOPS
    CPU_ROOFLINE_FLOPS CPU_ROOFLINE_SP_FLOPS CPU_UTIL CRAYPAT_COUNTERS CRAYPAT_FLUSH_BUFFER
    CRAYPAT_HEAP_STATS CRAYPAT_RECORD CRAYPAT_REGION CUDA_EVENT CUDA_PROFILER CUPTI_ACTIVITY
    CUPTI_COUNTERS CUPTI_PCSAMPLING CURRENT_PEAK_RSS DATA_TRACKER_INTEGER DATA_TRACKER_UNSIGNED
    DATA_TRACKER_FLOATING GPERFTOOLS_CPU_PROFILER GPERFTOOLS_HEAP_PROFILER GPU_ROOFLINE_DP_FLOPS
    GPU_ROOFLINE_FLOPS GPU_ROOFLINE_HP_FLOPS GPU_ROOFLINE_SP_FLOPS HIP_EVENT KERNEL_MODE_TIME
    LIKWID_MARKER LIKWID_NVMARKER MALLOC_GOTCHA MEMORY_ALLOCATIONS MONOTONIC_CLOCK
    MONOTONIC_RAW_CLOCK NETWORK_STATS NUM_IO_IN NUM_IO_OUT NUM_MAJOR_PAGE_FAULTS
    NUM_MINOR_PAGE_FAULTS NVTX_MARKER OMPT_HANDLE PAGE_RSS PAPI_ARRAY PAPI_VECTOR PEAK_RSS
    PERFETTO_TRACE PRINTER PRIORITY_CONTEXT_SWITCH PROCESS_CPU_CLOCK PROCESS_CPU_UTIL READ_BYTES
    READ_CHAR ROCTX_MARKER SYS_CLOCK TAU_MARKER THREAD_CPU_CLOCK THREAD_CPU_UTIL TIMESTAMP
    TRIP_COUNT USER_CLOCK USER_MODE_TIME USER_GLOBAL_BUNDLE USER_KOKKOSP_BUNDLE USER_LIST_BUNDLE
    USER_MPIP_BUNDLE USER_NCCLP_BUNDLE USER_OMPT_BUNDLE USER_TUPLE_BUNDLE USER_PROFILER_BUNDLE
    USER_TRACE_BUNDLE VIRTUAL_MEMORY VOLUNTARY_CONTEXT_SWITCH VTUNE_EVENT VTUNE_FRAME VTUNE_PROFILER
    WALL_CLOCK WRITTEN_BYTES WRITTEN_CHAR
""".split()
WITHOUT_PLAIN_NAME = {"PERFETTO_TRACE", "PRINTER", "TIMESTAMP"}
only_compiles = pytest.mark.unsanitized("it does not use the library")


def build(compiler, standard, *arguments, source=None):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    language = "c++" if "++" in standard else "c"
    command = [compiler, f"-std={standard}", *STRICT, "-x", language, *arguments]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    return done.stderr if done.returncode == 0 else f"failed: {done.stderr}"


def diagnose(*lines):
    return build("cc", "c11", "-fsyntax-only", "-", source="\n".join(lines) + "\n")


def holds(*conditions):
    return "\n".join(f'_Static_assert({condition}, "");' for condition in conditions)


@only_compiles
@pytest.mark.parametrize("compiler, standard", DIALECTS)
def test_no_warnings(compiler, standard):
    sources = [PROGRAMS / "macros.c", PROGRAMS / "misuse.c", PROGRAMS / "toolkit.c"]
    assert build(compiler, standard, "-fsyntax-only", *sources) == ""


@only_compiles
@pytest.mark.parametrize("compiler, standard", DIALECTS)
def test_disabled_leaves_nothing_behind(compiler, standard, tmp_path):
    """Only the text given to macros is sure to go without optimization too."""
    older = standard in ("c99", "c++11")
    flags = ["-DDISABLE_TIMEMORY", "-O0"] if older else ["-DTIMEMORY_DISABLED", "-O2"]
    for name in ("macros", "misuse", "toolkit"):
        program = tmp_path / name
        assert build(compiler, standard, *flags, PROGRAMS / f"{name}.c", "-o", program) == ""
        assert subprocess.check_output(program, cwd=tmp_path).strip() == b""
        if "-O2" in flags:
            assert not [word for word in (b"timemory", b"secret") if word in program.read_bytes()]
    assert b"secret" not in (tmp_path / "macros").read_bytes()
    assert len(list(tmp_path.iterdir())) == 3


def test_the_toolkit_program_measures_unless_disabled(program, run):
    done = run(program("toolkit.c"))
    assert (done.counts(), done.stderr) == ({"scoped": 1, "scoped/tagged": 1, "explicit": 2}, "")


@only_compiles
@pytest.mark.parametrize(
    "header, condition",
    [
        ("library.h", 'sizeof(FILE) && sizeof(bool) && EXIT_FAILURE && sizeof strlen("")'),
        ("timemory.h", "TIMEMORY_VERSION == 30300 && sizeof TIMEMORY_VERSION_STRING == 6"),
        (
            "version.h",
            "TIMEMORY_VERSION_MAJOR * TIMEMORY_VERSION_MINOR + TIMEMORY_VERSION_PATCH == 9",
        ),
        ("enum.h", "_Generic((TIMEMORY_COMPONENT) 0, int: 1) && sizeof(enum TIMEMORY_OPERATION)"),
        ("region.h", "sizeof(struct timemory_site)"),
        ("bundle.h", "sizeof(struct timemory_bundle) == 4 * sizeof(void *)"),
        ("component.h", "sizeof(struct timemory_component)"),
        ("context.h", "sizeof(struct timemory_context) == 16"),
        ("gotcha.h", "sizeof(struct timemory_gotcha_call) == 10 * sizeof(void *)"),
        ("results.h", "sizeof(struct timemory_row)"),
        ("tag.h", "sizeof(struct timemory_tag)"),
        ("compat/library.h", "sizeof timemory_get_begin_record(NULL) == 8"),
        ("compat/timemory_c.h", "sizeof TIMEMORY_C_BLANK_AUTO_TIMER(NULL)"),
    ],
)
def test_each_header_stands_alone(header, condition):
    assert diagnose(*2 * [f"#include <timemory/{header}>"], holds(condition)) == ""


@only_compiles
def test_enumerators():
    assert len(ENUMERATORS) == 81
    lines = ["#include <timemory/enum.h>", "enum TIMEMORY_NATIVE_COMPONENT component;"]
    for number, name in enumerate(ENUMERATORS):
        lines.append(holds(f"TIMEMORY_{name}_idx == {number}", f"TIMEMORY_{name} == {number}"))
        lines.append(f"int {name};" if name in WITHOUT_PLAIN_NAME else holds(f"{name} == {number}"))
    ends = holds(
        "CALIPER == CALIPER_MARKER",
        "TIMEMORY_NATIVE_COMPONENTS_END == 81 && TIMEMORY_NATIVE_COMPONENTS_END_idx == 81",
        "TIMEMORY_COMPONENTS_END == 97 && TIMEMORY_COMPONENTS_END_idx == 97",
    )
    assert diagnose(*lines, ends) == ""


@only_compiles
def test_names_that_the_program_has_defined_are_kept():
    names = [f"{prefix}{name}" for name in ENUMERATORS for prefix in ("", "TIMEMORY_")]
    own = [f"#define {name} -1" for name in names]
    kept = holds(*[f"{name} == -1" for name in names])
    assert diagnose(*own, "#include <timemory/timemory.h>", kept) == ""


@only_compiles
@pytest.mark.parametrize("size, end", [(None, 97), (32, 113), (2, 97)])
def test_user_enumerators(size, end):
    """The library stops reading a list at 97, so the terminator must never be less."""
    lines = [
        "#define TIMEMORY_USER_COMPONENT_ENUM MINE_idx, YOURS_idx,",
        f"#define TIMEMORY_USER_COMPONENT_ENUM_SIZE {size}" if size else "",
        "#include <timemory/library.h>",
        holds("MINE_idx > 80 && YOURS_idx == MINE_idx + 1", f"TIMEMORY_COMPONENTS_END == {end}"),
    ]
    assert diagnose(*lines) == ""
