"""A file made ready for the database, so that the thread that writes does nothing else."""

from collections.abc import Iterator
from dataclasses import dataclass

from indexing.document import Document
from indexing.index.update.walk import Found
from indexing.text.passages import split_passages
from indexing.text.words import searchable, storable

CHUNK_CHARACTERS = 8000
PHRASE_CHARACTERS = 80


@dataclass(frozen=True, slots=True)
class Chunk:
    start: int
    line: int | None
    text: str
    words: str
    """`text` as the tokenizer gets it."""


@dataclass(frozen=True, slots=True)
class Entry:
    file: Found
    chunks: tuple[Chunk, ...] = ()
    """Empty for a file that is findable by name alone."""
    page_starts: tuple[int, ...] = ()
    problem: str | None = None
    retry: bool = False
    """The problem may pass although the file stays as it is."""

    @classmethod
    def of(cls, file: Found, document: Document) -> "Entry":
        return cls(file, tuple(_chunks(document)), document.page_starts, " ".join(document.notes) or None)


def _chunks(document: Document) -> Iterator[Chunk]:
    line, counted = 1, 0
    for passage in split_passages(document.text, CHUNK_CHARACTERS, overlap=PHRASE_CHARACTERS):
        line += document.text.count("\n", counted, passage.offset)
        counted = passage.offset
        text = passage.text if passage.text.isascii() else storable(passage.text)
        yield Chunk(passage.offset, line if document.kind == "text" else None, text, searchable(text))
