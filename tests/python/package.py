"""The built package inside pytest's own process, so that pandas and the like are imported once."""

import importlib
import os
import sys
from unittest import mock

import pytest
from python.pythons import INTERPRETERS

in_this_process = pytest.mark.unsanitized("pytest's interpreter has no sanitizer")


@pytest.fixture(scope="session")
def timemory():
    sites = [each.site for each in INTERPRETERS if each.version == sys.version_info[:2]]
    if not sites:
        pytest.skip("the build has no package for pytest's interpreter")
    with mock.patch.object(sys, "path", [str(sites[0]), *sys.path]):
        with mock.patch.dict(os.environ, TIMEMORY_ENABLED="off"):
            return importlib.import_module("timemory")


# Labels that mean something to matplotlib, dot, HTML, Markdown, folded stacks or a terminal.
MARKUP = ["$\\frac{$", '" ]; \\N', "<img src=x>&amp;", "*a* | [b](c)", "a;b 7", "\x1b[2J\n", "漢字"]


@pytest.fixture
def command(timemory, request, tmp_path, monkeypatch, capsys):
    """command(word..., status=0) calls the main function of the test module's MODULE."""
    monkeypatch.chdir(tmp_path)
    main = importlib.import_module(f"timemory.{request.module.MODULE}.__main__").main

    def call(*words, status=0):
        try:
            assert main([str(word) for word in words]) == status, capsys.readouterr().err
        except SystemExit as error:
            assert error.code == status, capsys.readouterr().err
        return capsys.readouterr()

    return call
