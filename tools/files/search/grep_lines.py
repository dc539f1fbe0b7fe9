"""Finds matching lines in text as `read` shows it, so that their offsets and line numbers agree."""

import datetime
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import anyio.to_thread

from indexing.document import Document
from tools.files.search import ripgrep
from tools.results import Record

LINE_CHARACTERS = 300
_LEAD_CHARACTERS = 100


@dataclass(frozen=True, slots=True)
class GrepText:
    """Whole lines of one file. Those outside `start` to `end` are there only as context."""

    path: str
    date: datetime.date | None
    document: Document
    start: int = 0
    end: int | None = None
    first_offset: int | None = 0
    """None for the source of a saved web page, which `read` opens by line only."""
    first_line: int = 1


async def find_hits(
    pattern: ripgrep.Pattern, grep_texts: Sequence[GrepText], wanted: range, context: int
) -> tuple[int, list[Record]]:
    """How many lines match, up to the end of `wanted`, and records for those whose rank is in it."""
    if not grep_texts:
        return 0, []
    pieces = await anyio.to_thread.run_sync(lambda: [_encoded(grep_text) for grep_text in grep_texts])
    positions = await ripgrep.locate(pattern, b"".join(pieces), wanted.stop)
    shown = positions[max(wanted.start, 0) :]
    if not shown:
        return len(positions), []
    return len(positions), await anyio.to_thread.run_sync(list, _records(grep_texts, pieces, shown, context))


def _encoded(grep_text: GrepText) -> bytes:
    data = grep_text.document.text[grep_text.start : grep_text.end].encode(errors="replace")
    return data if data.endswith(b"\n") or not data else data + b"\n"


def _records(
    grep_texts: Sequence[GrepText], pieces: Sequence[bytes], positions: Sequence[int], context: int
) -> Iterator[Record]:
    base = 0
    for grep_text, piece in zip(grep_texts, pieces, strict=True):
        text = grep_text.document.text
        byte, at, line = 0, grep_text.start, grep_text.first_line + text.count("\n", 0, grep_text.start)
        for position in positions[bisect_left(positions, base) : bisect_left(positions, base + len(piece))]:
            passed = piece[byte : position - base].decode(errors="ignore")
            byte, at, line = byte + len(passed.encode()), at + len(passed), line + passed.count("\n")
            yield _record(grep_text, at, line, context)
        base += len(piece)


def _record(grep_text: GrepText, at: int, line: int, context: int) -> Record:
    document, text = grep_text.document, grep_text.document.text
    start, end = text.rfind("\n", 0, at) + 1, _line_end(text, at)
    opening = max(start, min(at - _LEAD_CHARACTERS, end - LINE_CHARACTERS))
    body = ("…" if opening > start else "") + _shortened(text, opening, end)
    has_lines = document.kind == "text"
    if context:
        above, below = _lines_above(text, start, context), _lines_below(text, end, context)
        body = "\n".join(
            f"{number}{':' if number == line else '-'} {shown}" if has_lines else shown
            for number, shown in enumerate([*above, body, *below], line - len(above))
        )
    return Record(
        body,
        {"path": grep_text.path},
        date=grep_text.date,
        offset=None if grep_text.first_offset is None else grep_text.first_offset + opening,
        page=document.page_at(at),
        line=line if has_lines else None,
    )


def _lines_above(text: str, start: int, count: int) -> list[str]:
    lines: list[str] = []
    while start and len(lines) < count:
        start, end = text.rfind("\n", 0, start - 1) + 1, start - 1
        lines.append(_shortened(text, start, end))
    return lines[::-1]


def _lines_below(text: str, end: int, count: int) -> list[str]:
    lines: list[str] = []
    while end + 1 < len(text) and len(lines) < count:
        start, end = end + 1, _line_end(text, end + 1)
        lines.append(_shortened(text, start, end))
    return lines


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return end if end >= 0 else len(text)


def _shortened(text: str, start: int, end: int) -> str:
    line = text[start : min(end, start + LINE_CHARACTERS + 2)].removesuffix("\r")
    return line if len(line) <= LINE_CHARACTERS else line[:LINE_CHARACTERS] + "…"
