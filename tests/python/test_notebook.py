"""A Profile as a notebook shows it, and %%timemory."""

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
