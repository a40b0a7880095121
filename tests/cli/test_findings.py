"""The sentences that a report opens with, on programs whose faults are known."""

import harness
import pytest
from cli.reports import text


def findings(out, *options):
    part = text(out, *options, columns=1000).partition("Findings\n")[2].partition("\n\n")[0]
    return [line.removeprefix("- ") for line in part.splitlines()]


def test_a_healthy_program_has_only_its_self_time(script):
    out = script("+main 1 " + "+step 3 -step " * 23 + "{ +w 15 -w } { +w 15 -w } -main")
    assert findings(out) == [
        'The most self time is in "step" (53.1%, 69.0 ms), "main" (23.8%, 31.0 ms), '
        '"w" (23.1%, 30.0 ms).'
    ]


def test_imbalance_names_the_region_that_causes_it(script):
    worker = "{{ +task +even 10 -even +uneven {} -uneven -task }} ".format
    out = script(f"+main {worker(10)}{worker(10)}{worker(70)}-main")
    assert findings(out)[1:] == [
        'Imbalance in "uneven": the slowest of 3 threads took 70.0 ms, and their mean is 30.0 ms.'
    ]


def test_imbalance_names_the_slowest_rank(job):
    assert findings(job("+a 10 -a", "+a 40 -a", "+a 10 -a"))[1:] == [
        'Imbalance in "a": rank 1 took 40.0 ms, and the mean of 3 ranks is 20.0 ms.'
    ]


def test_a_long_tail(script):
    out = script("+request 1 -request " * 29 + "+request 80 -request")
    assert findings(out)[1:] == [
        'A long tail in "request": the median lap is 1.00 ms, but p99 is 80.0 ms and the longest '
        "80.0 ms."
    ]


def test_time_outside_every_region(script):
    assert findings(script("75 +a 25 -a"))[1:] == [
        "Not measured: at least 75.0 ms (75.0% of the elapsed time) is outside every region."
    ]


def test_pruning_leaves_the_findings_whole(script):
    out = script("+a 10 +b 90 -b -a")
    assert findings(out, "--depth", "1") == findings(out) != []


@pytest.mark.unsanitized("their cost is no part of the estimate")
def test_our_own_overhead(record):
    (found,) = [one for one in findings(record("busy").output) if "overhead" in one]
    assert '"tiny" has the most laps, 2,000,000.' in found


@pytest.mark.unsanitized("the sanitizer owns malloc")
def test_memory_left_allocated(record):
    out = record("leak", env={"TIMEMORY_COMPONENTS": "wall_clock,memory_allocations"}).output
    assert any(one.startswith('Memory left allocated: 5.00 MB by "leak"') for one in findings(out))
    assert not any("Memory" in one for one in findings(out, "--component", "wall_clock"))


def test_a_label_stays_text(script):
    out = script(["+\x1b[31m\nred", "20", "-\x1b[31m\nred"])
    assert '"?[31m?red"' in findings(out)[0]
    assert b"\x1b[31m\n" not in harness.timemory("report", out, "--color", "always").stdout
