"""The records of addresses and names as docs/file-format.md gives them, and damaged input."""

import random
import re
import shutil
import struct
import subprocess
from collections import Counter

import harness
import pytest
from cli.sampled import busy, rows, text
from stored import each_record

FIXTURES = harness.REPOSITORY / "tests" / "profile" / "fixtures"
# Mapped, and so without a checksum.
KILLED = FIXTURES / "v1-sampled" / "sampled_killed.tim"
MODULE, ADDRESS, TEXT, NAMES, UNKNOWN = 32, 33, 34, 35, 200


def records(data, *kinds):
    """The offset and size of each record of these types."""
    return ((one.at, one.size) for one in each_record(data) if one.kind in kinds)


def without(tmp_path, *kinds):
    data = bytearray(KILLED.read_bytes())
    for at, _ in list(records(data, *kinds)):
        data[at] = UNKNOWN
    (tmp_path / "older.tim").write_bytes(data)
    return tmp_path / "older.tim"


def total(path):
    return sum(row["self"] for row in rows(path).values())


def test_the_page_is_enough_to_read_the_names():
    data = KILLED.read_bytes()
    texts = {
        struct.unpack_from("=I", data, at + 4)[0]: data[at + 8 : at + size].split(b"\0")[0].decode()
        for at, size in records(data, TEXT)
    }
    chains = set()
    for at, _ in records(data, NAMES):
        (count,) = struct.unpack_from("=I", data, at + 12)
        frames = struct.iter_unpack("=III", data[at + 16 : at + 16 + 12 * count])
        chains.add(tuple((texts[name], texts.get(file), line) for name, file, line in frames))
    source = "./symbols_calls.c"
    assert (("outer", source, 30), ("middle", source, 20), ("inner", source, 15)) in chains


def test_a_reader_that_skips_the_records_shows_files_and_offsets(tmp_path):
    older = without(tmp_path, MODULE, ADDRESS, TEXT, NAMES)
    assert all(re.match(r"calls\+0x\w+/libc.so.6\+0x\w+/", name) for name in busy(older))
    assert total(older) == pytest.approx(total(KILLED))


def test_addresses_without_their_module_keep_their_time(tmp_path):
    older = without(tmp_path, MODULE, NAMES)
    assert busy(older) == {"(unknown code)"}
    assert total(older) == pytest.approx(total(KILLED))


def test_a_region_that_is_spelt_like_an_address_stays_a_region(program, run):
    done = run(program("symbols_impostor.c"), env={"TIMEMORY_SAMPLE": 1000})
    regions = {name for name in done.counts() if "+0x" in name}
    assert len(regions) == 256
    found = rows(done.output)
    assert regions >= {name.split("/")[0] for name in found if name.endswith("/main/work")} != set()


@pytest.mark.parametrize(
    ("kind", "offset", "replacement", "message"),
    [
        (MODULE, 32, struct.pack("=I", 65), "a module is badly described"),
        (MODULE, 104, None, "a module is badly described"),
        (TEXT, 8, None, "a name has no end"),
        (NAMES, 12, struct.pack("=I", 0), "the names of an address are cut short"),
        (NAMES, 12, struct.pack("=I", 2**32 - 1), "the names of an address are cut short"),
        (NAMES, 16, struct.pack("=I", 999999), "the name of an address is missing"),
        (NAMES, 20, struct.pack("=I", 999999), "the name of an address is missing"),
    ],
)
def test_a_damaged_record_is_refused(tmp_path, kind, offset, replacement, message):
    data = bytearray(KILLED.read_bytes())
    at, size = next(records(data, kind))
    replacement = replacement or b"x" * (size - offset)
    data[at + offset : at + offset + len(replacement)] = replacement
    (tmp_path / "damaged.tim").write_bytes(data)
    done = harness.timemory("report", tmp_path / "damaged.tim")
    assert done.returncode == 2 and message in done.stderr.decode()


def test_random_damage_never_crashes(tmp_path):
    original = KILLED.read_bytes()
    generator = random.Random(5)
    kinds = (7, MODULE, ADDRESS, TEXT, NAMES)
    heads = [at + i for at, size in records(original, *kinds) for i in range(min(size, 24))]
    statuses = Counter()
    for attempt in range(80):
        data = bytearray(original)
        for at in generator.sample(heads, 3):
            data[at] ^= generator.choice([1, 2, 0x80, 0xFF])
        path = tmp_path / f"{attempt}.tim"
        path.write_bytes(data)
        path.chmod(0o444)
        options = generator.choice([["--lines"], ["--by=thread"], ["--lines", "--format=json"]])
        statuses[harness.timemory("report", *options, path).returncode] += 1
    assert set(statuses) == {0, 2}


def test_damaged_debug_information_never_crashes(tmp_path, program, run):
    calls = shutil.copy(program("symbols_calls.c", ["-Wl,--no-as-needed"]), tmp_path / "calls")
    (profile,) = run(calls, env={"TIMEMORY_SAMPLE": 1000}).output.glob("runs/*/*.tim")
    profile.chmod(0o444)  # so that each report reads the program again
    assert any(name.endswith("outer/middle/inner") for name in busy(profile))
    expected = total(profile)

    original = calls.read_bytes()
    listing = subprocess.run(["readelf", "-SW", calls], capture_output=True, text=True).stdout
    sections = re.findall(r"\.(?:debug_\w+|symtab|eh_frame\w*) +\w+ +\w+ (\w+) (\w+)", listing)
    assert len(sections) > 5
    generator = random.Random(5)
    for start, size in sections:
        data = bytearray(original)
        for _ in range(8):
            data[int(start, 16) + generator.randrange(int(size, 16))] = generator.randrange(256)
        calls.write_bytes(data)
        assert total(profile) == pytest.approx(expected)


def test_lines_need_samples_and_no_grouping():
    done = harness.timemory("report", "--lines", FIXTURES / "v1" / "finished.tim")
    assert done.returncode == 2 and b"--sample" in done.stderr
    done = harness.timemory("report", "--lines", "--by", "thread", KILLED)
    assert done.returncode == 2 and b"--by" in done.stderr


def test_the_tables_fit_a_narrow_terminal():
    assert "symbols_calls.c:15" in text("--lines", KILLED)
    for options in ([], ["--lines"]):
        done = harness.timemory("report", *options, KILLED, env={"COLUMNS": 40, "LC_ALL": "C"})
        assert b"inner" in done.stdout and max(map(len, done.stdout.splitlines())) <= 40
