import json
import subprocess
import sys
import threading

import anyio

from indexing.embeddings import FILES, WEIGHTS, model_folder
from tests.support.searxng import result, searxng

ONE = [result("https://a.example/")]


async def search_until(assistant, done):
    with anyio.fail_after(90):
        while not done(reply := await assistant.call("web_search", query="tides")):
            await anyio.sleep(0.05)
    return reply


async def test_searches_answer_during_the_one_download_and_rank_after_it(connect, site, hub):
    release = threading.Event()
    hub.serve(WEIGHTS, lambda response, data: release.wait(60) and response.wfile.write(data))
    async with connect(*searxng(site, ONE)) as assistant:
        for query in ("tides", "moons"):
            reply = await assistant.call("web_search", query=query)
            assert len(reply.records) == 1 and "still downloading" in reply.notes[0]
        release.set()
        ranked = await search_until(assistant, lambda reply: not reply.notes)
    assert "score" in ranked.records[0].attributes
    assert hub.downloads(WEIGHTS) == 1


async def test_a_failed_download_is_not_tried_on_every_call(connect, site, hub):
    hub.routes.clear()
    async with connect(*searxng(site, ONE)) as assistant:
        await search_until(assistant, lambda reply: "could not be downloaded" in reply.text)
        reply = await assistant.call("web_search", query="moons")
    assert "could not be downloaded (run `fieldglass setup`)" in reply.notes[0]


async def test_nothing_is_sent_or_downloaded_without_consent(connect, site, hub):
    async with connect(*searxng(site, ONE), "--consent", "deny") as assistant:
        assert (await assistant.call("web_search", query="tides")).is_error
    assert hub.requests == site.requests == []


async def test_a_damaged_model_costs_only_the_ranking(connect, site, tmp_path):
    (model_folder(tmp_path / "models") / WEIGHTS).parent.mkdir(parents=True)
    for file in FILES:
        (model_folder(tmp_path / "models") / file).write_text(json.dumps({"hidden_size": 384}))
    async with connect(*searxng(site, ONE)) as assistant:
        reply = await assistant.call("web_search", query="tides")
    assert len(reply.records) == 1 and "did not load" in reply.notes[0]


def test_a_stalled_download_does_not_delay_exit(flags, site, hub):
    stalled = threading.Event()
    hub.serve(WEIGHTS, lambda *_: (stalled.set(), hub.closing.wait()))
    site.route(
        "/search", lambda _, response: stalled.wait(20) and response.reply(json.dumps({"results": ONE}))
    )
    command = [sys.executable, "-P", "-m", "server", "call", "web_search"]
    done = subprocess.run(
        [*command, "query=tides", *flags, "--searxng-url", site.url],
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert "https://a.example/" in done.stdout and "still downloading" in done.stdout
