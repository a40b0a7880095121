"""Runs the examples of docs/python-analysis.md."""

import importlib
import re
import shlex

import harness
from python.package import in_this_process
from report.views import NESTED, THREADED

pytestmark = in_this_process
MANUAL = (harness.REPOSITORY / "docs" / "python-analysis.md").read_text()


def test_the_examples(timemory, act, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for folder, script in ("timemory-heat-output", NESTED), ("before", THREADED), ("after", NESTED):
        act(script, OUTPUT_PATH=folder)
    exec("\n".join(re.findall(r"^>>> (.*)", MANUAL, re.M)), {})
    assert "7.000000 step" in capsys.readouterr().out
    for name, words in re.findall(r"^\$ timemory-(\w+) (.*)", MANUAL, re.M):
        module = {"plotter": "plotting"}.get(name, name)
        assert importlib.import_module(f"timemory.{module}.__main__").main(shlex.split(words)) == 0
    assert all(
        (tmp_path / name).exists() for name in ("plots/wall.png", "combined.png", "heat.dot")
    )
