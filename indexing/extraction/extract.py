"""Extracts a `Document` from any bytes. A reader's libraries load when its format is first met."""

import pkgutil
from dataclasses import replace

from indexing.document import Document
from indexing.errors import Unreadable, too_deep
from indexing.extraction.formats import HEAD_BYTES, Format, recognise
from indexing.extraction.plain_text import read_text
from indexing.extraction.source import Source


def _format(source: Source) -> Format | None:
    try:
        return recognise(source, source.head(HEAD_BYTES))
    except Unreadable:
        return None


def has_text_source(source: Source) -> bool:
    """Whether this document, such as a notebook, is also a text file that can be edited. Never raises."""
    return (found := _format(source)) is not None and found.has_text_source


def needs_worker(source: Source) -> bool:
    """Whether `extract` would run a parser that bad bytes can hang or crash. Never raises."""
    return _format(source) is not None


def extract(source: Source) -> Document:
    """Runs in this process. Raises `Unreadable`: "unknown_format" is no fault of the file, "damaged" is."""
    data = source.read()
    source = replace(source, content=data)
    found = recognise(source, data[:HEAD_BYTES])
    if found is None:
        return read_text(source, data)
    read = pkgutil.resolve_name(found.reader)
    try:
        document: Document = read(source)
    except (Unreadable, MemoryError, ImportError):
        raise
    except RecursionError as error:
        raise too_deep() from error
    except Exception as error:
        # Parsers answer malformed bytes with exceptions of every kind.
        raise Unreadable(
            "damaged",
            f"It looks like {found.label}, but is damaged or incomplete ({type(error).__name__}).",
            "Get another copy, or open it in its own program and save it again.",
        ) from error
    return document
