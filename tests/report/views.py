"""Scripts for programs/script.c, and readers of the 3.3 files."""

from pathlib import Path

import harness
import pytest

REFERENCE = Path(__file__).parent / "reference"
SECOND = 10**9

# Every component that needs no other library, with its label.
BUILT_IN = {
    "cpu_clock": "cpu",
    "cpu_util": "cpu_util",
    "current_peak_rss": "current_peak_rss",
    "kernel_mode_time": "kernel_mode",
    "monotonic_clock": "monotonic_clock",
    "monotonic_raw_clock": "monotonic_raw_clock",
    "network_stats": "network_stats",
    "num_io_in": "io_in",
    "num_io_out": "io_out",
    "num_major_page_faults": "major_page_flts",
    "num_minor_page_faults": "minor_page_flts",
    "page_rss": "page_rss",
    "peak_rss": "peak_rss",
    "priority_context_switch": "prio_cxt_swch",
    "process_cpu_clock": "process_cpu",
    "process_cpu_util": "proc_cpu_util",
    "read_bytes": "read_bytes",
    "read_char": "read_char",
    "sys_clock": "sys",
    "thread_cpu_clock": "thread_cpu",
    "thread_cpu_util": "thread_cpu_util",
    "timestamp": "timestamp",
    "trip_count": "trip_count",
    "user_clock": "user",
    "user_mode_time": "user_mode",
    "virtual_memory": "virtual_memory",
    "voluntary_context_switch": "vol_cxt_swch",
    "wall_clock": "wall",
    "written_bytes": "written_bytes",
    "written_char": "written_char",
}


def lap(label, *inside):
    """A region around numbers (nanoseconds) and other parts of a script."""
    return [f"+{label}", *inside, f"-{label}"]


def thread(*inside):
    return ["{", *inside, "}"]


def words(parts):
    for part in parts:
        yield from words(part) if isinstance(part, list) else [part]


NESTED = lap("main", SECOND, lap("step", 2 * SECOND), lap("step", 4 * SECOND, lap("io", SECOND)))
THREADED = lap("main", 5 * SECOND, thread(lap("task", SECOND)), thread(lap("task", 2 * SECOND)))


def reference(name):
    return harness.strict_json((REFERENCE / name).read_bytes())


def component(document):
    (only,) = document["timemory"].values()
    return only


def flat_rows(document):
    (rank,) = component(document)["ranks"]
    assert rank["graph_size"] == len(rank["graph"])
    return rank["graph"]


def tree_nodes(document):
    """The nodes in pre-order, from the placeholder root."""
    data = component(document)
    [pending] = data["mpi"] if "mpi" in data else data["graph"]
    pending, nodes = list(pending), []
    while pending:
        element = pending.pop()
        nodes.append(element["node"])
        pending += reversed(element["children"])
    return nodes


def table_lines(result, label="wall"):
    """A table's lines, which must be valid UTF-8 and of one width."""
    *lines, last = (result.output / f"{label}.txt").read_bytes().decode().split("\n")
    assert last == ""
    assert len({len(line) for line in lines}) == 1
    return lines


def table(result, label="wall"):
    """A table's rows as {heading: cell}, cut at the columns of the divided rule."""
    lines = table_lines(result, label)
    top = next(i for i, line in enumerate(lines) if line.startswith("|-") and "-|-" in line)
    bars = [i for i, character in enumerate(lines[top]) if character == "|"]

    def cells(line):
        assert all(line[bar] == "|" for bar in bars)
        return [line[left + 1 : right].strip() for left, right in zip(bars, bars[1:], strict=False)]

    rows = [cells(line) for line in lines[top:] if not line.startswith("|-")]
    return [dict(zip(cells(lines[top - 1]), row, strict=True)) for row in rows]


def column(result, heading, label="wall"):
    return [row[heading] for row in table(result, label)]


def file_names(folder):
    """All but the recorder's own profiles."""
    paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
    return {str(path) for path in paths if path.parts[0] != "runs"}


def exported(form, *arguments):
    """What `timemory report --format FORM` prints, as bytes."""
    done = harness.timemory("report", "--format", form, *arguments)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def run_ranks(act, *scripts, **settings):
    """A launch with a rank for each script. They run one after another."""
    launch = {"SLURM_JOB_ID": 1, "SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": len(scripts)}
    for rank, script in enumerate(scripts):
        result = act(script, env={**launch, "SLURM_PROCID": rank}, **settings)
    return result


@pytest.fixture
def act(compiled, run):
    """act(parts of a script, SETTING=value), with the settings' names lacking TIMEMORY_."""
    source = Path(__file__).parent / "programs" / "script.c"
    program = compiled(source, (), tuple(harness.LINK_SHARED))

    def run_script(*script, env=None, **settings):
        named = harness.variables(settings)
        variables = {"TIMEMORY_CLOCK": "monotonic", **named, **(env or {})}
        return run(program, *words(list(script)), env=variables)

    return run_script
