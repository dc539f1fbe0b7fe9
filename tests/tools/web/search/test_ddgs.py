import time

import pytest

from tests.support.providers import duckduckgo_page
from tests.support.searxng import urls
from tools.web.search import fan_out
from tools.web.search.providers import ddgs

TAVILY = {"results": [{"url": "https://t.example/", "title": "Title", "content": "Summary"}]}


@pytest.fixture
def one_engine(monkeypatch):
    monkeypatch.setattr(ddgs, "ENGINES", ("duckduckgo",))


async def test_links_are_unwrapped_intact_and_advertisements_dropped(connect, mocks):
    address = "https://a.example/wiki/C%23?x=1%262&y=3"
    mocks.answer("ddgs", duckduckgo_page("https://duckduckgo.com/y.js?ad=1", address))
    async with connect(*mocks.flags("ddgs")) as assistant:
        reply = await assistant.call("web_search", query="!g sharp", when="month", site="a.example")
    (sent,) = mocks.sent("ddgs")
    assert (urls(reply), sent["q"], sent["df"]) == ([address], '"!g" sharp site:a.example', "m")


@pytest.mark.parametrize(
    ("status", "body", "code"),
    [
        (202, "", "blocked"),
        (429, "", "rate_limited"),
        (200, "", "blocked"),
        (200, '<form id="challenge-form"></form>', "blocked"),
        (200, '<div class="result result--no-result">No results.</div>', None),
    ],
)
async def test_blocked_is_told_from_empty(connect, mocks, one_engine, status, body, code):
    mocks.answer("ddgs", body, status=status)
    async with connect(*mocks.flags("ddgs")) as assistant:
        reply = await assistant.call("web_search", query="owls")
    assert (reply.error, "<no_results/>" in reply.text) == (code, code is None)


async def test_the_next_engine_answers_for_one_that_is_left_to_rest(connect, mocks):
    mocks.answer("ddgs", "", status=429, headers={"Retry-After": 120})
    second = '<div data-type="web"><a href="https://a.example/"><div class="title">Title</div></a>'
    mocks.answer(
        "ddgs", f'{second}<div class="snippet"><div class="content">Summary</div></div></div>', "/search"
    )
    async with connect(*mocks.flags("ddgs")) as assistant:
        replies = [await assistant.call("web_search", query=query) for query in ("owls", "bats")]
    assert (urls(*replies), len(mocks.sent("ddgs"))) == (["https://a.example/"] * 2, 1)


async def test_a_query_too_long_is_shortened_with_a_note(connect, mocks):
    mocks.answer("ddgs", duckduckgo_page("https://a.example/"))
    async with connect(*mocks.flags("ddgs")) as assistant:
        reply = await assistant.call("web_search", query="owls " * 300, site="a.example")
    sent = mocks.sent("ddgs")[0]["q"]
    assert len(sent) < 500 and sent.endswith("owls site:a.example") and "only the first" in reply.notes[0]


async def test_keyless_tavily_is_asked_only_when_ddgs_fails(connect, mocks, one_engine):
    mocks.answer("tavily", TAVILY)
    mocks.answer("ddgs", duckduckgo_page("https://a.example/"))
    async with connect(*mocks.flags("ddgs", "tavily")) as assistant:
        assert urls(await assistant.call("web_search", query="owls")) == ["https://a.example/"]
        assert mocks.asked() == {"ddgs"}
        mocks.answer("ddgs", "", status=202)
        reply = await assistant.call("web_search", query="bats")
        await assistant.call("web_search", query="bats")
    (request,) = mocks.requests("tavily")
    assert urls(reply) == ["https://t.example/"] and "blocked (HTTP 202)" in reply.notes[0]
    assert (request.headers["X-Tavily-Access-Mode"], request.headers["Authorization"]) == ("keyless", None)


async def test_keyless_tavily_overtakes_a_stalled_ddgs(connect, mocks, one_engine, monkeypatch):
    monkeypatch.setattr(fan_out, "FALLBACK_SECONDS", 0.1)
    mocks.stall("ddgs")
    mocks.answer("tavily", TAVILY)
    async with connect(*mocks.flags("ddgs", "tavily")) as assistant:
        assert urls(await assistant.call("web_search", query="owls")) == ["https://t.example/"]


async def test_tavily_with_a_key_is_asked_beside_ddgs(connect, mocks):
    mocks.answer("tavily", TAVILY)
    mocks.answer("ddgs", duckduckgo_page("https://a.example/"))
    async with connect(*mocks.flags("ddgs", "tavily"), "--tavily-api-key", "key") as assistant:
        assert urls(await assistant.call("web_search", query="owls")) == [
            "https://a.example/",
            "https://t.example/",
        ]


async def test_news_comes_with_its_date_and_falls_back_as_news(connect, mocks):
    story = {
        "url": "https://n.example/a%23",
        "title": "Vote",
        "excerpt": "<b>Passed</b>",
        "date": int(time.time()),
    }
    mocks.answer("news", {"results": [story]})
    mocks.answer("ddgs", '<div class="no-results"></div>')
    mocks.answer("tavily", TAVILY)
    async with connect(*mocks.flags("ddgs", "news", "tavily")) as assistant:
        reply = await assistant.call("web_search", query="vote", when="day")
        mocks.answer("news", "", status=403)
        await assistant.call("web_search", query="strike")
    assert (urls(reply), reply.body) == ([story["url"]], "Passed") and "date" in reply.records[0].attributes
    assert [sent["topic"] for sent in mocks.sent("tavily")] == ["news"]
