"""Known work in known time, under fixed roofs."""

import harness
import pytest
from parallel.mpis import OPEN_MPI, needs
from pytest import approx
from report.views import SECOND, lap, thread
from roofline.scripts import WORK, G, kernel, peak, work, write_roofs

PLACE = ("threads", "elapsed", "fraction")
TABLE = """
Roofs    1 thread: fp64 40.0 GFLOP/s and DRAM 10.0 GB/s, which meet at 4 FLOP/B

region     threads  elapsed  FLOP/B          rate    traffic  bound    of roof
step             1   10.0 s    1.82  4.55 GFLOP/s  2.50 GB/s  DRAM         25%  4.0x below
  triad          1   2.00 s  0.0833   750 MFLOP/s  9.00 GB/s  DRAM         90%  at the roof
  product        1   4.00 s    20.0  10.0 GFLOP/s   500 MB/s  compute      25%  4.0x below
  copy           1   1.00 s       0      0 FLOP/s  5.00 GB/s  DRAM         50%  2.0x below
  spin           1   1.00 s       -  4.00 GFLOP/s      0 B/s  compute      10%  10x below
"""


def test_each_side_of_the_ridge(draw):
    drawn = draw(
        lap(
            "step",
            kernel("triad", 2, 1.5, 18),
            kernel("product", 4, 40, 2),
            kernel("copy", 1, 0, 5),
            kernel("spin", 1, 4, 0),
            lap("idle", 2 * SECOND),
        )
    )
    keys = ("bound", "intensity", "rate", "attainable", "fraction", "remarks")
    assert {path: drawn.of(path, *keys) for path in drawn.regions} == {
        "step": ["memory", approx(1.82), approx(4.55 * G), approx(18.2 * G), approx(0.25), []],
        "step/triad": ["memory", approx(1 / 12), 0.75 * G, approx(G / 1.2), approx(0.9), []],
        "step/product": ["compute", 20, 10 * G, 40 * G, 0.25, []],
        "step/copy": ["memory", 0, 0, 0, 0.5, []],
        "step/spin": ["compute", None, 4 * G, 40 * G, approx(0.1), []],
    }
    assert drawn.data["complete"]
    assert drawn.text.endswith(TABLE)


def test_points_above_a_roof_say_why(draw, roofline):
    drawn = draw(
        kernel("noise", 1, 1, 10.5),
        kernel("cached", 1, 1, 80),
        kernel("single", 1, 60, 1),
        kernel("impossible", 1, 1, 1000),
    )
    assert {path: drawn.of(path, "fraction", "remarks") for path in drawn.regions} == {
        "noise": [1.05, ["within_noise"]],
        "cached": [8, ["fits_in_cache"]],
        "single": [1.5, ["lower_precision"]],
        "impossible": [100, ["above_every_roof"]],
    }
    assert "8.0x above: fits L2  [a]" in drawn.text and "[a] Above the memory roof" in drawn.text
    again = roofline("-b", "l1", "l2", "-t", "cpu_roofline_sp", "out")
    assert again.of("cached", "fraction", "remarks") == [0.8, []]
    assert again.of("single", "fraction", "remarks") == [0.75, []]


def test_plain_stores_have_a_lower_roof(draw, roofline, tmp_path):
    peaks = [peak(1, 40, 10), peak(4, 160, 32)]
    for each, triad in zip(peaks, (7, 20), strict=True):
        each["bandwidth"][-1]["patterns"] = {"triad": triad * G}
    write_roofs(tmp_path / "plain.json", peaks)
    sizes = {"streaming": 9.5, "between": 8.7, "fast": 8, "plain": 7, "slower": 5.6, "slow": 1.4}
    script = [kernel(label, 1, 1, size) for label, size in sizes.items()]
    pair = [thread(kernel("pair", 1, 1, 7))] * 2
    draw(script, kernel("product", 1, 30, 4), pair, roofs="plain.json")
    drawn = roofline("out", roofs=None)
    assert drawn.of("plain", "fraction", "plain_fraction") == [0.7, 1]
    assert drawn.of("pair", "fraction", "plain_fraction") == [0.7, 1]
    assert "plain_fraction" not in drawn.regions["product"]
    near = [path for path, each in drawn.regions.items() if "near_plain_stores" in each["remarks"]]
    assert near == ["fast", "plain", "slower", "pair"]
    assert "The plain roof, for plain stores, is 7.00 GB/s" in drawn.text
    assert "70%  at the plain roof" in drawn.text
    assert "56%  1.2x below plain roof" in drawn.text
    picture = (tmp_path / "roofline.svg").read_text()
    assert ">plain stores 7.00 GB/s<" in picture and ">at the plain roof<" in picture
    assert "plain roof" not in roofline("-b", "l3", "out", roofs=None).text


def test_threads_share_the_elapsed_time_and_get_their_own_roof(draw):
    drawn = draw(
        kernel("alone", 1, 1, 8),
        lap("team", thread(kernel("each", 2, 1, 8)), kernel("each", 1, 1, 8), SECOND),
        lap("unmarked workers", thread(work(G, 4 * G)), thread(work(G, 4 * G)), SECOND),
        lap("one declares", thread(lap("loop", SECOND)), kernel("loop", 1, 1, 4)),
        lap("outlasted", thread(kernel("background", 4, 1, 20)), SECOND),
    )
    assert drawn.of("alone", *PLACE) == [1, 1, 0.8]
    assert drawn.of("team", *PLACE) == drawn.of("team/each", *PLACE) == [2, 2, 0.5]
    assert drawn.of("unmarked workers", *PLACE) == [2, 1, 0.5]
    assert drawn.of("one declares/loop", *PLACE) == [2, 1, 0.25]
    assert drawn.of("outlasted", *PLACE) == [1, 4, 0.5]
    assert [roof["threads"] for roof in drawn.data["roofs"]] == [1, 2]


def test_unseen_threads_show_in_the_cpu_time(draw, roofline):
    library = kernel("library", 1, 160, 1, f"u{int(7.6 * SECOND)}")
    drawn = draw(library, kernel("serial", 1, 20, 1, f"u{int(1.2 * SECOND)}"))
    assert drawn.of("library", *PLACE, "remarks") == [8, 1, 0.5, ["threads_from_cpu_time"]]
    assert drawn.of("serial", *PLACE, "remarks") == [1, 1, 0.5, []]
    assert roofline("-n", 8, "out").of("serial", "fraction") == [0.0625]


@pytest.mark.parametrize(
    ("threads", "fp64", "dram", "remark"),
    [
        (3, 120, 24, "estimated_roof"),
        (6, 240, 32, "estimated_roof"),
        (9, 320, 32, "more_threads_than_roofs"),
    ],
)
def test_numbers_of_threads_that_were_not_measured(draw, threads, fp64, dram, remark):
    drawn = draw([thread(kernel("each", 1, 1, 1))] * threads)
    (roof,) = drawn.data["roofs"]
    assert (roof["flops"]["fp64"], roof["bandwidth"][-1]["bytes_per_second"]) == (
        fp64 * G,
        dram * G,
    )
    assert drawn.of("each", "threads", "remarks") == [threads, [remark]]


def test_threads_that_may_have_taken_turns(draw):
    drawn = draw(lap("all", [[thread(kernel("each", 1, 1, 10)), SECOND]] * 2))
    assert "threads_in_turn" in drawn.regions["all/each"]["remarks"]
    assert drawn.of("all", "elapsed", "bytes_per_second") == [2, 10 * G]


@pytest.mark.parametrize(("busy", "remarks"), [(1, ["threads_in_turn"]), (2, [])])
def test_the_cpu_time_says_whether_they_did(draw, busy, remarks):
    each = thread(kernel("each", 1, 1, 1, f"u{busy * SECOND}"))
    assert draw(lap("all", each, each, 5 * SECOND)).of("all/each", "remarks") == [remarks]


def test_ranks_on_one_host_share_its_roof_and_hosts_add_up(act, roofline):
    for rank, host in enumerate("aabb"):
        place = {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": 4, "PRETENDED_HOST": host}
        act(kernel("solve", 1 + (rank == 3), 1, 8), env={**place, "TIMEMORY_RUN_ID": "job"})
    assert "on another host" in roofline("out", roofs=None, status=2).stderr
    drawn = roofline("out")
    assert drawn.of("solve", *PLACE) == [4, 2, 0.5]
    assert "2 hosts of 2 threads: fp64 160 GFLOP/s and DRAM 32.0 GB/s" in drawn.text
    assert roofline("-R", 1, "out").of("solve", *PLACE) == [1, 1, 0.8]
    assert "no rank 4" in roofline("-R", 4, "out", status=2).stderr


@needs(OPEN_MPI)
@pytest.mark.unsanitized("MPI is slow to start there, and the test above has the arithmetic")
@pytest.mark.parametrize(("detail", "remarks"), [(2, []), (1, ["unknown_hosts"])])
def test_a_merged_job_and_its_summary(roofline, compiled, tmp_path, detail, remarks):
    program = OPEN_MPI.build(compiled, WORK.with_name("ranks.c"))
    settings = OPEN_MPI.environment({"TIMEMORY_CLOCK": None, "TIMEMORY_RANK_DETAIL": detail})
    drawn = roofline("--declared", "--", *OPEN_MPI.command((2, program)), env=settings)
    slowest = harness.rows_by_path(harness.report(tmp_path / "out"))["solve"]["slowest"]
    assert drawn.of("solve", "operations", "bytes", "remarks") == [3, 30, remarks]
    assert drawn.of("solve", *PLACE) == [2, approx(slowest), approx(30 / (16 * G) / slowest)]


def test_processes_that_ran_in_turn_add_their_times(act, roofline, tmp_path):
    for _ in range(2):
        act(lap("solve", work(1, 1)), env={"TIMEMORY_CLOCK": None, "TIMEMORY_RUN_ID": "script"})
    drawn = roofline("out")
    row = harness.rows_by_path(harness.report(tmp_path / "out"))["solve"]
    assert row["threads"] == 2
    assert drawn.of("solve", "threads", "elapsed") == [1, approx(row["sum"])]


def test_a_killed_job_is_drawn_with_its_caveat(draw):
    script = ["+solve", kernel("step", 1, 1, 5), work(G, 100 * G), "K"]
    assert "--keep-going" in draw(script, status=137).stderr
    drawn = draw(script, options=["-k"], status=137)
    assert drawn.of("solve/step", "fraction", "remarks") == [0.5, []]
    assert drawn.of("solve", "remarks") == [["open"]]
    assert not drawn.data["complete"] and "! A process did not finish" in drawn.text


@pytest.mark.parametrize("setting", ["TIMELINE_PROFILE", "FLAT_PROFILE"])
def test_laps_add_up_in_any_shape_of_profile(draw, setting):
    drawn = draw(lap("all", [kernel("step", 1, 1, 5)] * 2), env={f"TIMEMORY_{setting}": "on"})
    assert [[each[key] for key in PLACE] for each in drawn.data["regions"]] == [[1, 2, 0.5]] * 2


def test_work_outside_regions_is_pointed_out(draw):
    drawn = draw(kernel("timed", 1, 1, 5), work(1, 1))
    assert list(drawn.regions) == ["timed"] and "is in no region" in drawn.text


def test_another_device_has_its_own_roofs(draw, roofline, tmp_path):
    gpu = peak(1, 1000, 100, "gpu")
    gpu["flops"]["fp16"] = 4000 * G
    write_roofs(tmp_path / "both.json", [peak(1, 40, 10), gpu])
    drawn = draw(kernel("k", 1, 1000, 1), options=["-t", "gpu_roofline_hp"], roofs="both.json")
    assert drawn.of("k", "fraction") == [0.25] and "1 device: fp16 4.00 TFLOP/s" in drawn.text
    assert "none for a gpu" in roofline("out", status=2).stderr
