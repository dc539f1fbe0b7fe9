"""The PDF reader: tries pdfium, pdfminer and OCR, and says which pages none of them could read."""

import re
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec

from indexing.document import Document
from indexing.extraction.builder import Builder, damage_note, name_pages
from indexing.extraction.pdf.ligatures import mend_words
from indexing.extraction.pdf.ocr import OCR_SECONDS, recognise_pages
from indexing.extraction.pdf.pages import Content
from indexing.extraction.pdf.pdfium_reader import read_with_pdfium
from indexing.extraction.source import Source
from indexing.text.normalising import one_line

_PLACEHOLDER_TITLES = ("untitled", "(anonymous)")
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_MOST_UNMAPPED = 0.2


def _read(data: bytes) -> Content:
    content = read_with_pdfium(data)
    if content and content.pages and None not in content.pages:
        return content

    from indexing.extraction.pdf.pdfminer_reader import read_with_pdfminer, salvage

    if not content or not content.pages:
        return salvage(data)
    missing = [index for index, page in enumerate(content.pages) if page is None]
    with suppress(Exception):  # What the first reader got still stands, with a note.
        for index, text in zip(missing, read_with_pdfminer(data, set(missing)), strict=False):
            content.pages[index] = text.strip() or None
    return content


def _note(numbers: Sequence[int], sentence: str) -> list[str]:
    return [sentence.format(name_pages("page", numbers))] if numbers else []


def _read_scans(data: bytes, content: Content) -> list[str]:
    """Puts what OCR finds into the pages, and returns the notes on scans."""
    if not content.pictured or not find_spec("rapidocr"):
        return _note(content.pictured, "A scan or picture on {} has no text that can be read without OCR.")
    found = dict(recognise_pages(data, content.pictured))
    for number, text in found.items():
        content.pages[number - 1] = text or content.pages[number - 1]
    return [
        *_note([number for number in found if found[number]], "OCR read {}, and may have made mistakes."),
        *_note([number for number in found if not found[number]], "OCR found no text on {}."),
        *_note(
            [number for number in content.pictured if number not in found],
            f"A scan on {{}} has no text here: OCR failed, or used up its {OCR_SECONDS:g} s.",
        ),
    ]


def _is_garbled(page: str | None) -> bool:
    return page is not None and len(_UNMAPPED.findall(page)) > _MOST_UNMAPPED * len(page)


def read_pdf(source: Source) -> Document:
    data, out = source.read(), Builder()
    content = _read(data)
    scan_notes = _read_scans(data, content)
    pages = [mend_words(page or "") for page in content.pages]
    starts = [(out.page("Page"), out.block(text)) for text in pages]
    for index, level, title in content.outline:
        if index < len(pages) and (title := one_line(mend_words(title))):
            (page_start, text_start), found = starts[index], pages[index].find(title)
            out.mark_heading(page_start if found < 0 else text_start + found, level, title)
    numbered = list(enumerate(content.pages, 1))
    garbled = [number for number, page in numbered if _is_garbled(page)]
    notes = [
        *content.notes,
        *scan_notes,
        *damage_note("page", [number for number, page in numbered if page is None]),
        *_note(garbled, "The fonts on {} do not say which letters they draw, so the text there is garbled."),
    ]
    title = mend_words(content.title or "")
    return out.document("pdf", None if title in _PLACEHOLDER_TITLES else title, notes)
