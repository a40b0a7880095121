"""docs/file-format.md against real files, stored files of every version, and damaged ones."""

import json
import random
import re
import signal
import struct
from collections import Counter
from pathlib import Path

import harness
import pytest
from stored import each_record

FIXTURES = Path(__file__).parent / "fixtures"


def records(data):
    """(type, bytes) of each record, found as the page describes."""
    return ((one.kind, data[one.at : one.at + one.size]) for one in each_record(data))


def all_records(data):
    """With those of the profiles in a merged file."""
    yield from records(data)
    at, end = struct.unpack_from("=IQ", data, 12)
    while at < end:
        kind, _, size = struct.unpack_from("=IIQ", data, at)
        if kind == 3:
            yield from records(data[at + 16 : at + size])
        at += size


def read_by_the_page(data):
    """Each path's finished laps, seconds and open laps."""
    (scratch,), (rate,) = struct.unpack_from("=I", data, 28), struct.unpack_from("=d", data, 80)
    labels, nodes, running = {}, {}, Counter()
    for kind, record in records(data):
        if kind == 4:
            labels[struct.unpack_from("=I", record, 4)[0]] = record[8:].split(b"\0")[0].decode()
        elif kind in (7, 8, 9):
            number, parent, label = struct.unpack_from("=III", record, 4)
            nodes[number] = (parent, label, *struct.unpack_from("=Qq", record, 24 + scratch))
        elif kind == 10:
            running.update(node for node, _ in struct.iter_unpack("=QQ", record[16:]))
    paths, rows = {0: []}, {}
    for number, (parent, label, sequence, ticks) in sorted(nodes.items()):
        paths[number] = [*paths[parent], labels[label]]
        rows["/".join(paths[number])] = (sequence // 2, ticks * rate / 1e9, running[number])
    return rows


@pytest.fixture(params=["finished", "killed"])
def profiles(request, program, run):
    killed = request.param == "killed"
    done = run(program("everything.c"), *["die"] * killed, status=-signal.SIGKILL * killed)
    return sorted(done.output.glob("runs/*/*.tim"), key=lambda path: -path.stat().st_size)


def test_the_page_is_enough_to_read_a_profile(profiles):
    kinds = set()
    for path in profiles:
        rows = harness.rows_by_path(harness.report(path))
        assert read_by_the_page(path.read_bytes()) == {
            name: (row["count"], pytest.approx(row["sum"]), row["open"])
            for name, row in rows.items()
        }
        kinds |= {kind for kind, _ in records(path.read_bytes())}
    assert kinds - {1, 10} == {2, 3, 4, 5, 6, 7, 8, 9, 11, 12}


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("v*/*.tim")), ids=lambda path: path.name)
def test_stored_profiles_open_whole(path):
    expected = json.loads(path.with_suffix(".json").read_text())
    document = harness.report(path)
    assert document["complete"] == expected["complete"]
    assert expected["rows"] or expected["programs"]
    for part in expected.keys() & {"rows", "programs"}:
        for row, stored in zip(document[part], expected[part], strict=True):
            for key, value in stored.items():
                close = pytest.approx(value, rel=1e-9, abs=0) if isinstance(value, float) else value
                assert row[key] == close, (row.get("path"), key)


def test_every_type_of_record_and_every_scope_is_in_a_stored_profile():
    header = (harness.REPOSITORY / "src/profile/format.h").read_text()
    found = [pair for path in FIXTURES.glob("v*/*.tim") for pair in all_records(path.read_bytes())]
    assert {kind for kind, _ in found} == set(
        map(int, re.findall(r"TIM_RECORD_\w+ = ([1-9]\d*)", header))
    )
    scopes = {struct.unpack_from("=H", record, 6)[0] for kind, record in found if kind == 6}
    bits = [0, 1, *map(int, re.findall(r"TIM_SCOPE_\w+ \(1U << (\d+)", header))]
    assert [bit for bit in bits if not any(scope >> bit & 1 for scope in scopes)] == []


def test_every_version_has_stored_profiles(profiles):
    (current,) = struct.unpack_from("=I", profiles[0].read_bytes(), 8)
    assert all(list(FIXTURES.glob(f"v{version}/*.tim")) for version in range(1, current + 1))


def test_unknown_chunks_and_records_are_skipped(tmp_path):
    original = FIXTURES / "v1" / "killed.tim"
    data = bytearray(original.read_bytes())
    (end,) = struct.unpack_from("=Q", data, 16)
    data[end:] = struct.pack("=IIQ8s", 77, 0, 24, b"\xff" * 8)
    data += struct.pack("=IIQI12s", 2, 0, 32, 2 << 8 | 200, b"\xff" * 12)
    struct.pack_into("=Q", data, 16, len(data))
    (tmp_path / "extended.tim").write_bytes(data)
    assert harness.report(tmp_path / "extended.tim") == harness.report(original)


def test_a_lap_cut_short_by_a_kill_is_left_out_whole(tmp_path):
    original = FIXTURES / "v1" / "killed.tim"
    data = bytearray(original.read_bytes())
    cells = 24 + struct.unpack_from("=I", data, 28)[0]
    for kind, record in records(bytes(data)):
        if kind == 7:
            sequence, ticks = struct.unpack_from("=Qq", record, cells)
            struct.pack_into("=Qqq", data, data.index(record) + cells, sequence + 1, 10**15, ticks)
    (tmp_path / "torn.tim").write_bytes(data)
    torn, whole = (
        harness.rows_by_path(harness.report(p)) for p in (tmp_path / "torn.tim", original)
    )
    assert torn == whole


@pytest.mark.parametrize("name", ["finished", "killed"])
def test_damage_never_crashes_and_a_finished_file_notices(tmp_path, name):
    original = (FIXTURES / "v1" / f"{name}.tim").read_bytes()
    generator = random.Random(name)
    in_use = [at for at in range(128 if name == "finished" else 8, len(original)) if original[at]]
    statuses = Counter()
    for _ in range(100):
        data = bytearray(original)
        for at in generator.sample(in_use, 3):
            data[at + generator.randrange(4) - 3] ^= generator.choice([1, 0x80, 0xFF])
        (tmp_path / "damaged.tim").write_bytes(data)
        done = harness.timemory("report", "--format", "json", tmp_path / "damaged.tim")
        statuses[done.returncode] += 1
        if done.returncode == 0:
            harness.strict_json(done.stdout)
        else:
            assert b"damaged.tim" in done.stderr, done.stderr
    assert set(statuses) == ({2} if name == "finished" else {0, 2})
