"""Which settings give each user bundle its members."""

import pytest

# A different component for each variable.
LISTS = {
    "TIMEMORY_KOKKOS_COMPONENTS": "cpu_clock",
    "TIMEMORY_KOKKOSP_COMPONENTS": "user_clock",
    "KOKKOS_TIMEMORY_COMPONENTS": "system_clock",
    "TIMEMORY_NCCLP_COMPONENTS": "peak_rss",
    "TIMEMORY_MPIP_COMPONENTS": "trip_count",
    "TIMEMORY_OMPT_COMPONENTS": "num_io_in",
    "TIMEMORY_TRACE_COMPONENTS": "num_io_out",
    "TIMEMORY_PROFILER_COMPONENTS": "monotonic_clock",
    "TIMEMORY_COMPONENTS": "thread_cpu_clock",
    "TIMEMORY_GLOBAL_COMPONENTS": "cpu_util",
}
KOKKOS, KOKKOSP, KOKKOS_OWN, NCCLP, MPIP, OMPT, TRACE, PROFILER, PLAIN, GLOBAL = LISTS
CHAINS = {
    "user_global_bundle": [GLOBAL],
    "user_tuple_bundle": [GLOBAL],
    "user_trace_bundle": [TRACE, PLAIN, GLOBAL],
    "user_profiler_bundle": [PROFILER, PLAIN, GLOBAL],
    "user_mpip_bundle": [MPIP, TRACE, PROFILER, PLAIN, GLOBAL],
    "user_ompt_bundle": [OMPT, TRACE, PROFILER, PLAIN, GLOBAL],
    "user_ncclp_bundle": [NCCLP, MPIP, TRACE, PROFILER, PLAIN, GLOBAL],
    "user_kokkosp_bundle": [KOKKOS, KOKKOSP, KOKKOS_OWN, TRACE, PROFILER, PLAIN, GLOBAL],
}


@pytest.fixture
def members(program, run):
    def of(bundle, settings):
        quiet = {"TIMEMORY_AUTO_OUTPUT": "off", **settings}
        done = run(program("user_bundles.c"), "members", bundle, env=quiet)
        assert done.stderr == ""
        return set(done.stdout.split())

    return of


@pytest.mark.parametrize(("bundle", "chain"), CHAINS.items())
def test_chain(members, bundle, chain):
    for skipped in range(len(chain) + 1):
        settings = {**LISTS, **dict.fromkeys(chain[:skipped], "")}
        assert members(bundle, settings) == {LISTS[name] for name in chain[skipped : skipped + 1]}
    falling = {name: f"{listed},fallthrough" for name, listed in LISTS.items()}
    assert members(bundle, falling) == {LISTS[name] for name in chain}
    middle = len(chain) // 2
    ended = members(bundle, {**falling, chain[middle]: "NONE"})
    assert ended == {LISTS[name] for name in chain[:middle]}


@pytest.mark.parametrize("listed", ["fallthrough peak_rss", "peak_rss;FALLTHROUGH;"])
def test_fallthrough_works_anywhere(members, listed):
    assert members("trace_bundle", {TRACE: listed, GLOBAL: "cpu_util"}) == {"peak_rss", "cpu_util"}


def test_bundles_may_name_each_other(members):
    settings = {TRACE: "peak_rss,user_global_bundle", GLOBAL: "cpu_util,user_trace_bundle"}
    assert members("user_trace_bundle", settings) == {"peak_rss", "cpu_util"}


def test_a_bundle_that_is_switched_off_is_empty(members):
    assert members("user_ompt_bundle", {**LISTS, "TIMEMORY_TAG_TPLS_OPENMP": "off"}) == set()


def test_configuring(program, run):
    done = run(program("user_bundles.c"), "configured", env={TRACE: "wall_clock"})
    assert [set(line.split()) for line in done.stdout.splitlines()] == [
        {"wall_clock", "cpu_clock", "peak_rss", "trip_count"},
        {"wall_clock"},
    ]
    assert (done.counts()["before/region"], done.counts("peak_rss")["before/region"]) == (2, 1)
    assert not list(done.output.glob("*bundle*"))
    assert done.stderr.count("is not a user bundle") == 2
