"""Includes follow the folder table of docs/architecture.md."""

import os
import re

import harness
import pytest

pytestmark = pytest.mark.unsanitized("it reads only the sources")

# Folders, and headers that others may use without the rest of their folder.
MAY_USE = {
    "include/timemory": [],
    "src/os": ["include/timemory"],
    "src/base": ["src/os"],
    "src/settings": ["src/base"],
    "src/profile": ["src/base"],
    "src/components": ["src/settings"],
    "src/record": ["src/components", "src/profile"],
    "src/intercept": ["src/record"],
    "src/sample": ["src/intercept"],
    "src/instrument": ["src/intercept"],
    "src/report": ["src/profile", "src/settings"],
    "src/api": ["src/sample", "src/instrument", "src/report"],
    "src/symbols": ["src/profile"],
    "src/ert": ["src/settings", "adapters/common/binding.h", "adapters/cuda/driver.h"],
    "src/cli": [
        "src/report",
        "src/symbols",
        "src/ert",
        "src/components",
        "adapters/counters/command.h",
    ],
    "adapters/common": ["include/timemory"],
    "adapters/tool_library.h": ["adapters/common"],
    "adapters/cuda": ["adapters/common", "adapters/counters"],
}
# For the other folders in these.
BY_DEFAULT = {"adapters": ["adapters/tool_library.h"], "bindings": ["include/timemory"]}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.M)


def layer(path):
    return "/".join(path.split("/")[:2])


def reachable(part):
    own = MAY_USE.get(part, BY_DEFAULT.get(part.split("/")[0], []) if layer(part) == part else [])
    return {part}.union(*map(reachable, own))


def includes(root):
    """Pairs of a file and another of ours that it includes, however it spells the name."""
    sources = {
        path.relative_to(root).as_posix(): path
        for top in ["include", "src", "adapters", "bindings"]
        for path in (root / top).rglob("*")
        if path.suffix in {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh", ".S", ".def", ".in"}
    }
    for source, path in sources.items():
        for name in INCLUDE.findall(path.read_text()):
            folders = [os.path.dirname(source), "include", "src", "adapters", "."]
            candidates = (os.path.normpath(f"{folder}/{name}") for folder in folders)
            if used := next((each for each in candidates if each in sources), None):
                yield source, used


def forbidden(pairs):
    return [pair for pair in pairs if not {pair[1], layer(pair[1])} & reachable(layer(pair[0]))]


def test_includes_point_downwards():
    pairs = list(includes(harness.REPOSITORY))
    assert {source.split("/")[0] for source, _ in pairs} == {"include", "src", *BY_DEFAULT}
    assert forbidden(pairs) == []


def test_every_folder_has_a_rule_and_a_row():
    table = (harness.REPOSITORY / "docs" / "architecture.md").read_text()
    folders = {f"src/{path.parent.name}" for path in harness.REPOSITORY.glob("src/*/*.[ch]")}
    assert folders == {part for part in MAY_USE if part.startswith("src/")}
    assert folders == set(re.findall(r"^\| `(src/\w+)/` \|", table, re.M))


@pytest.mark.parametrize(
    ("source", "line", "used"),
    [
        ("src/os/a.c", '#include "base/b.h"', "src/base/b.h"),
        ("src/os/x86_64/a.S", '#  include "../../base/b.h"', "src/base/b.h"),
        ("src/report/a.def", "#include <record/b.h>", "src/record/b.h"),
        ("src/unlisted/a.c", '#include "os/b.h"', "src/os/b.h"),
        ("src/ert/a.c", '#include "cuda/b.h"', "adapters/cuda/b.h"),
        ("include/timemory/a.hpp", '#include "base/b.h"', "src/base/b.h"),
        ("adapters/mpi/a.c", '#include "base/b.h"', "src/base/b.h"),
        ("adapters/mpi/a.c", '#include "../nccl/b.h"', "adapters/nccl/b.h"),
        ("adapters/common/a.c", '#include "cuda/b.h"', "adapters/cuda/b.h"),
        ("bindings/python/native/a.c", '#include "src/os/b.h"', "src/os/b.h"),
        ("bindings/stubs/a.c", '#include "common/b.h"', "adapters/common/b.h"),
    ],
)
def test_a_wrong_include_is_found(tmp_path, source, line, used):
    for name, text in [(source, line), (used, "")]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert forbidden(includes(tmp_path)) == [(source, used)]
