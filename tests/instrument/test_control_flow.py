"""However a function is left, the program goes on as usual and the next call has its parent."""

import re
import subprocess

import harness
import pytest
from instrument.building import (
    MECHANISMS,
    build,
    listing,
    needs_adapter,
    preloads,
    run_hooked,
    totals,
)

pytestmark = [needs_adapter, preloads]

ROUNDS = 1000
KINDS = [
    (compiler, mechanism)
    for compiler in ("gcc", "clang")
    for mechanism in MECHANISMS
    if (compiler, mechanism) != ("gcc", "sled")
]


@pytest.fixture(params=KINDS, ids="-".join)
def kind(request):
    return request.param


@pytest.fixture
def flow(kind, tmp_path_factory):
    compiler, mechanism = kind
    return build(tmp_path_factory, compiler, "control_flow.c", "-rdynamic", *MECHANISMS[mechanism])


@pytest.fixture
def scenario(flow, run):
    options = ["--budget", "off", "--functions=^f_", "--list"]
    return lambda name, **more: run_hooked(run, options, flow, name, **more)


def in_rounds(*paths):
    """The tree of f_run, with these below it."""
    return {"f_run": 1} | {f"f_run/{path}": ROUNDS for path in (*paths, "f_after")}


def test_tail_call_nests_and_the_best_mechanism_is_taken(scenario, kind):
    done = scenario("tail_call")
    assert done.counts() == in_rounds("f_tail", "f_tail/f_leaf")
    assert set(listing(done).values()) == {kind[1]}


def test_recursion(scenario):
    done = scenario("recursion", env={"TIMEMORY_FLAT_PROFILE": "on"})
    assert done.counts() == {"f_recurse": 10000}


def test_endless_tail_calls_take_no_stack(scenario, kind):
    if kind[1] == "hooks":
        pytest.skip("the compiler makes no tail calls between hooks")
    done = scenario("endless_tail_calls")
    assert totals(done) == {"f_even": 1000001, "f_odd": 1000000, "f_after": 1}
    assert done.counts()["f_after"] == 1
    assert len(done.counts()) < 100


@pytest.mark.parametrize(
    ("name", "top"), [("long_jump", "f_landing"), ("unseen_jump", "f_bare_landing")]
)
def test_jump_ends_the_calls_that_it_skips(scenario, name, top):
    below = ["", "/f_skipped", "/f_skipped/f_jump", "/f_leaf"]
    assert scenario(name).counts() == in_rounds(*(top + path for path in below))


def test_threads(scenario):
    counts = scenario("threads").counts()
    assert counts == {path: 8 * count for path, count in in_rounds("f_leaf").items()}


def test_threads_that_exit_or_are_cancelled(scenario):
    done = scenario("ended_threads")
    assert done.stdout == "cleaned up\n" * 10
    assert done.counts() == {"f_thread": 10, "f_thread/f_end_thread": 10}


def test_backtrace_has_every_caller(scenario):
    done = scenario("back_trace")
    assert done.stdout.startswith("f_trace\nf_traced\n")
    assert done.stdout.endswith("\n_start\n")
    assert done.counts() == {"f_traced": 1, "f_traced/f_trace": 1}


def test_cold_part_is_no_function(scenario, flow, kind):
    if kind[0] == "gcc":
        assert b"f_split.cold" in subprocess.check_output(["nm", flow])
    expected = in_rounds("f_split", "f_split/f_leaf") | {"f_run/f_split/f_rare": ROUNDS // 10}
    assert scenario("cold_part").counts() == expected


def test_jump_tables(scenario):
    assert scenario("jump_tables").counts() == in_rounds("f_switch")


def test_handlers_on_another_stack_return_and_jump(scenario):
    handled = {f"f_run/f_raise/f_handler{path}": 2 * ROUNDS for path in ("", "/f_leaf")}
    assert scenario("handlers").counts() == in_rounds("f_raise") | handled


def test_signals_at_any_instruction_lose_no_interrupted_call(scenario):
    done = scenario("signal_storm")
    rounds = int(re.search(r"^rounds (\d+)", done.stderr, re.M)[1])
    counts = {path: n for path, n in done.counts().items() if not path.endswith("f_interrupt")}
    assert counts == {path: rounds * n for path, n in in_rounds("f_tail", "f_tail/f_leaf").items()}


def test_swapcontext_keeps_counts_and_a_bounded_depth(scenario):
    done = scenario("switched_stacks")
    assert totals(done) == {"f_resume": 2 * ROUNDS + 2, "f_yield": 2 * ROUNDS, "f_after": 1}
    assert done.counts()["f_after"] == 1
    assert len(done.counts()) < 12


def test_coroutines_that_move_between_threads(scenario):
    assert totals(scenario("migrating_stacks")) == {"f_resume": 600, "f_yield": 600, "f_after": 1}


def test_fork_and_vfork(scenario):
    below = {f"f_spawn/{name}": 1 for name in ("f_fork", "f_leaf", "f_after")}
    assert scenario("children").counts() == {"f_spawn": 1} | below


def test_exit_inside_a_function(scenario):
    assert scenario("exit_inside").counts() == {"f_exit": 1, "f_exit/f_leaf": 1}


def test_arguments_results_and_errno_pass(scenario):
    assert scenario("arguments").counts() == {"f_variadic": 100, "f_struct": 100}


def test_registers_that_a_caller_keeps_across_a_known_callee(scenario):
    assert scenario("known_callee").counts() == {"f_known": ROUNDS}


@pytest.fixture
def throwing(kind, tmp_path_factory):
    return build(tmp_path_factory, kind[0], "throwing.cpp", *MECHANISMS[kind[1]])


def test_exceptions(throwing, run):
    done = run_hooked(run, ["--budget", "off", "--functions=work::"], throwing)
    catcher = "work::catcher(long, long, long)"
    unwound = f"{catcher}/work::rethrow(int)/work::unwound(int)"
    paths = [
        catcher,
        f"{catcher}/work::rethrow(int)",
        unwound,
        f"{unwound}/work::jump_to_fail(int)",
        f"{unwound}/work::jump_to_fail(int)/work::fail(int)",
        f"{unwound}/work::guard::~guard()",
        f"{catcher}/void work::next<long>(long)",
    ]
    assert done.counts() == dict.fromkeys(paths, 200)


def test_destructors_run_when_a_thread_exits(throwing, run):
    done = run_hooked(run, ["--budget", "off", "--functions=work::"], throwing, "thread")
    assert done.stdout == "0 1\n"
    assert list(totals(done).values()) == [1] * 4


@pytest.mark.parametrize("stripped", [[], ["-s"]], ids=["named", "stripped"])
def test_exceptions_with_the_unwinder_linked_in(tmp_path_factory, run, stripped):
    flags = ["-static-libstdc++", "-static-libgcc", *stripped]
    program = build(tmp_path_factory, "gcc", "throwing.cpp", *flags)
    done = run_hooked(run, ["--budget", "off", "--functions"], program)
    assert list(totals(done).values()).count(200) >= 7
    assert [row for row in done.report()["rows"] if row["open"] or len(row["path"]) > 20] == []


@pytest.mark.unsanitized("this is about the released code")
def test_no_constant_is_loaded_through_the_stack():
    """GCC's unwind tables would omit that, and the storm of signals seldom hits it."""
    command = ["objdump", "-d", "--no-show-raw-insn", harness.LIB / "libtimemory.so"]
    code = subprocess.check_output(command, text=True)
    assert "timemory_push_region" in code
    assert re.findall(r"push +\$\w+\n.*\tpop ", code) == []
