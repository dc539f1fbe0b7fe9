"""Spelling correction of a word that no file holds to one that some file does.

The index knows only stems, so a guess counts once it has been seen, as a whole word, in a file.
"""

import functools
import os
import sqlite3
import string
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from rapidfuzz.distance import OSA

from indexing.text.folding import fold
from indexing.text.words import Term, searchable, words_of

SHORTEST, TWO_SLIPS_FROM, LONGEST = 4, 8, 32
_STEMS_TRIED = 8
_TEXTS_READ = 8
_SAMPLES = (
    "SELECT path, texts.text FROM bodies(?) CROSS JOIN chunks ON chunks.id = bodies.rowid"
    " CROSS JOIN texts ON chunk = chunks.id CROSS JOIN files ON files.id = file LIMIT ?",
    "SELECT path, name || ' ' || folder FROM names(?) CROSS JOIN files ON id = names.rowid LIMIT ?",
)


def correction(db: sqlite3.Connection, term: Term, may_show: Callable[[str], bool]) -> Term | None:
    """One slip is forgiven, two in a long word; failing that, the word may be the start of a longer one.

    Phrases, identifiers and numbers are meant as typed.
    """
    word = fold(term.text).lower()
    if term.is_exact or not word.isalpha() or not SHORTEST <= len(word) <= LONGEST:
        return None
    attempts: tuple[tuple[Iterable[str], Callable[[str], bool]], ...] = (
        (_one_slip_away(db, word), functools.partial(_is_near, word, 1)),
        (_similar_stems(db, word), functools.partial(_is_near, word, 2)),
        ([f'"{word}"*'], lambda other: other.startswith(word) and other.isalpha()),
    )
    for guesses, fits in attempts:
        seen: Counter[str] = Counter()
        for guess in guesses:
            for sample in _SAMPLES:
                for path, text in db.execute(sample, [guess, _TEXTS_READ]).fetchall():
                    if may_show(os.fsdecode(path)):
                        seen.update(filter(fits, set(words_of(searchable(text).lower()))))
        if seen:
            # People seldom get the first letter wrong, and swap letters more often than they mistake one.
            return Term(max(seen, key=lambda w: (w[0] == word[0], sorted(w) == sorted(word), seen[w], w)))
    return None


def _is_near(word: str, slips: int, other: str) -> bool:
    return OSA.distance(word, other, score_cutoff=slips) <= slips


def _one_slip_away(db: sqlite3.Connection, word: str) -> Iterator[str]:
    letters = set(word) | set(string.ascii_lowercase if word.isascii() else _alphabet_of(word))
    edits: set[str] = set()
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        edits.add(head + tail[1:2] + tail[:1] + tail[2:])
        edits.update(head + letter + tail for letter in letters)
        # Too many short words differ in one letter for such a guess to be safe.
        if len(word) > SHORTEST:
            edits.update(head + letter + tail[1:] for letter in ("", *letters))
    for edit in sorted(edits):
        if any(
            db.execute("SELECT 1 FROM bodies(?1) UNION ALL SELECT 1 FROM names(?1) LIMIT 1", [f'"{edit}"'])
        ):
            yield f'"{edit}"'


def _alphabet_of(word: str) -> str:
    """Unicode keeps the letters of an alphabet together."""
    middle = ord(sorted(word)[len(word) // 2])
    nearby = map(chr, range(max(0, middle - 32), middle + 32))
    return "".join(letter for letter in nearby if letter.isalpha() and fold(letter) == letter.lower())


def _similar_stems(db: sqlite3.Connection, word: str) -> Iterator[str]:
    """Among those with the same first two letters, since reading the whole vocabulary takes seconds."""
    if len(word) < TWO_SLIPS_FROM:
        return
    db.execute("CREATE VIRTUAL TABLE IF NOT EXISTS temp.stems USING fts5vocab(main, bodies, row)")
    rows = db.execute(
        "SELECT CAST(term AS BLOB), doc FROM stems WHERE term >= ?1 AND term < ?1 || char(0x10FFFF)"
        " AND length(term) BETWEEN ?2 / 2 AND ?2 + 2",
        [word[:2], len(word)],
    )
    ranked = []
    for name, files in rows:
        stem = name.decode(errors="ignore")
        slips = min(OSA.distance(stem, word[: len(stem) + more]) for more in (-1, 0, 1))
        if slips <= 2:
            ranked.append((2 * slips - len(stem), -files, stem))
    yield from (f'"{stem}"*' for _, _, stem in sorted(ranked)[:_STEMS_TRIED])
