import re
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from indexing.document import Document
from tests.support.replies import Reply
from tools.replies.escaping import unescape_tags
from tools.replies.paging import document_part
from tools.replies.render import render
from tools.results import Failure, Listing, NoResults, Record

PIECES = [
    "<",
    "/",
    " ",
    "\n",
    "\r",
    "result",
    "ReSuLt",
    ">",
    "</result>",
    '<result index="9">',
    "<no_results/>",
]
PIECES += [
    "\nMore: offset=1",
    "\nurl: x\n",
    "é",
    "😀",
    "\u200b",
    "\u2028",
    "word " * 40,
    "界" * 300,
    "<" * 200,
]
hostile = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
broken = hostile | hostile.map(lambda text: f"{text}\ud800")
budgets = st.integers(1000, 3000)
notes = st.lists(broken, max_size=5)
records = st.builds(Record, broken, st.dictionaries(st.sampled_from(["title", "url", "path"]), broken))
results = (
    st.builds(Listing, st.lists(records, min_size=1, max_size=4), notes=notes)
    | st.builds(NoResults, broken, notes)
    | st.builds(Failure, st.just("code"), broken, broken, st.none() | records, notes)
)


def tags(text):
    return re.findall(r"<\s*/?\s*result\b", text, re.I)


@given(results, budgets, notes)
def test_no_reply_passes_the_budget_or_holds_a_forged_record(result, budget, more_notes):
    reply = Reply(render(result, budget, more_notes).text)
    assert len(reply.text.encode()) <= budget
    assert tags(reply.text) == ["<result", "</result"] * len(reply.records)
    assert all(record.headers.keys() <= {"title", "url", "path"} for record in reply.records)


@given(st.lists(records, min_size=1, max_size=8), budgets)
def test_following_a_list_shows_each_record_once(listed, budget):
    offset, shown = 0, []
    while offset is not None:
        reply = Reply(render(Listing(listed[offset:], offset), budget).text)
        shown += [int(record.attributes["index"]) for record in reply.records]
        offset = reply.next_offset
    assert shown == list(range(1, len(listed) + 1))


@given(hostile, broken, notes, budgets)
def test_parts_join_exactly(text, title, lost, budget):
    document = Document(text, "text", title, notes=tuple(lost))
    call = SimpleNamespace(window=2 * budget)
    offset, bodies = 0, []
    while offset is not None:
        reply = Reply(render(document_part(document, offset, {"path": title}, call), budget).text)
        assert len(reply.text.encode()) <= budget
        assert tags(reply.text) == ["<result", "</result"]
        assert reply.records[0].attributes["offset"] == str(offset)
        assert reply.next_offset is None or reply.next_offset > offset
        bodies.append(reply.body)
        offset = reply.next_offset
    joined = "".join(bodies)
    assert not tags(joined)
    assert joined.replace("&lt;", "<") == text


async def test_only_what_reads_as_our_tag_is_escaped_and_a_note_says_so(connect, root):
    text = "a < b && <results> <b>x</b> </ RESULT >"
    (root / "a.txt").write_text(text)
    async with connect() as assistant:
        reply = await assistant.call("read", path="a.txt")
    assert reply.body == "a < b && <results> <b>x</b> &lt;/ RESULT >"
    assert unescape_tags(reply.body) == text
    assert "&lt;" in reply.notes[0]
