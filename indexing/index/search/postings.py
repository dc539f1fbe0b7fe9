"""Posting lists and query relaxation: which chunks hold each term, and which are scored first."""

import json
import math
import sqlite3
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from indexing.text.words import Term, all_of, any_of

CHEAP_ROWS, CHEAP_ROWS_FOR_A_QUESTION = 400, 8000
"""Up to this many are all scored. Any word may be missing from the answer to a question, so it gets more."""
MOST_KEYWORDS = 4
PLENTY = 10


@dataclass(frozen=True, slots=True)
class Postings:
    term: Term
    chunks: list[int]
    """In rising order."""
    names: set[int]
    """The files that have the term in their name or folders."""
    weight: float

    def __len__(self) -> int:
        return len(self.chunks) + len(self.names)


@dataclass(frozen=True, slots=True)
class Tier:
    """Candidates that are ranked together."""

    expression: str
    chunks: set[int]
    names: set[int]
    is_narrowed: bool
    """Whether `expression` matches more than `chunks`."""
    weak: bool = False
    """They hold under half of the query's weight."""


def postings_of(db: sqlite3.Connection, term: Term) -> Postings:
    if term.needs_symbols:
        chunks = _ids(
            db,
            "bodies(?) CROSS JOIN texts ON chunk = bodies.rowid WHERE instr(lower(texts.text), lower(?))",
            term.expression,
            term.text,
        )
    else:
        chunks = matching_chunks(db, term.expression)
    names = set(_ids(db, "names(?)", term.name_expression))
    (total,) = db.execute("SELECT coalesce(max(id), 0) FROM chunks").fetchone()
    holding = max(1, len(chunks))
    return Postings(
        term, chunks, names, math.log(1 + (max(total, holding) - holding + 0.5) / (holding + 0.5))
    )


def matching_chunks(db: sqlite3.Connection, expression: str) -> list[int]:
    return _ids(db, "bodies(?)", expression)


def any_between(chunks: Sequence[int], first: int, last: int) -> bool:
    at = bisect_left(chunks, first)
    return at < len(chunks) and chunks[at] <= last


def tiers(postings: Sequence[Postings]) -> Iterator[Tier]:
    """From all terms to any. Common words add to scores in all, but bring candidates only to the last."""
    rarest_first = sorted(filter(len, postings), key=len)
    if not rarest_first:
        return
    terms = [each.term for each in rarest_first]
    if quoted := [each for each in rarest_first if each.term.quoted]:
        yield _holding_any(quoted[:1], terms)
        return
    telling, rows, left = 0, 0, sum(each.weight for each in rarest_first)
    half, cheap = left / 2, CHEAP_ROWS if len(terms) <= MOST_KEYWORDS else CHEAP_ROWS_FOR_A_QUESTION
    for each in rarest_first:
        if left < half and rows + len(each) > cheap:
            break
        telling, rows, left = telling + 1, rows + len(each), left - each.weight
    if len(terms) > 1 and (rows > cheap or sum(map(len, postings)) > PLENTY * cheap):
        chunks = set(rarest_first[0].chunks).intersection(*(each.chunks for each in rarest_first[1:]))
        if len(chunks) >= PLENTY:
            names = set.intersection(*(each.names for each in rarest_first))
            yield Tier(all_of(terms), chunks, names, any(term.needs_symbols for term in terms))
    yield _holding_any(rarest_first[:telling], terms)
    if rarest_first[telling:]:
        yield _holding_any(rarest_first[telling:], terms, weak=True)


def _holding_any(postings: Sequence[Postings], terms: Sequence[Term], *, weak: bool = False) -> Tier:
    chunks = set[int]().union(*(each.chunks for each in postings))
    names = set[int]().union(*(each.names for each in postings))
    is_narrowed = len(postings) < len(terms) or any(term.needs_symbols for term in terms)
    return Tier(any_of(terms), chunks, names, is_narrowed, weak)


def _ids(db: sqlite3.Connection, source: str, *values: str) -> list[int]:
    """As one JSON text, which is several times as fast as a row for each."""
    table = source.partition("(")[0]
    (ids,) = db.execute(f"SELECT json_group_array({table}.rowid) FROM {source}", values).fetchone()
    return sorted(json.loads(ids))
