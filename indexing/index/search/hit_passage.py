"""The snippet that a search shows of a file, with its page or line."""

import json
import sqlite3
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass

from indexing.index.search.candidates import chunks_of
from indexing.index.search.rank_files import FileMatch
from indexing.text.passages import Passage, passage_around
from indexing.text.snippets import best_passage, spells_exactly
from indexing.text.stems import stem
from indexing.text.words import Term, telling_words

PASSAGE_CHARACTERS = 240
_ENOUGH_WORDS = 0.6
"""The share of the query's weight with which a passage found by words is shown, though another is nearer."""
_CHUNKS = """
SELECT start, line, text, coalesce(starts, '[]') FROM chunks JOIN texts ON chunk = id
LEFT JOIN pages USING (file) WHERE
"""


@dataclass(frozen=True, slots=True)
class HitPassage:
    passage: Passage
    page: int | None
    line: int | None


@dataclass(frozen=True, slots=True)
class _Piece:
    start: int
    line: int | None
    text: str
    pages: str

    @property
    def breaks(self) -> list[int]:
        return [
            page - self.start for page in json.loads(self.pages) if 0 < page - self.start < len(self.text)
        ]

    def excerpt(self, passage: Passage) -> HitPassage:
        within, pages = passage.offset if passage.text else 0, json.loads(self.pages)
        return HitPassage(
            Passage(self.start + within, passage.text),
            page=max(1, bisect_right(pages, self.start + within)) if pages else None,
            line=self.line and self.line + self.text.count("\n", 0, within),
        )


def excerpt_of(db: sqlite3.Connection, match: FileMatch, weights: Mapping[Term, float]) -> HitPassage | None:
    """None where only the name is indexed."""
    if not (chunk := match.file.chunk or chunks_of(db, match.file.id).start):
        return None
    piece = _Piece(*db.execute(f"{_CHUNKS} id = ?", [chunk]).fetchone())
    by_words = best_passage(piece.text, weights, PASSAGE_CHARACTERS, piece.breaks)
    if not match.neighbour or _shows_enough(by_words.text, weights):
        return piece.excerpt(by_words)
    spot = match.neighbour.spot
    piece = _piece_before(db, match.file.id, spot.start + spot.length)
    start = spot.start - piece.start
    part = spot.nearest_part(piece.text[start : start + spot.length]).stripped()
    start += part.offset
    return piece.excerpt(
        passage_around(piece.text, start, start + len(part.text), PASSAGE_CHARACTERS, piece.breaks)
    )


def _shows_enough(text: str, weights: Mapping[Term, float]) -> bool:
    if any(term.is_exact and spells_exactly(text, term) for term in weights):
        return True
    stems = set(map(stem, telling_words(text)))
    shown = sum(weight for term, weight in weights.items() if stems.issuperset(map(stem, term.spellings[0])))
    return shown >= _ENOUGH_WORDS * sum(weights.values())


def _piece_before(db: sqlite3.Connection, file: int, end: int) -> _Piece:
    """Two chunks, since a passage may lie across their joint."""
    rows = db.execute(f"{_CHUNKS} file = ? AND start < ? ORDER BY id DESC LIMIT 2", [file, end])
    pieces = [_Piece(*row) for row in rows]
    first, last = pieces[-1], pieces[0]
    return _Piece(first.start, first.line, first.text[: last.start - first.start] + last.text, first.pages)
