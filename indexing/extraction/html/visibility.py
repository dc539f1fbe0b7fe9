"""Visible, collapsed and hidden text of a page."""

import re
from collections.abc import Iterable
from itertools import accumulate

from indexing.extraction.html.blocks import Block, Element, Page

SCANT_TEXT = 200
"""Characters of unlinked text below which a page counts as showing next to nothing."""

_FOLDS = re.compile(r"tab(?!le)|accordion|collaps|panel|expand|toggle|faq|answer|more|description", re.I)


def prose_length(blocks: Iterable[Block]) -> int:
    return sum([len(block.text) - block.link_length for block in blocks])


def prose_before(page: Page) -> list[int]:
    """The length of unlinked text before each block, and then in all."""
    return [0, *accumulate([len(block.text) - block.link_length for block in page.blocks])]


def concealed(page: Page) -> set[Element]:
    """Hidden elements that no reader is meant to see: not closed tabs or panels, and not <noscript>."""
    before = prose_before(page)
    titles = [element for element in page.elements if element.tag == "h1" and element.start < element.end]

    def is_the_page(element: Element) -> bool:
        """Some sites hide all until their scripts have run."""
        holds_most = 2 * (before[element.end] - before[element.start]) > before[-1]
        return holds_most and bool(titles) and all(element.start <= it.start < element.end for it in titles)

    found: set[Element] = set()
    for element in page.elements:
        if element.hidden and (parent := element.parent):
            is_outermost = not parent.hidden
            if parent in found or (
                is_outermost and not _unfolds(element, parent) and not is_the_page(element)
            ):
                found.add(element)
    return found


def _unfolds(element: Element, parent: Element) -> bool:
    if element.tag == "noscript" or "aria-labelledby" in element.attributes:
        return True
    names = (it.attributes.get(name) or "" for it in (element, parent) for name in ("class", "id", "role"))
    return bool(_FOLDS.search(" ".join(names)))
