import harness
import pytest


@pytest.fixture
def play(program, run, request):
    """play(scenario, *arguments, NAME=value) runs the module's PROGRAM with TIMEMORY_NAME set."""

    def scenario(*arguments, status=0, **settings):
        env = harness.variables(settings)
        return run(program(request.module.PROGRAM), *arguments, env=env, status=status)

    return scenario
