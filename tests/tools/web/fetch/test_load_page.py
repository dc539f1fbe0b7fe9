"""Pages that need scripts, in real Chromium, and pages that stand in for others."""

import anyio
import pytest

from tests.support.site import Site

PROSE = "The ferry leaves the north pier at dawn, calls at both islands, and is back before the tide turns. "
LOGIN = "<title>Sign in</title><form><label>Name <input name=user></label><input type=password></form>"
SHELL = '<div id="root"></div><script src="/app.js"></script>'


@pytest.fixture(autouse=True)
def no_name_resolves(monkeypatch):
    async def resolve(*_, **__):
        raise OSError("no such name")

    monkeypatch.setattr(anyio, "getaddrinfo", resolve)


@pytest.fixture
async def without_browser(connect, site, tmp_path):
    async with connect("--allow-host", site.host, "--browser", tmp_path / "none") as assistant:
        yield assistant


async def test_scripts_run_in_the_same_call_and_a_browser_login_holds_for_its_chat(connect, site):
    def account(request, response):
        if request.headers.get("Cookie") == "member=yes":
            response.reply("<p>Berth 12 is yours.</p>")
        else:
            response.reply("<p>Members see their berth here.</p>")

    script = f"root.innerHTML = `<h1>Route ${{location.hash}}</h1><p>{PROSE} <a href=fares>Fares</a>`"
    site.page("/app.js", script, content_type="text/javascript")
    app, private = site.page("/app", SHELL), site.route("/account", account)
    door = site.page("/door", "<p>Welcome back</p>", headers={"Set-Cookie": "member=yes; HttpOnly"})
    with Site() as other:
        away = site.page("/away", "", status=302, headers={"Location": other.page("/", "<p>Far</p>")})
        async with connect("--allow-host", site.host) as assistant:
            assert "Members see" in (await assistant.call("fetch", url=private)).body
            await assistant.call("web_browse", url=door)
            assert "Berth 12" in (await assistant.call("fetch", url=private)).body
            assert "Members see" in (await assistant.call("fetch", url=private, chat="another")).body
            assert (await assistant.call("fetch", url=away)).error == "blocked_address"
            for route in ("#/north", "#/south"):
                body = (await assistant.call("fetch", url=app + route)).body
                assert f"Route {route}" in body and f"[Fares]({site.url}/fares)" in body
            assert "Welcome back" in (await assistant.call("web_browse")).text


async def test_only_a_page_that_needs_scripts_asks_for_the_browser(without_browser, site):
    footer = f"<footer>{PROSE * 20}</footer>"
    scripted = [
        f"<p>Loading…</p>{SHELL}{footer}",
        f"<p>{PROSE * 3}</p><div id=times></div><script>document.getElementById('times').append(1)</script>",
    ]
    ordinary = [
        "<p>Closed today.</p><script src='/analytics.js'></script><script>var started = Date.now()</script>",
        f"<p>{PROSE * 12}</p>{SHELL}",
        f"<noscript><p>{PROSE * 12}</p></noscript>{SHELL}",
    ]
    for number, page in enumerate(scripted + ordinary):
        reply = await without_browser.call("fetch", url=site.page(f"/{number}", page))
        assert reply.body and ("fieldglass setup" in reply.text) == (page in scripted), page
    empty = await without_browser.call("fetch", url=site.page("/empty", SHELL))
    assert empty.error == "no_browser" and "scripts" in empty.text


async def test_walls_are_named_and_pages_about_them_are_not(without_browser, site):
    challenge = "<title>Just a moment...</title><p>Verify you are human.</p><script src='/c.js'></script>"
    site.page("/sso/start", "<p>Choose your organisation.</p>")
    cases = [
        ("challenge", challenge, {"status": 403}),
        ("challenge", challenge, {}),
        ("challenge", "", {"status": 202, "headers": {"x-amzn-waf-action": "challenge"}}),
        ("login_required", LOGIN, {}),
        ("login_required", "", {"status": 302, "headers": {"Location": "/sso/start"}}),
        (None, f"<title>Why sites say verify you are human</title><p>{PROSE * 15}</p>", {}),
        (None, f"<h1>Notice</h1><p>{PROSE * 3}</p><aside>Sign in <input type=password></aside>", {}),
    ]
    for number, (code, page, answer) in enumerate(cases):
        reply = await without_browser.call("fetch", url=site.page(f"/{number}", page, **answer))
        assert reply.error == code, reply.text
    missing = site.page("/old", "<title>Page not found</title><p>Sorry.</p>")
    assert "missing address" in (await without_browser.call("fetch", url=missing)).notes[0]


async def test_meta_refreshes_are_followed_through_the_guard(without_browser, site):
    def refresh(path, target):
        return site.page(path, f'<meta http-equiv="Refresh" content="0; URL={target}"><p>Moved</p>')

    final = site.page("/new", f"<p>{PROSE}</p>")
    moved = await without_browser.call("fetch", url=refresh("/old", "new"))
    assert (moved.body, moved.records[0].headers["url"]) == (PROSE.strip(), final)
    refresh("/b", "/a")
    assert (await without_browser.call("fetch", url=refresh("/a", "/b"))).error == "too_many_redirects"
    with Site() as inner:
        for number, target in enumerate([inner.page("/", "secret"), f"http://me:key@{site.host}/new"]):
            reply = await without_browser.call("fetch", url=refresh(f"/{number}", target))
            assert reply.error == "blocked_address"
    assert inner.requests == []


@pytest.mark.parametrize("cookie", ["seen=1", "town=K\xf6ln", "town=K\xc3\xb6ln"])
async def test_a_cookie_in_any_encoding_survives_redirects_and_refreshes(without_browser, site, cookie):
    site.page("/end", f"<p>{PROSE}</p>")
    site.page("/hop", "", status=302, headers={"Location": "/end"})
    gate = site.page("/", '<meta http-equiv="refresh" content="0;url=/hop">', headers={"Set-Cookie": cookie})
    assert (await without_browser.call("fetch", url=gate)).body == PROSE.strip()
    await without_browser.call("fetch", url=f"{site.url}/end", chat="another")
    assert [request.headers["Cookie"] for request in site.requests] == [None, cookie, cookie, None]


async def test_an_api_keeps_its_reason_for_an_error(without_browser, site):
    url = site.page("/", '{"error": "year is required"}', status=400, content_type="application/json")
    reply = await without_browser.call("fetch", url=url)
    assert reply.error == "http_error" and "year is required" in reply.text
