import pytest


@pytest.fixture
def record(program, run):
    """Like the `run` fixture, for a scenario of programs/profiles.c."""

    def scenario(*arguments, **options):
        return run(program("profiles.c"), *arguments, **options)

    return scenario
