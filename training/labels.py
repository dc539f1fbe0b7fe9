"""Works out which blocks a reference text was taken from."""

from collections import defaultdict
from itertools import accumulate

import numpy as np

from indexing.extraction.html.blocks import Block
from indexing.extraction.html.classifier.tree import Numbers
from training.pages import words

MAX_PLACES = 30
"""Of one run of three words in the reference; the rest are not tried."""


def label(blocks: list[Block], reference: str) -> tuple[Numbers, Numbers]:
    """Each block's number of words, and the share of them that the reference holds.

    A word of the reference is spent once, on the longest match, so a teaser that quotes it gets none.
    """
    block_words = [words(block.text) for block in blocks]
    page = [word for some in block_words for word in some]
    lines = [words(line) for line in reference.splitlines()]
    wanted = [word for line in lines for word in line]
    matched, spent = np.zeros(len(page), bool), np.zeros(len(wanted), bool)
    counts = np.array(list(map(len, block_words)))
    hidden = np.repeat([block.element.hidden for block in blocks], counts)
    for length, here, there in sorted(_runs(page, wanted), key=lambda run: (-run[0], hidden[run[1]], run[1])):
        free = ~(matched[here : here + length] | spent[there : there + length])
        if 2 * free.sum() >= min(length, 20):
            matched[here : here + length] |= free
            spent[there : there + length] |= free
    owners = np.repeat(np.arange(len(blocks)), counts)
    shares = np.bincount(owners, matched, len(blocks)) / np.maximum(counts, 1)
    ends = accumulate(map(len, lines))
    left = [
        line for line, end in zip(lines, ends, strict=True) if line and not spent[end - len(line) : end].any()
    ]
    _match_short_lines(left, block_words, shares)
    return counts.astype(float), shares


def _runs(page: list[str], wanted: list[str]) -> list[tuple[int, int, int]]:
    """The length and both starts of each run of three or more words that the texts share."""
    places = defaultdict(list)
    for there, three in enumerate(zip(wanted, wanted[1:], wanted[2:], strict=False)):
        places[three].append(there)
    runs = []
    for here, three in enumerate(zip(page, page[1:], page[2:], strict=False)):
        for there in places.get(three, ())[:MAX_PLACES]:
            if here and there and page[here - 1] == wanted[there - 1]:
                continue
            length, longest = 3, min(len(page) - here, len(wanted) - there)
            while length < longest and page[here + length] == wanted[there + length]:
                length += 1
            runs.append((length, here, there))
    return runs


def _match_short_lines(lines: list[list[str]], block_words: list[list[str]], shares: Numbers) -> None:
    """Gives each line to the block with the same words that is nearest to other content."""
    content = np.flatnonzero(shares > 0.5)
    candidates = defaultdict(list)
    for index in np.flatnonzero(shares < 0.5):
        candidates[tuple(block_words[index])].append(index)
    for line in lines:
        if same := candidates.get(tuple(line)):
            nearest = min(same, key=lambda index: np.abs(content - index).min(initial=len(shares)))
            same.remove(nearest)
            shares[nearest] = 1
