"""Reads exported timelines, and checks the rules that a viewer relies on."""

import collections
import re
from dataclasses import dataclass, field

import harness
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace, TracePacket, TrackEvent


@dataclass
class Lap:
    name: str
    depth: int
    begin: int
    end: int | None = None


@dataclass
class Process:
    name: str
    threads: dict = field(default_factory=dict)  # laps by (track's name, tid)
    counters: dict = field(default_factory=dict)  # (time, level) by (track's name, unit)

    def laps(self, track="thread 0"):
        return [lap for (name, _), laps in self.threads.items() if name == track for lap in laps]

    def levels(self, track):
        (points,) = (points for (name, _), points in self.counters.items() if name == track)
        return points

    def counts(self):
        """Of the laps that ended, by name."""
        laps = (lap for laps in self.threads.values() for lap in laps)
        return collections.Counter(lap.name for lap in laps if lap.end is not None)


class Lane:
    def __init__(self, process, name, tid):
        assert (name, tid) not in process.threads
        self.laps = process.threads[name, tid] = []
        self.open, self.time = [], 0

    def add(self, time, name):
        """`name` is None for an end."""
        assert time >= self.time
        self.time = time
        if name is None:
            self.open.pop().end = time
        else:
            self.laps.append(Lap(name, len(self.open), time))
            self.open.append(self.laps[-1])


def parse_perfetto(data):
    """The processes, by pid."""
    trace = Trace.FromString(data)
    size = trace.ByteSize()
    trace.DiscardUnknownFields()
    assert trace.ByteSize() == size
    assert trace.packet[0].sequence_flags & TracePacket.SEQ_INCREMENTAL_STATE_CLEARED
    processes, tracks, names, tids = {}, {}, {}, set()
    for packet in trace.packet:
        assert packet.trusted_packet_sequence_id == 1
        for entry in packet.interned_data.event_names:
            assert entry.iid and entry.iid not in names
            names[entry.iid] = entry.name
        if packet.HasField("track_descriptor"):
            track = packet.track_descriptor
            assert track.uuid and track.uuid not in tracks
            if track.HasField("process"):
                assert track.process.pid not in processes
                made = processes[track.process.pid] = Process(track.process.process_name)
            elif track.HasField("thread"):
                assert tracks[track.parent_uuid] is processes[track.thread.pid]
                assert track.thread.tid not in tids
                tids.add(track.thread.tid)
                made = Lane(tracks[track.parent_uuid], track.thread.thread_name, track.thread.tid)
            else:
                assert track.HasField("counter")
                key = (track.name, track.counter.unit_name or "value")
                made = tracks[track.parent_uuid].counters[key] = []
            tracks[track.uuid] = made
            continue
        event = packet.track_event
        assert packet.HasField("timestamp")
        if event.type == TrackEvent.TYPE_COUNTER:
            tracks[event.track_uuid].append((packet.timestamp, event.double_counter_value))
        elif event.type == TrackEvent.TYPE_SLICE_BEGIN:
            assert packet.sequence_flags & TracePacket.SEQ_NEEDS_INCREMENTAL_STATE
            tracks[event.track_uuid].add(packet.timestamp, names[event.name_iid])
        else:
            assert event.type == TrackEvent.TYPE_SLICE_END
            tracks[event.track_uuid].add(packet.timestamp, None)
    return processes


def parse_chrome(data):
    processes, lanes = {}, {}
    for event in harness.strict_json(data)["traceEvents"]:
        pid, tid, time = event["pid"], event["tid"], round(event["ts"] * 1000)
        if event["ph"] == "M" and event["name"] == "process_name":
            processes[pid] = Process(event["args"]["name"])
        elif event["ph"] == "M":
            lanes[pid, tid] = Lane(processes[pid], event["args"]["name"], tid)
        elif event["ph"] == "C":
            ((unit, level),) = event["args"].items()
            processes[pid].counters.setdefault((event["name"], unit), []).append((time, level))
        else:
            lanes[pid, tid].add(time, {"B": event.get("name"), "E": None}[event["ph"]])
    return processes


def export(path, form):
    done = harness.timemory("report", "--format", form, path)
    assert done.returncode == 0, done.stderr
    assert re.fullmatch(rb"(timemory: [\d,]+ events were dropped .*\n)?", done.stderr)
    return {"perfetto": parse_perfetto, "chrome": parse_chrome}[form](done.stdout)


def processes_of(path):
    """Both formats must say the same."""
    processes = export(path, "perfetto")
    assert processes == export(path, "chrome")
    return list(processes.values())


def process_of(path):
    (process,) = processes_of(path)
    return process
