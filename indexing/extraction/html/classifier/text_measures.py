"""Measures blocks' text in ways that hold in any script: no word lists, and no reliance on spaces."""

import unicodedata
from dataclasses import dataclass
from functools import cache

import numpy as np

from indexing.extraction.html.blocks import Block
from indexing.extraction.html.classifier.tree import Integers, Numbers

SAMPLE_LENGTH = 300
"""Characters of each block that stand for all of it."""
WIDE_LETTER_SIZE = 2.5
"""A Chinese, Japanese or Korean character says about as much as this many letters."""

OTHER, WIDE, DIGIT, COMMA, STOP, QUESTION, COLON, ELLIPSIS, QUOTE, CURRENCY, SYMBOL = SORTS = range(11)
_PUNCTUATION = {
    COMMA: ",，、،;；",
    STOP: ".。．।۔։።!！",
    QUESTION: "?？؟",
    COLON: ":：",
    ELLIPSIS: "…",
    QUOTE: '"“”„«»「」『』)）',
    SYMBOL: "|｜·•›>/@#[]",
}
_CATEGORIES = {"Nd": DIGIT, "Sc": CURRENCY, "So": SYMBOL, "Sm": SYMBOL}
_WIDE_RANGES = ((0x3040, 0xA000), (0xAC00, 0xD7A4))
_LAST_NARROW = 0x3040


@dataclass(frozen=True, slots=True)
class Measures:
    size: Numbers
    """In letters of an alphabet."""
    shares: Numbers
    """A row for each of SORTS: its share of the block's size."""
    ending: Integers
    """The sort of the last character."""


def measure(blocks: list[Block]) -> Measures:
    samples = [block.text[-SAMPLE_LENGTH:] for block in blocks]
    lengths = np.array(list(map(len, samples)))
    points = np.frombuffer("".join(samples).encode("utf-32-le", "replace"), np.uint32)
    sorts = _sorts().take(points, mode="clip")
    places = np.repeat(np.arange(len(blocks)) * len(SORTS), lengths) + sorts
    counts = np.bincount(places, minlength=len(blocks) * len(SORTS)).reshape(-1, len(SORTS)).T
    sampled = lengths + (WIDE_LETTER_SIZE - 1) * counts[WIDE]
    size = sampled / lengths * np.array([len(block.text) for block in blocks])
    ending = sorts[np.cumsum(lengths) - 1]
    ending[[sample.endswith(("...", "…]")) for sample in samples]] = ELLIPSIS
    return Measures(size, counts / sampled, np.where(ending == WIDE, OTHER, ending))


@cache
def _sorts() -> Integers:
    table = np.zeros(0x10000, np.uint8)
    for point in (*range(_LAST_NARROW), *range(0xFF00, 0xFFF0)):
        table[point] = _CATEGORIES.get(unicodedata.category(chr(point)), OTHER)
    for first, end in _WIDE_RANGES:
        table[first:end] = WIDE
    for sort, characters in _PUNCTUATION.items():
        table[list(map(ord, characters))] = sort
    return table
