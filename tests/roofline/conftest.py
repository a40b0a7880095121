import harness
import pytest
from report.views import words
from roofline.scripts import EXACT, MACHINE, WORK, Drawn, write_roofs


@pytest.fixture
def actor(compiled):
    return compiled(WORK, (), (*harness.LINK_SHARED, "-lm"))


@pytest.fixture
def act(actor, run):
    """act(script...) runs it without the command."""

    def run_script(*script, env=None, **options):
        return run(actor, *words(list(script)), env={**EXACT, **(env or {})}, **options)

    return run_script


@pytest.fixture
def roofline(tmp_path):
    """roofline(argument...) runs the command, with MACHINE's roofs and only an SVG by default."""
    write_roofs(tmp_path / "ert.json", MACHINE)

    def call(*arguments, roofs="ert.json", form="svg", status=0, env=None):
        options = [*(["--roofs", roofs] if roofs else []), *(["--format", form] if form else [])]
        settings = {**EXACT, "COLUMNS": 130, **(env or {})}
        done = harness.timemory(
            "roofline", *options, *map(word, arguments), cwd=tmp_path, env=settings
        )
        assert done.returncode == status, done.stderr.decode()
        return Drawn(done, tmp_path)

    def word(argument):
        return argument if isinstance(argument, bytes) else str(argument)

    return call


@pytest.fixture
def draw(roofline, actor):
    """draw(script..., options=[...]) runs it under the command, with declared work."""

    def draw_script(*script, options=(), **keywords):
        return roofline("--declared", *options, "--", actor, *words(list(script)), **keywords)

    return draw_script
