"""Turns a result into reply text. The only code that knows the record format and the byte budget."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import assert_never

from tools.replies.escaping import escape_tags
from tools.results import Failure, Listing, NoResults, Part, Picture, Record, Result

ESCAPED_NOTE = "Note: a < that would read as a result tag is shown as &lt;."
LAST_PART_NOTE = "Note: this is the last part."
CUT_NOTE = "Note: this result was cut to fit the reply."


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    is_error: bool = False
    picture: Picture | None = None


def render(result: Result, budget: int, notes: Sequence[str] = ()) -> Reply:
    if isinstance(result, Picture):
        return Reply(render(result.caption, budget, notes).text, picture=result)
    footer = _note_lines([*notes, *result.notes], budget // 4)
    match result:
        case Listing():
            return Reply(_listing(result, footer, budget))
        case Part():
            return Reply(_part(result, footer, budget))
        case NoResults():
            return Reply(_join("<no_results/>", _line(result.advice, budget // 2), *footer))
        case Failure():
            return Reply(_failure(result, footer, budget), is_error=True)
        case _:
            assert_never(result)


def frame_size(record: Record) -> int:
    """The bytes that a record takes in a listing besides its body."""
    return byte_size(_record(record, 1, "", sys.maxsize)) + 1


def footer_size(notes: Sequence[str]) -> int:
    return byte_size(_join(*_note_lines(notes, sys.maxsize), *_more(Listing([], more=True), 99)))


def fitting(records: Iterable[Record], notes: Sequence[str], characters: int) -> int:
    """How many of `records` make a reply of under that many characters."""
    room = characters - footer_size(notes)
    totals = accumulate(frame_size(record) + len(record.body) for record in records)
    return len(list(takewhile(lambda total: total < room, totals)))


def is_cut(record: Record, position: int, notes: Sequence[str], budget: int) -> bool:
    """Whether it would be cut even with a reply to itself."""
    footer = _note_lines(notes, budget // 4)
    return _whole_records(Listing([record], position, more=True), footer, budget) is None


def _listing(listing: Listing, footer: list[str], budget: int) -> str:
    whole = _whole_records(listing, footer, budget)
    if whole is None:
        return _cut_record(listing.records[0], listing.offset + 1, [*footer, *_more(listing, 1)], budget)
    return whole


def _whole_records(listing: Listing, footer: list[str], budget: int) -> str | None:
    """None where not even the first fits."""
    records: list[str] = []
    escaped: list[str] = []
    used = 0
    for index, record in enumerate(listing.records, listing.offset + 1):
        body = escape_tags(record.body[: budget + 1])
        text = _record(record, index, body, budget)
        used += byte_size(text) + 1
        with_this = escaped or _escape_notes(record.body, body)
        if used + byte_size(_join(*with_this, *footer, *_more(listing, len(records) + 1))) > budget:
            if not records:
                return None
            break
        records.append(text)
        escaped = with_this
    return _join(*records, *escaped, *footer, *_more(listing, len(records)))


def _more(listing: Listing, shown: int) -> list[str]:
    goes_on = listing.more or shown < len(listing.records)
    return [f"More: call again with offset={listing.offset + shown}"] if goes_on else []


def _part(part: Part, footer: list[str], budget: int) -> str:
    record, start = part.record, part.record.offset or 0

    def reply(end: int) -> str:
        body = escape_tags(record.body, end)
        if end < len(record.body):
            ending = [f"More: {part.resume} offset={start + end}"]
        else:
            ending = [LAST_PART_NOTE] if start else []
        return _join(_record(record, 1, body, budget), *_escape_notes(record.body, body), *footer, *ending)

    if len(record.body) < budget and byte_size(whole := reply(len(record.body))) <= budget:
        return whole
    return reply(_fitting_end(record.body, budget - byte_size(reply(0)) - len(f"{budget}\n{ESCAPED_NOTE}")))


def _failure(failure: Failure, footer: list[str], budget: int) -> str:
    error = f"Error ({failure.code}): {_line(failure.what, budget // 4)} {_line(failure.advice, budget // 3)}"
    if failure.detail is None:
        return _join(error, *footer)
    room = budget - byte_size(error) - 1
    whole = _join(_record(failure.detail, 1, escape_tags(failure.detail.body[: budget + 1]), room), *footer)
    if byte_size(whole) <= room:
        return _join(error, whole)
    cut = _cut_record(failure.detail, 1, footer, room)
    return _join(error, cut) if byte_size(cut) <= room else _join(error, *footer)


def _cut_record(record: Record, index: int, footer: list[str], budget: int) -> str:
    frame = _join(_record(record, index, "", budget), ESCAPED_NOTE, CUT_NOTE, *footer)
    body = escape_tags(
        record.body[: 2 * budget], _fitting_end(record.body[: 2 * budget], budget - byte_size(frame))
    )
    return _join(_record(record, index, body, budget), *_escape_notes(record.body, body), CUT_NOTE, *footer)


def _record(record: Record, index: int, body: str, budget: int) -> str:
    attributes = {
        "index": index,
        "score": None if record.score is None else f"{min(1.0, max(0.0, record.score)):.2f}",
        "date": record.date and record.date.isoformat()[:10],
        "offset": record.offset,
        "total": record.total,
        "page": record.page,
        "line": record.line,
    }
    opening = " ".join(f'{name}="{value}"' for name, value in attributes.items() if value is not None)
    return _join(f"<result {opening}>", *_header_lines(record, budget * 2 // 5), "", body, "</result>")


def _header_lines(record: Record, room: int) -> list[str]:
    """Short headers stay whole and leave their share to long ones; an address or path is served first."""
    headers = {name: value for name, value in record.headers.items() if value}
    lines = {}
    order = sorted(headers, key=lambda name: (name not in ("url", "path"), len(headers[name])))
    for position, name in enumerate(order):
        others = len(order) - position - 1
        share = room - 30 * others if name in ("url", "path") else room // (others + 1)
        lines[name] = _line(f"{name}: {headers[name]}", max(share, len(name) + 6))
        room -= byte_size(lines[name]) + 1
    return [lines[name] for name in headers]


def _note_lines(notes: Sequence[str], room: int) -> list[str]:
    lines: list[str] = []
    distinct = list(dict.fromkeys(notes))
    for note in distinct:
        if room < 80:
            return [*lines, f"Note: {len(distinct) - len(lines)} more notes did not fit."]
        lines.append(_line(f"Note: {note}", room - 40))
        room -= byte_size(lines[-1]) + 1
    return lines


def _escape_notes(raw: str, shown: str) -> list[str]:
    return [] if "&lt;" not in shown or raw.startswith(shown) else [ESCAPED_NOTE]


def _line(text: str, room: int) -> str:
    line = " ".join(text[: 2 * room].splitlines())
    whole = escape_tags(f"{line}\nresult", len(line))  # whatever follows might complete a tag
    if byte_size(whole) <= room:
        return whole
    return escape_tags(line, _fitting_end(line, room - byte_size("…"))) + "…"


def _fitting_end(text: str, room: int) -> int:
    """Where to cut so that the defanged piece is at most `room` bytes: at a nearby break if there is one."""
    end = min(len(text), max(room, 0))
    while end and (size := byte_size(escape_tags(text, end))) > room:
        end = min(end - 1, end * room // size)
    for gap in ("\n\n", "\n", " "):
        if (found := text.rfind(gap, end * 9 // 10, end)) >= 0:
            return found + len(gap)
    return end


def byte_size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _join(*lines: str) -> str:
    return "\n".join(lines)
