"""Exact calls and bytes for every function that TIMEMORY_IO measures, in each of its spellings."""

import re
import subprocess

import harness
import pytest
from intercept.io_rows import IO, amounts, beneath

PROGRAMS = harness.REPOSITORY / "tests" / "intercept" / "programs"
VARIANTS = {
    "plain": ["-O0", "-U_FORTIFY_SOURCE"],
    "fortified": ["-O2", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2"],
    "large files": ["-O2", "-U_FORTIFY_SOURCE", "-D_FORTIFY_SOURCE=2", "-D_FILE_OFFSET_BITS=64"],
}
pytestmark = pytest.mark.unsanitized(
    "the programs are built by other compilers, or without markers"
)


@pytest.fixture(
    scope="module", params=[(c, v) for c in ("gcc", "clang") for v in VARIANTS], ids=str
)
def caller(request, tmp_path_factory):
    compiler, variant = request.param
    output = tmp_path_factory.mktemp("caller") / "caller"
    # With built-ins, compilers turn some of these calls into others.
    flags = ["-D_GNU_SOURCE", "-fno-builtin", f"-I{harness.INCLUDE}", f"-I{PROGRAMS.parents[1]}"]
    link = ["-Wl,--no-as-needed", *harness.LINK_SHARED]
    source = PROGRAMS / "io_functions.c"
    subprocess.run([compiler, *flags, *VARIANTS[variant], source, "-o", output, *link], check=True)
    assert (b"__vfprintf_chk" in output.read_bytes()) == (variant != "plain")
    return output


def leaves(rows):
    return {re.sub(r":\[\d+\]|(?<=/temp)\w{6}", "", p): n for p, n in rows.items() if "/" in p}


def test_descriptors(caller, run, tmp_path):
    rows = amounts(run(caller, "descriptors", env=IO).report(), tmp_path)
    assert leaves(rows) == {
        "creat/data": (1, 0),
        "write/data": (3, 30),
        "writev/data": (1, 5),
        "dprintf/data": (1, 6),
        "vdprintf/data": (1, 4),
        "pwrite/data": (1, 7),
        "pwritev/data": (1, 5),
        "pwritev2/data": (1, 2),
        "ftruncate/data": (1, 0),
        "fsync/data": (1, 0),
        "fdatasync/data": (1, 0),
        "close/data": (1, 0),
        "close/copy": (1, 0),
        "open/data": (1, 0),
        "read/data": (2, 40),
        "lseek/data": (1, 0),
        "readv/data": (1, 6),
        "pread/data": (1, 3),
        "preadv/data": (1, 6),
        "preadv2/data": (1, 4),
        "openat/copy": (2, 0),
        "sendfile/data -> copy": (1, 8),
        "copy_file_range/data -> copy": (1, 9),
        "splice/data -> pipe": (1, 5),
        "mkstemp/temp": (1, 0),
    }
    assert rows["close"] == (2, 0)


def test_streams(caller, run, tmp_path):
    assert leaves(amounts(run(caller, "streams", env=IO).report(), tmp_path)) == {
        "fopen/data": (1, 0),
        "fwrite/data": (2, 15),
        "fputs/data": (2, 10),
        "fputc/data": (1, 1),
        "putc/data": (1, 1),
        "fprintf/data": (1, 13),
        "vfprintf/data": (1, 9),
        "fflush/data": (1, 0),
        "fflush/(all streams)": (1, 0),
        "freopen/data": (1, 0),
        "fread/data": (2, 15),
        "fgets/data": (3, 10),
        "fgetc/data": (2, 1),
        "getc/data": (1, 1),
        "fscanf/data": (1, 7),
        "vfscanf/data": (1, 6),
        "getdelim/data": (1, 3),
        "getline/data": (2, 6),
        "fseek/data": (1, 0),
        "fseeko/data": (1, 0),
        "fsetpos/data": (1, 0),
        "rewind/data": (1, 0),
        "fdopen/data": (1, 0),
        "fclose/data": (2, 0),
    }


def test_standard_streams(caller, run, tmp_path):
    (tmp_path / "input").write_text("123 456")
    with open(tmp_path / "input") as source:
        done = run(caller, "standard", env=IO, stdin=source)
    assert done.stdout == "123 1.5\nline\n"
    assert leaves(amounts(done.report(), tmp_path)) == {
        "scanf/input": (1, 3),
        "printf/pipe": (1, 8),
        "puts/pipe": (1, 5),
    }


def moved(rows, functions, name):
    return sum(n for f in functions.split() for file, _, n in beneath(rows, f) if file == name)


def test_iostreams(program, run, tmp_path):
    done = run(program("io_streams.cpp", ["-Wl,--no-as-needed"]), env=IO)
    rows = amounts(done.report(), tmp_path)
    assert done.stdout == "got 12345\n"
    assert moved(rows, "write writev", "data") == moved(rows, "read", "data") == 100007
    assert moved(rows, "fwrite putc", "pipe") == len(done.stdout)


@harness.needs_fortran
def test_fortran(program, run, tmp_path):
    done = run(program("io_units.f90", ["-Wl,--no-as-needed"]), env=IO)
    rows = amounts(done.report(), tmp_path)
    assert done.stdout == "50000\n"
    assert moved(rows, "write", "data") == moved(rows, "read", "data") == 400000
    assert rows["open/data"] == (2, 0)


def test_a_getline_that_is_not_libcs(program, run, tmp_path):
    library = program("io_getline.c", ["-shared", "-fPIC"], link=[])
    user = program("io_getline.c", ["-DMAIN"], link=[library])
    done = run(user, env={**IO, "LD_PRELOAD": harness.LIB / "libtimemory.so"})
    assert done.stdout == "own\n"
    assert leaves(amounts(done.report(), tmp_path)) == {"puts/pipe": (1, 4)}


def test_the_manual_names_every_row():
    table = (harness.REPOSITORY / "src" / "intercept" / "io_functions.def").read_text()
    manual = (harness.REPOSITORY / "docs" / "io.md").read_text()
    rows = set(re.findall(r"^COUNTED\(\w+, +(\w+)", table, re.M))
    assert len(rows) > 50 and not rows - set(re.findall(r"`(\w+)`", manual))
