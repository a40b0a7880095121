"""A meter that serves one region after another carries nothing over."""

import pytest

pytestmark = pytest.mark.single_threaded


def test_each_lap_has_its_own_readings(program, run):
    done = run(program("reused_meters.c"))
    deep = {"/".join(["deep"] * depth): 41 - depth for depth in range(1, 41)}
    for name, step in ("apples", 1), ("pears", 100):
        laps = {path: (3, size) for path, size in {name: 1, **deep, "after": 1}.items()}
        laps["failing"] = (2 if name == "apples" else 3, 1)
        assert {path: (row["count"], row["sum"]) for path, row in done.rows(name).items()} == {
            path: (count, count * size * step) for path, (count, size) in laps.items()
        }
    assert done.stderr.count("cannot read component 'apples'") == 1
