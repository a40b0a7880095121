"""Programs that others wrote: counts beside callgrind's, and results with everything patched."""

import collections
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from instrument.building import build, listing, needs_adapter, preloads, run_hooked, totals

pytestmark = [needs_adapter, preloads]

EVERY_CALL = ["--budget", "off", "--list"]
MELT = """
lattice fcc 0.8442
region box block 0 4 0 4 0 4
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
fix 1 all nve
run 50
print "$(pe:%.17g) $(press:%.17g)" file /dev/stdout
"""
QUERIES = """
create table t(a integer primary key, b, c);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 3000)
insert into t select i, i * 7919 % 101, printf('%x', i * i) from n;
create index by_c on t(c);
select b, count(*), sum(a) / 7.0, max(c) from t where c like '%a%' group by b order by 2, 1;
select json_group_array(r) from (select rank() over (order by b) r from t limit 50);
select missing from t;
"""


def callgrind_counts(run, tmp_path, program):
    options = ["--compress-strings=no", "--separate-recs=1", "--callgrind-out-file=calls"]
    run("valgrind", "--tool=callgrind", "--demangle=no", *options, program)
    calls = re.findall(r"^cfn=(.*)\ncalls=(\d+)", (tmp_path / "calls").read_text(), re.M)
    names = subprocess.check_output(
        ["c++filt", "-i"], input="\n".join(name for name, _ in calls), text=True
    )
    counts = collections.Counter()
    for name, (_, count) in zip(names.splitlines(), calls, strict=True):
        counts[name] += int(count)
    return counts


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(
    ("source", "header"), [("images.c", "stb"), ("documents.cpp", "rapidjson")]
)
def test_counts_equal_callgrinds(tmp_path_factory, run, tmp_path, source, header, level):
    if not shutil.which("valgrind") or not Path("/usr/include", header).exists():
        pytest.skip(f"it needs valgrind and the headers of {header}")
    program = build(tmp_path_factory, "gcc", source, level, "-w", "-lm")
    expected = callgrind_counts(run, tmp_path, program)
    done = run_hooked(run, EVERY_CALL, program)
    listed = listing(done)
    called = {name: expected[name] for name in listed if expected[name]}
    taken = {name: count for name, count in called.items() if listed[name] == "moved"}
    assert totals(done) == taken
    assert len(taken) >= 15 and sum(taken.values()) > 0.95 * sum(called.values())


def share_taken(done, library):
    found = re.search(
        rf"functions of \S*{library}.*\n(?:  .*\n)*?  (\d+) of (\d+) functions", done.stderr
    )
    assert int(found[2]) > 2000
    return int(found[1]) / int(found[2])


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="there is no sqlite3")
def test_sqlite(run):
    done = run_hooked(
        run, [*EVERY_CALL, "--libraries", "libsqlite3"], "sqlite3", input=QUERIES, status=1
    )
    assert len(done.stdout.splitlines()) > 100
    assert share_taken(done, "libsqlite3") > 0.9
    assert totals(done)["sqlite3BtreeInsert"] >= 6000


@pytest.mark.skipif(not shutil.which("lmp"), reason="there is no LAMMPS")
def test_lammps(run):
    alone = {"OMPI_MCA_ess_singleton_isolated": 1, "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self"}
    command = ["lmp", "-log", "none", "-screen", "none"]
    done = run_hooked(
        run, [*EVERY_CALL, "--libraries", "liblammps"], *command, input=MELT, env=alone
    )
    assert len(done.stdout.split()) == 2
    assert share_taken(done, "liblammps") > 0.9
    assert totals(done)["LAMMPS_NS::PairLJCut::compute(int, int)"] == 51
