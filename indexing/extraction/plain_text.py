"""Plain text, as it is. Whatever no other format claims ends here."""

import codecs
import mimetypes
import re
from contextlib import suppress
from dataclasses import dataclass

from indexing.document import Document
from indexing.errors import unknown_format
from indexing.extraction.source import Source

# UTF-32 comes first, because one of its marks starts with one of UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf_32_le",
    codecs.BOM_UTF32_BE: "utf_32_be",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
    codecs.BOM_UTF8: "utf_8",
}
_WIDE_ENCODINGS = ["utf_16_le", "utf_16_be"]
_STRAY_CONTROLS = 0.02
"""The share of control characters that exports and crashes leave in what is still text."""
_CONTROLS = bytes({*range(32)} - {*b"\a\b\t\n\v\f\r\x1a\x1b"})
_EVIDENCE = re.compile(rb"[\x80-\xff].{0,65536}", re.DOTALL)
_LEAD_BYTES = 64
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class PlainText(Document):
    remarks: tuple[str, ...] = ()
    """How the text differs from the bytes. Unlike `notes`, these tell of no loss."""


def byte_order_mark(data: bytes) -> bytes:
    return next(filter(data.startswith, _MARKS), b"")


def decode(data: bytes, charset: str | None = None) -> tuple[str, str] | None:
    """The text and its encoding, or None for bytes that are not text.

    `byte_order_mark(data) + text.encode(encoding)` gives the bytes back, except that each stray byte in
    UTF-8 has become one U+FFFD.
    """
    mark = byte_order_mark(data)
    encoding = _MARKS.get(mark) or charset or "utf_8"
    with suppress(UnicodeError, LookupError):
        text = data.removeprefix(mark).decode(encoding)
        if "\0" not in text or text.count("\0") < _STRAY_CONTROLS * len(text):
            return text, encoding
    data = data.removeprefix(mark)
    if len(data) - len(data.translate(None, _CONTROLS)) >= _STRAY_CONTROLS * len(data):
        from charset_normalizer import from_bytes

        wide = from_bytes(data, cp_isolation=_WIDE_ENCODINGS).best() if b"\0" in data else None
        return None if wide is None else (str(wide), wide.encoding)
    # A log that was cut inside a character is still UTF-8, and any code page would garble all of it.
    text, strays = _STRAY_BYTE.subn("\ufffd", data.decode(errors="surrogateescape"))
    if len(text) - len(text.encode("ascii", "ignore")) > 2 * strays or not strays:
        return text, "utf_8"
    for encoding in (_code_page(data), "cp1252"):
        with suppress(UnicodeError, LookupError):
            return data.decode(encoding), encoding
    return data.decode("latin_1"), "latin_1"


def _code_page(data: bytes) -> str:
    """A browser's guess. One odd character is too little to rule out the most used code page."""
    from w3lib.encoding import html_encoding

    start, end = found.span() if (found := _EVIDENCE.search(data)) else (0, 0)
    sample = data[max(0, start - _LEAD_BYTES) : end]
    guess = html_encoding(None, sample).replace("-", "_")
    differences = set(sample.decode(guess, "ignore")) - set(sample.decode("cp1252", "ignore"))
    return guess if len(differences) > 1 else "cp1252"


def encoding_remarks(encoding: str, text: str) -> list[str]:
    if "\ufffd" in text:
        return [f"\ufffd stands where a character was lost, or for bytes that are not {encoding}."]
    return [] if encoding.startswith("utf") else [f"It is not UTF-8: its encoding was guessed as {encoding}."]


def read_text(source: Source, data: bytes) -> Document:
    decoded = decode(data, source.charset)
    if decoded is None:
        raise unknown_format(source.media_type or mimetypes.guess_type(source.name)[0] or "binary", len(data))
    text, encoding = decoded
    remarks = encoding_remarks(encoding, text)
    if "\n" not in text and "\r" in text:
        text = text.replace("\r", "\n")
        remarks.append("Its lines end in CR alone, shown here as LF. Edits keep CR.")
    return PlainText(text, "text", remarks=tuple(remarks))
