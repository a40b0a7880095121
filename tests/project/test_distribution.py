"""timemory as others receive it: through FetchContent, as a source archive, or from CPack."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import harness
import pytest
from python import environments
from python.environments import output_of
from python.pythons import INTERPRETERS

pytestmark = pytest.mark.unsanitized("users receive the ordinary build")

PROGRAMS = Path(__file__).parent / "programs"
ROWS = {"outer": 1, "outer/inner": 1}
PARALLEL = ["--parallel", str(os.cpu_count())]
# Optimizing, or looking for the optional systems, would each take longer than all the rest.
LEAN = ["-GNinja", "-DTIMEMORY_REQUIRE_PACKAGES=ON", "-DCMAKE_C_FLAGS=-O0"]


def without_network():
    """The words that start a command so, where the kernel allows it."""
    words = ["unshare", "--map-root-user", "--net"]
    return words if subprocess.run([*words, "true"], capture_output=True).returncode == 0 else []


def test_fetch_content_from_git_and_then_from_an_archive(tmp_path, run):
    """The archive takes the clone's place, so that most objects are compiled only once."""
    cmake, built = [*without_network(), "cmake"], tmp_path / "build"

    def metadata_after_building(output, *options):
        output_of(*cmake, "-S", PROGRAMS / "fetching", "-B", built, *options)
        output_of(*cmake, "--build", built, *PARALLEL, "--target", "shared", "static")
        for name in ("shared", "static"):
            done = run(built / name, env={"TIMEMORY_OUTPUT_PATH": f"{output}-{name}"})
            assert done.counts() == ROWS
        return (done.output / "metadata.json").read_text()

    url = environments.git_url(tmp_path / "repository").removeprefix("git+")
    revision = output_of("git", "ls-remote", url, "HEAD").split()[0]
    assert revision in metadata_after_building("git", f"-DURL={url}", f"-DTAG={revision}", *LEAN)

    assert "CMAKE_BUILD_TYPE:STRING=\n" in (built / "CMakeCache.txt").read_text()
    assert not (built / "CPackConfig.cmake").exists()
    commands = output_of("ninja", "-C", built, "-t", "commands", "shared").splitlines()
    (theirs,) = (line for line in commands if line.endswith("consumer.c"))
    assert not re.search(r" -(W|D_GNU_SOURCE|std=)", theirs), "our flags reach their program"

    archive = tmp_path / "timemory.tar.gz"
    output_of("git", "archive", f"--remote={url}", "--prefix=timemory-src/", "-o", archive, "HEAD")
    for folder in (tmp_path / "repository", built / "_deps/timemory-src"):
        shutil.rmtree(folder)
    (built / "_deps/timemory-build/generated/revision.h").unlink()
    output_of("tar", "xf", archive, "--no-same-owner", cwd=built / "_deps")
    metadata = metadata_after_building("archive", "-DFETCHCONTENT_FULLY_DISCONNECTED=ON")
    assert revision in metadata and '"3.3.0"' in metadata


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="this is not Debian")
def test_debian_package(tmp_path, run):
    # Under Make's generator, CPack would first build again, while other tests use the build.
    options = ["-D", "CPACK_CMAKE_GENERATOR=Ninja", "-B", tmp_path]
    output_of("cpack", "--config", harness.BUILD / "CPackConfig.cmake", *options)
    (package,) = tmp_path.glob("timemory_3.3.0_*.deb")

    def field(name):
        text = output_of("dpkg-deb", "--field", package, name)
        return {each.split()[0] for each in text.split(",")}

    assert "libc6" in field("Depends")
    on_demand = {"libdw1", "libjansson4", "libncursesw6", "libxml2", "zlib1g"}
    assert on_demand <= field("Recommends") and not on_demand & field("Depends")
    assert not re.search("mpi|cuda|hip|papi|timemory", " ".join(field("Depends")))
    assert "libtimemory 3.3 timemory (>= 3.3.0)\n" in output_of("dpkg-deb", "-I", package, "shlibs")

    assert "ldconfig" in output_of("dpkg-deb", "-I", package, "triggers")
    assert "ldconfig" not in output_of("dpkg-deb", "-I", package, "postinst")
    assert "__pycache__" in output_of("dpkg-deb", "-I", package, "prerm")

    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    usr = tmp_path / "root/usr"
    for path in ("man/man1/timem.1.gz", "doc/timemory/copyright", "zsh/vendor-completions/_timem"):
        assert (usr / "share" / path).is_file()
    search = {"PKG_CONFIG_PATH": next(usr.glob("lib/**/pkgconfig"))}
    flags = output_of("pkg-config", "--cflags", "--libs", "timemory", env=search).split()
    output_of("cc", PROGRAMS / "consumer.c", "-o", tmp_path / "consumer", *flags)
    assert run(usr / "bin/timemory", "run", "--", "./consumer").counts() == ROWS

    if INTERPRETERS:
        script = "import timemory as t; t.region.push('python'); t.region.pop('python')"
        settings = {"PYTHONPATH": usr / "lib/python3/dist-packages", "TIMEMORY_OUTPUT_PATH": "py"}
        assert run(INTERPRETERS[0].executable, "-c", script, env=settings).counts() == {"python": 1}
        assert "usage:" in run(usr / "bin/timemory-python-profiler", "--help").stdout
