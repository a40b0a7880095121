"""The Spack recipe, loaded with a stand-in for Spack that records its directives."""

import re
import runpy
import sys
from unittest import mock

import harness
import pytest

pytestmark = pytest.mark.unsanitized("it runs none of our code")

RECIPE = harness.REPOSITORY / "packaging/spack/spack_repo/timemory/packages/timemory/package.py"


class CMakePackage:
    spec = mock.MagicMock()  # satisfies everything

    def define(self, option, _):
        return option, None

    def define_from_variant(self, option, variant):
        return option, variant


def test_each_variant_sets_options_that_the_build_has():
    spack = mock.Mock(CMakePackage=CMakePackage)
    names = ["spack.package", "spack_repo.builtin.build_systems.cmake"]
    with mock.patch.dict(sys.modules, dict.fromkeys(names, spack)):
        package = runpy.run_path(RECIPE)["Timemory"]
    arguments = dict(package().cmake_args())
    variants = {call.args[0] for call in spack.variant.call_args_list}

    assert package.git == harness.REPOSITORY.as_uri()
    assert set(arguments.values()) - {None} == variants
    cache = (harness.BUILD / "CMakeCache.txt").read_text()
    assert set(arguments) - set(re.findall(r"^(\w+):(?!UNINIT)", cache, re.M)) == set()
    page = (harness.REPOSITORY / "docs/installing.md").read_text()
    assert [name for name in variants if f"`{name}`" not in page] == []
