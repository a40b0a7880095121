"""Values and names as users type them."""

import pytest

pytestmark = pytest.mark.single_threaded


def test_defaults_are_those_of_3_3(probe):
    answer = probe()
    assert answer.warnings == []
    on = {name for name, value in answer.values.items() if value is True}
    columns = "COUNT DEPTH METRIC UNITS SUM MEAN MIN MAX VARIANCE STDDEV SELF STATS"
    assert on == {
        "PAPI_THREADING",
        *"ENABLED COLLAPSE_THREADS COLLAPSE_PROCESSES LIVE ADD_SECONDARY".split(),
        *"ALLOW_SIGNAL_HANDLER DART_LABEL".split(),
        *"ENABLE_MALLOCP ENABLE_MPIP ENABLE_OMPT LIBRARY_CTOR STACK_CLEARING".split(),
        *"MPIP_COMM_DATA MPI_THREAD MPI_FINALIZE_COMM_KEYVAL".split(),
        *"ENABLE_NCCLP NCCLP_COMM_DATA NVTX_MARKER_DEVICE_SYNC".split(),
        "CUPTI_PCSAMPLING_REGION_TOTALS",
        *(f"{kind}_OUTPUT" for kind in "AUTO COUT FILE TEXT JSON TREE FLAMEGRAPH".split()),
        *(f"PRINT_{column}" for column in columns.split()),
    }
    expected = {
        "MAX_DEPTH": 65535,
        "THROTTLE_COUNT": 10000,
        "THROTTLE_VALUE": 10000,
        "TIME_FORMAT": "%F_%I.%M_%p",
        "PRECISION": -1,
        "MAX_WIDTH": 120,
    }
    assert expected.items() <= answer.values.items()


GOOD = [
    *(("BANNER", word, True) for word in ["1", "on", "true", "yes", "y", "t", ""]),
    *(("ENABLED", word, False) for word in ["0", "off", "false", "no", "n", "f"]),
    ("MAX_DEPTH", "0", 0),
    ("MAX_DEPTH", "+010", 10),
    ("MAX_DEPTH", "65536", 65535),
    ("MAX_DEPTH", "9" * 400, 65535),
    ("MEMORY_LIMIT", "30000", 30000),
    ("MEMORY_LIMIT", "", 512),
    ("VERBOSE", "-1", -1),
    ("CHECKPOINT_INTERVAL", "0.05", 0.05),
    ("CHECKPOINT_INTERVAL", ".5", 0.5),
    ("CHECKPOINT_INTERVAL", "2.5e-3", 0.0025),
    ("CHECKPOINT_INTERVAL", "1e2", 100),
    ("CLOCK", "monotonic", "monotonic"),
    ("TIMING_UNITS", "ms", "msec"),
    ("TIMING_UNITS", "microseconds", "usec"),
    ("TIMING_UNITS", "hour", "hr"),
    ("MEMORY_UNITS", "b", "byte"),
    ("MEMORY_UNITS", "gibibyte", "gib"),
]


@pytest.mark.parametrize(("name", "text", "value"), GOOD, ids=lambda item: str(item)[:20])
def test_a_good_value_is_silent_in_any_case_and_spacing(probe, name, text, value):
    for typed in (text, f" \t{text.upper()} \r"):
        answer = probe(**{name: typed})
        assert (answer.values[name], answer.warnings) == (value, [])


def test_text_is_trimmed_and_otherwise_kept(probe):
    assert probe(OUTPUT_PATH=" My Results=1\r").values["OUTPUT_PATH"] == "My Results=1"


BAD = [
    ("BANNER", "of", True, 'did you mean "off"'),
    ("BANNER", "flase", True, 'did you mean "false"'),
    ("BANNER", "00", True, 'did you mean "0"'),
    ("BANNER", "disabled", True, "neither on nor off"),
    ("BANNER", "off off", True, "neither on nor off"),
    ("MAX_DEPTH", "10x", 10, "using 10"),
    ("MAX_DEPTH", "2.9", 2, "using 2"),
    ("MAX_DEPTH", "abc", 65535, "from 0 to 65535"),
    ("MAX_DEPTH", "-1", 65535, "from 0 to 65535"),
    ("MAX_DEPTH", "-", 65535, "from 0 to 65535"),
    ("MEMORY_LIMIT", "0", 512, "from 1 to 30000"),
    ("MEMORY_LIMIT", "30001x", 512, "from 1 to 30000"),
    ("MEMORY_LIMIT", str(2**64 + 5), 512, "from 1 to 30000"),
    ("CHECKPOINT_INTERVAL", "0", 60, "above 0"),
    ("CHECKPOINT_INTERVAL", "nan", 60, "above 0"),
    ("CHECKPOINT_INTERVAL", "0e999", 60, "above 0"),
    ("CHECKPOINT_INTERVAL", "1e99999999999", 60, "above 0"),
    ("CHECKPOINT_INTERVAL", "1,5", 1, "using 1.0"),
    ("CHECKPOINT_INTERVAL", "3e", 3, "using 3.0"),
    ("CLOCK", "monotnic", "auto", 'did you mean "monotonic"'),
    ("CLOCK", "tsc", "auto", "auto, counter, monotonic"),
    ("TIMING_UNITS", "milisecond", "", 'did you mean "millisecond"'),
    ("MEMORY_UNITS", "gigs", "", "kb, mb, gb"),
]


@pytest.mark.parametrize(("name", "text", "value", "advice"), BAD)
def test_a_bad_value_gets_one_warning(probe, name, text, value, advice):
    answer = probe(**{name: text})
    assert answer.values[name] == value
    [warning] = answer.warnings
    assert warning.startswith(f'timemory: TIMEMORY_{name}="{text}"')
    assert advice in warning


def test_a_long_value_with_control_bytes_leaves_room_for_the_advice(probe):
    [warning] = probe(PRECISION="\x1b[2J\nx" * 5000).warnings
    assert "\x1b" not in warning
    assert "from -1 to 30" in warning


def test_a_bad_component_switch_warns(probe):
    [warning] = probe(WALL_ENABLED="of", CPU_ENABLED="off").warnings
    assert 'TIMEMORY_WALL_ENABLED="of"' in warning


@pytest.mark.parametrize(
    ("typed", "nearest"),
    [
        ("COMPONENT", "COMPONENTS"),
        ("ENABLE", "ENABLED"),
        ("OUPUT_PATH", "OUTPUT_PATH"),
        ("OUTPUT", "OUTPUT_PATH"),
        ("TIME_UNITS", "TIMING_UNITS"),
        ("MAXDEPTH", "MAX_DEPTH"),
        ("verbose", "VERBOSE"),
        ("PAPI_EVENT", "PAPI_EVENTS"),
    ],
)
def test_a_misspelt_name_gets_the_nearest(probe, typed, nearest):
    assert probe(**{typed: "1"}).warnings == [
        f"timemory: TIMEMORY_{typed} is not a setting; did you mean TIMEMORY_{nearest}?"
    ]


def test_unrelated_and_reserved_names_are_silent(probe):
    names = """ROOT DIR HOME PATH PREFIX VERSION LIB LIBRARY LIBRARIES INCLUDE_DIR MPI OMPT USE_MPI
        PAPI_EVENTS MAX_THREAD_BOOKMARKS NCCL_LIBRARY
        COMPILER_COMPONENTS COMPILER_ENABLED NVML_OUTPUT"""
    assert probe(**dict.fromkeys(names.split(), "x")).warnings == []


@pytest.mark.parametrize("name", ["UPCXX_INIT", "UPCXX_FINALIZE"])
def test_a_missing_feature_warns_only_when_asked_for(probe, name):
    [warning] = probe(**{name: "on"}).warnings
    assert f"TIMEMORY_{name} has no effect" in warning
    assert probe(**{name: "off"}).warnings == probe(**{name: ""}).warnings == []


def test_only_our_and_the_launchers_variables_are_recorded(probe):
    ours = {"TIMEMORY_ROOT": "/opt", "TIMEMORY_DEBUG": " no", "SLURM_JOB_ID": "7"}
    others = {"TOKEN": "x", "TIMEMORYX": "x", "SLURM_JWT": "x", "SLURM_JOB_IDS": "x"}
    assert probe(env={**ours, **others}).variables == ours
