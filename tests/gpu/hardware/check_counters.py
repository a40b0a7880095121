"""cupti_counters, cupti_pcsampling, the gpu_roofline components and `timemory roofline`."""

import json

from frame import Skip, check

FORBIDDEN = ("no permission", "another program is reading", "virtual GPU", "confidential computing")
REGIONS = ("doubles", "singles", "halves", "copy")


def program(gpu):
    return gpu.compile("counters.cu", "-lineinfo")


def measure(gpu, component, scenario="known_work", **settings):
    env = {f"TIMEMORY_{name}": value for name, value in settings.items()}
    env |= {"TIMEMORY_COMPONENTS": f"wall_clock,{component}"}
    done = gpu.run(program(gpu), scenario, env=env)
    assert done.rows(), "the CPU's results are missing"
    skip_if_forbidden(done)
    assert component not in done.stderr or "dropped" in done.stderr, done.stderr
    return done


def skip_if_forbidden(done):
    for cause in FORBIDDEN:
        if cause in done.stderr:
            assert done.stderr.count(cause) == 1, "more than one notice"
            raise Skip(f"one notice, and whole CPU results: {cause}")


@check()
def operations_and_bytes(gpu):
    metrics = "flop_count_dp,flop_count_sp,flop_count_hp,dram__bytes.sum,achieved_occupancy"
    done = measure(gpu, "cupti_counters", CUPTI_METRICS=metrics)
    for region, precision in zip(REGIONS, ("dp", "sp", "hp"), strict=False):
        row = done.rows("cupti_counters", f"flop_count_{precision}")[region]
        assert row["count"] == 2
        gpu.close(row["sum"], done.printed[f"{region}_operations"], 0.01, precision)
    # Some of the stores are still in the cache when the kernel ends.
    moved = 1e6 * done.rows("cupti_counters", "dram__bytes.sum")["copy"]["sum"]
    gpu.close(moved, done.printed["copy_bytes"], 0.15, "bytes")
    assert 0 < done.rows("cupti_counters", "achieved_occupancy")["doubles"]["sum"] <= 1.01


@check()
def launches_and_graphs(gpu):
    done = measure(gpu, "cupti_counters", "many_launches", CUPTI_METRICS="flop_count_dp,ipc")
    rows = done.rows("cupti_counters", "ipc")
    assert (rows["loop"]["count"], rows["graph"]["count"]) == (100, 20)
    assert gpu.is_rehearsal or done.printed["total"] == 120, "replay changed the results"


@check()
def samples(gpu):
    done = measure(
        gpu, "cupti_pcsampling", CUPTI_PCSAMPLING_PERIOD=12, CUPTI_PCSAMPLING_PER_LINE="on"
    )
    taken = done.rows("cupti_pcsampling", "samples")
    for region in REGIONS:
        kernels = {path.split("/")[1] for path in taken if path.startswith(f"{region}/")}
        kernels = {name.split("(")[0] for name in kernels - {"(dropped)"}}
        assert kernels == {f"counted_{region}"}, f"{region} has the samples of {kernels}"
    waiting = done.rows("cupti_pcsampling", "long_scoreboard")
    shares = {region: waiting[region]["sum"] / taken[region]["sum"] for region in REGIONS}
    gpu.figure(f"the copy waits for memory in {100 * shares['copy']:.0f} % of its samples")
    assert shares["copy"] > 0.3 > shares["doubles"]
    assert gpu.is_rehearsal or any("counters.cu:" in path for path in taken), "no source line"


@check()
def serialized_samples(gpu):
    done = measure(
        gpu, "cupti_pcsampling", CUPTI_PCSAMPLING_PERIOD=12, CUPTI_PCSAMPLING_SERIALIZED="on"
    )
    assert all(done.rows("cupti_pcsampling", "samples")[region]["sum"] > 0 for region in REGIONS)


@check()
def samples_at_the_default_period(gpu):
    env = {"TIMEMORY_COMPONENTS": "wall_clock,cupti_pcsampling"}
    done = gpu.run(program(gpu), "known_work", env=env)
    skip_if_forbidden(done)
    assert "cannot measure" not in done.stderr, done.stderr
    kept, dropped = (
        sum(done.rows("cupti_pcsampling", value)[region]["sum"] for region in REGIONS)
        for value in ("samples", "dropped")
    )
    assert kept > 0
    gpu.figure(f"{100 * dropped / (kept + dropped):.0f} % are dropped")


def draw(gpu, *options):
    command = [gpu.timemory, "roofline", "-t", "gpu_roofline_dp", "--format", "svg", *options]
    done = gpu.run(*command, "--", program(gpu), "known_work")
    drawn = json.loads((gpu.folder / "roofline.json").read_text())
    return done, drawn, {region["path"][0]: region for region in drawn["regions"]}


def check_places(gpu, regions, tolerance):
    plain = gpu.run(program(gpu), "known_work").printed
    for name, bound in ("doubles", "compute"), ("copy", "memory"):
        region = regions[name]
        gpu.close(region["elapsed"], plain[f"{name}_seconds"], tolerance, f"time of {name}")
        gpu.figure(f"at {100 * region['fraction']:.0f} % of its roof")
        assert region["bound"] == bound
        assert gpu.is_rehearsal or 0.4 < region["fraction"] < 1.15


@check(seconds=90)
def counted_roofline(gpu):
    done, drawn, regions = draw(gpu, "--time", 0.5)
    skip_if_forbidden(done)
    assert drawn["source"] == "counters"
    check_places(gpu, regions, 0.15)


@check(seconds=90)
def declared_roofline(gpu):
    _, drawn, regions = draw(gpu, "--time", 0.5, "--declared")
    assert drawn["timer"] == "cupti_activity"
    check_places(gpu, regions, 0.1)
