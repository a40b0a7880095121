"""The hardware counters, as `timemory avail -H` lists them."""

import subprocess

from . import _layout


def get_info() -> list[tuple[str, bool, str]]:
    """The name, availability and summary of each event that can be counted here.

    The command tries them, so that PAPI is not started in this process.
    """
    listing = subprocess.run(
        [_layout.command(), "avail", "--hw-counters", "--reason=false"],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=True,
    ).stdout
    rows = [line[1:-1].split("|", 2) for line in listing.splitlines() if line.startswith("| ")]
    return [(name.strip(), True, summary.strip()) for name, _, summary in rows[1:]]
