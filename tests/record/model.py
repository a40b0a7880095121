"""What a sequence of calls must record, by the rules in docs/c-api.md and with no thought of speed.

A method for each call of programs/interpreter.c takes the calling thread and the call's arguments.
"""

from collections import Counter
from dataclasses import dataclass, field

DEFAULT = frozenset({"wall_clock"})
ENUMERATORS = {35: "monotonic_clock", 61: "trip_count", 78: "wall_clock"}


@dataclass(eq=False)
class Node:
    label: str = None
    parent: "Node" = None  # for a worker's outermost node, where the main thread was
    thread: int = 0
    components: frozenset = frozenset()
    flat: bool = False
    timeline: bool = False
    max_depth: int = 0
    link: str = "direct"  # or "guessed" or "context": how it came by its parent
    levels: int = 0  # as far as its own thread knows
    laps: Counter = field(default_factory=Counter)  # by component

    def path(self):
        """From here up, without the root."""
        return [self, *self.parent.path()] if self.parent else []


@dataclass(eq=False)
class Open:
    kind: str
    key: object
    node: Node = None
    nests: bool = False
    outer: "Place" = None  # what a context has put aside


@dataclass
class Place:
    base: Node = None  # in a context: the captured node, or the root
    path: list = field(default_factory=list)

    def node(self):
        return self.path[-1] if self.path else self.base


@dataclass
class Thread:
    number: int
    stack: list = None
    open: list = field(default_factory=list)
    place: Place = field(default_factory=Place)
    trace_laps: Counter = field(default_factory=Counter)

    def latest(self, kind, key):
        return next((o for o in reversed(self.open) if (o.kind, o.key) == (kind, key)), None)


def names(text):
    return frozenset(text.split())


class Model:
    """Every trace is taken to be short enough to be throttled after `throttle_count` laps."""

    def __init__(self, thread_count, trace_components, throttle_count):
        self.threads = [Thread(number) for number in range(thread_count)]
        self.trace_components = names(trace_components)
        self.throttle_count = throttle_count
        self.settings = {"FLAT_PROFILE": 0, "TIMELINE_PROFILE": 0, "MAX_DEPTH": 65535}
        self.paused = False
        self.first_stack = None
        self.root = Node()
        self.nodes = {}  # in order of first entry
        self.main_ran = set()  # (parent, label)
        self.sites = {}
        self.contexts = {}
        self.stray = set()
        self.answers = []

    def call(self, thread, name, *arguments):
        getattr(self, name)(self.threads[thread], *arguments)

    def stack(self, thread):
        if thread.stack is None:
            thread.stack = list(self.first_stack or [DEFAULT])
            self.first_stack = self.first_stack or thread.stack
        return thread.stack

    def main_cursor(self):
        return self.threads[0].place.node() or self.root

    def parent_for(self, thread, label):
        """The node, and the link to it."""
        place = thread.place
        if place.base and not place.path:
            return place.base, "context"
        if place.path or thread.number == 0:
            return place.node() or self.root, "direct"
        same = (node for node in reversed(self.threads[0].place.path) if node.label == label)
        return next((node.parent for node in same), self.main_cursor()), "guessed"

    def begin(self, thread, kind, key, label, components):
        entry = Open(kind, key)
        thread.open.append(entry)
        flat, timeline, max_depth = self.settings.values()
        if not components or not max_depth:
            return
        parent, link = (self.root, "direct") if flat else self.parent_for(thread, label)
        levels = 0 if link == "guessed" else parent.levels
        if thread.number == 0 and not flat:
            self.main_ran.add((parent, label))
        if levels >= max_depth and not flat:
            return
        traits = (label, parent, thread.number, components, flat, timeline, max_depth, link)
        entry.node = self.nodes.setdefault(entry if timeline else traits, Node(*traits, levels + 1))
        entry.nests = not flat
        if entry.nests:
            thread.place.path.append(entry.node)

    def end(self, thread, entry):
        if not entry:
            return
        later = thread.open[thread.open.index(entry) + 1 :]
        thread.open.remove(entry)
        if entry.kind == "context":
            thread.place = entry.outer
            for inner in later:
                inner.nests = False
        elif entry.nests:
            place = next((other.outer for other in later if other.outer), thread.place)
            place.path.pop()  # one level, whichever region it was
        elif entry.node and thread.place == Place(entry.node):
            thread.place = Place(entry.node.parent)
        if entry.node:
            entry.node.laps.update(entry.node.components)

    def context_capture(self, thread, slot):
        self.contexts[slot] = thread.place.node() or self.main_cursor()

    def context_enter(self, thread, slot):
        thread.open.append(Open("context", None, outer=thread.place))
        thread.place = Place(self.contexts.get(slot, self.root))

    def context_leave(self, thread):
        self.end(thread, thread.latest("context", None))

    def results_clear(self, thread, components):
        for node in self.nodes.values():
            for component in names(components):
                del node.laps[component]

    def push_region(self, thread, label):
        if self.paused:
            thread.open.append(Open("region", None))
        else:
            self.begin(thread, "region", label, label, self.stack(thread)[-1])

    def pop_region(self, thread, label):
        regions = [entry for entry in thread.open if entry.kind == "region"]
        unnamed = thread.latest("region", None)
        innermost_is_unnamed = regions and regions[-1] is unnamed
        entry = unnamed if innermost_is_unnamed else thread.latest("region", label) or unnamed
        if not entry:
            self.stray.add(label)
        self.end(thread, entry)

    def begin_record(self, thread, slot, label):
        if not self.paused:
            self.begin(thread, "record", slot, label, self.stack(thread)[-1])

    def begin_record_types(self, thread, slot, label, components):
        if not self.paused:
            self.begin(thread, "record", slot, label, names(components))

    def end_record(self, thread, slot):
        self.end(thread, thread.latest("record", slot))

    def marker(self, thread, slot, label, enumerator):
        self.begin_record_types(thread, slot, label, ENUMERATORS[enumerator])

    free_marker = bundle_end = end_record
    bundle_begin = begin_record_types

    def bundle_member(self, thread, slot):
        pass

    def site_begin(self, thread, slot, label):
        self.sites[slot] = None if self.paused else label
        if not self.paused:
            self.begin(thread, "site", label, label, self.stack(thread)[-1])

    def site_end(self, thread, slot):
        self.end(thread, thread.latest("site", self.sites[slot]))

    def throttled(self, thread, label):
        return thread.trace_laps[label] >= self.throttle_count

    def push_trace(self, thread, label):
        dropped = self.paused or self.throttled(thread, label)
        self.begin(thread, "trace", label, label, None if dropped else self.trace_components)

    def pop_trace(self, thread, label):
        entry = thread.latest("trace", label)
        thread.trace_laps[label] += bool(entry and entry.node)
        self.end(thread, entry)

    def is_throttled(self, thread, label):
        self.answers.append(str(int(self.throttled(thread, label))))

    def reset_throttle(self, thread, label):
        thread.trace_laps[label] = 0

    def pause(self, thread):
        self.paused = True

    def resume(self, thread):
        self.paused = False

    def set(self, thread, name, value):
        self.settings[name.removeprefix("TIMEMORY_")] = value

    def set_default(self, thread, components):
        self.stack(thread)[0] = names(components) or DEFAULT

    def add_components(self, thread, components):
        self.stack(thread)[-1] |= names(components)

    def remove_components(self, thread, components):
        self.stack(thread)[-1] -= names(components)

    def push_components(self, thread, components):
        self.stack(thread).append(names(components))

    def pop_components(self, thread):
        if len(self.stack(thread)) > 1:
            thread.stack.pop()

    def finish(self):
        """Ends what is open, and moves workers up to where the main thread ran their label."""
        for thread in self.threads:
            while thread.open:
                self.end(thread, thread.open[-1])
        for node in self.nodes.values():
            if node.link == "guessed":
                above = [a for a in [*node.parent.path(), self.root] if a.label != node.label]
                fitting = (a for a in above if (a, node.label) in self.main_ran)
                node.parent = next(fitting, node.parent)

    def rows(self, by_thread):
        """For each component, (path, thread or None, count) in the report's order."""
        kept = {self.root: 0}  # to the number of levels
        for node in self.nodes.values():
            if kept.get(node.parent, node.max_depth) < node.max_depth:
                kept[node] = kept[node.parent] + 1
        rows = {}
        for component in {component for node in kept for component in node.laps}:
            needed = {above for node in kept if node.laps[component] for above in node.path()}
            nodes = [self.root, *(node for node in kept if node in needed)]
            rows[component] = list(preorder(merge(nodes, component, by_thread)))
        return rows


@dataclass
class Row:
    label: str = None
    thread: int = None
    count: int = 0
    children: dict = field(default_factory=dict)


def merge(nodes, component, by_thread):
    """A node that did not measure the component leaves its children to the row above."""
    rows = {nodes[0]: Row()}
    for node in nodes[1:]:
        row = rows[node.parent]
        if component in node.components:
            name = (node.label, node.thread if by_thread else None)
            row = row.children.setdefault(node if node.timeline else name, Row(*name))
            row.count += node.laps[component]
        rows[node] = row
    return rows[nodes[0]]


def preorder(row, path=()):
    for child in row.children.values():
        yield (*path, child.label), child.thread, child.count
        yield from preorder(child, (*path, child.label))
