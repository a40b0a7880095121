import pytest
from report.views import words


@pytest.fixture
def act(program, run):
    """act(parts of a script, SETTING=value), with the settings' names lacking TIMEMORY_."""

    def run_script(*script, env=None, **settings):
        named = {f"TIMEMORY_{name}": value for name, value in settings.items()}
        variables = {"TIMEMORY_CLOCK": "monotonic", **named, **(env or {})}
        return run(program("script.c"), *words(list(script)), env=variables)

    return run_script
