"""The second reader: pdfminer, which is slow, but reads some files that pdfium gives up on."""

import io
import logging
import re

from pdfminer.high_level import extract_text
from pdfminer.layout import LAParams

from indexing.extraction.pdf.pages import Content

_CATALOGUE = re.compile(rb"/Type\s*/Catalog\b")
_UNKNOWN_GLYPH = re.compile(r"\(cid:\d+\)")
_OBJECT = re.compile(rb"(\d{1,9}) \d{1,5} obj\b")

logging.getLogger("pdfminer").setLevel(logging.ERROR)


def with_new_ending(data: bytes) -> bytes:
    """A download that was cut short lacks the trailer, without which no reader looks for pages."""
    catalogue = _CATALOGUE.search(data)
    numbers = _OBJECT.findall(data, 0, catalogue.start()) if catalogue else []
    root = numbers[-1] if numbers else b"999999"
    stand_in = b"" if numbers else b"999999 0 obj\n<< /Type /Catalog >>\nendobj\n"
    whole_objects = b"".join(data.rpartition(b"endobj")[:2])
    return b"%s\n%strailer\n<< /Root %s 0 R >>\nstartxref\n0\n%%%%EOF\n" % (whole_objects, stand_in, root)


def read_with_pdfminer(data: bytes, indices: set[int] | None = None) -> list[str]:
    text = extract_text(io.BytesIO(data), page_numbers=indices, laparams=LAParams(all_texts=True))
    return _UNKNOWN_GLYPH.sub("\ufffd", text).split("\f")[:-1]


def salvage(data: bytes) -> Content:
    """For a file that pdfium cannot open. Raises where there is no text to be had."""
    pages = read_with_pdfminer(with_new_ending(data))
    if not any(page.strip() for page in pages):
        raise ValueError("no text")
    note = "It is damaged. This is what could be recovered, and pages may be missing."
    return Content([page if page.strip() else None for page in pages], notes=[note])
