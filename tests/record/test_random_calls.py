"""Random sequences of calls give the rows that the model does. SEEDS=500 tries more of them."""

import itertools
import os
import random
import re

import pytest
from record.model import ENUMERATORS, Model

SEEDS = int(os.environ.get("SEEDS", 12))
THREADS = 4
TRACE_COMPONENTS = "wall_clock"
THROTTLE_COUNT = 70
# Equal up to, at and just past the ends of the words and blocks that the inlined path compares.
LABELS = ["", "a", "ab", "b"] + [
    "0123456789abcdefghijklmnopqrstuvwxyz"[:length] + end
    for length in (7, 14, 15, 16, 31)
    for end in ("", "x", "y")
]
COMPONENTS = ["wall_clock", "trip_count", "monotonic_clock", "thread_cpu_clock"]
ENDS = {
    "push_region": "pop_region",
    "push_trace": "pop_trace",
    "begin_record": "end_record",
    "begin_record_types": "end_record",
    "marker": "free_marker",
    "site_begin": "site_end",
    "bundle_begin": "bundle_end",
}
CONTEXTS = 3
# A node takes the inlined path after about 40 laps.
REPEATS = (1, 1, 3, 60, 90)


class Author:
    """Writes one thread's calls. Mostly they are loops, as in a real program, with rare upsets."""

    def __init__(self, rng, labels, slots, alone, clears):
        self.rng, self.labels, self.slots, self.clears = rng, labels, slots, clears
        self.records = [next(slots)]
        self.bundles = [next(slots)]
        self.alone = alone  # no other thread runs meanwhile, so process-wide calls are allowed

    def label(self):
        return self.rng.choice(self.labels)

    def components(self):
        return " ".join(self.rng.sample(COMPONENTS, self.rng.choice([0, 1, 1, 2, 3])))

    def pair(self):
        """A call that begins something, and the call that ends it."""
        if self.alone and self.rng.random() < 0.1:
            return ("context_enter", self.rng.randrange(CONTEXTS)), ("context_leave",)
        (begin,) = self.rng.choices(list(ENDS), [8, 2, 4, 1, 1, 4, 4])
        if begin.startswith("push_"):
            label = self.label()
            return (begin, label), (ENDS[begin], label)
        extra = {
            "begin_record_types": [self.components()],
            "bundle_begin": [self.rng.choice(["wall_clock", self.components()])],
            "marker": [self.rng.choice(list(ENUMERATORS))],
        }
        slot = next(self.slots)
        self.records += [slot] * (ENDS[begin] == "end_record")
        self.bundles += [slot] * (begin == "bundle_begin")
        return (begin, slot, self.label(), *extra.get(begin, [])), (ENDS[begin], slot)

    def bracket(self):
        """A change of state, and the call that undoes it."""
        choices = [
            (("push_components", self.components()), ("pop_components",)),
            (("add_components", "trip_count"), ("remove_components", "trip_count")),
            (("remove_components", "wall_clock"), ("add_components", "wall_clock")),
            (("set_default", self.components()), ("set_default", "wall_clock")),
        ]
        if self.alone:
            choices += 3 * [(("pause",), ("resume",))] + [
                (("set", f"TIMEMORY_{name}", value), ("set", f"TIMEMORY_{name}", usual))
                for name, value, usual in [
                    ("FLAT_PROFILE", 1, 0),
                    ("TIMELINE_PROFILE", 1, 0),
                    ("MAX_DEPTH", self.rng.randrange(5), 65535),
                ]
            ]
        return self.rng.choice(choices)

    def body(self, size, disorder, brackets):
        """Calls that end all that they begin."""
        calls, pending = [], []
        while size or pending:
            if size and (not pending or self.rng.random() < 0.55):
                begin, end = self.bracket() if self.rng.random() < brackets else self.pair()
                calls.append(begin)
                pending.append(end)
                size -= 1
            else:
                early = self.rng.random() < disorder
                calls.append(pending.pop(self.rng.randrange(len(pending)) if early else -1))
        return calls

    def upset(self):
        strays = [("pop_trace", self.label()), ("reset_throttle", self.label())]
        strays += 3 * [("end_record", self.rng.choice(self.records))]
        strays += 3 * [("bundle_member", self.rng.choice(self.bundles[-2:]))]
        if self.alone:
            strays += [("pop_region", self.label()), ("is_throttled", self.label())]
            strays += 4 * [("context_capture", self.rng.randrange(CONTEXTS))]
            strays += [("results_clear", self.components())] * self.clears
        return self.rng.choice([[stray] for stray in strays] + 4 * [self.body(3, 0.5, 0.4)])

    def relay(self):
        """Each lap begins before the one before it ends, so the stack is never unwound."""
        begins, ends = zip(*(self.pair() for _ in range(40)), strict=True)
        return [begins[0], *itertools.chain(*zip(begins[1:], ends, strict=False)), ends[-1]]

    def loop(self):
        if self.rng.random() < 0.15:
            yield from self.relay()
        body = self.body(self.rng.randint(1, 4), self.rng.choice([0, 0.7]), 0.08)
        for call in body * self.rng.choice(REPEATS):
            if self.rng.random() < 0.02:
                yield from self.upset()
            yield call

    def calls(self, loops):
        for call in self.body(loops // 2, 0.3, 0.2):
            yield call
            yield from self.loop()


def new_model():
    return Model(THREADS, TRACE_COMPONENTS, THROTTLE_COUNT)


def labels_to(node):
    return tuple(step.label for step in node.path())


def has_two_parents(model, main_will_run, thread, call):
    """Whether a worker begins work that the main thread runs at two levels of its open path.

    The worker may then keep to the level where it last met the main thread, and either is right.
    """
    if call[0] not in ENDS or thread == 0 or model.threads[thread].place.node() or model.paused:
        return False
    label = call[1 if call[0].startswith("push_") else 2]
    path = labels_to(model.main_cursor())
    return sum((path[up:], label) in main_will_run for up in range(len(path) + 1)) > 1


class Script:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.labels = (LABELS * 2)[3 * seed % len(LABELS) :][:7]
        self.slots = itertools.count()
        self.blocks = []
        self.clears = seed % 3 == 2
        for thread in range(THREADS):  # threads are numbered by their first call
            self.block(thread, [("is_throttled", "a")])

    def author(self, alone):
        return Author(self.rng, self.rng.sample(self.labels, 5), self.slots, alone, self.clears)

    def block(self, thread, calls, beside_the_last=False):
        self.blocks.append(("&" if beside_the_last else "@", thread, calls))

    def follow(self, model, main_will_run):
        """Returns the calls that the model was given: those with two answers are made paused."""
        made = []
        for sign, thread, calls in self.blocks:
            made.append((f"{sign}{thread}",))
            for wanted in calls:
                left_out = has_two_parents(model, main_will_run, thread, wanted)
                for call in [("pause",), wanted, ("resume",)] if left_out else [wanted]:
                    model.call(thread, *call)
                    made.append(call)
        return made

    def check(self, play, in_order):
        rehearsal, model = new_model(), new_model()
        self.follow(rehearsal, set())
        calls = self.follow(model, {(labels_to(node), label) for node, label in rehearsal.main_ran})
        done = play(
            calls,
            AUTO_OUTPUT="off",
            TRACE_COMPONENTS=TRACE_COMPONENTS,
            THROTTLE_COUNT=THROTTLE_COUNT,
            THROTTLE_VALUE=10**12,
        )
        model.finish()
        for by_thread in (False, True):
            found = {}
            for row in done.report(*["--by", "thread"] * by_thread)["rows"]:
                entry = (tuple(row["path"]), row.get("thread"), row["count"])
                found.setdefault(row["component"], []).append(entry)
                assert row["open"] == 0
            expected = model.rows(by_thread)
            arrange = list if in_order and not by_thread else sorted
            assert found.keys() == expected.keys()
            for component, rows in expected.items():
                assert arrange(found[component]) == arrange(rows), component
        assert done.stdout.split() == model.answers
        warned = [re.search('"(.*)"', line)[1] for line in done.stderr.splitlines()]
        assert sorted(warned) == sorted(model.stray)


@pytest.mark.parametrize("seed", range(SEEDS))
def test_threads_that_take_turns(play, seed):
    script = Script(seed)
    running = {thread: script.author(alone=True).calls(12) for thread in range(THREADS)}
    while running and len(script.blocks) < 150:  # so most runs end with regions open
        thread = script.rng.choice(list(running))
        turn = list(itertools.islice(running[thread], script.rng.choice([1, 2, 5, 40, 300])))
        script.block(thread, turn)
        if not turn:
            del running[thread]
    for thread in range(THREADS):  # a thread's exit ends laps, so none exits before a clearing
        script.block(thread, [("is_throttled", "a")])
    # After a clearing, a row's position depends on which of its nodes ran again.
    script.check(play, in_order=not script.clears)


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_threads_that_run_at_once(play, seed):
    """Parallel loops, with and without the main thread. Only the order of rows is by chance."""
    script = Script(seed)
    for thread in range(THREADS):  # each copies the stack before the main thread edits it
        script.block(thread, [("pop_components",)])
    for phase in ("first", "second", "first"):
        script.block(0, [("push_region", phase)])
        for index, thread in enumerate(range(script.rng.randrange(2), THREADS)):
            body = [
                ("begin_record_types", slot := next(script.slots), "body", "wall_clock"),
                *script.author(alone=False).calls(4),
                ("end_record", slot),
                ("set_default", "wall_clock"),
                *[("push_region", "body"), ("pop_region", "body")] * 100,
            ]
            script.block(thread, body, beside_the_last=index > 0)
        script.block(0, [("pop_region", phase)])
    script.check(play, in_order=False)
