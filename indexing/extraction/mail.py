"""E-mail messages, and web pages saved as one file (MHTML)."""

import codecs
import datetime
from contextlib import suppress
from dataclasses import replace
from email import message_from_bytes, policy
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from email.utils import parsedate_to_datetime
from typing import cast

from indexing.document import Document
from indexing.extraction.builder import Builder
from indexing.extraction.decoding import byte_order_mark, decode
from indexing.extraction.plain_text import read_text
from indexing.extraction.saved_page import read_markup
from indexing.extraction.source import Source
from indexing.text.normalising import one_line

_HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
# A raw address header that is malformed can crash the strict parser, and is only to be shown.
_POLICY = policy.default.clone(header_factory=HeaderRegistry(use_default_map=False))


def _parts(message: EmailMessage) -> list[EmailMessage]:
    return cast(list[EmailMessage], message.get_payload())


def _content(part: EmailMessage) -> bytes:
    return cast(bytes, part.get_payload(decode=True) or b"")


def _charset(part: EmailMessage) -> str | None:
    """Mail programs often claim ASCII, or something unheard of, for what is UTF-8."""
    with suppress(LookupError, ValueError):
        name = codecs.lookup(part.get_content_charset("ascii")).name
        return {"ascii": None, "iso8859-1": "cp1252"}.get(name, name)
    return None


def _file_name(part: EmailMessage) -> str | None:
    with suppress(ValueError):  # The name of its charset can be one that no codec may have.
        return part.get_filename()
    return None


class _Reader:
    def __init__(self) -> None:
        self.out = Builder()
        self.notes: dict[str, None] = {}

    def message(self, message: EmailMessage) -> None:
        lines = (f"{name}: {one_line(value)}" for name in _HEADERS for value in message.get_all(name, []))
        self.out.block("\n".join(lines))
        self._part(message)

    def _part(self, part: EmailMessage) -> None:
        kind = part.get_content_type()
        if kind in _ENCRYPTED:
            self.notes["Its body is encrypted or sealed (PGP or S/MIME) and was not read."] = None
        elif part.is_multipart():
            self._container(part, kind)
        elif kind in ("text/plain", "text/html") and part.get_content_disposition() != "attachment":
            self._body(part, kind)
        else:
            self._attachment(part, kind)

    def _container(self, part: EmailMessage, kind: str) -> None:
        inner = _parts(part)
        if kind == "message/rfc822":
            self.out.block("[Attached message]")
            self.message(inner[0])
            return
        if kind == "multipart/alternative":
            # The plain version is often a stub that says to open the other.
            rich = [one for one in inner if one.is_multipart() or one.get_content_type() == "text/html"]
            inner = rich[-1:] or inner
        elif kind == "multipart/related":
            inner = inner[:1]  # The others are the first one's pictures and style sheets.
        for one in inner:
            self._part(one)

    def _body(self, part: EmailMessage, kind: str) -> None:
        if (decoded := decode(_content(part), _charset(part))) is None:
            self._attachment(part, kind)
        elif kind == "text/html":
            self.out.include(read_markup(decoded[0]))
        else:
            self.out.block(decoded[0].replace("\r\n", "\n").strip("\n"))

    def _attachment(self, part: EmailMessage, kind: str) -> None:
        name = one_line(_file_name(part) or "no name")
        self.out.block(f"[Attachment: {name} ({kind}, {len(_content(part)):,} bytes)]", list_item=True)
        self.notes["Its attachments are named, and were not read."] = None


def _date(message: EmailMessage) -> datetime.date | None:
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(message.get("Date", "")).date()
    return None


def read_mail(source: Source) -> Document:
    data = source.read()
    message = message_from_bytes(data.removeprefix(byte_order_mark(data)).lstrip(), policy=_POLICY)
    if not message.keys():
        return read_text(source, data)
    reader = _Reader()
    reader.message(message)
    document = reader.out.document("email", message.get("Subject"), list(reader.notes))
    return replace(document, date=_date(message))
