"""Finds `old_text` in a file: exactly, or else with other spacing, quotes or dashes."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from tools.files.edit.near_matches import PLAIN, nearest, restyle
from tools.files.saving.line_endings import ENDING, ending_at, with_endings
from tools.files.saving.revision import Refused
from tools.replies.escaping import unescape_tags

MAX_MATCHES = 10_000
LOOSE_NOTE = "old_text matched only with other spacing, quotes or dashes. The file's own style was kept."
_LISTED_MATCHES = 20
_LONGEST_EDGE = 1000

Span = tuple[int, int]
Where = Callable[[int], str]
"""Names a position in the text, such as "line 4"."""


@dataclass(frozen=True, slots=True)
class Request:
    old: str
    new: str
    occurrence: int | None = None


@dataclass(frozen=True, slots=True)
class Match:
    start: int
    end: int
    new: str
    """In the style of the text that it replaces."""
    notes: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class _Folding:
    """Rewrites spelling differences away, so that a plain, linear search can be used."""

    pattern: re.Pattern[str]
    fold: Callable[[str], str]

    def spans(self, text: str, needle: str) -> list[Span]:
        folded, needle = (self.pattern.sub(lambda run: self.fold(run[0]), each) for each in (text, needle))
        starts = list(islice(_starts(folded, needle), MAX_MATCHES + 1))
        ends = [start + len(needle) for start in starts]
        return list(zip(self._unfold(text, starts), self._unfold(text, ends), strict=True))

    def _unfold(self, text: str, positions: list[int]) -> Iterator[int]:
        runs, shift = self.pattern.finditer(text), 0
        run = next(runs, None) if positions else None
        for position in positions:
            while run and run.start() < position + shift:
                shift += len(run[0]) - len(self.fold(run[0]))
                run = next(runs, None)
            yield position + shift


_ANY_ENDING = _Folding(re.compile(r"\r\n?"), lambda _: "\n")
_ANY_SPACING = _Folding(re.compile(r"\s{2,}|[^\S \n]"), lambda run: "\n" * len(ENDING.findall(run)) or " ")


def _starts(text: str, needle: str) -> Iterator[int]:
    start = -1
    while needle and (start := text.find(needle, start + 1)) >= 0:
        yield start


def _edge(beyond: str, space: str) -> int | None:
    """How much of `beyond` stands for the white space at an end of old_text. Both read outwards."""
    if not space:
        return 0
    lines, indent = len(ENDING.findall(space)), "" if space[-1] in "\r\n" else r"[^\S\r\n]*"
    found = re.match(rf"(?=\s|\Z)(?:[^\S\r\n]*+(?>\r\n|\r|\n|\Z)){{{lines}}}{indent}", beyond)
    return found.end() if found else None


def _loose_spans(text: str, old: str) -> Iterator[Span]:
    old = ENDING.sub("\n", old)
    lead, trail = old[: len(old) - len(old.lstrip())], old[len(old.rstrip()) :]
    for start, end in _ANY_SPACING.spans(text.translate(PLAIN), old.translate(PLAIN).strip()):
        behind = text[max(0, start - _LONGEST_EDGE) : start][::-1].replace("\n\r", "\r\n")
        before, after = _edge(behind, lead[::-1]), _edge(text[end : end + _LONGEST_EDGE], trail)
        if before is not None and after is not None:
            yield start - before, end + after


def _spellings(request: Request) -> dict[str, str]:
    """Each old text that a reader could not tell from the one sent, with its new text."""
    spellings = {request.old: request.new}
    spellings.setdefault(unescape_tags(request.old), unescape_tags(request.new))
    for old, new in list(spellings.items()):
        for form in ("NFC", "NFD"):
            spellings.setdefault(unicodedata.normalize(form, old), unicodedata.normalize(form, new))
    return spellings


def find(text: str, readings: Sequence[Request], where: Where) -> Match | None:
    """The first of `readings` that matches decides. Any exact match comes before any loose one."""
    for search, is_loose in ((_ANY_ENDING.spans, False), (_loose_spans, True)):
        for request in readings:
            spellings = _spellings(request).items()
            found = {span: (old, new) for old, new in spellings for span in search(text, old)}
            if found:
                start, end = _choose(sorted(found), request.occurrence, where)
                return _match(text, (start, end), *found[start, end], is_loose=is_loose)
    return None


def _match(text: str, span: Span, old: str, new: str, *, is_loose: bool) -> Match:
    start, end = span
    found = text[start:end]
    if old == found and ENDING.split(old) == ENDING.split(new):
        return Match(start, end, new)  # the endings are what is being changed
    styled = restyle(old, new, found, text) if is_loose else new
    styled = with_endings(styled, found, ending_at(text, start))
    return Match(start, end, styled, [LOOSE_NOTE] if is_loose else [])


def _choose(spans: list[Span], occurrence: int | None, where: Where) -> Span:
    if (occurrence or len(spans) == 1) and (occurrence or 1) <= min(len(spans), MAX_MATCHES):
        return spans[(occurrence or 1) - 1]
    count = f"over {MAX_MATCHES:,}" if len(spans) > MAX_MATCHES else len(spans)
    places = ", ".join(where(start) for start, _ in spans[:_LISTED_MATCHES])
    more = " and more" if len(spans) > _LISTED_MATCHES else ""
    raise Refused(
        "bad_occurrence" if occurrence else "ambiguous",
        f"old_text matches {'once' if count == 1 else f'{count} times'}: {places}{more}.",
        "Nothing was changed. Add surrounding text to old_text, or pick one with occurrence (from 1).",
    )


def no_match(text: str, old: str, where: Where, hint: str = "") -> Refused:
    what = "old_text is not in the file, so nothing was changed."
    if near := nearest(text, old):
        position, difference, detail = near
        what += f" The nearest text, below, is at {where(position)}: {difference}."
        return Refused("no_match", what, f"Copy old_text from it. {hint}".strip(), detail)
    return Refused("no_match", what, f"Read the file, and copy old_text from it. {hint}".strip())
