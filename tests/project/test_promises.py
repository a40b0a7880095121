"""What programs and scripts rely on may grow, but not change. docs/installing.md says how to renew
the baselines."""

import os
import re
import shutil
import textwrap

import harness
import pytest
from project import promises
from project.promises import BASELINES
from python.environments import output_of

pytestmark = pytest.mark.unsanitized("a sanitizer adds symbols of its own")

RENEW = bool(os.environ.get("UPDATE_ABI"))


def check(name, corpus, folder):
    """Renewing takes in additions only, so that it cannot hide a break."""
    baseline = BASELINES / f"{name}.abi"
    promises.write(corpus, folder / "whole.abi")
    if baseline.exists() or not RENEW:
        assert not (account := promises.breaks(baseline, corpus, folder)), account
    if RENEW:
        shutil.copy(folder / "whole.abi", baseline)


@pytest.mark.parametrize("name", promises.LIBRARIES)
def test_symbols_stay(tmp_path, name):
    library = harness.LIB / promises.LIBRARIES[name]
    if name in ("libftimemory", "ncclp") and not library.exists():
        pytest.skip(f"the build has no {library.name}")
    check(name, promises.symbols_of(library, tmp_path), tmp_path)


def test_types_stay(tmp_path):
    check("headers", promises.types_of(harness.INCLUDE, tmp_path), tmp_path)


REPORT_OPTIONS = r"(struct timemory_report_options {[^}]*)"
# A header, a pattern, its replacement, and what abidiff must name; None for a harmless change.
EDITS = {
    "enumerator": ("enum.h", "WALL_CLOCK_idx = 78", "WALL_CLOCK_idx = 178", "WALL_CLOCK_idx"),
    "fixed struct": ("context.h", r"opaque\[2\];", "opaque[2]; int more;", "timemory_context"),
    "parameter": ("context.h", r"(context_capture, \()", r"\1int more, ", "context_capture"),
    "inserted field": ("library.h", r"(size_t size;)", r"\1 long more;", "report_options"),
    "appended field": ("library.h", REPORT_OPTIONS, r"\1 long more;", None),
    "lent struct": ("results.h", r"double stddev;", "double stddev, more;", None),
    "new enumerator": ("component.h", "(enum timemory_merge {)", r"\1 MORE = 9, OR = -1,", None),
    "unstable.h": ("unstable.h", "(struct timemory_origin {)", r"\1 long more;", None),
}


@pytest.mark.parametrize("edit", EDITS)
def test_a_changed_header_is_judged_rightly(tmp_path, edit):
    name, pattern, replacement, named = EDITS[edit]
    header = shutil.copytree(harness.INCLUDE, tmp_path / "include") / "timemory" / name
    text, count = re.subn(pattern, replacement, header.read_text(), count=1)
    assert count == 1
    header.write_text(text)
    corpus = promises.types_of(tmp_path / "include", tmp_path)
    account = promises.breaks(BASELINES / "headers.abi", corpus, tmp_path)
    assert named in account if named else account == ""


@pytest.mark.parametrize("lost", [0, 1])
def test_a_symbol_may_come_but_not_go(tmp_path, lost):
    baseline = BASELINES / "libctimemory.abi"
    kept = re.findall(r"<elf-symbol name='(\w+)'", baseline.read_text())
    source = "".join(f"void {name}(void) {{}}" for name in [*kept[lost:], "c_timemory_more"])
    soname = "-Wl,-soname,libctimemory.so.3.3"
    output_of("cc", "-shared", soname, "-xc", "-", "-o", tmp_path / "changed.so", input=source)
    corpus = promises.symbols_of(tmp_path / "changed.so", tmp_path)
    account = promises.breaks(baseline, corpus, tmp_path)
    assert kept[0] in account if lost else account == ""


def test_baselines_hold_no_paths():
    assert [path.name for path in BASELINES.glob("*.abi") if "='/" in path.read_text()] == []


def test_names_of_settings_components_and_options_stay():
    baseline, now = BASELINES / "names.txt", promises.names()
    promised = dict(re.findall(r"^(\S.*):\n((?:  .*\n)*)", baseline.read_text(), re.M))
    if not (harness.COMMAND.parent / "timemory-analyze").exists():
        pytest.skip("the build has no Python commands")
    lost = [
        f"{kind}: {name}"
        for kind, names in promised.items()
        for name in names.split()
        if name not in now.get(kind, [])
    ]
    assert lost == []
    if RENEW:
        lines = textwrap.TextWrapper(100, "  ", "  ", break_on_hyphens=False)
        baseline.write_text("".join(f"{k}:\n{lines.fill(' '.join(v))}\n" for k, v in now.items()))
    else:
        assert len(promised) > 20
