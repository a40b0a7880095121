"""Programs and libraries that know nothing of timemory, and runs of them with and without it."""

import subprocess
from pathlib import Path

import harness

PROGRAMS = Path(__file__).parent / "programs"
LIBRARY = harness.LIB / "libtimemory.so"
PRELOADED = {"LD_PRELOAD": LIBRARY}
SHARED = ["-shared", "-fPIC"]
# Nothing refers to the library, so the linker must be told to keep it.
LINKED = ["-Wl,--no-as-needed", *harness.LINK_SHARED]


def build(compiler, source, output, *flags):
    """Compiles without a sanitizer, and so that calls in tail position are jumps."""
    common = ["-O2", "-Wall", "-Wextra", "-Werror", "-pthread", "-D_GNU_SOURCE", "-fno-builtin"]
    includes = [f"-I{harness.INCLUDE}", f"-I{harness.REPOSITORY / 'tests'}"]
    command = [compiler, *common, *includes, PROGRAMS / source, "-o", output, *flags]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return output


def needing(folder, *names):
    return [f"-L{folder}", f"-Wl,-rpath,{folder}", *(f"-l{name}" for name in names)]


def run_both(run, names, *command, env=PRELOADED, **options):
    """Runs with `names` wrapped, and checks that the output is that of a run without."""
    without = {name: str(value).replace(str(LIBRARY), "") for name, value in env.items()}
    plain = run(*command, env=without, **options)
    wrapped = run(*command, env={**env, "TIMEMORY_WRAP": names}, **options)
    assert wrapped.stdout == plain.stdout
    return wrapped


def totals(done, *options):
    """The calls of each function, wherever in the tree they are."""
    found = {}
    for path, row in harness.rows_by_path(done.report(*options)).items():
        name = path.rpartition("/")[2]
        found[name] = found.get(name, 0) + row["count"]
    return found
