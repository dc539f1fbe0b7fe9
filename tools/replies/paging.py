"""Pagination of a document or a list by offset."""

from collections.abc import Mapping, Sequence

from indexing.document import Document
from tools.contract import Call
from tools.results import Failure, Listing, Part, Record

_STRIDE = 16_384


def past_the_end(offset: int, total: int, unit: str, advice: str = "Use a smaller offset.") -> Failure:
    return Failure("bad_offset", f"offset={offset} is past the end: there are {total} {unit}.", advice)


def past_the_last_line(line: int, total: int) -> Failure:
    return Failure(
        "bad_line", f"line={line} is past the end: there are {total} lines.", "Use a smaller line."
    )


def line_at(document: Document, offset: int) -> int | None:
    """Only plain text has lines to cite."""
    return document.text.count("\n", 0, offset) + 1 if document.kind == "text" else None


def line_count(text: str) -> int:
    return text.count("\n") + (text[-1:] not in ("", "\n"))


def after_lines(text: str, count: int) -> int:
    """The offset that follows the first `count` line feeds, which `text` must have."""
    start = 0
    while (passed := text.count("\n", start, start + _STRIDE)) < count and start < len(text):
        start, count = start + _STRIDE, count - passed
    for _ in range(count):
        start = text.index("\n", start) + 1
    return start


def document_part(
    document: Document, offset: int, headers: Mapping[str, str | None], call: Call
) -> Part | Failure:
    total = len(document.text)
    if offset and offset >= total:
        return past_the_end(offset, total, "characters")
    record = Record(
        document.text[offset : offset + call.window],
        {"title": document.title, **headers},
        date=document.date,
        offset=offset,
        total=total,
        page=document.page_at(offset),
        line=line_at(document, offset),
    )
    return Part(record, notes=document.notes)


def list_part(
    records: Sequence[Record], offset: int, count: int, notes: Sequence[str] = ()
) -> Listing | Failure:
    if offset and offset >= len(records):
        return past_the_end(offset, len(records), "results")
    end = offset + count
    return Listing(records[offset:end], offset, more=end < len(records), notes=notes)
