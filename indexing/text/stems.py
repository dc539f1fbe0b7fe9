"""Porter stemming, exactly as the index does it."""

import functools
import sqlite3
import threading

TOKENIZER = "porter ascii"
_turn = threading.Lock()


@functools.cache
def _tokenizer() -> sqlite3.Connection:
    """Only SQLite's own stemmer is sure to agree with the index."""
    db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    db.execute(f"CREATE VIRTUAL TABLE words USING fts5(word, content='', tokenize='{TOKENIZER}')")
    db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(words, row)")
    return db


@functools.lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """`word` is folded and in lower case."""
    if word[-1:].isdigit():
        return word
    with _turn:
        db = _tokenizer()
        db.execute("BEGIN")
        try:
            db.execute("INSERT INTO words VALUES (?)", [word])
            (found,) = db.execute("SELECT CAST(term AS BLOB) FROM stems").fetchone()
        finally:
            db.execute("ROLLBACK")
    return bytes(found).decode(errors="ignore")


def root(word: str) -> str:
    """What all forms of `word` begin with: the stemmer rewrites the last letter of "city" and "hoping"."""
    shared = stem(word)
    while not word.startswith(shared):
        shared = shared[:-1]
    return shared[:-1] if len(shared) > 2 and shared[-1] in "ie" else shared
