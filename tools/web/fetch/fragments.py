"""Resolves a URL's #fragment to an offset in the document."""

import re
from urllib.parse import unquote

from indexing.document import Document
from indexing.text.normalising import bare_name

_PAGE = re.compile(r"(?:^|&)page=(\d{1,9})")
_QUOTATION = re.compile(r":~:text=(?:[^,&]*-,)?([^,&]+)")
"""What browsers put in a "link to highlight"."""


def fragment_offset(document: Document, fragment: str) -> int | None:
    name = unquote(fragment.partition(":~:")[0])
    if quotation := _QUOTATION.search(fragment):
        words = r"\s+".join(map(re.escape, unquote(quotation[1]).split()))
        if found := re.search(words, document.text, re.IGNORECASE):
            return found.start()
    # Sites that show their users' Markdown put a prefix before its ids, and undo that by script.
    for anchor in (fragment, name, f"user-content-{name}"):
        if anchor in document.anchors:
            return document.anchors[anchor]
    if (page := _PAGE.search(name)) and 0 < int(page[1]) <= len(document.page_starts):
        return document.page_starts[int(page[1]) - 1]
    if name == "top":
        return 0
    wanted = bare_name(name)
    return next((it.offset for it in document.headings if wanted and bare_name(it.title) == wanted), None)
