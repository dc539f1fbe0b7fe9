"""Asks readability-lxml which of our blocks are the main content."""

import re

from lxml import etree
from lxml.html import Element as html_element
from readability import Document as Readability
from readability.readability import Unparseable

from indexing.extraction.html.blocks import Block, Element, Page

MAX_DEPTH = 60
"""Deeper elements are merged into their ancestor: readability measures each subtree again at every level."""

_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CHOSEN = re.compile(r'<span data-block="(\d+)"')
# Readability deletes forms, and forums and ASP.NET sites keep their text in them.
_RENAMED = {"form": "div", "noscript": "div", "xmp": "pre", "listing": "pre", "plaintext": "pre"}


def readable_blocks(page: Page, candidates: list[Block]) -> set[int]:
    """The chosen blocks' indexes. Readability sees a skeleton of the page, so nothing is parsed twice."""
    root = html_element("html")
    copies: dict[Element, etree._Element] = {page.elements[0]: root}
    for block in candidates:
        span = etree.SubElement(_copy(block.element, copies), "span", {"data-block": str(block.index)})
        text = _NOT_XML.sub(" ", block.text)
        unlinked = len(text) - block.link_length
        span.text = text[:unlinked]
        if block.link_length:
            etree.SubElement(span, "a").text = text[unlinked:]
    try:
        return set(map(int, _CHOSEN.findall(Readability(root).summary(html_partial=True))))
    except Unparseable:
        return set()


def _copy(element: Element, copies: dict[Element, etree._Element]) -> etree._Element:
    missing = []
    while element not in copies and element.parent:
        missing.append(element)
        element = element.parent
    copy = copies[element]
    for element in reversed(missing):
        if element.depth <= MAX_DEPTH:
            tag = _RENAMED.get(element.tag, element.tag if element.tag.isalnum() else "div")
            names = ("class", "id", "role", "itemprop")
            hints = {
                name: _NOT_XML.sub(" ", value) for name in names if (value := element.attributes.get(name))
            }
            copy = etree.SubElement(copy, tag, hints)
        copies[element] = copy
    return copy
