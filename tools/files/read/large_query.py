"""Picks, in one pass over a huge text, the lines that are worth ranking for a query."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from indexing.text.words import Term
from tools.files.large_text import Block, whole_lines
from tools.replies.best_passages import PASSAGE_CHARACTERS

LINES_PER_TERM = 100
MAX_LINES = 20_000

_WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ing|ie[sd]|e[sd]|[sey])$")
_PLAIN_LATIN = bytes(ord(unicodedata.normalize("NFD", chr(code).lower())[0]) for code in range(256))


@dataclass(frozen=True, slots=True)
class _Needle:
    literal: str
    """Much quicker to look for than `pattern`, which cannot match without it."""
    pattern: re.Pattern[str]


def _lowered(text: str) -> str:
    """İ is the one letter that grows when lowered, which would move offsets."""
    return text.replace("İ", "i").lower()


def _plain_latin(text: str) -> str:
    """Lower case without accents, and ? for other scripts. Several times as quick as `_lowered`."""
    if text.isascii():
        return text.lower()
    return text.encode("latin-1", "replace").translate(_PLAIN_LATIN).decode("latin-1")


def _needle(term: Term, fold: Callable[[str], str]) -> _Needle:
    words = _WORD.findall(fold(term.text))
    words[-1] = _ENDING.sub("", words[-1])
    # Looking behind after the first word, not before it, keeps the engine's quick search for a prefix.
    start = words[0] + (f"(?<![a-z0-9]{words[0]})" if words[0].isascii() else "")
    end = "(?![0-9])" if words[-1][-1].isdigit() else ""
    return _Needle(max(words, key=len), re.compile(r"[\W_]{1,8}".join([start, *words[1:]]) + end))


class Shortlist:
    """The first lines with each term, and the first that hold all the terms seen in their block."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.lines: dict[int, Block] = {}
        is_latin = all(ord(max(word)) < len(_PLAIN_LATIN) for t in terms for word in _WORD.findall(t.text))
        self._fold = _plain_latin if is_latin else _lowered
        self._needles = list(dict.fromkeys(_needle(term, self._fold) for term in terms))
        self._taken: Counter[tuple[_Needle, ...]] = Counter()

    @property
    def is_partial(self) -> bool:
        return LINES_PER_TERM in self._taken.values() or len(self.lines) >= MAX_LINES

    def search(self, blocks: Iterable[Block]) -> None:
        for block in whole_lines(blocks):
            text = self._fold(block.text)
            present = [n for n in self._needles if n.literal in text and n.pattern.search(text)]
            for needle in present:
                self._take(block, (needle,), (match.start() for match in needle.pattern.finditer(text)))
            if len(present) > 1:
                self._take(block, tuple(present), _together(text, present))

    def _take(self, block: Block, reason: tuple[_Needle, ...], positions: Iterator[int]) -> None:
        for position in islice(positions, LINES_PER_TERM - self._taken[reason]):
            if len(self.lines) >= MAX_LINES and len(reason) > 1:
                return
            self._taken[reason] += 1
            line = _line_around(block, position)
            self.lines[line.offset] = line


def _together(text: str, needles: Sequence[_Needle]) -> Iterator[int]:
    lines = text.split("\n")
    for needle in needles:
        lines = [line for line in lines if needle.literal in line]
    start = 0
    for line in lines:
        start = text.index(line, start)
        matches = [match for needle in needles if (match := needle.pattern.search(line))]
        if len(matches) == len(needles):
            yield start + max(match.start() for match in matches)
        start += len(line)


def _line_around(block: Block, position: int) -> Block:
    text = block.text
    start = text.rfind("\n", 0, position) + 1
    if position - start > PASSAGE_CHARACTERS * 2 // 3:
        start = position - PASSAGE_CHARACTERS // 2
    line = text[start : start + PASSAGE_CHARACTERS - 1].partition("\n")[0]
    return Block(block.offset + start, block.line_at(block.offset + start), line)
