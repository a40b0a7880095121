#!/usr/bin/env python3
"""What `timemory run` adds to two real programs, beside the overhead that its report estimates.

Usage: budget.py PATH_OF_TIMEMORY [ROUNDS [PART_OF_A_CASE'S_NAME]]

Times are CPU times of the whole process, the best of rounds in which the cases take turns.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

LAMMPS = """
units lj
atom_style atomic
lattice fcc 0.8442
region box block 0 20 0 20 0 20
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
neighbor 0.3 bin
neigh_modify every 20 delay 0 check no
fix 1 all nve
fix 2 all langevin 3.0 1.0 1.0 48279
run 500
"""

SQLITE = """
pragma journal_mode = memory;
pragma synchronous = off;
pragma cache_size = -40000;
create table orders(id integer primary key, customer integer, item text, price real);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 600000)
insert into orders
select i, i * 7919 % 5003, printf('item %d', i * 104729 % 100003), i % 977 / 7.0 from n;
create index by_item on orders(item);
select customer, count(*), sum(price) from orders group by customer order by 3 desc limit 5;
select count(*) from orders a join orders b on a.item = b.item where a.id < 100000;
update orders set price = price * 1.1, item = upper(item) where customer % 3 = 0;
select count(distinct item) from orders where item like '%42%';
select * from orders where customer < 1000;
"""


@dataclass
class Case:
    name: str
    options: list[str] | None  # None: without timemory
    required: str = ""
    seconds: float = float("inf")
    report: dict[str, object] = field(default_factory=dict)


def cases_of(library: str, more: list[Case]) -> list[Case]:
    functions = ["--functions", "--libraries", library]
    return [
        Case("default budget", functions, "  (required: 10% slower)"),
        Case("--budget 1", [*functions, "--budget", "1"]),
        Case("--budget 20", [*functions, "--budget", "20"]),
        Case("--budget off", [*functions, "--budget", "off"]),
        *more,
    ]


def take_turn(timemory: str, command: list[str], script: str, case: Case) -> None:
    with tempfile.TemporaryDirectory(dir=".") as folder:
        Path(folder, "input").write_text(script)
        if case.options is not None:
            command = [timemory, "run", "-o", "out", *case.options, "--", *command]
        with Path(folder, "input").open() as source, Path(folder, "errors").open("w") as errors:
            child = subprocess.Popen(
                command, cwd=folder, stdin=source, stdout=subprocess.DEVNULL, stderr=errors
            )
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = status
        if status != 0:
            sys.exit(f"{' '.join(command)} failed:\n{Path(folder, 'errors').read_text()}")
        seconds = usage.ru_utime + usage.ru_stime
        if seconds >= case.seconds:
            return
        case.seconds = seconds
        if case.options is not None:
            case.report = json.loads(
                subprocess.check_output([timemory, "report", "--format", "json", f"{folder}/out"])
            )


def compare(timemory: str, command: list[str], script: str, cases: list[Case], rounds: int) -> None:
    plain = Case("plain", None)
    for _ in range(rounds):
        for case in [plain, *cases]:
            take_turn(timemory, command, script, case)
    print(f"\n{command[0]}, {plain.seconds:.2f} s".ljust(24), "slower   overhead  estimated    off")
    for case in cases:
        added = 100 * (case.seconds - plain.seconds)
        off = case.report.get("switched_off", [])
        print(
            f"  {case.name:20}{added / plain.seconds:7.1f}%{added / case.seconds:10.1f}%"
            f"{case.report['overhead_percent']:10.1f}%{len(off) if isinstance(off, list) else 0:7}"
            f"{case.required}",
            flush=True,
        )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    timemory = os.path.abspath(sys.argv[1])
    rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 5
    wanted = sys.argv[3] if len(sys.argv) > 3 else ""
    # One process with one thread, and no network.
    os.environ.update(
        OMP_NUM_THREADS="1",
        OMPI_MCA_ess_singleton_isolated="1",
        OMPI_MCA_pml="ob1",
        OMPI_MCA_btl="self",
    )
    interceptions = [
        Case("--wrap sqlite3_*", ["--wrap", "sqlite3_*"]),
        Case("--malloc", ["--malloc"]),
        Case("--io", ["--io"]),
    ]
    for command, script, cases in [
        (["lmp", "-log", "none"], LAMMPS, cases_of("liblammps", [])),
        (["sqlite3", "orders.db"], SQLITE, cases_of("libsqlite3", interceptions)),
    ]:
        chosen = [case for case in cases if wanted in f"{command[0]} {case.name}"]
        if not shutil.which(command[0]):
            print(f"\n{command[0]} is not installed")
        elif chosen:
            compare(timemory, command, script, chosen, rounds)


if __name__ == "__main__":
    main()
