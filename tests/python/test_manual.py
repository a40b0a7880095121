"""Runs the Python examples of the README and of the pages on recording."""

import re

import harness
import pytest

PAGES = ["README.md", "docs/python.md", "docs/python-profilers.md"]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(text, id=f"{page}-{number}")
        for page in PAGES
        for number, text in enumerate(
            re.findall(
                r"^```python\n(.*?)^```", (harness.REPOSITORY / page).read_text(), re.M | re.S
            )
        )
    ],
)
def test_example(python, text):
    done = python(text)
    assert done.stderr == ""
    assert done.report()["rows"]
