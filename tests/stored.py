"""The records of a .tim file, found as docs/file-format.md describes."""

import struct
from collections import namedtuple

Record = namedtuple("Record", "kind at size tree")


def each_record(data):
    at, end = struct.unpack_from("=IQ", data, 12)
    while at < end:
        kind, tree, size = struct.unpack_from("=IIQ", data, at)
        inside, at = at + 16, at + size
        while kind == 2 and inside < at and (tag := struct.unpack_from("=I", data, inside)[0]):
            yield Record(tag & 255, inside, (tag >> 8) * 8, tree)
            inside += (tag >> 8) * 8
