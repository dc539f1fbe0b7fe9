"""Vector similarity of passages to a query: cosine, and late interaction by token."""

import re
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from indexing.embeddings import Embedder, unit_length

CACHE_BYTES = 32 * 1024**2
_STEP = 8
"""Texts embedded between looks at the clock. Other calls get their turn at the model between steps too."""
_BYTE_SCALE = 127


@dataclass(frozen=True, slots=True)
class Similarity:
    whole: float
    """The cosine of the two texts."""
    by_token: float
    """The mean cosine of each token of the query with its nearest in the text.

    It finds one fitting sentence in a passage about something else, which `whole` averages away.
    """


@dataclass(frozen=True, slots=True)
class _Vectors:
    whole: NDArray[np.float32]
    tokens: NDArray[np.int8]

    @staticmethod
    def of(rows: NDArray[np.float32]) -> "_Vectors":
        scaled = rows * (_BYTE_SCALE / np.abs(rows).max(axis=1, keepdims=True))
        return _Vectors(unit_length(rows.sum(axis=0)), scaled.round().astype(np.int8))


class PassageVectors:
    """Keeps the vectors of recent passages by their text, so that a second question costs little."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._lock = threading.Lock()
        self._kept: LRUCache[str, _Vectors] = LRUCache(CACHE_BYTES, lambda kept: kept.tokens.nbytes)

    def compare(self, query: str, texts: Sequence[str], seconds: float) -> list[Similarity]:
        """The likeness of each of `texts` in order, or of as many as `seconds` allow."""
        deadline = time.monotonic() + seconds
        (rows,) = self._embedder.embed_tokens([query])
        whole, words = unit_length(rows.sum(axis=0)), unit_length(rows[1:-1] if len(rows) > 2 else rows)
        found: list[Similarity] = []
        while len(found) < len(texts) and time.monotonic() < deadline:
            for vectors in self._vectors(texts[len(found) : len(found) + _STEP]):
                # `@` would wake the threads of a linear algebra library, which costs more than the product.
                cosines = np.einsum("qd,td->qt", words, unit_length(vectors.tokens.astype(np.float32)))
                found.append(Similarity(float(vectors.whole @ whole), float(cosines.max(axis=1).mean())))
        return found

    def is_familiar(self, query: str) -> bool:
        """The model needs a token or two for a real word, and spells a made-up one out in many."""
        (rows,) = self._embedder.embed_tokens([query])
        return len(rows[1:-1]) <= 2 * len(re.findall(r"\w+|\S", query))

    def _vectors(self, texts: Sequence[str]) -> list[_Vectors]:
        with self._lock:
            known = {text: self._kept[text] for text in texts if text in self._kept}
        new = list(set(texts) - known.keys())
        known.update(zip(new, map(_Vectors.of, self._embedder.embed_tokens(new)), strict=True))
        with self._lock:
            self._kept.update(known)
        return [known[text] for text in texts]
