"""Call-stack sampling by CPU time, against the clocks."""

import re
import signal
import subprocess
from pathlib import Path

import harness
import pytest
from pytest import approx
from sample.sampled_rows import CPU, FLAGS, Stacks, needs_prompt_signals, needs_unwinding, told

pytestmark = needs_unwinding


@pytest.fixture
def sampled(program, run):
    def sample(scenario, env=CPU, link=harness.LINK_SHARED, **options):
        done = run(program("cpu_shares.c", FLAGS, link), scenario, env=env, **options)
        assert done.stderr == ""
        return Stacks(done.report()), told(done)

    return sample


@pytest.mark.parametrize("rate", [1000, 200])
def test_eight_unequal_threads_agree_with_their_clocks(program, run, rate):
    done = run(program("cpu_shares.c", FLAGS), "eight_threads", env={"TIMEMORY_SAMPLE": rate})
    stacks, clocks = Stacks(done.report("--by", "thread")), told(done)
    assert stacks.seconds() == approx(clocks.pop("all"), rel=0.05)
    assert len(clocks) == 8
    for name, seconds in clocks.items():
        (thread,) = {row["thread"] for row in stacks.through(name)}
        total = sum(row["self"] for row in stacks.rows if row["thread"] == thread)
        assert total == approx(seconds, rel=0.05)
    # On a crowded machine the kernel's ticks can miss a thread for a while.
    assert sum(map(stacks.seconds, clocks)) > 0.5 * sum(clocks.values())


def test_threads_shorter_than_a_period_count(sampled):
    stacks, clocks = sampled("short_threads")
    assert stacks.seconds() == approx(clocks["all"], rel=0.05)
    assert stacks.seconds("loop") > 0.3
    if not harness.SANITIZER:
        assert stacks.seconds("loop", "brief_work") > 0.28


@needs_prompt_signals
def test_time_in_the_kernel_goes_to_the_code_that_caused_it(sampled):
    stacks, clocks = sampled("kernel_time")
    missed = abs(clocks.pop("missed_by_ticks"))
    if missed > 0.3:
        pytest.skip("the machine is so crowded that the kernel's ticks miss the thread")
    for name, seconds in clocks.items():
        assert stacks.seconds(name) == approx(seconds, abs=0.15 + missed / 2)


@needs_prompt_signals
@pytest.mark.parametrize("link", [harness.LINK_SHARED, [str(harness.LIB / "libtimemory.a")]])
def test_stacks_hang_under_the_open_region(sampled, link):
    stacks, _ = sampled("regions", link=link)
    assert stacks.seconds("outer", "inner", "main", "regions", "burn") == approx(0.2, abs=0.035)
    assert stacks.seconds("outer", "main", "burn") == approx(0.3, abs=0.035)
    assert stacks.seconds("outer", "unmarked", "burn") == approx(0.1, abs=0.035)
    if not harness.SANITIZER:
        assert stacks.seconds("outer", "c11_thread", "burn") == approx(0.1, abs=0.035)
    assert stacks.seconds("(incomplete stack)") < 0.01


@needs_prompt_signals
def test_threads_that_exist_already_follow_the_setting(sampled):
    stacks, _ = sampled("switched", env={})
    assert stacks.seconds("earlier_thread", "burn") == approx(0.4, abs=0.06)
    assert stacks.seconds() == approx(0.4, abs=0.035)


@needs_prompt_signals
def test_a_forked_child_is_sampled(sampled):
    stacks, _ = sampled("forked")
    assert stacks.seconds("outer", "in_child", "burn") == approx(0.1, abs=0.035)
    assert stacks.seconds("outer", "unmarked", "burn") == approx(0.1, abs=0.035)
    assert stacks.seconds() == approx(0.25, abs=0.035)


@needs_prompt_signals
def test_the_time_of_a_fork_is_not_given_to_our_handler(sampled):
    stacks, _ = sampled("forking")
    assert stacks.through("forking") and not stacks.through("after_fork_in_parent")
    assert stacks.seconds("tim_disguise_really_block") < stacks.seconds("forking") / 4


@pytest.mark.unsanitized("ThreadSanitizer cannot join the main thread")
def test_functions_have_names_after_the_main_thread_has_ended(sampled):
    stacks, _ = sampled("main_ends_first", env={"TIMEMORY_SAMPLE": 50})
    assert any("outlive" in row["path"] for row in stacks.rows)


@needs_prompt_signals
def test_a_deep_stack_keeps_its_innermost_frames(sampled):
    stacks, _ = sampled("deep")
    assert stacks.seconds("(deep stack)", "recurse", "burn") > 0.07
    assert max(len(row["path"]) for row in stacks.rows) in range(250, 262)


@needs_prompt_signals
def test_an_incomplete_stack_says_so(sampled):
    stacks, _ = sampled("incomplete")
    assert stacks.seconds("(incomplete stack)", "without_tables") == approx(0.1, abs=0.035)


def test_time_inside_markers_is_kept(program, run):
    done = run(program("cpu_shares.c", FLAGS), "markers", env=CPU)
    stacks, clocks = Stacks(done.report()), told(done)
    assert done.counts() == {"hot": clocks["laps"]}
    assert stacks.seconds() == approx(clocks["all"], rel=0.05)
    if harness.SANITIZER != "thread":
        assert stacks.seconds("(timemory)") > 0.03


@pytest.mark.unsanitized("they wrap qsort themselves")
def test_wrappers_leave_no_frames(sampled):
    stacks, _ = sampled("wrapped", env={**CPU, "TIMEMORY_WRAP": "qsort"})
    assert stacks.seconds("qsort", "wrapped", "compare", "burn") == approx(0.1, abs=0.035)
    for row in stacks.through("burn"):
        assert not [name for name in row["path"] if "tim_" in name or "libtimemory" in name]


@pytest.mark.unsanitized("they wrap these functions themselves")
@pytest.mark.parametrize("option", ["--io", "--malloc", "--wrap=fputc"])
def test_time_inside_wrappers_is_ours(program, run, option):
    subject = program("cpu_shares.c", FLAGS)
    done = run(harness.COMMAND, "run", "--sample", option, subject, "tiny_calls")
    stacks = Stacks(done.report())
    library = harness.LIB / "libtimemory.so"
    symbols = subprocess.check_output(["nm", "--defined-only", library], text=True)
    ours = {line.split()[-1] for line in symbols.splitlines()} - {"_init", "_fini"}
    assert "tim_call_leave" in ours
    assert not ours & {name for row in stacks.through("tiny_calls") for name in row["path"]}
    share = 100 * stacks.seconds("(timemory)") / stacks.seconds()
    heading = " ".join(harness.timemory("report", done.output).stdout.decode().split())
    shown = re.search(r"Overhead [^;]*; ([\d.]+)% of the sampled CPU time", heading)
    assert float(shown[1]) == approx(share, abs=0.1)


def has_perf_events():
    paranoia = Path("/proc/sys/kernel/perf_event_paranoid")
    unfiltered = "Seccomp:\t0" in Path("/proc/self/status").read_text()
    return paranoia.exists() and int(paranoia.read_text()) <= 2 and unfiltered


@pytest.mark.unsanitized("their own code takes a share")
@pytest.mark.skipif(not has_perf_events(), reason="needs perf_event_open")
def test_the_full_rate_needs_no_privileges(sampled):
    stacks, _ = sampled("unprivileged", env={}, status=-signal.SIGKILL)
    assert stacks.samples("burn") == approx(300, rel=0.25)


@pytest.mark.unsanitized("they need descriptors")
@pytest.mark.parametrize("scenario", ["event_is_fatal", "event_is_refused"])
def test_without_perf_events_the_timer_does(sampled, scenario):
    stacks, _ = sampled(scenario, env={})
    assert stacks.seconds("burn") == approx(0.3, abs=0.035)


def test_without_a_timer_the_total_is_still_right(program, run):
    done = run(program("cpu_shares.c", FLAGS), "timer_is_refused")
    assert "cannot create a timer to sample a thread" in done.stderr
    assert Stacks(done.report()).seconds("(between samples)") == approx(0.1, rel=0.05)


@pytest.mark.unsanitized("it preloads into real programs")
@pytest.mark.parametrize("option", ["--sample", "--sample=500", "--sample-wall"])
def test_real_programs_are_unchanged(tmp_path, option):
    script = "seq 300000 | sort -r --parallel=2 | gzip | cksum"
    done = harness.timemory("run", option, "-o", "out", "sh", "-c", script, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stdout == subprocess.check_output(["sh", "-c", script], env=harness.environment({}))
    assert Stacks(harness.report(tmp_path / "out")).seconds() > 0.01


@pytest.mark.parametrize("rate", ["0", "-1", "10001", "1e3", "fast", "9" * 30])
def test_a_bad_rate_is_refused(tmp_path, rate):
    done = harness.timemory("run", f"--sample={rate}", "true", cwd=tmp_path)
    assert done.returncode == 2 and b"from 1 to 10000" in done.stderr
