"""Pseudo-relevance feedback: files that resemble the best few move up."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from indexing.embeddings import unit_length
from indexing.index.vectors.neighbours import Neighbour
from indexing.ranking.fusion import Scores, standard_scores

LEADERS = 10
_CENTRING = 0.8
"""How much of what all the files share is taken out, so that what sets them apart counts."""


def resemblance(files: Sequence[Neighbour], scores: Scores) -> Scores:
    """How much each is like those with the best `scores`, in meaning and in wording, as a standard score."""
    leaders = np.argsort(-scores, kind="stable")[:LEADERS]
    say = np.exp(scores[leaders] - scores.max())
    vectors = np.array([file.vector for file in files])
    spaces = unit_length(vectors - _CENTRING * vectors.mean(axis=0)), _wordings(files)
    return sum((_like(space, leaders, say) for space in spaces), np.zeros(len(files))) / len(spaces)


def _like(vectors: NDArray[np.float32], leaders: NDArray[np.intp], say: Scores) -> Scores:
    cosines = np.einsum("ld,fd->lf", vectors[leaders], vectors)
    # A leader is as like itself as its nearest neighbour is, or none could ever be overtaken.
    own = np.arange(len(leaders)), leaders
    cosines[own] = -1
    cosines[own] = cosines.max(axis=1)
    return standard_scores(say @ cosines)


def _wordings(files: Sequence[Neighbour]) -> NDArray[np.float32]:
    """Each word weighs by how few of these files have it. One that only one file has needs no column."""
    rows = np.repeat(np.arange(len(files)), [len(file.words) for file in files])
    words = np.concatenate([file.words for file in files]).astype(np.intp)
    cells, counts = np.unique(words * len(files) + rows, return_counts=True)
    words, rows = np.divmod(cells, len(files))
    _, columns, holders = np.unique(words, return_inverse=True, return_counts=True)
    weights = (1 + np.log(counts)) * np.log((len(files) + 2) / (holders[columns] + 1))
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    shared = holders > 1
    kept = shared[columns]
    wordings = np.zeros((len(files), shared.sum()), np.float32)
    wordings[rows[kept], (np.cumsum(shared) - 1)[columns[kept]]] = weights[kept]
    return wordings
