"""Cuts a document into passages that can be understood alone."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from indexing.document import Document, Heading
from indexing.text.passages import Passage, split_passages

LINK_URL = re.compile(r"(?<=\])\((?:https?|mailto|tel):(?:[^\s()]|\([^\s()]*\))*\)")
_TABLE = re.compile(r"^(\|.*)\n\|[-:| ]+\r?$(?:\n\|.*)*", re.MULTILINE)
_CONTEXT_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Excerpt:
    offset: int
    text: str
    """As it stands in the document."""
    prose: str
    """`text` without the addresses of a web page's links."""
    heading: Heading | None
    columns: str | None
    """The header row of the table in which it starts."""

    @property
    def end(self) -> int:
        return self.offset + len(self.text)

    @property
    def in_context(self) -> str:
        title = self.heading.title if self.heading and self.heading.offset < self.offset else ""
        return "\n".join(filter(None, [title[:_CONTEXT_CHARACTERS], self.columns, self.prose]))


class _Prose:
    """A document's text without link addresses, and the way between the offsets of the two."""

    def __init__(self, document: Document) -> None:
        gaps = [link.span() for link in LINK_URL.finditer(document.text)] if document.kind == "html" else []
        self.text = LINK_URL.sub("", document.text) if gaps else document.text
        self._removed = [0, *accumulate(end - start for start, end in gaps)]
        self._ends = [end for _, end in gaps]
        self._seams = [end - removed for end, removed in zip(self._ends, self._removed[1:], strict=True)]

    def from_document(self, offset: int) -> int:
        return offset - self._removed[bisect_right(self._ends, offset)]

    def to_document(self, offset: int) -> int:
        return offset + self._removed[bisect_right(self._seams, offset)]


def cut_excerpts(document: Document, size: int, phrases: Iterable[str] = ()) -> list[Excerpt]:
    """Each has at most `size` characters of prose, and lies within one page and one section.

    No cut falls between the words of any of `phrases`.
    """
    prose = _Prose(document)
    tables = list(_TABLE.finditer(prose.text))
    breaks = map(prose.from_document, [*document.page_starts, *_section_starts(document)])

    def describe(passage: Passage) -> Excerpt:
        start, end = map(prose.to_document, (passage.offset, passage.offset + len(passage.text)))
        heading = bisect_right(document.headings, start, key=lambda heading: heading.offset)
        table = bisect_right(tables, passage.offset - 1, key=re.Match.start)
        in_table = table and passage.offset < tables[table - 1].end()
        return Excerpt(
            start,
            document.text[start:end],
            passage.text,
            document.headings[heading - 1] if heading else None,
            tables[table - 1][1][:_CONTEXT_CHARACTERS].rstrip() if in_table else None,
        )

    cuts = split_passages(_glued(prose.text, phrases), size, breaks=breaks)
    passages = (
        Passage(cut.offset, prose.text[cut.offset : cut.offset + len(cut.text)]).stripped() for cut in cuts
    )
    return [describe(passage) for passage in passages if passage.text]


def _section_starts(document: Document) -> Iterator[int]:
    """A heading with no text of its own stays with its first subsection."""
    yield from (heading.offset for heading in document.headings[:1])
    for above, heading in pairwise(document.headings):
        if heading.level <= above.level or "\n" in document.text[above.offset : heading.offset].strip():
            yield heading.offset


def _glued(text: str, phrases: Iterable[str]) -> str:
    for phrase in phrases:
        if len(words := re.findall(r"\w+", phrase)) > 1:
            text = re.sub(
                r"\W{1,9}".join(words), lambda found: "_" * len(found[0]), text, flags=re.IGNORECASE
            )
    return text
