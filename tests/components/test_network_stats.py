"""network_stats against known packets, on the loopback or in a network namespace of its own."""

import shutil
import subprocess
from pathlib import Path

import pytest

PACKETS = 50
FRAMES_KB = PACKETS * 1.0
DATAGRAMS_KB = PACKETS * 1.028  # with the IP and UDP headers
SELECTION = {"TIMEMORY_COMPONENTS": "network_stats"}
NAMESPACE = ["unshare", "--map-root-user", "--net"]


def traffic(done, region):
    rows = [row for row in done.report()["rows"] if row["path"] == [region]]
    assert [row["unit"] for row in rows] == ["KB", "", "", ""] * 2
    return {row["value"]: row["sum"] for row in rows}


def volume(done, region):
    counted = traffic(done, region)
    return [counted[name] for name in ("rx_bytes", "rx_packets", "tx_bytes", "tx_packets")]


def loopback_counters():
    lines = Path("/proc/net/dev").read_text().splitlines()
    (columns,) = (line.split(":")[1].split() for line in lines if line.strip().startswith("lo:"))
    kinds = list(enumerate([("bytes", 1000), ("packets", 1), ("errors", 1), ("dropped", 1)]))
    return {
        f"{direction}_{kind}": int(columns[first + offset]) / unit
        for direction, first in (("rx", 0), ("tx", 8))
        for offset, (kind, unit) in kinds
    }


@pytest.fixture
def isolated(program, run, tmp_path):
    """Runs beside the loopback, `spare` idle cables, and last the cable from "near" to "far"."""
    probe = [*NAMESPACE, "ip", "link", "add", "type", "veth"]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs unshare, ip, and a network namespace with veth interfaces")

    def start(*arguments, spare=0):
        commands = ["link add type veth"] * spare + ["link add near type veth peer name far"]
        commands += [f"link set {name} addrgenmode none" for name in ("near", "far")]
        commands += [f"link set {name} up" for name in ("near", "far", "lo")]
        (tmp_path / "links").write_text("\n".join(commands) + "\n")
        script = ["sh", "-c", 'ip -batch links && exec "$@"', "sh"]
        return run(*NAMESPACE, *script, program("network.c"), *arguments, env=SELECTION)

    return start


def test_loopback_traffic(program, run):
    sender = program("network.c")
    before = loopback_counters()
    done = run(sender, "loopback", env={**SELECTION, "TIMEMORY_NETWORK_INTERFACE": "lo"})
    after = loopback_counters()
    counted = traffic(done, "loopback")
    assert list(counted) == list(before)
    for name, amount in counted.items():
        least = {"bytes": DATAGRAMS_KB, "packets": PACKETS}.get(name[3:], 0)
        assert least - 1e-3 <= amount <= after[name] - before[name] + 1e-3, name


def test_directions_and_choices_among_hundreds_of_interfaces(isolated):
    done = isolated("cable", "near", "far", "far,lo,far", " ", spare=100)
    assert done.stderr == ""
    both = FRAMES_KB + DATAGRAMS_KB
    assert volume(done, "near") == [0, 0, FRAMES_KB, PACKETS]
    assert volume(done, "far") == [FRAMES_KB, PACKETS, 0, 0]
    assert volume(done, "far,lo,far") == pytest.approx([both, 2 * PACKETS, DATAGRAMS_KB, PACKETS])
    assert volume(done, " ") == pytest.approx([both, 2 * PACKETS] * 2)


def test_an_interface_that_leaves_takes_nothing_back(isolated):
    assert volume(isolated("unplug"), "unplug") == pytest.approx([DATAGRAMS_KB, PACKETS] * 2)


def test_a_missing_interface_is_reported_once(program, run):
    env = {**SELECTION, "TIMEMORY_NETWORK_INTERFACE": "LO,lo"}
    done = run(program("network.c"), "loopback", env=env)
    (warning,) = done.stderr.splitlines()
    assert "TIMEMORY_NETWORK_INTERFACE" in warning
    assert "'LO'" in warning
    assert traffic(done, "loopback")["tx_packets"] >= PACKETS
