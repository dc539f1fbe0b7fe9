from hypothesis import given
from hypothesis import strategies as st

from tools.web.browser.page_text import inert
from tools.web.browser.snapshot import ViewLine
from tools.web.browser.view import changes

pages = st.lists(
    st.sampled_from(["Total", "Paid", "Due", "A longer line that explains itself"]).map(ViewLine)
)


@given(pages, pages)
def test_no_change_goes_unreported(before, after):
    changed = changes(before, after)
    assert bool(changed.lines or changed.gone) == (before != after)
    assert set(after) - set(before) <= set(changed.lines)


@given(st.text("[e1 \0\u2060]"))
def test_no_text_reads_as_a_ref(text):
    assert "[e1" not in inert(text)
