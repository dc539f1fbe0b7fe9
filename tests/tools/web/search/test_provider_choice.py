import pytest

from tests.support.providers import PATHS
from tools.web.search.topic_router import Router

SPECIALISTS = ("news", "wikipedia", "stackexchange", "github", "hackernews", "arxiv", "crossref")


@pytest.fixture
def asked(mocks, site):
    """Every mock refuses the query, which costs it no rest: only who was asked matters."""

    async def providers_asked(assistant, query, **arguments):
        for name in PATHS:
            mocks.answer(name, "", status=400)
        site.requests.clear()
        await assistant.call("web_search", query=query, **arguments)
        return mocks.asked()

    return providers_asked


async def test_a_query_goes_to_the_web_and_the_specialists_that_fit(connect, mocks, asked, model_dir):
    async with connect(*mocks.flags("searxng", *SPECIALISTS), "--model-dir", model_dir) as assistant:
        for query, specialist in {
            "reverse a list in python": "stackexchange",
            "who was Genghis Khan": "wikipedia",
            "efficient attention for long context language models": "arxiv",
            "clinical trial of aspirin for stroke prevention": "crossref",
            "self-hosted open source password manager": "github",
            "president announces new sanctions": "news",
        }.items():
            providers = await asked(assistant, query)
            assert {"searxng", specialist} <= providers and len(providers) <= 4
        assert await asked(assistant, "cheap hotels near the beach") == {"searxng"}


@pytest.mark.parametrize(
    ("query", "arguments", "specialists"),
    [
        ("owls", {}, {"wikipedia"}),
        ("owls", {"when": "day"}, {"wikipedia", "news"}),
        ("owls on Hacker News", {}, {"wikipedia", "hackernews"}),
        ("owls", {"site": "arxiv.org"}, {"arxiv"}),
        ("owls site:superuser.com", {}, {"stackexchange"}),
        ("owls", {"site": "notgithub.com"}, set()),
    ],
)
async def test_the_plain_default_without_the_model(connect, mocks, asked, query, arguments, specialists):
    async with connect(*mocks.flags("searxng", *SPECIALISTS)) as assistant:
        assert await asked(assistant, query, **arguments) == {"searxng", *specialists}


async def test_a_fault_in_the_router_leaves_the_default(connect, mocks, asked, model_dir, monkeypatch):
    monkeypatch.setattr(Router, "__init__", lambda *_: 1 / 0)
    async with connect(*mocks.flags("searxng", *SPECIALISTS), "--model-dir", model_dir) as assistant:
        assert await asked(assistant, "owls") == {"searxng", "wikipedia"}


@pytest.mark.parametrize("named", [("arxiv",), ("searxng", "arxiv"), ("github", "crossref", "hackernews")])
async def test_a_few_named_providers_are_all_asked(connect, mocks, asked, named):
    async with connect(*mocks.flags(*named)) as assistant:
        assert await asked(assistant, "cheap hotels near the beach") == set(named)


async def test_without_the_general_web_some_specialists_are_always_asked(connect, mocks, asked):
    async with connect(*mocks.flags(*SPECIALISTS)) as assistant:
        assert len(await asked(assistant, "cheap hotels near the beach")) == 3
