"""What a profile says about the heap, in bytes."""

import harness
import pytest

ON = {"TIMEMORY_MALLOC": "on"}
# UndefinedBehaviorSanitizer brings in libstdc++, whose constructor keeps a pool for exceptions.
SANITIZERS_POOL = 100_000 if "undefined" in harness.SANITIZER else 0
BYTES = {"B": 1, "KB": 1e3, "MB": 1e6}


def in_bytes(row, key="sum"):
    return round(row[key] * BYTES[row["unit"]])


def calls(done, place=""):
    """{function: (calls, bytes)} right below a region."""
    rows = harness.rows_by_path(done.report(), "malloc_gotcha").values()
    return {
        row["path"][-1]: (row["count"], in_bytes(row))
        for row in rows
        if "/".join(row["path"][:-1]) == place
    }


def levels(done):
    """{path: (peak, left, change)}."""
    found = {}
    for row in done.report()["rows"]:
        if row["component"] == "memory_allocations" and row["count"]:
            found.setdefault("/".join(row["path"]), {})[row["value"]] = in_bytes(row)
    return {path: (row["peak"], row["left"], row["change"]) for path, row in found.items()}


def near(expected, slack=0):
    """For figures of the whole process."""
    return pytest.approx(expected, rel=0, abs=slack + 2 * SANITIZERS_POOL)
