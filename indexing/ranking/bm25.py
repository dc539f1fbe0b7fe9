"""BM25 over a few texts in memory, with the index's own tokenizer."""

import math
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass

from indexing.text.stems import TOKENIZER
from indexing.text.words import Term, all_of, any_of, searchable

_FEW = 3
_RARE_SHARE = 0.05
"""A name or number in more of the texts than this is the document's subject, and singles none out."""


@dataclass(frozen=True, slots=True)
class WordScores:
    """All go by a text's position, and leave out those that score nothing."""

    bm25: dict[int, float]
    exactness: Counter[int]
    """A point for each quoted phrase, identifier or number, and one for being among few with every term."""
    rarity: dict[int, float]
    """How rare the terms are that a text holds, whatever its length."""

    def best_first(self) -> list[int]:
        return sorted(self.bm25, key=lambda at: (-self.exactness[at], -self.bm25[at], at))


def is_literal(term: Term) -> bool:
    """Whether nothing of like meaning can stand in for it."""
    return term.is_exact or (len(term.text) > 1 and any(map(str.isdigit, term.text)))


def word_scores(texts: Sequence[str], terms: Sequence[Term]) -> WordScores:
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE texts USING fts5(text, content='', tokenize='{TOKENIZER}')")
        db.executemany("INSERT INTO texts(rowid, text) VALUES (?, ?)", enumerate(map(searchable, texts)))

        def holding(expression: str) -> list[int]:
            return [position for (position,) in db.execute("SELECT rowid FROM texts(?)", [expression])]

        exactness: Counter[int] = Counter()
        rarity: dict[int, float] = defaultdict(float)
        for term in terms:
            holders = holding(term.expression)
            for position in holders:
                rarity[position] += math.log(1 + len(texts) / len(holders)) ** 2
            if is_literal(term):
                holders = _as_typed(term, holders, texts) or holders
                if term.quoted or len(holders) <= max(_FEW, _RARE_SHARE * len(texts)) or len(terms) == 1:
                    exactness.update(holders)
        if len(complete := holding(all_of(terms))) <= _FEW:
            exactness.update(complete)
        bm25 = dict(db.execute("SELECT rowid, -rank FROM texts(?)", [any_of(terms)]))
        return WordScores(bm25, exactness, rarity)


def _as_typed(term: Term, positions: Iterable[int], texts: Sequence[str]) -> list[int]:
    typed = term.text.casefold()
    return [position for position in positions if typed in " ".join(texts[position].casefold().split())]
