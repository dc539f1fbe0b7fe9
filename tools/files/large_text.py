"""A text file of any size, decoded a block at a time.

A mark at each block remembers its character offset and line, so the file is counted through only once.
"""

import codecs
import os
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from indexing.extraction.plain_text import byte_order_mark, decode
from tools.replies.paging import after_lines

BLOCK_BYTES = 256 * 1024
SAMPLE_BYTES = 256 * 1024

_WITNESS_BYTES = 256
_NOT_ASCII = bytes(range(128, 256))


def encoding_of(sample: bytes) -> str | None:
    """The encoding of a file that starts with `sample`, or None if it is not text."""
    whole_characters = sample if b"\0" in sample else sample.rstrip(_NOT_ASCII)
    decoded = decode(byte_order_mark(sample) or whole_characters)
    return decoded[1] if decoded else None


@dataclass(frozen=True, slots=True)
class Mark:
    byte: int
    offset: int
    line: int
    decoder_state: tuple[bytes, int]
    witness: bytes = b""
    """The bytes just before `byte`. If they change, the file was not merely appended to."""


@dataclass(frozen=True, slots=True)
class Block:
    offset: int
    line: int
    text: str

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset - self.offset)


class LargeText:
    """Every method blocks, may raise OSError, and may be called from several threads."""

    def __init__(self, path: Path, status: os.stat_result, sample: bytes, encoding: str) -> None:
        self.path, self.encoding, self._status = path, encoding, status
        self._decoder = codecs.getincrementaldecoder(encoding)
        self._marks = [Mark(len(byte_order_mark(sample)), 0, 1, self._decoder().getstate())]
        self._marking = threading.Lock()

    def follows(self, status: os.stat_result) -> bool:
        """Whether the marks still hold: the file is as it was, or has only grown."""
        known, self._status = self._status, status
        if status.st_ino != known.st_ino or status.st_size < known.st_size:
            return False
        if status.st_size == known.st_size:
            return status.st_mtime_ns == known.st_mtime_ns
        with self.path.open("rb") as file:
            for mark in (*self._marks[1:2], self._marks[-1]):
                file.seek(mark.byte - len(mark.witness))
                if file.read(len(mark.witness)) != mark.witness:
                    return False
        return True

    def from_offset(self, offset: int) -> Iterator[Block]:
        """The blocks to the end of the file, from a known one that starts at or before `offset`."""
        return self._blocks(bisect_right(self._marks, offset, key=lambda mark: mark.offset) - 1)

    def from_line(self, line: int) -> Iterator[Block]:
        return self._blocks(max(0, bisect_left(self._marks, line, key=lambda mark: mark.line) - 1))

    def uncounted(self) -> Iterator[Block]:
        return self._blocks(len(self._marks) - 1)

    def _blocks(self, number: int) -> Iterator[Block]:
        mark, decoder = self._marks[number], self._decoder("replace")
        decoder.setstate(mark.decoder_state)
        with self.path.open("rb") as file:
            file.seek(mark.byte)
            while len(data := file.read(BLOCK_BYTES)) == BLOCK_BYTES:
                text = decoder.decode(data)
                number += 1
                with self._marking:
                    if number == len(self._marks):
                        offset, line = mark.offset + len(text), mark.line + text.count("\n")
                        state, witness = decoder.getstate(), data[-_WITNESS_BYTES:]
                        self._marks.append(Mark(mark.byte + BLOCK_BYTES, offset, line, state, witness))
                yield Block(mark.offset, mark.line, text)
                mark = self._marks[number]
        # The last block gets no mark, because a writer may be in the middle of a character.
        yield Block(mark.offset, mark.line, decoder.decode(data, final=True))


def line_start(blocks: Iterator[Block], line: int) -> int | None:
    for block in blocks:
        if line <= block.line + block.text.count("\n"):
            return block.offset + after_lines(block.text, line - block.line)
    return None


def stretch(blocks: Iterator[Block], offset: int, length: int) -> Block | None:
    """Up to `length` characters from `offset`, or None past the end."""
    for block in blocks:
        if text := block.text[offset - block.offset :]:
            while len(text) < length and (following := next(blocks, None)):
                text += following.text
            return Block(offset, block.line_at(offset), text[:length])
    return None
