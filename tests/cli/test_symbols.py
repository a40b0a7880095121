"""From addresses to functions and lines, against programs whose calls are known."""

import re
import struct
import subprocess
from pathlib import Path

import harness
import pytest
from cli.sampled import PROGRAMS, UNSANITIZED, build, busy, rows, sample, text

pytestmark = pytest.mark.unsanitized(UNSANITIZED)

WITH_INLINED = {"main/outer/middle/inner", "main/outer/leaf"}


def offsets(binary):
    listing = subprocess.run(["nm", binary], capture_output=True, text=True, check=True).stdout
    return {name: int(at, 16) for at, name in re.findall(r"^(\w+) [tT] (\S+)$", listing, re.M)}


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [
        ("gcc", "-O0 -g"),
        ("gcc", "-O2 -g"),
        ("gcc", "-O2 -gdwarf-4 -gz -no-pie -fno-pie"),
        ("gcc", "-O2 -g -flto"),
        ("gcc", "-O2 -g -gsplit-dwarf"),
        ("clang", "-O0 -g -no-pie -fno-pie"),
        ("clang", "-O2 -g"),
    ],
)
def test_a_row_for_each_function_and_the_hottest_line(tmp_path, compiler, flags):
    sample(tmp_path, build(tmp_path / "calls", *flags.split(), compiler=compiler))
    assert busy(tmp_path / "out") == WITH_INLINED
    found = rows(tmp_path / "out")
    assert found["main/outer/middle/inner"]["sum"] == pytest.approx(0.12, abs=0.03)
    assert found["main/outer/leaf"]["sum"] == pytest.approx(0.08, abs=0.03)
    assert found["main/outer/middle"]["sum"] == found["main/outer/middle/inner"]["sum"]

    lines = harness.report("--lines", tmp_path / "out")["lines"]
    source = PROGRAMS / "symbols_calls.c"
    hottest = lines[0]
    assert (hottest["function"], hottest["file"]) == ("inner", str(source))
    assert hottest["text"] == "WORK(120); /* the hottest line */"
    assert hottest["text"] == source.read_text().splitlines()[hottest["line"] - 1].strip()
    assert sum(line["percent"] for line in lines) == pytest.approx(100)
    total = sum(row["self"] for row in found.values())
    assert sum(line["self"] for line in lines) == pytest.approx(total)


def test_without_debug_information_there_are_symbols(tmp_path):
    sample(tmp_path, build(tmp_path / "calls", "-O2"))
    assert busy(tmp_path / "out") == {"main/outer", "main/outer/leaf"}
    assert "compiled with -g" in text("--lines", tmp_path / "out")


@pytest.mark.parametrize("flags", [[], ["-no-pie"]])
def test_a_stripped_function_is_one_row_named_by_its_start(tmp_path, flags):
    program = build(tmp_path / "calls", "-O1", *flags)
    main, outer, leaf = (f"calls+{offsets(program)[name]:#x}" for name in ("main", "outer", "leaf"))
    subprocess.run(["strip", program], check=True)
    sample(tmp_path, program)
    assert busy(tmp_path / "out") == {f"{main}/{outer}", f"{main}/{outer}/{leaf}"}


@pytest.mark.parametrize("matches", [True, False])
def test_a_separate_debug_file_is_used_if_it_matches(tmp_path, matches):
    program = build(tmp_path / "calls", "-O2", "-g")
    described = program if matches else build(tmp_path / "other", "-O1", "-g")
    subprocess.run(
        ["objcopy", "--only-keep-debug", described, tmp_path / "calls.debug"], check=True
    )
    subprocess.run(
        ["objcopy", "-S", "--add-gnu-debuglink=calls.debug", program], check=True, cwd=tmp_path
    )
    sample(tmp_path, program)
    if matches:
        assert busy(tmp_path / "out") == WITH_INLINED
    else:
        assert {re.sub(r"0x\w+", "", name) for name in busy(tmp_path / "out")} == {
            "calls+/calls+",
            "calls+/calls+/calls+",
        }


def test_debuginfod_is_never_asked(tmp_path):
    """A server that is a folder. A client that looks for one makes its cache first."""
    settings = {
        "DEBUGINFOD_URLS": f"file://{tmp_path}/server",
        "DEBUGINFOD_CACHE_PATH": tmp_path / "cache",
    }
    sample(tmp_path, build(tmp_path / "calls", "-O1", "-s"), env=settings)
    assert busy(tmp_path / "out")
    assert not (tmp_path / "cache").exists()


def test_libraries_that_were_unloaded_and_replaced_by_others(tmp_path):
    flags = ["-O1", "-g", "-shared", "-fPIC"]
    libraries = [
        build(tmp_path / f"lib{name}.so", *flags, f"-DHIDDEN={name}", source="symbols_library.c")
        for name in ("one", "two", "bare")
    ]
    start = offsets(libraries[2])["bare"]
    subprocess.run(["strip", libraries[2]], check=True)
    sample(tmp_path, build(tmp_path / "calls", "-O1"), "libraries", *libraries)
    assert busy(tmp_path / "out") == {
        f"main/use_library/exported/{name}" for name in ("one", "two", f"libbare.so+{start:#x}")
    }


@pytest.fixture
def calls(program):
    return program("symbols_calls.c", link=[])


def test_pieces_and_copies_count_as_their_function(tmp_path, calls):
    sample(tmp_path, calls, "pieces")
    assert busy(tmp_path / "out") == {"main/whole"}
    assert rows(tmp_path / "out")["main/whole"]["sum"] == pytest.approx(0.093, abs=0.03)


def test_a_thread_starts_at_its_routine(tmp_path, calls):
    sample(tmp_path, calls, "thread")
    assert busy(tmp_path / "out") == {"routine/leaf"}


def test_a_forked_child_describes_its_own_addresses(tmp_path, calls):
    sample(tmp_path, calls, "fork")
    files = [path for path in tmp_path.glob("out/runs/*/*.tim") if not path.name.startswith("run-")]
    assert [busy(path) for path in files] == [{"main/leaf"}] * 2


def test_the_vdso_is_read_like_a_file(tmp_path, calls):
    sample(tmp_path, calls, "clock")
    assert "unnamed_files" not in harness.report(tmp_path / "out")
    assert any(
        re.fullmatch(r"main/read_clock/clock_gettime/(\[vdso\]\+0x\w+|\w*clock_gettime)", name)
        for name in rows(tmp_path / "out")
    )


@pytest.mark.parametrize(
    ("compiler", "helper"), [("g++", "shapes::local_helper"), ("clang++", "shapes::local_helper()")]
)
def test_cxx_names_have_scopes_and_parameters(tmp_path, compiler, helper):
    source = "symbols_shapes.cpp"
    sample(tmp_path, build(tmp_path / "shapes", "-O2", "-g", source=source, compiler=compiler))
    assert busy(tmp_path / "out") == {
        "main/shapes::Grid<double>::solve(int)/shapes::Grid<double>::relax(double)",
        f"main/step(int)/{helper}",
        "main/step(double)",
    }
    narrow = harness.timemory("report", tmp_path / "out", env={"COLUMNS": 50, "LC_ALL": "C.UTF-8"})
    assert "%  shapes::Grid<…>::relax(double)\n" in narrow.stdout.decode()


@harness.needs_fortran
@pytest.mark.parametrize(("flag", "callers"), [("-g", "weather/drive"), ("-g0", "MAIN__/drive_")])
def test_fortran_names(tmp_path, flag, callers):
    sample(
        tmp_path, build(tmp_path / "solver", flag, source="symbols_solver.f90", compiler="gfortran")
    )
    assert busy(tmp_path / "out") == {f"main/{callers}/solver::relax"}


def test_the_summary_and_the_text_put_the_hottest_first(tmp_path, calls):
    summary = sample(tmp_path, calls)
    hottest = r"[^\n]*% +inner\n[^\n]*% +leaf\n"
    assert re.search(r"self +share +sampled_cpu\n" + hottest, summary), summary
    report = text(tmp_path / "out")
    assert re.search(r"self +share +function\n[- ]+\n" + hottest, report), report
    tree = report[report.index("by caller") :]
    assert (
        re.findall(r"main|outer|middle|inner|leaf", tree) == "main outer middle inner leaf".split()
    )
    assert re.search(
        r"% +symbols_calls.c:\d+ +inner +WORK\(120\);", text("--lines", tmp_path / "out")
    )
    assert "inner" in (tmp_path / "out" / "sampled_cpu.txt").read_text()


def test_a_function_that_gcc_splits_is_one_row(tmp_path):
    program = build(tmp_path / "split", "-O2", "-g", source="symbols_split.c")
    assert {"guarded.part.0", "wary.cold"} <= offsets(program).keys()
    sample(tmp_path, program)
    assert busy(tmp_path / "out") == {"main/guarded", "main/wary"}


@pytest.mark.parametrize(("mode", "expected"), [("", WITH_INLINED), ("thread", {"routine/leaf"})])
def test_start_up_is_trimmed_without_the_c_librarys_symbols(tmp_path, calls, mode, expected):
    libraries = subprocess.run(["ldd", calls], capture_output=True, text=True, check=True).stdout
    libc = Path(re.search(r"libc.so.6 => (\S+)", libraries)[1]).read_bytes()
    # Neither its build id nor its debug link leads to a debug file any more.
    note = libc.index(struct.pack("=III4s", 4, 20, 3, b"GNU")) + 16
    libc = libc[:note] + b"\1" * 20 + libc[note + 20 :]
    (tmp_path / "libc.so.6").write_bytes(libc.replace(b".gnu_debuglink", b".not_debuglink"))
    sample(tmp_path, calls, mode, env={"LD_LIBRARY_PATH": tmp_path})
    assert busy(tmp_path / "out") == expected
