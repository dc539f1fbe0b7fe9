"""Plain text, as it is. Whatever no other format claims ends here."""

import mimetypes
from dataclasses import dataclass

from indexing.document import Document
from indexing.errors import unknown_format
from indexing.extraction.decoding import decode
from indexing.extraction.source import Source


@dataclass(frozen=True, slots=True)
class PlainText(Document):
    remarks: tuple[str, ...] = ()
    """How the text differs from the bytes. Unlike `notes`, these tell of no loss."""


def encoding_remarks(encoding: str, text: str) -> list[str]:
    guessed = f"It is not UTF-8: its encoding was guessed as {encoding}."
    lost = f"\ufffd stands where a character was lost, or for bytes that are not {encoding}."
    return [guessed] * (not encoding.startswith("utf")) + [lost] * ("\ufffd" in text)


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
