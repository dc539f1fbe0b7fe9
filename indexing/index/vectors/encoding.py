"""Quantised encoding of a passage: its vector, its words, and enough to tell its sentences apart."""

import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexing.embeddings import Embedder, unit_length
from indexing.index.prose import EmbeddedPassage
from indexing.text.passages import Passage, split_passages
from indexing.text.stems import stem
from indexing.text.words import telling_words

PART_CHARACTERS = 200
WORD = np.dtype("<u2")
_BYTE_SCALE = 127


class Encoded(NamedTuple):
    vector: bytes
    """A signed byte for each dimension. Only its direction counts."""
    words: bytes
    """A hash of the stem of each word."""
    parts: bytes
    """For each part, a bit for each dimension: whether the part lies above the whole passage."""


def encode(embedder: Embedder, passage: EmbeddedPassage) -> Encoded:
    rows, starts = embedder.embed_placed(passage.context + passage.text)
    whole = rows.mean(axis=0)
    parts = _parts(passage.text)
    owners = np.searchsorted([len(passage.context) + part.offset for part in parts], starts, "right") - 1
    above = [(rows[owners == number] - whole).sum(axis=0) > 0 for number in range(len(parts))]
    hashes = [zlib.crc32(stem(word).encode()) for word in telling_words(passage.context + passage.text)]
    return Encoded(
        (whole * (_BYTE_SCALE / np.abs(whole).max())).round().astype(np.int8).tobytes(),
        np.array(hashes, np.uint32).astype(WORD).tobytes(),
        np.packbits(above, axis=1).tobytes() if len(parts) > 1 else b"",
    )


def directions(stored: NDArray[np.int8]) -> NDArray[np.float32]:
    return unit_length(stored.astype(np.float32))


def nearest_part(text: str, bits: bytes, query: NDArray[np.float32]) -> Passage:
    """The sentence or two of an encoded passage that fit `query` best."""
    parts = _parts(text)
    above = np.unpackbits(np.frombuffer(bits, np.uint8))
    if above.size != len(parts) * query.size:
        return Passage(0, text[:PART_CHARACTERS])
    return parts[int(np.argmax(above.reshape(len(parts), -1) @ query))]


def _parts(text: str) -> list[Passage]:
    return list(split_passages(text, PART_CHARACTERS))
