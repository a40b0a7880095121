"""timemory.settings."""

import re

import harness
import pytest

pytestmark = pytest.mark.usefixtures("raising")


def test_every_setting_is_an_attribute_of_its_type(each_python):
    done = each_python("""
        from pathlib import Path
        from timemory import component, settings

        for name in dir(settings):
            print(name, type(getattr(settings, name)).__name__)
        settings.max_depth = 10**30
        settings.flat_profile = True
        settings.mpi_timeout = 2
        settings.timing_units = "ms"
        settings.output_prefix = Path("caf\\udce9")
        settings.components = [component.wall_clock, "peak_rss"]
        settings.budget = 2.5
        assert (settings.max_depth, settings.flat_profile) == (65535, True)
        assert (settings.mpi_timeout, settings.timing_units) == (2.0, "msec")
        assert (settings.output_prefix, settings.budget) == ("caf\\udce9", "2.5")
        assert settings.components == "wall_clock,peak_rss"
    """)
    types = dict(line.split() for line in done.stdout.splitlines())
    table = (harness.REPOSITORY / "src/settings/table.def").read_text()
    python_types = {"FLAG": "bool", "INTEGER": "int", "CAPPED": "int", "POSITIVE": "float"}
    rows = re.findall(r"^TIM_SETTING\((\w+), (\w+)", table, re.M)
    assert len(rows) > 100
    for name, kind in rows:
        assert types[name.lower()] == python_types.get(kind, "str")
    assert types["wall_enabled"] == "bool"
    assert done.stderr == ""


def test_an_assignment_holds_until_the_environment_is_read(python):
    python(
        """
        import os
        import timemory
        from timemory import _native, settings

        assert settings.precision == 6
        settings.precision = 3
        settings.width = 9
        _native.setting_override("max_width", "50")
        timemory.component.WallClock().start()
        assert settings.precision == 3
        timemory.init()
        assert (settings.precision, settings.width, settings.max_width) == (6, 9, 50)

        settings.precision = 2
        timemory.init()
        assert settings.precision == 2
        os.environ["TIMEMORY_WIDTH"] = "11"
        settings.suppress_parsing = True
        settings.parse()
        assert (settings.precision, settings.width) == (2, 9)
        settings.suppress_parsing = False
        settings.parse()
        assert (settings.precision, settings.width, settings.max_width) == (6, 11, 50)
        """,
        env={"TIMEMORY_PRECISION": 6, "TIMEMORY_MAX_WIDTH": 70},
    )


def test_switches_take_effect_at_once(python):
    done = python("""
        import timemory
        from timemory import settings

        def laps(label):
            with timemory.component.WallClock(label), timemory.component.PeakRss(label):
                pass

        settings.wall_enabled = False
        laps("without the clock")
        settings.wall_enabled = True
        settings.tag_category_memory = False
        laps("without memory")
        settings.enabled = False
        assert not timemory.enabled()
        laps("without any")
        settings.enabled = True
    """)
    assert done.counts() == {"without memory": 1}
    assert done.counts("peak_rss") == {"without the clock": 1}


def test_old_names_pass_and_wrong_ones_do_not(each_python):
    done = each_python(r"""
        from raising import refuses
        from timemory import _native, settings

        assert not settings.instruction_roofline
        settings.instruction_roofline = True
        settings.ert_num_threads = 4
        assert (settings.instruction_roofline, settings.ert_num_threads) == (True, 4)

        for name in ("precison", "wall_clock_enabled", "PRECISION", "tag_", "a\0", "\ud800"):
            refuses(AttributeError, getattr, settings, name)
            refuses(AttributeError, setattr, settings, name, 1)
        for name, value in (
            ("precision", "3"), ("precision", 3.0), ("precision", None), ("enabled", "off"),
            ("mpi_timeout", "1"), ("output_path", 3), ("components", 3), ("clock", 1),
        ):
            refuses(TypeError, setattr, settings, name, value)
        print("quiet until here", file=__import__("sys").stderr)
        settings.precision = 3
        for name, value in (
            ("precision", 31), ("precision", -(10**400)), ("mpi_timeout", float("nan")),
            ("mpi_timeout", -1.0), ("timing_units", "weeks"), ("budget", 101),
            ("output_path", "a\0b"), ("output_path", "\ud800"),
        ):
            refuses(ValueError, setattr, settings, name, value)
        assert (settings.precision, settings.output_path) == (3, "out")

        assert _native.setting_get("nothing") is None
        refuses(ValueError, _native.setting_override, "nothing", "1")
        refuses(TypeError, _native.setting_get, 3)
        refuses(TypeError, settings.read, 3)
        refuses(TypeError, settings.dump, 3)
        refuses(ValueError, settings.read, "a\0")
        refuses(FileNotFoundError, settings.read, "absent.cfg")
        with open("bad.cfg", "w") as file:
            file.write("precison = 3")
        refuses(ValueError, settings.read, "bad.cfg")
        settings.output_prefix = "'\""
        refuses(ValueError, settings.dump, "quotes.cfg")
    """)
    assert done.stderr.startswith("quiet until here")


@pytest.mark.parametrize("file", ["saved.cfg", "saved.json", "saved.xml"])
def test_what_is_dumped_is_read_back(python, file):
    chosen = {
        "precision": 4,
        "scientific": True,
        "mpi_timeout": 0.25,
        "output_prefix": 'a "b" <é> #',
        "cpu_enabled": False,
    }
    python(f"""
        from timemory import settings
        for name, value in {chosen}.items():
            setattr(settings, name, value)
        settings.dump({file!r})
    """)
    done = python(f"""
        from timemory import settings
        settings.read({file!r})
        print({{name: getattr(settings, name) for name in {list(chosen)}}})
    """)
    assert (done.stdout, done.stderr) == (f"{chosen}\n", "")
