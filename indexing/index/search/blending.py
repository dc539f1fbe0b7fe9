"""Score fusion for files: orders the best by words together with the nearest by vectors."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from indexing.index.prose import precedence
from indexing.index.search.feedback import LEADERS, resemblance
from indexing.index.search.query_kind import QueryKind
from indexing.index.search.rank_files import FileMatch
from indexing.index.vectors.neighbours import Neighbour
from indexing.ranking.fusion import Scores, standard_scores, weigh

WORD_SHARE = 0.5
TRUSTED_COVERAGE = 0.7
"""Words count for less where even the best file holds less of the query than this."""
EVERYDAY_WORDS = 1.5
"""The highest standard score that the words of an everyday question earn. Their share is a quarter, too."""
FEEDBACK = 1.0
CLEAR_LEAD = 0.5
"""A file this far ahead of the next, in standard scores, stays first whatever the feedback."""
STEEPNESS = 0.25
"""Turns a difference of standard scores into a ratio."""


def blend(
    matches: Sequence[FileMatch], neighbours: Mapping[str, Neighbour], kind: QueryKind
) -> list[FileMatch]:
    """Exact matches stay first. A file with no word of the query must be related in meaning."""
    near = [_current(match, neighbours) for match in matches]
    if not any(near):
        return [match for match in matches if match.coverage]
    scores = _scores(matches, near, kind)
    blended = [
        replace(
            match, score=math.exp(STEEPNESS * score), neighbour=file if file and file.is_related else None
        )
        for match, file, score in zip(matches, near, scores, strict=True)
    ]
    shown = (match for match in blended if match.coverage or match.neighbour)
    is_lone = kind is QueryKind.ONE_WORD
    return sorted(shown, key=lambda m: (-m.exactness, is_lone and not m.coverage, -m.score, m.file.path))


def _current(match: FileMatch, neighbours: Mapping[str, Neighbour]) -> Neighbour | None:
    found = neighbours.get(match.file.path)
    return found if found and found.file.stamp == match.file.stamp else None


def _scores(matches: Sequence[FileMatch], near: Sequence[Neighbour | None], kind: QueryKind) -> Scores:
    coverage = np.array([match.coverage for match in matches])
    is_embedded = np.array([file is not None for file in near])
    is_whole = np.array([file is not None and file.file.held == file.file.total for file in near])
    is_related = np.array([file is not None and file.is_related for file in near])
    is_code = np.array([not precedence(match.file.path) for match in matches])
    words = standard_scores([match.score for match in matches])
    # What is not embedded is taken to fit in meaning as it does in words, if it has them all.
    presumed = np.minimum(words, words * coverage**2)
    # A few of the words, in a file about something else, are most likely chance.
    is_chance = (is_whole & ~is_related) | is_code
    share = WORD_SHARE * min(1, coverage.max() / TRUSTED_COVERAGE)
    if kind is QueryKind.EVERYDAY_QUESTION:
        words, share = np.minimum(words, EVERYDAY_WORDS), share / 4
        presumed = np.minimum(presumed, np.where(is_chance, 0, EVERYDAY_WORDS))
    words = np.where(is_chance, presumed, words)

    def completed(known: Scores) -> Scores:
        values = np.full(len(matches), -np.inf)
        values[is_embedded] = known
        return np.where(is_whole, values, np.maximum(values, presumed))

    embedded = [file for file in near if file]
    meaning = completed(standard_scores([file.cosine for file in embedded]))
    fused = weigh(words, meaning, share)
    # Feedback needs a subject on which there are several files.
    feedback = FEEDBACK * min(1, max(0, is_related.sum() - 1) / LEADERS)
    scores: Scores = fused + feedback * completed(resemblance(embedded, fused[is_embedded]))
    # The one file that answers need resemble no other.
    first, *rest = np.argsort(-fused)
    if rest and (lead := fused[first] - fused[rest[0]]) > CLEAR_LEAD:
        scores[first] = max(scores[first], scores[rest].max() + lead)
    return scores
