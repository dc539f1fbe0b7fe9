"""Keyword ranking of files: BM25 picks a pool, and names, proximity and exact spelling rerank it."""

from __future__ import annotations

import functools
import os
import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING

from indexing.index.scope import Search
from indexing.index.search.candidates import Bm25, Candidate, at_paths, bm25_of, chunks_of, ranked, unranked
from indexing.index.search.postings import MOST_KEYWORDS, Postings, Tier, any_between, matching_chunks
from indexing.text.folding import fold
from indexing.text.snippets import spells_exactly
from indexing.text.words import Term, words_of

if TYPE_CHECKING:
    from indexing.index.vectors.neighbours import Neighbour

POOL = 30
# What each sign adds to a BM25 score that is 1 for the best in the pool.
COVERAGE, PROXIMITY, NAME, EXACT_SPELLING, EXACT_NAME = 0.25, 0.45, 0.5, 2.0, 5.0
ALL_KEYWORDS = 0.6
"""For a chunk that has every one of a few keywords. BM25 prefers a short note with only the rarest."""


@dataclass(frozen=True, slots=True)
class FileMatch:
    file: Candidate
    score: float
    missing: Sequence[Term] = ()
    coverage: float = 1
    """The share of the query's weight that the file holds."""
    exactness: float = 0
    """Above 0 for a file that spells out an identifier of the query, and highest for one that it names."""
    neighbour: Neighbour | None = None
    """Set for a file that is related in meaning."""


class FileRanking:
    """Gives each file once, in an order that does not depend on how many are taken."""

    def __init__(self, db: sqlite3.Connection, search: Search, postings: Sequence[Postings]) -> None:
        self._db, self._search, self._postings = db, search, postings
        self._weight = sum(each.weight for each in postings)
        self._seen: set[int] = set()
        self._bm25 = Bm25({}, {})
        self._best_bm25 = 0.0
        self._chunks_of = functools.cache(functools.partial(chunks_of, db))
        self._named = _named_exactly(db, search.query) if any(each.names for each in postings) else set()
        self._pairs = [
            matching_chunks(db, f"NEAR({one.term.phrase} {other.term.phrase}, 2)")
            for one, other in pairwise(postings)
            if one.chunks and other.chunks
        ]

    def matches(self, tier: Tier) -> Iterator[FileMatch]:
        named = unranked(self._db, self._search, (), self._named - self._seen)
        self._bm25 = bm25_of(self._db, tier)
        files = self._unseen(ranked(self._db, self._search, tier, self._bm25))
        pool = {file.id: file for file in chain(named, islice(files, POOL))}
        while pool:
            self._seen.update(pool)
            self._best_bm25 = max(self._best_bm25, *(file.bm25 for file in pool.values()))
            matches = sorted(map(self._match, pool.values()), key=lambda m: (-m.score, m.file.path))
            yield from (match for match in matches if not any(term.quoted for term in match.missing))
            pool = {file.id: file for file in islice(files, POOL)}

    def adopt(self, paths: Sequence[str]) -> list[FileMatch]:
        """Scores files that were found in another way."""
        return [self._match(self._bm25.scored(self._db, file)) for file in at_paths(self._db, paths)]

    def pass_over(self, files: set[int]) -> None:
        self._seen |= files

    def has_more(self, tier: Tier) -> bool:
        files = unranked(self._db, self._search, tier.chunks, tier.names)
        return any(file.id not in self._seen for file in files)

    def _unseen(self, files: Iterator[Candidate]) -> Iterator[Candidate]:
        for file in files:
            if file.id not in self._seen:
                self._seen.add(file.id)
                yield file

    def _match(self, file: Candidate) -> FileMatch:
        held = named = 0.0
        missing = []
        for each in self._postings:
            if file.id in each.names:
                named += each.weight / self._weight
            if self._holds(file, each):
                held += each.weight / self._weight
            else:
                missing.append(each.term)
        near = sum(any_between(pair, file.chunk, file.chunk) for pair in self._pairs) if file.chunk else 0
        exactness = EXACT_SPELLING * self._exactness(file, missing) + EXACT_NAME * (file.id in self._named)
        score = (
            (file.bm25 / self._best_bm25 if self._best_bm25 else 0)
            + COVERAGE * held
            + ALL_KEYWORDS * (not missing and self._has_all_keywords(file))
            + PROXIMITY * near / max(1, len(self._pairs))
            + NAME * named * (1 if file.in_name else 0.4)
            + exactness
        )
        return FileMatch(file, score, missing, held, exactness)

    def _has_all_keywords(self, file: Candidate) -> bool:
        return 1 < len(self._postings) <= MOST_KEYWORDS and all(_shows(file, each) for each in self._postings)

    def _holds(self, file: Candidate, postings: Postings) -> bool:
        if _shows(file, postings):
            return True
        chunks = self._chunks_of(file.id)
        return any_between(postings.chunks, chunks.start, chunks.stop - 1)

    def _exactness(self, file: Candidate, missing: Sequence[Term]) -> float:
        exact = [each for each in self._postings if each.term.is_exact and each.term not in missing]
        if not exact:
            return 0
        (text,) = self._db.execute("SELECT text FROM texts WHERE chunk = ?", [file.chunk]).fetchone() or [""]
        text = f"{file.path}\n{text}"
        return sum(each.weight * spells_exactly(text, each.term) for each in exact) / self._weight


def _shows(file: Candidate, postings: Postings) -> bool:
    """Whether the term is in the file's path or its best chunk."""
    return file.id in postings.names or bool(
        file.chunk and any_between(postings.chunks, file.chunk, file.chunk)
    )


def _named_exactly(db: sqlite3.Connection, query: str) -> set[int]:
    """The files whose name is the query; failing that, those whose name is but for its extension."""
    wanted = words_of(fold(query).lower())
    if not wanted:
        return set()
    rows = db.execute(
        "SELECT id, path FROM names(?) CROSS JOIN files ON id = names.rowid", [f'name: ^"{" ".join(wanted)}"']
    )
    names = {file: fold(os.path.basename(os.fsdecode(path))).lower() for file, path in rows}
    typed = fold(query).lower().strip(" \"'`")
    return {file for file, name in names.items() if name == typed} or {
        file
        for file, name in names.items()
        if wanted in (words_of(name), words_of(os.path.splitext(name)[0]))
    }
