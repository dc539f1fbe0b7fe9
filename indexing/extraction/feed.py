"""RSS and Atom feeds: a heading for each entry, with its address, date and text."""

import html
import re

from lxml import etree

from indexing.document import Document
from indexing.extraction.builder import Builder
from indexing.extraction.html.html_reader import read_html
from indexing.extraction.html.links import absolute_url
from indexing.extraction.source import Source
from indexing.text.normalising import one_line

MAX_ENTRIES = 5000

_DATES = ("pubDate", "published", "updated", "date")
_TEXTS = ("encoded", "content", "description", "summary", "subtitle")
_REFERENCE = re.compile(rb"&#(?:x0*(d[0-9a-f]{3})|0*(5[5-7]\d{3}));", re.IGNORECASE)
_NEAR_SURROGATES = re.compile(rb"(?:%b)+" % _REFERENCE.pattern, re.IGNORECASE)


def read_feed(source: Source) -> Document:
    data = source.read().decode(source.charset, "replace").encode() if source.charset else source.read()
    parser = etree.XMLParser(recover=True, resolve_entities=False, encoding=source.charset and "utf-8")
    root = etree.fromstring(_NEAR_SURROGATES.sub(_paired, data.lstrip()), parser)
    channel = next(root.iterchildren("{*}channel"), root)
    entries = list(root.iter("{*}item", "{*}entry"))
    out = Builder()
    out.heading(1, _title(channel))
    out.block(_text(channel, source.url))
    for entry in entries[:MAX_ENTRIES]:
        out.heading(2, _title(entry) or "Untitled")
        date = next(filter(None, (entry.findtext(f"{{*}}{name}") for name in _DATES)), "")
        out.block("\n".join(filter(None, map(one_line, [*_links(entry, source.url), date]))))
        out.block(_text(entry, source.url))
    notes = ["The feed has errors, so some of it may be missing."] if len(parser.error_log) else []
    if len(entries) > MAX_ENTRIES:
        notes.append(f"Only the first {MAX_ENTRIES:,} of {len(entries):,} entries were read.")
    return out.document("feed", _title(channel), notes)


def _paired(references: re.Match[bytes]) -> bytes:
    """Some publishers write an emoji as its two halves in UTF-16, on which lxml fails."""
    codes = (
        int(base16, 16) if base16 else int(base10) for base16, base10 in _REFERENCE.findall(references[0])
    )
    text = b"".join(code.to_bytes(2) for code in codes).decode("utf-16-be", "replace")
    return text.encode("ascii", "xmlcharrefreplace")


def _title(element: etree._Element) -> str:
    title = element.find("{*}title")
    return "" if title is None else html.unescape(etree.tostring(title, method="text", encoding=str))


def _links(entry: etree._Element, base: str | None) -> list[str]:
    """The entry's page, and files such as a podcast's audio."""
    references = [
        link.get("href") or link.get("url") or link.text or ""
        for link in entry.iterchildren("{*}link", "{*}enclosure")
        if link.get("rel", "alternate") in ("alternate", "enclosure")
    ]
    return [url for it in references if it.strip() and (url := absolute_url(base, it))]


def _text(element: etree._Element, base: str | None) -> str:
    """The fullest of its texts, which is HTML unless Atom says otherwise."""
    for name in _TEXTS:
        for part in element.iterchildren(f"{{*}}{name}"):
            markup = (part.text or "") + "".join(etree.tostring(child, encoding=str) for child in part)
            if not markup.strip():
                continue
            is_atom = element.tag.startswith("{http://www.w3.org/2005/Atom}")
            if is_atom and not len(part) and "html" not in part.get("type", "text"):
                return markup.strip()
            return read_html(Source(markup.encode(), "", base, charset="utf-8", full_page=True)).text
    return ""
