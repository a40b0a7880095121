"""The --timemory-* options for argparse."""

import pytest

pytestmark = pytest.mark.usefixtures("raising")

# Prints the words that are left, and all settings.
PARSERS = """
    import ctypes, sys
    import timemory

    if sys.argv.pop(1) == "library":
        count = ctypes.c_int(len(sys.argv))
        words = (ctypes.c_char_p * (len(sys.argv) + 1))(*map(str.encode, sys.argv))
        library = ctypes.CDLL(timemory._native.__file__)
        assert library.timemory_settings_parse_arguments(ctypes.byref(count), words) == 0
        print([word.decode() for word in words[1 : count.value]])
    else:
        print(timemory.options.parse_known_args()[1])
    timemory.init()
    for name in (*dir(timemory.settings), "tag_category_io", "papi_events"):
        print(name, timemory._native.setting_get(name))
"""


def test_they_agree_with_the_library(python, tmp_path):
    (tmp_path / "a.cfg").write_text("max_width = 77")
    flag_words = "on true yes y t 1 OFF false no n f 0".split()
    columns = "count depth metric units sum mean stats min max variance stddev self".split()
    line = [
        *"--timemory-max-depth 3 --timemory-precision=2 --timemory-timing_units ms".split(),
        *"--timemory-verbose -1 --timemory-flat-profile input.dat --own --help -C a.cfg".split(),
        *"--timemory-cpu-enabled=off --timemory-tag-category-io off --timemory-scientific".split(),
        *("--timemory-papi-events", "PAPI_TOT_INS", "--timemory-args", "width=8 json_indent"),
        *(
            word
            for column, flag in zip(columns, flag_words, strict=True)
            for word in (f"--timemory-print-{column}", flag)
        ),
    ]
    ours, theirs = (
        python(PARSERS, parser, *line, env={"TIMEMORY_PRECISION": 9}).stdout
        for parser in ("argparse", "library")
    )
    assert ours == theirs
    assert ours.startswith("['input.dat', '--own', '--help']\n")
    assert {"precision 2", "max_width 77", "width 8", "print_stats false"} < {*ours.splitlines()}


def test_they_join_the_programs_parser(each_python):
    done = each_python("""
        import argparse, sys
        import timemory
        from raising import refuses
        from timemory import options, settings

        def own():
            parser = argparse.ArgumentParser()
            parser.add_argument("-C", dest="folder")
            return parser

        parser = timemory.add_arguments(own())
        assert "--timemory-" not in parser.format_help()
        assert parser.parse_args(["-C", "x"]).folder == "x"
        given = parser.parse_args(["timemory-config", "--timemory-width", "7"])
        assert options.parse_args(given).timemory_width == settings.width == 7

        parser = own()
        parser.add_subparsers().add_parser("solve")
        timemory.timemory_argparse(parser).parse_args(["timemory-config", "--timemory-debug=off"])

        parser = timemory.add_arguments(own(), subparser=False)
        assert "Show the % SELF column" in parser.format_help()
        given = parser.parse_args(["-C", "x", "--timemory-scientific"])
        assert vars(given) == {"folder": "x", "timemory_scientific": True}

        sys.argv[1:] = ["--timemory-width", "5", "--other", "word"]
        options.add_args_and_parse_known(own())
        assert (settings.width, sys.argv[1:]) == (5, ["--other", "word"])
        sys.argv[1:] = ["timemory-config", "--timemory-width=4"]
        assert options.add_args_and_parse(own()).timemory_width == 4

        refuses(SystemExit, parser.parse_args, ["--timemory-flat-profile", "input.dat"])
        refuses(SystemExit, options.parse_args, ["--timemory-width", "wide"])
        assert (settings.width, settings.flat_profile) == (4, False)
        refuses(TypeError, timemory.add_arguments, "parser")
        refuses(TypeError, options.parse_args, [3])
        refuses(TypeError, options.parse_known_args, "--timemory-debug")
    """)
    assert "write --timemory-flat-profile=on" in done.stderr
    assert "width cannot be 'wide'" in done.stderr


def test_parsing_does_not_start_the_recorder_before_its_clock_is_chosen(python):
    done = python(
        """
        import sys, timemory
        timemory.options.parse_args(["--timemory-clock", "monotonic"])
        print("parsed", file=sys.stderr, flush=True)
        timemory.init()
        """,
        env={"TIMEMORY_BANNER": "on"},
    )
    assert done.stderr.index("parsed") < done.stderr.index("started")
