"""timemory.declare_work and `python -m timemory.roofline`."""

import harness
import pytest
from roofline.scripts import MACHINE, write_roofs


@pytest.mark.unsanitized("a preloaded library runs before that has started")
def test_declared_work_reaches_the_roofline(each_python, tmp_path):
    write_roofs(tmp_path / "ert.json", MACHINE)
    script = each_python.write("""
        import timemory

        with timemory.marker(key="outer"):
            timemory.declare_work(1, 2)
            timemory.region.push("inner")
            timemory.declare_work(operations=0.5, bytes=2**70)
            timemory.region.pop("inner")
        try:
            timemory.declare_work("1", 2)
        except TypeError:
            print("refused")
        """)
    options = ["--declared", "--roofs", "ert.json", "--format", "svg"]
    program = [each_python.interpreter.executable, script]
    done = each_python.launch("-m", "timemory.roofline", *options, "--", *program)
    assert done.stdout.startswith("refused\n")
    regions = harness.strict_json((tmp_path / "roofline.json").read_bytes())["regions"]
    assert [each["operations"] for each in regions] == [1.5, 0.5]
    assert regions[1]["path"][-1] == "inner" and regions[1]["bytes"] > 1e21
