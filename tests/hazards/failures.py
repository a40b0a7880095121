"""What the tests that use the fixture `each_failure` share."""

from collections import Counter

import harness
from hazards.processes import profiles

MEMORY, DISK, ADAPTERS = 1, 2, 4  # see programs/failing_calls.c


def recorded(done):
    """The laps of each row in the profiles, and in wall.json. Samples differ from run to run."""
    found = {}
    if profiles(done.output):
        for row in done.report()["rows"]:
            if not row["component"].startswith("sampled") and row["count"]:
                found[(row["component"], *row["path"])] = row["count"]
                assert row["component"] != "wall_clock" or 0 <= row["min"] <= row["max"] < 600
    for path in done.output.glob("wall*.json"):
        harness.strict_json(path.read_bytes())
    return found


def by_label(rows):
    """A region whose parent was lost has a shorter path."""
    counts = Counter()
    for key, count in rows.items():
        counts[key[0], key[-1]] += count
    return counts


def settings(**values):
    """Each 3.3 file takes the same few steps, so only one case writes them."""
    views = {f"{name}_OUTPUT": "off" for name in ("TEXT", "JSON", "TREE", "FLAMEGRAPH")}
    return {
        f"TIMEMORY_{name}": value for name, value in {**views, "BUDGET": "off", **values}.items()
    }
