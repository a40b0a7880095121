"""Gives each fuzz target its seeds, and the inputs with which it once found a fault."""

import pytest
from fuzz import targets

pytestmark = pytest.mark.single_threaded


@pytest.mark.parametrize("name", targets.NAMES)
def test_seeds_and_past_findings(run, tmp_path, name):
    if not targets.executable(name).exists():
        pytest.skip("the build lacks a library that this target needs")
    inputs = targets.prepare(name, tmp_path)
    done = run(targets.executable(name), *inputs, env=targets.ENVIRONMENT)
    assert done.stdout.endswith(f"replayed {len(inputs)}\n")
