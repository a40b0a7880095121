"""Reads what timem prints and writes."""

import re

import harness

TIMEM = harness.BUILD / "bin" / "timem"
# Shell commands that last until their parent, timem, has woken often enough to take a sample.
UNTIL_SAMPLED = (
    "wakes() { sed -n 's/^voluntary_ctxt_switches://p' /proc/$PPID/status; }; "
    "enough=$(($(wakes) + 5)); until [ $(wakes) -ge $enough ]; do sleep 0.02; done"
)


def totals(stderr):
    """The report's numbers by name, in order."""
    lines = stderr.split("Measurement totals:\n")[1].split("\n\n")[0].splitlines()
    assert all(re.fullmatch(r" +[-+.\de]+( \S+){1,2}", line) for line in lines), lines
    return {line.split()[-1]: float(line.split()[0]) for line in lines}


def document(path):
    return harness.strict_json(path.read_bytes())["timemory"]


def history(path, name):
    return [sample[name]["value"] for sample in document(path)["timem"][0]["history"]]
