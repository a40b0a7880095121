"""What a file check_<part>.py beside this one is written with. Only the standard library is here.

    @check(seconds=40)
    def kernel_times(gpu):
        done = gpu.run(gpu.compile("events.cu"), "long_kernels", env={"TIMEMORY_COMPONENTS": ...})
        gpu.close(done.rows("cuda_event")["spin"]["sum"], done.printed["seconds"], 0.02, "time")

A check fails by raising anything, as `assert` does. It has its own process and folder.
"""

import json
import os
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parents[2]


class Skip(Exception):
    """This machine cannot make the check, for the reason given."""


def check(seconds=60):
    """The limit includes compiling."""

    def mark(function):
        function.seconds = seconds
        return function

    return mark


def shortened(text, most=3000):
    return text if len(text) <= most else f"{text[: most // 2]}\n[...]\n{text[-most // 2 :]}"


@dataclass
class Done:
    """A program that has ended."""

    gpu: "Gpu"
    status: int
    stdout: str
    stderr: str
    output: Path

    @property
    def printed(self):
        """The numbers of its lines `name=number`."""
        pairs = (line.partition("=") for line in self.stdout.splitlines())
        return {name: float(value) for name, _, value in pairs if value and name.isidentifier()}

    def report(self, *options):
        command = [self.gpu.timemory, "report", "--format", "json", *options, self.output]
        document = json.loads(self.gpu.execute(command, is_quiet=True).stdout)
        keys = ("component", "value", "path", "count", "sum", "unit")
        lines = (" ".join(str(row[key]) for key in keys if key in row) for row in document["rows"])
        print(shortened("\n".join(lines), 6000))
        return document

    def rows(self, component="wall_clock", value=None):
        """Keyed by "outer/inner". `value` picks one of a component's several."""
        return {
            "/".join(row["path"]): row
            for row in self.report()["rows"]
            if row["component"] == component and value in (None, row.get("value"))
        }


@dataclass
class Gpu:
    """What a check is given. All that it prints and runs is shown if it fails."""

    build: Path
    nvcc: Path
    devices: list  # their names
    is_rehearsal: bool  # on the stand-ins, where the host's times say nothing
    programs: Path
    folder: Path = Path()
    figures: list = field(default_factory=list)
    overheads: list = field(default_factory=list)
    runs: int = 0

    @property
    def timemory(self):
        return self.build / "bin" / "timemory"

    @property
    def lib(self):
        return self.build / "lib"

    @property
    def toolkit(self):
        return self.nvcc.resolve().parent.parent

    @property
    def libraries(self):
        """The folders with NVIDIA's libraries."""
        if self.is_rehearsal:
            return [self.build / "stand-ins"]
        return [self.toolkit / folder for folder in ("lib64", "lib", "extras/CUPTI/lib64")] + [
            self.programs
        ]

    def add_missing_links(self):
        """NVIDIA's wheels lack the names without a version, which the linker looks for."""
        for name in ("libcudart.so", "libcupti.so", "libnccl.so"):
            if found := [file for folder in self.libraries for file in folder.glob(f"{name}.*")]:
                (self.programs / name).symlink_to(found[0])

    def execute(self, command, env=None, status=0, is_quiet=False, **options):
        """Any command; `status` is what it must end with, or None for any."""
        command, env = [str(word) for word in command], env or {}
        print("$", *(f"{name}={value}" for name, value in env.items()), shlex.join(command))
        kept = {name: text for name, text in os.environ.items() if not name.startswith("TIMEMORY_")}
        folders = [*self.libraries, kept.get("LD_LIBRARY_PATH")]
        kept["LD_LIBRARY_PATH"] = ":".join(str(folder) for folder in folders if folder)
        kept["HOME"] = self.folder  # the caller's may hold a config file
        # In files, so that the runner can show them if the command hangs.
        files = [self.folder / f"unfinished.{name}" for name in ("stdout", "stderr")]
        with open(files[0], "w") as stdout, open(files[1], "w") as stderr:
            done = subprocess.run(
                command,
                cwd=self.folder,
                env={name: str(text) for name, text in {**kept, **env}.items() if text is not None},
                stdout=stdout,
                stderr=stderr,
                **options,
            )
        done.stdout, done.stderr = (file.read_text(errors="replace") for file in files)
        for file in files:
            file.unlink()
        print(shortened("" if is_quiet else done.stdout) + shortened(done.stderr), end="")
        cause = done.stderr.partition("\n")[0].replace(f"{HERE}/programs/", "")
        assert status in (None, done.returncode), (
            f"{Path(command[0]).name}: status {done.returncode}: {cause}"
        )
        return done

    def compile(self, name, *flags, with_timemory=True):
        """Builds programs/<name> with nvcc, once for all checks. `flags` may name libraries."""
        source = HERE / "programs" / name
        words = "".join(c if c.isalnum() else "-" for c in "".join(flags))[-80:]
        program = self.programs / f"{source.stem}-{with_timemory:d}{words}" / source.stem
        if program.exists():
            return program
        program.parent.mkdir(exist_ok=True)
        # The simulated runtime loads no code, and cannot be linked statically.
        simulated = ["-arch=compute_80", "-code=compute_80", "-cudart", "shared"]
        command = [self.nvcc, "-O2", "-allow-unsupported-compiler"]
        command += simulated if self.is_rehearsal else ["-arch=native"]
        command += [f"-I{REPOSITORY / 'include'}", source, "-o", program, *flags]
        command += [f"-L{folder}" for folder in self.libraries]
        if with_timemory:
            command += [f"-L{self.lib}", "-ltimemory", "-Xlinker", f"-rpath={self.lib}"]
        self.execute(command)
        return program

    def run(self, *command, env=None, status=0, **options):
        """A program, or `gpu.timemory, "run", ...`. Each run has its own output folder."""
        self.runs += 1
        output = self.folder / f"out-{self.runs}"
        env = {"TIMEMORY_OUTPUT_PATH": output, "TIMEMORY_COUT_OUTPUT": "off", **(env or {})}
        done = self.execute(command, env, status, **options)
        return Done(self, done.returncode, done.stdout, done.stderr, output)

    def figure(self, text):
        """For the table, whatever becomes of the check."""
        self.figures.append(text)

    def close(self, measured, expected, tolerance, what):
        """Notes how far apart they are, and fails past this fraction."""
        self.figure(f"{what} {100 * (measured / expected - 1):+.2f} %")
        assert abs(measured / expected - 1) <= tolerance, f"{what}: {measured}, not {expected}"

    def overhead(self, what, plain, measured, most_percent=None):
        """From the seconds per launch without and with `what`. A rehearsal has no limit."""
        percent = 100 * (measured / plain - 1)
        self.overheads.append([what, 1e6 * plain, 1e6 * (measured - plain), percent])
        is_limited = most_percent is not None and not self.is_rehearsal
        assert not is_limited or percent <= most_percent, f"{what} adds {percent:.1f} %"
