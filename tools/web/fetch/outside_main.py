"""Lets a query find what lies outside a page's main content, such as opening hours in its footer."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace

from indexing.document import Document, Heading
from indexing.text.excerpts import LINK_URL
from tools.results import Listing, Record

_LINE = re.compile(r".+")
_MENU_LINK = re.compile(r"\[[^\[\]]{0,60}\]\(http[^)\s]*\)")
_LINK_MARKUP = re.compile(rf"{LINK_URL.pattern}|[\[\]\\\s]")
_WORD = re.compile(r"\w")
_GAP = "\n\n"
_NO_HEADING = "(none)"


@dataclass(frozen=True, slots=True)
class ExtendedText:
    document: Document
    """The main content, followed by each stretch of the full page that it leaves out."""
    starts: list[int]
    """Where those stretches start in `document`."""
    origins: list[int]
    """Where they start in the full page."""

    def placed(self, listing: Listing) -> Listing:
        """Gives passages from outside the main content the offsets at which the full page opens them."""
        return replace(listing, records=[self._placed(record) for record in listing.records])

    def _placed(self, record: Record) -> Record:
        offset = record.offset or 0
        if (part := bisect_right(self.starts, offset) - 1) < 0:
            return record
        heading = record.headers.get("heading")
        headers = {
            **record.headers,
            "heading": None if heading == _NO_HEADING else heading,
            "place": "outside the main content; its offset needs full_page=true",
        }
        return replace(record, headers=headers, offset=self.origins[part] + offset - self.starts[part])


def extend(main: Document, whole: Document) -> ExtendedText:
    pieces, length = [main.text], len(main.text)
    headings, starts, origins = list(main.headings), [], []
    titles = {heading.offset: heading.title for heading in whole.headings}
    for start, end in _left_out(main.text, whole.text, titles):
        starts.append(length + len(_GAP))
        origins.append(start)
        # A heading also keeps a passage from running on from one stretch into the next.
        headings.append(Heading(starts[-1], 1, titles.get(start, _NO_HEADING)))
        pieces.append(whole.text[start:end])
        length = starts[-1] + end - start
    document = replace(main, text=_GAP.join(pieces), headings=tuple(headings), notes=whole.notes)
    return ExtendedText(document, starts, origins)


def _wording(line: str) -> str:
    """The full page repeats addresses that the main content gives once."""
    return _LINK_MARKUP.sub("", line)


def _left_out(main: str, whole: str, titles: dict[int, str]) -> Iterator[tuple[int, int]]:
    """Runs of lines, each under one heading. Lines of nothing but short links are menus."""
    kept = set(map(_wording, main.split("\n")))
    start = end = 0
    for line in _LINE.finditer(whole):
        is_wanted = _wording(line[0]) not in kept and _WORD.search(_MENU_LINK.sub("", line[0]))
        if start < end and (not is_wanted or line.start() in titles):
            yield start, end
            start = end
        if is_wanted:
            start, end = start if start < end else line.start(), line.end()
    if start < end:
        yield start, end
