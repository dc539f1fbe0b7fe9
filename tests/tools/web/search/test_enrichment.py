import threading

import pytest

from tests.support.providers import mocks  # noqa: F401
from tests.support.searxng import result, searxng, urls
from tests.support.site import Site
from tools.web.search import enrichment, handler

FILLER = "<p>" + "The weather was mild and nothing of note took place that year. " * 12 + "</p>"
FACT = "Barn owls hunt voles by sound alone."


def described(text, date="2020-03-04"):
    return (
        f'<html><head><title>Owls</title><meta name="description" content="{text}">'
        f'<meta property="article:published_time" content="{date}"></head><body>{FILLER}</body></html>'
    )


@pytest.fixture
def pages(mocks, monkeypatch):  # noqa: F811
    for module in (enrichment, handler):
        monkeypatch.setattr(module, "ENRICH_SECONDS", 40)
    with Site() as running:
        yield running


@pytest.fixture
def serving(connect, site, pages):
    return lambda results: connect(*searxng(site, results), "--allow-host", pages.host)


async def test_blanks_get_the_description_or_the_best_passage_at_once(serving, pages):
    together = threading.Barrier(2, timeout=30)
    bodies = {"/a": described("All about owls."), "/b": f"<html><body>{FILLER * 3}<p>{FACT}</p>{FILLER}"}
    for path in bodies:
        pages.route(path, lambda request, response: (together.wait(), response.reply(bodies[request.path])))
    async with serving([result(pages.url + path, content=" ") for path in bodies]) as assistant:
        first, second = (await assistant.call("web_search", query="owls hunt")).records
    assert (first.body, first.attributes["date"]) == ("All about owls.", "2020-03-04")
    assert FACT in second.body


async def test_only_shown_blanks_are_fetched_and_only_once(serving, pages):
    addresses = [pages.page(f"/{number}", described("Found")) for number in range(4)]
    results = [result(addresses[0]), *(result(address, content="") for address in addresses[1:])]
    async with serving(results) as assistant:
        for _ in range(2):
            await assistant.call("web_search", query="owls", max_results=2)
        assert [request.path for request in pages.requests] == ["/1"]
        assert (await assistant.call("web_search", query="owls", offset=3)).body == "Found"


async def test_a_failure_leaves_the_result_and_the_guard_holds(serving, pages, site, monkeypatch):
    monkeypatch.setattr(handler, "ENRICH_SECONDS", 0.3)
    stalled = pages.route("/stall", lambda *_: pages.closing.wait())
    addresses = [stalled, f"{pages.url}/missing", site.page("/private", described("Private"))]
    async with serving([result(address, content="") for address in addresses]) as assistant:
        reply = await assistant.call("web_search", query="owls")
    assert urls(reply) == addresses and [request.path for request in site.requests] == ["/search"]


async def test_a_date_outside_the_window_makes_room_for_the_next(serving, pages):
    results = [result(pages.page("/old", described("Old")), content=""), result(f"{pages.url}/new")]
    async with serving(results) as assistant:
        reply = await assistant.call("web_search", query="owls", when="week", max_results=1)
    assert (urls(reply), reply.next_offset) == ([f"{pages.url}/new"], None)


async def test_a_post_longer_than_a_reply_gives_its_best_passage_and_says_so(connect, mocks):  # noqa: F811
    body = f"{FILLER * 20}<p>{FACT}</p>{FILLER * 20}"
    mocks.answer("stackexchange", {"items": [{"title": "Owls", "link": "https://a.example/", "body": body}]})
    async with connect(*mocks.flags("stackexchange")) as assistant:
        reply = await assistant.call("web_search", query="owls hunt")
    assert FACT in reply.body and "fetch the url" in reply.records[0].headers["excerpt"]


async def test_a_post_that_fits_a_reply_is_whole(connect, mocks):  # noqa: F811
    body = "Owls hunt at night. " * 350 + FACT
    mocks.answer("stackexchange", {"items": [{"title": "Owls", "link": "https://a.example/", "body": body}]})
    async with connect(*mocks.flags("stackexchange")) as assistant:
        assert (await assistant.call("web_search", query="owls hunt")).body == body


async def test_what_fits_is_measured_in_bytes(serving):
    async with serving(
        [result("https://a.example/", content="梟は夜に狩る。" * 500 + f"\n\n{FACT}")]
    ) as assistant:
        reply = await assistant.call("web_search", query="owls hunt")
    assert FACT in reply.body and "excerpt" in reply.records[0].headers
