"""Stored timelines: what the page says of their records, and what damage does."""

import json
import random
import struct
from collections import Counter
from pathlib import Path

import harness
import pytest
from record.timelines import parse_chrome, process_of
from stored import each_record

STORED = Path(__file__).parent / "fixtures" / "v1-traced"
EVENTS, HEAD, EVENT = 96, struct.Struct("=IIQ16x"), struct.Struct("=QQII")
both = pytest.mark.parametrize("name", ["traced_finished", "traced_killed"])


def records(data, wanted):
    """The offset and the tree of each record of that type."""
    return ((one.at, one.tree) for one in each_record(data) if one.kind == wanted)


def events_at(data, at):
    count = HEAD.unpack_from(data, at)[1]
    return list(EVENT.iter_unpack(data[at + HEAD.size :][: count * EVENT.size]))


def changed(tmp_path, data):
    (tmp_path / "changed.tim").write_bytes(data)
    return tmp_path / "changed.tim"


@pytest.fixture
def killed():
    return bytearray((STORED / "traced_killed.tim").read_bytes())


@pytest.mark.parametrize("name", ["traced_finished", "traced_killed", "../v1-gpu/tracks"])
def test_stored_timelines_are_exported_as_ever(name):
    path = STORED / f"{name}.tim"
    stored = json.loads(path.with_suffix(".json").read_text())
    assert harness.report(path)["trace"] == stored["trace"]
    (expected,) = parse_chrome(path.with_suffix(".chrome.json").read_bytes()).values()
    assert process_of(path) == expected


@both
def test_the_page_is_enough_to_read_a_timeline(name):
    path = STORED / f"{name}.tim"
    data = path.read_bytes()
    (flags,), (start, _, rate) = (
        struct.unpack_from("=I", data, 24),
        struct.unpack_from("=QQd", data, 64),
    )
    events, ends = [], Counter()
    for at, tree in records(data, EVENTS):
        _, count, first = HEAD.unpack_from(data, at)
        ends[tree] = max(ends[tree], first + count)
        events += events_at(data, at)
    assert flags & 128
    assert harness.report(path)["trace"] == {
        "events": len(events),
        "dropped": ends.total() - len(events),
    }
    process = process_of(path)
    laps = [(lap.begin, lap.end) for laps in process.threads.values() for lap in laps if lap.end]
    assert sorted(laps) == sorted(
        (int((begin - start) * rate), int((end - start) * rate))
        for begin, end, _, counter in events
        if not counter
    )
    readings = [
        struct.unpack("=d", struct.pack("=Q", bits))[0] for _, bits, _, counter in events if counter
    ]
    assert readings == [1.25, 2.5, 3.75, 3.75]


def test_a_lap_that_is_in_the_ring_and_still_in_its_slot_shows_once(tmp_path, killed):
    begin, _, node, _ = events_at(killed, next(records(killed, EVENTS))[0])[0]
    slots, _ = next(records(killed, 10))
    struct.pack_into("=QQ", killed, slots + 16 + 16, node, begin)
    assert process_of(changed(tmp_path, killed)) == process_of(STORED / "traced_killed.tim")


@pytest.mark.parametrize("count, first", [(341, 0), (2**32 - 1, 0), (1, 2**64 - 1)])
def test_impossible_counts_are_damage(tmp_path, killed, count, first):
    struct.pack_into("=IQ", killed, next(records(killed, EVENTS))[0] + 4, count, first)
    done = harness.timemory("report", "--format", "perfetto", changed(tmp_path, killed))
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"changed.tim" in done.stderr and b"damaged" in done.stderr


def test_damaged_events_still_make_a_valid_trace(tmp_path, killed):
    generator = random.Random(1)
    places = [
        at + HEAD.size + offset
        for at, _ in records(killed, EVENTS)
        for offset in range(0, len(events_at(killed, at)) * EVENT.size, 4)
    ]
    statuses = Counter()
    for _ in range(30):
        data = bytearray(killed)
        for at in generator.sample(places, 60):
            word = generator.choice(
                [0, 1, 9, 0x100, 0x7FF80000, 2**32 - 1, generator.getrandbits(32)]
            )
            struct.pack_into("=I", data, at, word)
        done = harness.timemory("report", "--format", "chrome", changed(tmp_path, data))
        statuses[done.returncode] += len(parse_chrome(done.stdout))
    assert statuses == {0: 30}
