"""Hybrid ranking of the passages of one document."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from indexing.document import Document
from indexing.ranking.bm25 import is_literal, word_scores
from indexing.ranking.fusion import fuse, standard_scores
from indexing.ranking.similarity import PassageVectors, Similarity
from indexing.text.excerpts import Excerpt, cut_excerpts
from indexing.text.words import Term

COMPARED_PASSAGES = 200
COMPARING_SECONDS = 20.0
_CHOSEN_BY_WORDS = 120
_SURVEYED_PASSAGES = 20_000
_WORD_SHARE = 0.1
_NEIGHBOUR_SHARE = 0.35
"""How far a passage is lifted towards a better one beside it: an answer often follows its subject's name."""
_RELATED_WITHOUT_WORDS = 0.22
_RELATED_TO_STRANGE_WORDS = 0.4
"""Made-up words reach a cosine of up to 0.35 with some passage of a long page."""
_STEEPNESS = 0.5
_RIVAL = 5
"""The best passage is measured against the one this far below it, which a short reply has no room for."""
_CLEAR_LEAD = 0.4
_CLEAR_LEAD_WHEN_LONG = 0.55
"""The rival's score at most. A long document has more chance rivals, and only its likeliest are compared."""
_WORD = re.compile(r"[^\W\d_]{3,}")


@dataclass(frozen=True, slots=True)
class PassageRanking:
    best: list[tuple[Excerpt, float]]
    """Best first, with scores from 1 down."""
    stands_out: bool
    """Whether the best is far enough ahead to be taken for the answer."""
    passages: int
    shares_words: bool
    uncompared: int
    """How many passages the budget left to their words alone."""


def rank(
    document: Document, query: str, terms: Sequence[Term], size: int, vectors: PassageVectors | None
) -> PassageRanking:
    """Exact matches come first. The order does not depend on which vectors are cached."""
    excerpts = cut_excerpts(document, size, [term.text for term in terms if term.is_phrase])
    texts = [excerpt.in_context for excerpt in excerpts]
    literals = [term for term in terms if is_literal(term)]
    words = word_scores([_with_urls(excerpt, literals) for excerpt in excerpts], terms)
    scores, uncompared = words.bm25, 0
    if vectors and texts and len(literals) < len(terms) and _is_latin(query):
        candidates = _candidates(words.best_first(), texts)
        found = vectors.compare(query, [texts[at] for at in candidates], COMPARING_SECONDS)
        if words.bm25 or _is_convincing(query, found, vectors):
            scores = _fused(words.bm25, dict(zip(candidates, found, strict=False)), len(texts))
        uncompared = len(texts) - len(found)
    highest = max(scores.values(), default=0) or 1
    totals = {at: words.exactness[at] + score / highest for at, score in scores.items()}
    order = sorted(totals, key=lambda at: (-totals[at], -words.bm25.get(at, 0), at))
    best = [(excerpts[at], totals[at] / (totals[order[0]] or 1)) for at in order]
    rival = min(_RIVAL, len(order) - 1)
    lead = _CLEAR_LEAD_WHEN_LONG if len(texts) > COMPARED_PASSAGES else _CLEAR_LEAD
    stands_out = rival > 0 and (
        best[rival][1] <= lead or words.exactness[order[0]] > words.exactness[order[rival]]
    )
    return PassageRanking(best, stands_out, len(texts), bool(words.bm25), uncompared)


def _with_urls(excerpt: Excerpt, literals: Sequence[Term]) -> str:
    """A link's address counts only for a query that spells out a part of it."""
    named = [term.text for term in literals if term.text in excerpt.text and term.text not in excerpt.prose]
    return "\n".join([excerpt.in_context, *named])


def _is_latin(query: str) -> bool:
    """To the model, texts in any other script are all much alike."""
    letters = ["LATIN" in unicodedata.name(letter, "") for letter in query if letter.isalpha()]
    return 2 * sum(letters) > len(letters)


def _candidates(by_words: list[int], texts: Sequence[str]) -> list[int]:
    """The best by words, then those that say most that the rest of the document does not."""
    if len(texts) > _SURVEYED_PASSAGES:
        return by_words[:COMPARED_PASSAGES]
    vocabularies = [set(_WORD.findall(text.lower())) for text in texts]
    spread = Counter(word for vocabulary in vocabularies for word in vocabulary)
    novelty = [math.fsum(1 / spread[word] for word in vocabulary) for vocabulary in vocabularies]
    by_novelty = sorted(range(len(texts)), key=lambda at: -novelty[at])
    return list(dict.fromkeys([*by_words[:_CHOSEN_BY_WORDS], *by_novelty]))[:COMPARED_PASSAGES]


def _is_convincing(query: str, found: Sequence[Similarity], vectors: PassageVectors) -> bool:
    least = _RELATED_WITHOUT_WORDS if vectors.is_familiar(query) else _RELATED_TO_STRANGE_WORDS
    return any(similarity.whole >= least for similarity in found)


def _fused(bm25: dict[int, float], similarity: dict[int, Similarity], passages: int) -> dict[int, float]:
    """Positive scores for each passage that has a query word, was compared, or adjoins one that was."""
    cosines = standard_scores([found.whole for found in similarity.values()])
    meaning = cosines + 2 * standard_scores([found.by_token for found in similarity.values()])
    fused = fuse([bm25.get(at, 0) for at in similarity], meaning, word_share=_WORD_SHARE)
    own, lowest = dict(zip(similarity, fused, strict=True)), min(fused, default=0)

    def lifted(at: int) -> float:
        before, itself, after = (own.get(at + step, lowest) for step in (-1, 0, 1))
        return math.exp(_STEEPNESS * (itself + _NEIGHBOUR_SHARE * (max(before, itself, after) - itself)))

    adjoining = {at + step for at in own for step in (-1, 0, 1) if 0 <= at + step < passages}
    return {at: lifted(at) for at in adjoining | bm25.keys()}
