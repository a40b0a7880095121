"""Clean virtual environments, and the sources that pip builds for them, without a network."""

import shutil
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

import harness

# The build's requirements, which `make test` downloads.
WHEELS = Path(sys.prefix) / "wheels"
OFFLINE = {"PIP_NO_INDEX": 1, "PIP_FIND_LINKS": WHEELS, "PIP_NO_CACHE_DIR": 1}


def output_of(*command, env=None, **options):
    environment = harness.environment({"PYTHONPATH": None, **(env or {})})
    done = subprocess.run(command, capture_output=True, text=True, env=environment, **options)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


@dataclass
class Environment:
    base: str  # an interpreter that has pip
    folder: Path

    @property
    def bin(self):
        return self.folder / "bin"

    @property
    def python(self):
        return self.bin / "python"

    def pip(self, *arguments, env=None):
        if not self.python.exists():
            output_of(self.base, "-m", "venv", "--without-pip", self.folder)
        command = [self.base, "-m", "pip", "--python", self.python, *arguments]
        return output_of(*command, env={**OFFLINE, **(env or {})})

    def ask(self, *options):
        return output_of(self.python, "-m", "timemory", *options).strip()


def git_url(folder):
    """A repository of the working tree, since HEAD may lack what is under test."""
    git = ["git", f"--git-dir={folder}", f"--work-tree={harness.REPOSITORY}"]
    output_of("git", "init", "--bare", folder)
    output_of(*git, "add", "--all", cwd=harness.REPOSITORY)
    output_of(*git, "-c", "user.name=test", "-c", "user.email=test", "commit", "--message=Test")
    return f"git+file://{folder}"


def unpacked_sdist(folder):
    output_of(sys.executable, "-m", "build", "-sn", "--outdir", folder, harness.REPOSITORY)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
        return folder / Path(archive.getnames()[0]).parts[0]


def only_a_c_compiler(folder):
    """Variables for a build that finds no other compiler, and no optional header or library."""
    folder.mkdir(exist_ok=True)
    for tool in ("cc", "as", "ld", "ar", "ranlib", "uname", "cmake"):
        if not (folder / tool).exists():
            (folder / tool).symlink_to(shutil.which(tool))
    hidden = [f"CMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("INCLUDE", "LIBRARY")]
    hidden += ["CMAKE_FIND_ROOT_PATH=/nonexistent"]
    unset = dict.fromkeys(["CC", "FC", "CMAKE_C_COMPILER_LAUNCHER"])
    return {"PATH": folder, **unset, "SKBUILD_CMAKE_DEFINE": ";".join(hidden)}
