"""Programs that were not rebuilt do the same under `timemory run --malloc --io`."""

import os
import subprocess
import sys

import harness
import pytest
from intercept.io_rows import amounts

pytestmark = pytest.mark.unsanitized("the library is preloaded into programs without its run time")

PYTHON = """
import ctypes, decimal, hashlib, json, threading, zlib

def save():
    with open("data", "wb", buffering=0) as file:
        for _ in range(10):
            file.write(b"0123456789" * 1000)

worker = threading.Thread(target=save)
worker.start()
worker.join()
with open("data", "rb") as file:
    data = file.read()
ballast = bytearray(30_000_000)
ctypes.CDLL(None).dprintf(1, b"through ctypes %d\\n", 42)
print(json.dumps([hashlib.sha256(data).hexdigest(), zlib.crc32(data), str(decimal.Decimal(1) / 7)]))
"""
GIT = """
git init -q . && seq 20000 > numbers && git add numbers && git commit -qm first
seq 3 20002 > numbers && git diff --stat && git commit -qam second && git log --format=%H
git fsck 2>&1 && git cat-file blob HEAD:numbers > restored
"""
GIT_SETTINGS = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in {"NAME": "A", "EMAIL": "a@example.com", "DATE": "1700000000 +0000"}.items()
}
SOURCE = '#include <stdio.h>\nint main(void) { printf("%d\\n", 6 * 7); }\n'


class Comparison:
    """Runs a command in two folders, once measured, and checks that the output is the same."""

    def __init__(self, folder, *command, env=None):
        self.plain, self.folder, output = folder / "plain", folder / "measured", folder / "out"
        measured = [harness.COMMAND, "run", "--malloc", "--io", "-o", output, "--", *command]
        results = []
        for place, line in ((self.plain, command), (self.folder, measured)):
            place.mkdir()
            (place / "main.c").write_text(SOURCE)
            settings = harness.environment({"LC_ALL": "C", **(env or {})})
            done = subprocess.run(line, cwd=place, env=settings, capture_output=True, timeout=120)
            assert done.returncode == 0, done.stderr
            results.append(done)
        assert results[0].stdout == results[1].stdout != b""
        assert results[1].stderr.startswith(results[0].stderr)
        self.stdout = results[1].stdout
        self.document = harness.report(output)
        self.rows = amounts(self.document, self.folder)

    def bytes_of(self, functions, name):
        """Over all rows of these functions, wherever they are, whose file starts like this."""
        starts = [f"/{function}/{name}" for function in functions.split()]
        rows = self.rows.items()
        return sum(size for path, (_, size) in rows if any(s in f"/{path}" for s in starts))

    def allocated(self):
        """In megabytes."""
        rows = [row for row in self.document["rows"] if row["component"] == "malloc_gotcha"]
        return sum(row["sum"] for row in rows if row["path"][-1] in ("malloc", "calloc", "realloc"))


def test_python_with_extension_modules(tmp_path):
    done = Comparison(tmp_path, os.path.realpath(sys.executable), "-I", "-c", PYTHON)
    assert done.bytes_of("write", "data") == done.bytes_of("read", "data") == 100_000
    assert done.bytes_of("dprintf", "pipe:") == len("through ctypes 42\n")
    assert done.bytes_of("write dprintf", "pipe:") == len(done.stdout)
    assert done.allocated() > 30


def test_git(tmp_path):
    done = Comparison(tmp_path, "sh", "-ec", GIT, env=GIT_SETTINGS)
    assert done.bytes_of("write", "restored") == (done.plain / "restored").stat().st_size
    objects = (done.folder / ".git" / "objects").glob("??/*")
    assert done.bytes_of("write", ".git/objects/") == sum(path.stat().st_size for path in objects)
    assert done.allocated() > 1


def test_gcc(tmp_path):
    done = Comparison(tmp_path, "sh", "-ec", "gcc -O2 main.c -o main; ./main")
    assert (done.folder / "main").read_bytes() == (done.plain / "main").read_bytes()
    assert done.bytes_of("read", "main.c") == len(SOURCE)
    assert done.bytes_of("read", "/usr/include/stdio.h") == os.path.getsize("/usr/include/stdio.h")
    # The linker seeks over the padding.
    assert 2000 < done.bytes_of("fwrite", "main") <= (done.folder / "main").stat().st_size
    assert done.bytes_of("printf", "pipe:") == 3
    assert done.allocated() > 1


def test_a_shell_pipeline(tmp_path):
    pipeline = "seq 50000 | tee all | sort -r | gzip > packed; gzip -d < packed | sha256sum"
    done = Comparison(tmp_path, "sh", "-ec", pipeline)
    assert done.bytes_of("write fwrite", "all") == (done.plain / "all").stat().st_size
    packed = (done.plain / "packed").stat().st_size
    assert done.bytes_of("write", "packed") == done.bytes_of("read", "packed") == packed
    assert done.allocated() > 0
