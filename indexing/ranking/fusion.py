"""Score fusion by standard scores (z-scores), for passages and for files."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scores = NDArray[np.float64]


def standard_scores(scores: ArrayLike) -> Scores:
    """How far each stands out from the rest. NaN marks a score that is not known, and counts as average."""
    values = np.asarray(scores, dtype=np.float64)
    known = values[~np.isnan(values)]
    if not known.size or not np.ptp(known):
        return np.zeros_like(values)
    standard: Scores = np.nan_to_num((values - known.mean()) / known.std())
    return standard


def fuse(words: ArrayLike, meaning: ArrayLike, *, word_share: float = 0.5) -> Scores:
    """One score for each candidate, higher for better. The two scales need have nothing in common."""
    return weigh(standard_scores(words), standard_scores(meaning), word_share)


def weigh(words: Scores, meaning: Scores, word_share: float) -> Scores:
    """`fuse`, for scores that are standard already."""
    return word_share * words + (1 - word_share) * meaning
