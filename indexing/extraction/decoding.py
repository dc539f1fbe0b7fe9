"""Encoding detection: bytes to text, in a way that an edit can turn back into the same bytes."""

import codecs
from contextlib import suppress
from typing import cast

from w3lib.encoding import html_encoding

SAMPLE_BYTES = 4096
_UTF_16 = ("utf_16_le", "utf_16_be")
# UTF-32 comes first, because one of its marks starts with one of UTF-16's.
_MARKS = {"\ufeff".encode(encoding): encoding for encoding in ("utf_32_le", "utf_32_be", *_UTF_16, "utf_8")}
_ASCII, _NOT_ASCII = bytes(range(128)), bytes(range(128, 256))
_CONTROLS = bytes({*range(32)} - {*b"\a\b\t\n\v\f\r\x1a\x1b"})
_STRAY_SHARE = 0.02
"""The share of control characters that exports and crashes leave in what is still text."""
_LEAD_BYTES, _EVIDENCE_BYTES = 64, 64 * 1024

codecs.register_error("each_byte", lambda error: ("\ufffd", cast(UnicodeDecodeError, error).start + 1))


def byte_order_mark(data: bytes) -> bytes:
    return next(filter(data.startswith, _MARKS), b"")


def error_handler(encoding: str) -> str:
    """In UTF-8 each stray byte becomes one U+FFFD, so that an edit can find it again and leave it."""
    return "each_byte" if encoding == "utf_8" else "replace"


def decode(data: bytes, charset: str | None = None) -> tuple[str, str] | None:
    """The text and its encoding, or None for bytes that are not text.

    `byte_order_mark(data) + text.encode(encoding)` gives the bytes back, except where U+FFFD stands.
    """
    mark = byte_order_mark(data)
    with suppress(UnicodeError, LookupError):
        if charset and not mark and "\0" not in (text := data.decode(charset)):
            return text, charset
    if (encoding := encoding_of(data)) is None:
        return None
    return data.removeprefix(mark).decode(encoding, error_handler(encoding)), encoding


def encoding_of(data: bytes) -> str | None:
    """The detector is Firefox's. It knows no UTF-16, and takes one bad byte for proof against UTF-8."""
    if (mark := byte_order_mark(data)) not in (b"", codecs.BOM_UTF8):
        return _MARKS[mark]
    data = data.removeprefix(mark)
    if data.count(0) <= _STRAY_SHARE * len(data) and (data.isascii() or _is_mostly_utf_8(data)):
        return "utf_8"
    if len(data) - len(data.translate(None, _CONTROLS)) >= _STRAY_SHARE * len(data):
        return _unmarked_utf_16(data[:SAMPLE_BYTES])
    start = max(0, len(data) - len(data.lstrip(_ASCII)) - _LEAD_BYTES)
    evidence = data[start : start + _EVIDENCE_BYTES]
    evidence = whole_characters(evidence) if len(evidence) == _EVIDENCE_BYTES else evidence
    guess = html_encoding(None, evidence).replace("-", "_")
    # On the word of one odd character, it would read £5 as Ł5.
    differences = set(evidence.decode(guess, "ignore")) - set(evidence.decode("cp1252", "ignore"))
    return guess if len(differences) > 1 else "cp1252"


def is_binary(start: bytes) -> bool:
    """Judged by the first `SAMPLE_BYTES`, which spares reading the whole of every photo and film."""
    return b"\0" in start and encoding_of(start) is None


def whole_characters(start: bytes) -> bytes:
    """The start of a file, cut between two characters."""
    return start if b"\0" in start else start.rstrip(_NOT_ASCII) or start


def _is_mostly_utf_8(data: bytes) -> bool:
    valid = data.decode(errors="ignore").encode()
    return valid == data or len(valid.translate(None, _ASCII).decode()) > len(data) - len(valid)


def _unmarked_utf_16(start: bytes) -> str | None:
    """The right byte order gives more ASCII, and fewer codes that are no character."""
    readings = {encoding: start.decode(encoding, "ignore").rstrip("\0") for encoding in _UTF_16}
    # The names in a program read as Chinese, but have U+0000 between them. Latin text may have a few.
    most_padding = _STRAY_SHARE * len(start) if start.count(0) > len(start) / 4 else 0
    if b"\0" not in start or readings["utf_16_le"].count("\0") > most_padding:
        return None
    encoding, text = max(readings.items(), key=lambda it: sum(map(str.isascii, it[1])) - _unprintable(it[1]))
    return encoding if _unprintable(text) < 2 * _STRAY_SHARE * len(text) else None


def _unprintable(text: str) -> int:
    return sum(not (each.isprintable() or each.isspace()) for each in text)
