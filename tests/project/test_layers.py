"""Includes follow the folder table of docs/architecture.md."""

import re

import harness

MAY_USE = {
    "os": [],
    "base": ["os"],
    "settings": ["base"],
    "profile": ["base"],
    "components": ["settings"],
    "record": ["components", "profile"],
    "intercept": ["record"],
    "sample": ["intercept"],
    "instrument": ["intercept"],
    "report": ["profile", "settings"],
    "api": ["sample", "instrument", "report"],
    "symbols": ["profile"],
    "ert": ["settings", "common", "cuda"],
    "counters": [],  # in adapters/, as are the next two
    "common": [],
    "cuda": [],
    "cli": ["counters", "ert", "report", "symbols", "components"],
}


def reachable(folder):
    return {folder}.union(*map(reachable, MAY_USE[folder]))


def test_includes_point_downwards():
    sources = harness.REPOSITORY / "src"
    uses = {
        (path.relative_to(sources), used)
        for path in sources.rglob("*.[ch]")
        for used in re.findall(r'^#include "(?!timemory/)(\w+)/', path.read_text(), re.M)
    }
    assert len(uses) > 100
    assert {(path, used) for path, used in uses if used not in reachable(path.parts[0])} == set()
