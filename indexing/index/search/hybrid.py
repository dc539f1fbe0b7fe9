"""Hybrid search: adds vector search to a query that needs it. Otherwise neither model nor numpy loads."""

from __future__ import annotations

import functools
import logging
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from indexing.index.database import STORAGE_ERRORS
from indexing.index.prose import precedence
from indexing.index.scope import Search
from indexing.index.search.postings import MOST_KEYWORDS, PLENTY, Postings
from indexing.index.search.query_kind import is_question, kind_of
from indexing.index.search.rank_files import POOL, FileMatch, FileRanking
from indexing.text.words import Term

if TYPE_CHECKING:
    from indexing.index.vectors.neighbours import VectorSearch

Matches = Iterator[FileMatch]
LoadVectors = Callable[[], "VectorSearch | None"]

logger = logging.getLogger(__name__)


class HybridSearch:
    def __init__(self, terms: Sequence[Term], vectors: LoadVectors) -> None:
        is_exact = any(term.quoted for term in terms) or all(
            term.is_exact or not term.text.isalpha() for term in terms
        )
        self._search = functools.cache(lambda: None if is_exact else vectors())

    def knows(self, term: Term) -> bool:
        """A real word that no file has is no typo: its meaning will be looked for."""
        return bool((vectors := self._search()) and vectors.knows(term))

    def blend_in(
        self, ranking: FileRanking, search: Search, postings: Sequence[Postings], by_words: Matches
    ) -> Matches:
        """The first of `by_words` blended with the nearest in meaning, then the rest."""
        first = list(islice(by_words, PLENTY))
        terms = [each.term for each in postings]
        if (
            _words_suffice(search.query, terms, first)
            or not (vectors := self._search())
            or not vectors.understands(terms)
        ):
            return chain(first, by_words)
        from indexing.index.search.blending import blend

        first += islice(by_words, POOL - len(first))
        paths = {match.file.path for match in first}
        is_strange = 2 * sum(bool(each) or vectors.knows(each.term) for each in postings) < len(postings)
        try:
            neighbours = vectors.neighbours(search, sorted(paths), is_strange=is_strange)
        except STORAGE_ERRORS as error:
            logger.warning("Searched by words alone, since the vectors could not be read: %s", error)
            neighbours = {}
        adopted = ranking.adopt([path for path in neighbours if path not in paths])
        blended = blend(first + adopted, neighbours, kind_of(search.query, terms, vectors.knows))
        given = {match.file.id for match in blended}
        ranking.pass_over(given)
        return chain(blended, (match for match in by_words if match.file.id not in given))


def _words_suffice(query: str, terms: Sequence[Term], first: Sequence[FileMatch]) -> bool:
    """For one word that many files have, and for keywords that are mostly at home in source code."""
    if is_question(query) or len(terms) > MOST_KEYWORDS or not first or first[0].missing:
        return False
    in_prose = sum(bool(precedence(match.file.path)) for match in first)
    return (len(terms) == 1 and len(first) == PLENTY) or 2 * in_prose < len(first)
