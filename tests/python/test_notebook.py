"""A Profile as a notebook shows it, and %%timemory."""

import textwrap

import pytest
from playwright.sync_api import expect
from python.package import MARKUP, in_this_process
from report.test_html import browser  # noqa: F401
from report.views import NESTED, SECOND, lap

pytestmark = in_this_process


def test_the_display_is_a_working_page_of_its_own(timemory, act, browser):  # noqa: F811
    breaking_out = "\"></iframe><script>document.title='owned'</script>"
    first = timemory.load(act([lap(label, SECOND) for label in [breaking_out, *MARKUP]]).output)
    second = timemory.load(act(NESTED).output, by="thread", flat=True)
    page, complaints = browser.new_page(), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(error.stack))
    page.set_content(f"<title>notebook</title>{first._repr_html_()}{second._repr_html_()}")
    one, other = page.main_frame.child_frames
    for label in breaking_out, "<img src=x>&amp;":
        expect(one.get_by_role("row").filter(has_text=label)).to_have_count(1)
    expect(other.get_by_role("row").filter(has_text="main")).to_have_count(1)
    other.get_by_role("searchbox").fill("step")
    expect(other.get_by_role("row").filter(has=other.get_by_text("io", exact=True))).to_have_count(
        0
    )
    with pytest.raises(Exception, match="SecurityError|cross-origin"):
        one.evaluate("parent.document.title")
    assert (page.title(), complaints) == ("notebook", [])
    page.close()


SHELL = """
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

shell = InteractiveShell.instance()
shell.display_formatter.active_types = ["text/plain", "text/html"]
names = shell.user_ns

def cell(text):
    with capture_output() as captured:
        result = shell.run_cell(text, store_history=True)
    result.shown = [output.data for output in captured.outputs if "text/html" in output.data]
    result.printed = captured.stdout + captured.stderr
    return result

def counts(profile, component="wall_clock"):
    rows = [row for row in profile.rows if row["component"] == component]
    return {"/".join(row["path"][1:]): row["count"] for row in rows}

cell("%load_ext timemory").raise_error()
cell("def step(n):\\n    return n + 1").raise_error()
"""


@pytest.fixture
def notebook(python, tmp_path):
    """notebook(source) runs it beside a real shell, with the names above."""
    settings = {"IPYTHONDIR": tmp_path / "ipython"}
    return lambda source, **env: python(SHELL + textwrap.dedent(source), env=settings | env)


@pytest.mark.parametrize("live", ["on", "off"])
def test_each_cell_has_a_profile_of_its_own(notebook, live):
    source = r"""
        cell("import timemory\nwith timemory.marker(key='earlier'): pass").raise_error()
        for calls in 3, 2:
            text = f"%%timemory -o p\nfor n in range({calls}): total = step(n)\ntotal * 10"
            result = cell(text)
            assert (result.result, names["total"]) == (calls * 10, calls), result
            assert counts(names["p"]) == {"": 1, "<module>": 1, "<module>/step": calls}
            (shown,) = result.shown
            assert shown["text/html"].startswith("<iframe") and "step" in shown["text/plain"]
            assert "earlier" not in shown["text/plain"] and "!" not in shown["text/plain"]
            assert names["p"].complete and "_timemory_cell_value" not in names

        result = cell("%%timemory -q -o p --lines -c trip_count,peak_rss\nx = 1\ny = step(x)")
        assert (result.result, result.shown) == (None, []), result
        assert list(counts(names["p"], "peak_rss")) == [
            "", "x = 1 [<module>]", "y = step(x) [<module>]",
            "y = step(x) [<module>]/return n + 1 [step]",
        ], str(names["p"])
        assert not counts(names["p"]) and counts(names["p"], "trip_count")
    """
    assert notebook(source, TIMEMORY_LIVE=live).counts()["earlier"] == 1


def test_errors_threads_and_other_magics(notebook):
    result = notebook(r"""
        result = cell("%%timemory -o p\nstep(1)\nstep(None)")
        assert isinstance(result.error_in_exec, TypeError) and len(result.shown) == 1
        assert counts(names["p"])["<module>/step"] == 2 and "step(None)" in result.printed
        cell("def forever(): forever()")
        assert isinstance(cell("%%timemory -q\nforever()").error_in_exec, RecursionError)
        assert isinstance(cell("%%timemory\n1 +").error_in_exec, SyntaxError)

        cell("from threading import Thread\nworker = Thread(target=step, args=[1])")
        cell("%%timemory -qo p\nplace = %pwd\nworker.start(); worker.join()").raise_error()
        assert names["place"] and any(path.endswith("/step") for path in counts(names["p"]))

        cell('''if True:
            from queue import SimpleQueue
            asked, answered = SimpleQueue(), SimpleQueue()
            def serve():
                while True: answered.put(step(asked.get()))
            server = Thread(target=serve, daemon=True)
            server.pydev_do_not_trace = True
            server.start()
        ''').raise_error()
        cell("%%timemory -qo p\nasked.put(1); answered.get()").raise_error()
        assert list(counts(names["p"])) == ["", "<module>"], str(names["p"])

        for line, message in [
            ("-c wallclock_", "no component"), ("-o 1x", "cannot be a variable"),
            ("--fast", "unrecognized"), ("-o 'p", "quotation"),
        ]:
            assert message in cell(f"%%timemory {line}\nran = True").printed, line
        cell("import timemory; timemory.settings.file_output = False")
        assert "FILE_OUTPUT" in cell("%%timemory\nran = True").printed
        cell("timemory.settings.file_output = True; timemory.disable()")
        assert "disabled" in cell("%%timemory\nran = True").printed
        assert "ran" not in names
        print("done")
    """)
    assert result.stdout == "done\n"
