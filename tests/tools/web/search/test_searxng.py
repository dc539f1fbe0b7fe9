import pytest

from tests.support.searxng import result, searxng


@pytest.mark.parametrize(
    ("status", "body", "code", "words"),
    [
        (403, "", "json_disabled", "search.formats"),
        (429, "", "rate_limited", "429"),
        (404, "", "search_failed", "--searxng-url"),
        (200, "<html>Welcome</html>", "bad_response", "--searxng-url"),
        (200, '{"results": [], "unresponsive_engines": [["brave", "CAPTCHA"]]}', "search_failed", "CAPTCHA"),
    ],
)
async def test_a_failure_is_named_and_not_remembered(connect, site, status, body, code, words):
    site.page("/search", body, status=status)
    async with connect("--searxng-url", site.url) as assistant:
        failed = await assistant.call("web_search", query="owls")
        searxng(site, [])
        empty = await assistant.call("web_search", query="owls")
    assert failed.error == code and words in failed.text
    assert empty.text.startswith("<no_results/>") and not empty.is_error


@pytest.mark.parametrize("spelling", ["http://{}/", "http://{}/search", "{}"])
async def test_the_address_as_people_write_it(connect, site, spelling):
    searxng(site, [result("https://a.example/")])
    async with connect("--searxng-url", spelling.format(site.host)) as assistant:
        assert (await assistant.call("web_search", query="owls")).body == "Summary"


async def test_words_are_not_sent_as_commands(connect, site):
    async with connect(*searxng(site, [])) as assistant:
        await assistant.call("web_search", query="css !important :is a&b=c!")
    assert site.requests[0].query == {"q": 'css "!important" ":is" a&b=c!', "format": "json"}


async def test_naming_it_without_an_address_names_the_setting(connect):
    async with connect() as assistant:
        reply = await assistant.call("web_search", query="owls")
    assert reply.error == "not_configured" and "--searxng-url" in reply.text
