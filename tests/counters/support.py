"""What the tests of counters share.

To drive the roofline components on any machine, build programs/work.c with `WITH_SDE`, run its
scenario `nested` with the settings `ROOFLINE_BY_SDE`, and choose TIMEMORY_ROOFLINE_MODE. The row
outer/touch then has 3 laps, 3000 operations and 4800 bytes.
"""

import functools
import platform
import re
import shutil
import subprocess
from pathlib import Path

import harness
import pytest

WORK = Path(__file__).parent / "programs" / "work.c"
PRETEND = WORK.with_name("pretend_counters.c")
HAS_PAPI = not harness.cached("TIMEMORY_PAPI_INCLUDE_DIR").endswith("NOTFOUND")
WITH_SDE = (("-DWITH_SDE",), (*harness.LINK_SHARED, "-lsde")) if HAS_PAPI else None
ROOFLINE_BY_SDE = {
    "TIMEMORY_COMPONENTS": "cpu_roofline_dp_flops",
    "TIMEMORY_ROOFLINE_EVENTS_CPU": "operations=sde:::work::flops bytes=sde:::work::pages*8",
}


@functools.cache
def listed():
    """The names in `timemory avail -H`."""
    return re.findall(r"^\| (\S+) +\| true", harness.timemory("avail", "-H").stdout.decode(), re.M)


@functools.cache
def has_hardware():
    if not shutil.which("perf"):
        return False
    command = ["perf", "stat", "-x,", "-e", "instructions", "true"]
    return bool(
        re.search(r"^\d+,", subprocess.run(command, capture_output=True).stderr.decode(), re.M)
    )


def require(event):
    if not any(name.removesuffix(":u") == event for name in listed()):
        pytest.skip(f"this machine does not count {event}")


def require_hardware():
    if not has_hardware() or platform.machine() != "x86_64":
        pytest.skip("needs x86-64 hardware counters: `perf stat -e instructions true` counts none")


def sums(done, component, path):
    """Each value's sum in one row. The name leaves out the ":u" that an ordinary user gets."""
    return {
        row["value"].removesuffix(":u"): row["sum"]
        for row in done.report()["rows"]
        if row["component"] == component and "/".join(row["path"]) == path and row["count"]
    }


def faults(count, slack=0):
    """A sanitizer takes faults of its own, for its shadow of the pages."""
    most = 6 * count + 200 if harness.SANITIZER else count + slack
    return pytest.approx((count + most) / 2, abs=(most - count) / 2 + 1e-9)


def presets(folder, **formulas):
    """Settings that make the real PAPI define these presets, as in PAPI_TOT_INS="NOT_DERIVED,X"."""
    require("perf::PAGE-FAULTS")
    if not shutil.which("papi_component_avail"):
        pytest.skip("needs papi-tools")
    text = subprocess.run(["papi_component_avail"], capture_output=True, text=True).stdout
    units = re.findall(r"\w+", re.search(r"PMUs supported:(.*?)\n\n", text, re.S)[1])
    lines = [f"CPU,{unit}" for unit in units]
    lines += [f"PRESET,{name},{formula}" for name, formula in formulas.items()]
    (folder / "presets.csv").write_text("\n".join(lines) + "\n")
    return {"PAPI_CSV_EVENT_FILE": folder / "presets.csv"}
