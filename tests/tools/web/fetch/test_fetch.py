import gzip
import io
import itertools
import json
import lzma
import re
import threading
import zipfile

import anyio
import pytest
from PIL import Image

from tests.support.documents import write_pdf
from tests.support.site import Site
from tools.web.net.client import BODY_BYTES

PROSE = "The ferry leaves the north pier at dawn, calls at both islands, and is back before the tide turns. "


@pytest.fixture
async def assistant(connect, site):
    async with connect("--allow-host", site.host) as connected:
        yield connected


async def test_an_article_comes_with_its_title_date_and_final_address(assistant, site):
    final = site.page(
        "/news/ferry",
        '<title>Ferry times | Harbour News</title><meta property="article:published_time" '
        'content="2024-03-04T09:00:00Z"><nav><a href="/">Front page</a></nav>'
        f'<article><h1>Ferry times</h1><p>{PROSE * 4}See <a href="fares">fares</a>.</p></article>'
        "<footer>All rights reserved</footer>",
    )
    url = site.page("/short", "", status=301, headers={"Location": "/news/ferry"})
    reply = await assistant.call("fetch", url=url)
    assert reply.body == f"# Ferry times\n\n{PROSE * 4}See [fares]({site.url}/news/fares)."
    assert reply.records[0].headers == {"title": "Ferry times", "url": final}
    assert (reply.records[0].attributes["date"], reply.notes) == ("2024-03-04", [])
    whole = await assistant.call("fetch", url=url, full_page=True)
    assert "Front page" in whole.body and "All rights reserved" in whole.body


async def test_parts_of_a_changing_page_join_exactly_from_one_download(assistant, site):
    def paragraphs(edition):
        return [f"Edition {edition}, paragraph {n}, café 港. {PROSE}".strip() for n in range(800)]

    def answer(_, response):
        response.reply("".join(f"<p>{text}</p>" for text in paragraphs(len(site.requests))))

    url, text = site.route("/", answer), "\n\n".join(paragraphs(1))
    parts = await assistant.follow("fetch", url=url)
    assert "".join(part.body for part in parts) == text
    assert {part.records[0].attributes["total"] for part in parts} == {str(len(text))}
    assert max(len(part.text.encode()) for part in parts) <= 8000
    assert "this is the last part." in parts[-1].notes
    assert (await assistant.call("fetch", url=url, offset=len(text))).error == "bad_offset"
    assert len(site.requests) == 1

    elsewhere = await assistant.call("fetch", url=url, offset=parts[0].next_offset, chat="another")
    assert "Edition 2" in elsewhere.body and "downloaded anew" in elsewhere.text


@pytest.fixture
def handbook(site):
    chapters = [f'<h2 id="é{n}">Chapter {n}</h2>' + f"<p>{n}. {PROSE * 3}</p>" * 15 for n in range(30)]
    chapters[28] += "<p>The lighthouse keeper was Ingrid Solberg.</p>"
    return site.page(
        "/handbook",
        f'<nav><a href="/t">Telephone</a></nav><article><h1>Handbook</h1>{"".join(chapters)}</article>'
        "<footer><p>Harbour office</p><p>Our telephone number is 555 0142.</p></footer>",
    )


async def test_a_query_finds_a_fact_deep_in_the_page_or_outside_its_main_content(assistant, site, handbook):
    deep = await assistant.call("fetch", url=handbook, query="who was the lighthouse keeper")
    best = deep.records[0]
    assert "Ingrid Solberg" in best.body and best.headers["heading"] == "Chapter 28"
    opened = await assistant.call("fetch", url=handbook, offset=best.attributes["offset"])
    assert opened.body.startswith(best.body) and "555 0142" not in opened.body

    best = (await assistant.call("fetch", url=handbook, query="telephone number")).records[0]
    assert "555 0142" in best.body and "full_page" in best.headers["place"]
    opened = await assistant.call("fetch", url=handbook, offset=best.attributes["offset"], full_page=True)
    assert opened.body.startswith(best.body) and len(site.requests) == 1


async def test_a_line_that_repeats_an_address_is_found_once_and_in_the_main_content(assistant, site):
    markup = f"<p>See the <a href='/fares'>fares</a>.<p>Bicycles pay <a href='/fares'>half</a>.<p>{PROSE * 3}"
    reply = await assistant.call("fetch", url=site.page("/ferry", markup), query="bicycles")
    assert sum("Bicycles" in record.body for record in reply.records) == 1
    assert "place" not in reply.records[0].headers


async def test_the_outline_and_a_fragment_open_a_section(assistant, site, handbook):
    outline = (await assistant.call("fetch", url=handbook)).records[0].headers["outline"]
    offset = re.search(r"Chapter 20 @(\d+)", outline)[1]
    short = site.page("/short", "", status=302, headers={"Location": "/handbook#%C3%A920"})
    for url in (f"{handbook}#é20", f"{handbook}#chapter-20", short):
        reply = await assistant.call("fetch", url=url)
        assert reply.body.startswith("## Chapter 20") and reply.records[0].attributes["offset"] == offset
    assert (await assistant.call("fetch", url=handbook)).body.startswith("# Handbook")
    assert (await assistant.call("fetch", url=short, offset=0)).body.startswith("# Handbook")
    quoted = await assistant.call("fetch", url=f"{handbook}#:~:text=lighthouse%20keeper")
    assert quoted.body.startswith("lighthouse keeper")
    assert "not found" in (await assistant.call("fetch", url=f"{handbook}#nowhere")).notes[0]


async def test_fetches_of_one_address_at_once_share_a_download(assistant, site, handbook):
    offsets = []

    async def fetch(number):
        reply = await assistant.call("fetch", url=f"{handbook}#é{number}")
        offsets.append(reply.records[0].attributes["offset"])

    async with anyio.create_task_group() as calls:
        for number in range(20):
            calls.start_soon(fetch, number)
    assert (len(set(offsets)), len(site.requests)) == (20, 1)


async def test_a_picture_comes_as_a_picture(assistant, site):
    Image.new("RGB", (30, 20), "teal").save(picture := io.BytesIO(), "PNG")
    reply = await assistant.call("fetch", url=site.page("/", picture.getvalue(), content_type="text/html"))
    assert Image.open(io.BytesIO(reply.images[0])).size == (30, 20)


async def test_documents_are_known_by_their_bytes(assistant, site, tmp_path):
    pdf = write_pdf(tmp_path / "a.pdf", [f"Clause {n}\n" + f"{PROSE}\n" * 30 for n in range(6)]).read_bytes()
    url = site.page("/get", pdf, content_type="application/octet-stream") + "?id=1"
    parts = await assistant.follow("fetch", url=url)
    assert len(parts) > 1
    assert re.findall(r"Clause (\d)", "".join(part.body for part in parts)) == list("012345")

    with zipfile.ZipFile(archive := io.BytesIO(), "w") as members:
        members.writestr("a.txt", PROSE)
    url = site.page("/bundle", archive.getvalue(), content_type="application/octet-stream")
    described = (await assistant.call("fetch", url=url)).text
    assert "zip" in described.lower() and "\n" not in described


async def test_text_and_json_come_as_they_are(assistant, site):
    record = '[{"a":  "<p>é</p>"}]'
    for kind, text in {
        "text/plain": "a <b>  c\n  d",
        "application/json": record,
        "text/html": record,
    }.items():
        url = site.page(f"/{kind}", text, content_type=kind)
        assert (await assistant.call("fetch", url=url)).body == text


async def test_the_charset_of_the_header_is_read_as_browsers_read_it(assistant, site):
    cases = [
        ("Паром", "koi8-r", 'text/html; charset="KOI8-R"'),
        ("渡し船", "euc_jp", "text/html; charset=EUC-JP"),
        ("渡輪", "big5", "text/html; charset=big5"),
        ("나룻배", "cp949", "text/html; charset=ks_c_5601-1987"),
        ("“café” €5", "cp1252", "text/plain; charset=iso-8859-1"),
        ("café", "utf-8", "text/plain; charset=nonsense"),
    ]
    for text, encoding, kind in cases:
        url = site.page(f"/{encoding}", text.encode(encoding), content_type=kind)
        assert (await assistant.call("fetch", url=url)).body == text
    mislabelled = await assistant.call("fetch", url=site.page("/", "crème brûlée".encode("cp1252")))
    assert "character set" in mislabelled.notes[0]


async def test_a_refusal_by_the_site_is_named(assistant, site):
    codes = {
        401: "login_required",
        403: "forbidden",
        404: "not_found",
        429: "rate_limited",
        503: "site_error",
    }
    for status, code in codes.items():
        url = site.page("/", PROSE, status=status, headers={"Retry-After": 120})
        reply = await assistant.call("fetch", url=url)
        assert reply.error == code and str(status) in reply.text
        assert ("in 120 seconds" in reply.text) == (status in (429, 503))


async def test_a_redirect_to_a_port_that_is_not_allowed_is_refused(assistant, site):
    with Site() as inner:
        url = site.page("/", "", status=302, headers={"Location": inner.page("/", "secret")})
        assert (await assistant.call("fetch", url=url)).error == "blocked_address"
    assert inner.requests == []


async def test_a_gzip_bomb_is_refused(assistant, site):
    bomb = gzip.compress(bytes(2**20)) * (20 * BODY_BYTES // 2**20)
    url = site.page("/", bomb, headers={"Content-Encoding": "gzip"})
    assert (await assistant.call("fetch", url=url)).error == "too_large"


async def test_a_hundred_thousand_nested_elements_are_refused(assistant, site):
    url = site.page("/", "<div>" * 100_000 + PROSE + "</div>" * 100_000)
    assert (await assistant.call("fetch", url=url)).error == "too_deeply_nested"


async def test_an_endless_body_blocks_no_other_call_and_is_dropped_on_cancelling(assistant, site, root):
    started, dropped = threading.Event(), threading.Event()

    def trickle(_, response):
        response.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        started.set()
        try:
            while not site.closing.wait(0.02):
                response.wfile.write(b".")
        except ConnectionError:
            dropped.set()

    (root / "note.txt").write_text("still here")
    async with anyio.create_task_group() as calls:
        calls.start_soon(lambda: assistant.call("fetch", url=site.route("/", trickle)))
        assert await anyio.to_thread.run_sync(started.wait, 20)
        assert (await assistant.call("read", path=str(root / "note.txt"))).body == "still here"
        assert not dropped.is_set()
        calls.cancel_scope.cancel()
    assert await anyio.to_thread.run_sync(dropped.wait, 10)


async def test_real_pages_are_read_to_their_end(assistant, site, shared_data):
    with lzma.open(shared_data / "pages/pages.jsonl.xz") as lines:
        pages = [json.loads(line) for line in itertools.islice(lines, 12)]
    recalls, most_parts = [], 0
    for page in pages:
        parts = await assistant.follow("fetch", url=site.page(f"/{page['id']}", page["html"]))
        text = "".join(part.body for part in parts)
        assert len(text) == int(parts[0].records[0].attributes["total"])
        wanted, found = (set(re.findall(r"\w+", words.lower())) for words in (page["text"], text))
        recalls.append(len(wanted & found) / len(wanted))
        most_parts = max(most_parts, len(parts))
    assert sum(recalls) / len(recalls) > 0.85
    assert most_parts > 1 and len(site.requests) == len(pages)
