#!/usr/bin/env python3
"""What `timemory run --mpi --openmp` adds to LAMMPS and hpcc on two ranks of Open MPI.

Usage: mpi.py PATH_OF_TIMEMORY [ROUNDS]

Times are those of the whole launch. With and without take turns.
"""

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from budget import LAMMPS

HPCC_EXAMPLE = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt")
LAUNCH = ["mpirun.openmpi", "--oversubscribe", "-np", "2"]
ON_THIS_NODE = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "HWLOC_COMPONENTS": "-gl,-opencl",
    "OMP_NUM_THREADS": "1",
}


def seconds_of(command: list[str], inputs: dict[str, str]) -> float:
    with tempfile.TemporaryDirectory(dir=".") as folder:
        for name, text in inputs.items():
            Path(folder, name).write_text(text)
        start = time.monotonic()
        subprocess.run([*LAUNCH, *command], cwd=folder, check=True, capture_output=True)
        return time.monotonic() - start


def compare(
    timemory: str, command: list[str], inputs: dict[str, str], rounds: int, remark: str
) -> None:
    measured = [timemory, "run", "--mpi", "--openmp", "--", *command]
    pairs = [(seconds_of(command, inputs), seconds_of(measured, inputs)) for _ in range(rounds)]
    plain, ours = (min(times) for times in zip(*pairs, strict=True))
    median = statistics.median(second / first for first, second in pairs)
    print(
        f"  {command[0]:6}{plain:6.2f} s: slower by {ours / plain - 1:.1%} at best, "
        f"and {median - 1:.1%} in the median pair{remark}"
    )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    timemory = os.path.abspath(sys.argv[1])
    rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 9
    os.environ.update(ON_THIS_NODE)
    print("\nUnder timemory run --mpi --openmp")
    if not all(map(shutil.which, [LAUNCH[0], "lmp", "hpcc"])) or not HPCC_EXAMPLE.exists():
        print("  it needs the packages openmpi-bin, lammps and hpcc")
        return
    compare(
        timemory, ["lmp", "-in", "in", "-log", "none"], {"in": LAMMPS}, rounds, " (required: 2%)"
    )
    text = re.sub(r"^\d+( +Ps)", r"1\1", HPCC_EXAMPLE.read_text(), flags=re.M)
    compare(timemory, ["hpcc"], {"hpccinf.txt": text}, rounds, "")


if __name__ == "__main__":
    main()
