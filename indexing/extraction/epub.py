"""EPUB books: their chapters in reading order."""

import re

from indexing.document import Document
from indexing.errors import Unreadable
from indexing.extraction.builder import Builder, damage_note
from indexing.extraction.decoding import decode
from indexing.extraction.office.package import BAD_PART, Package, beside
from indexing.extraction.saved_page import read_markup

_ENCRYPTION = r"meta-inf/encryption\.xml"
_EMPTY_ELEMENT = re.compile(r"<(title|script|style|textarea|iframe|a)\b([^<>]*)/>")


def _encrypted_parts(package: Package) -> set[str]:
    """Free books often encrypt their fonts, so the list alone does not show a lock."""
    listing = package.find(_ENCRYPTION)
    references = package.xml(listing).iter("{*}CipherReference") if listing else ()
    return {beside("", reference.get("URI", "")) for reference in references}


def read_epub(package: Package, container: str) -> Document:
    main_part = next(package.xml(container).iter("{*}rootfile")).get("full-path", "")
    book = package.xml(main_part)
    parts = {item.get("id"): beside(main_part, item.get("href", "")) for item in book.iter("{*}item")}
    chapters = [parts.get(reference.get("idref"), "") for reference in book.iter("{*}itemref")]
    if not _encrypted_parts(package).isdisjoint(chapters):
        raise Unreadable("locked", "It is locked by copy protection (DRM).", "Use a copy without it.")
    out, damaged = Builder(), []
    for number, chapter in enumerate(chapters, 1):
        try:
            decoded = decode(package.read(chapter))
        except BAD_PART:
            decoded = None
        if decoded:
            out.include(read_markup(_with_end_tags(decoded[0])))
        else:
            damaged.append(number)
    notes = damage_note("chapter", damaged)
    return out.document("epub", book.findtext("{*}metadata//{*}title"), notes)


def _with_end_tags(xhtml: str) -> str:
    """To an HTML parser `<title/>` never ends, and swallows the chapter."""
    return _EMPTY_ELEMENT.sub(r"<\1\2></\1>", xhtml)
