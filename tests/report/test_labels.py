"""Labels are bytes, and trees are deep. Every file stays valid."""

import os
import resource

import pytest
from report.views import column, flat_rows, lap, table_lines, tree_nodes

pytestmark = pytest.mark.single_threaded

# A label, its JSON string and its table cell.
AWKWARD = [
    (b"", "", ""),
    (b'say "\\n"', 'say "\\n"', 'say "\\n"'),
    (b"a|b %s %n", "a|b %s %n", "a|b %s %n"),
    (b"two\nlines\t\r", "two\nlines\t\r", "two?lines??"),
    (b"\x1b[2J\x7f\xc2\x9b", "\x1b[2J\x7f\x9b", "?[2J??"),
    ("\u202eright\u2028".encode(), "\u202eright\u2028", "?right?"),
    ("größe \U0001d11e".encode(), "größe \U0001d11e", "größe \U0001d11e"),
    (b"cut \xe2\x82", "cut \ufffd\ufffd", "cut \ufffd\ufffd"),
    (b"\xed\xa0\x80\xc0\x80", "\ufffd" * 5, "\ufffd" * 5),
    (b"x" * 100_000, "x" * 100_000, "x" * 113 + "..."),
]


def names_in_json(result):
    """The rows' labels, on which all four JSON files must agree."""
    names = [node["prefix"] for node in tree_nodes(result.json("wall.tree.json"))[1:]]
    assert [row["prefix"][4:] for row in flat_rows(result.json("wall.json"))] == names
    assert [event["name"] for event in result.json("wall.flamegraph.json")["traceEvents"]] == names
    assert set(result.json("functions.json")["timemory"]["functions"]) == set(names)
    return names


def test_awkward_labels(act):
    result = act([lap(os.fsdecode(label), 1) for label, _, _ in AWKWARD], COUT_OUTPUT="on")
    assert names_in_json(result) == [text for _, text, _ in AWKWARD]
    assert column(result, "LABEL") == [f">>> {cell}".strip() for _, _, cell in AWKWARD]
    assert "\n".join(table_lines(result)) in result.stdout
    arguments = result.json("metadata.json")["timemory"]["metadata"]["settings"]["command_line"]
    assert arguments[1::3] == [f"+{text}" for _, text, _ in AWKWARD]


def test_labels_that_differ_only_in_invalid_bytes_share_a_key(act):
    result = act([lap(os.fsdecode(label)) for label in (b"\xfe", b"\xff", b"\xef\xbf\xbd")])
    assert names_in_json(result) == ["\ufffd"] * 3
    hashes = {row["hash"] for row in flat_rows(result.json("wall.json"))}
    assert set(result.json("functions.json")["timemory"]["functions"]["\ufffd"]) == hashes


def test_only_cxx_symbols_are_demangled(act):
    result = act([lap(label) for label in ("_Z3fooi", "a", "i", "_Znonsense")])
    assert names_in_json(result) == ["foo(int)", "a", "i", "_Znonsense"]
    assert column(result, "LABEL")[0] == ">>> foo(int)"


def test_indentation_stops_growing(act):
    result = act("v1200", MAX_WIDTH=0)
    rows = flat_rows(result.json("wall.json"))
    assert [row["depth"] for row in rows] == list(range(1200))
    expected = [">>> " + "  " * (min(depth, 1000) - 1) + "|_level" for depth in range(1, 1200)]
    assert [row["prefix"] for row in rows[1:]] == column(result, "LABEL")[1:] == expected


@pytest.mark.unsanitized("their frames need more stack")
def test_the_deepest_tree_needs_little_stack(program, run):
    def shrink_stack():
        resource.setrlimit(resource.RLIMIT_STACK, (128 << 10, 128 << 10))

    settings = {"TIMEMORY_JSON_OUTPUT": "off", "TIMEMORY_MAX_WIDTH": 10}
    result = run(program("script.c"), "v65535", env=settings, preexec_fn=shrink_stack)
    tree = (result.output / "wall.tree.json").read_bytes()
    assert tree.count(b'"children":[{') == 65535
    assert tree.endswith(b'"children":[' + b"]}" * 65536 + b"]]}}}\n")
    assert len(table_lines(result)) == 65535 + 6
    assert len(result.json("functions.json")["timemory"]["functions"]["level"]) == 65535
