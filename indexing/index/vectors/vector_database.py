"""The schema and status of a scope's vector database. Each model has a file of its own."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from filelock import BaseFileLock, FileLock

from indexing.embeddings import is_downloaded
from indexing.index.database import VERSION, database_file, reading
from indexing.index.scope import Scope
from indexing.index.sqlite_file import Damaged, SqliteFile

_SCHEMA = """
PRAGMA page_size = 16384;
-- A row is replaced and never changed, and no id is used twice, so a reader loads only what is new.
CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,
    stamp TEXT NOT NULL,
    modified REAL NOT NULL,
    total INTEGER NOT NULL,  -- its passages
    held INTEGER NOT NULL  -- those that are embedded
);
CREATE TABLE passages (
    document INTEGER NOT NULL,
    number INTEGER NOT NULL,
    start INTEGER NOT NULL,
    length INTEGER NOT NULL,
    digest BLOB NOT NULL,
    vector BLOB NOT NULL,
    words BLOB NOT NULL,
    parts BLOB NOT NULL,
    PRIMARY KEY (document, number)
);
CREATE TABLE state (
    birth INTEGER NOT NULL,  -- tells a rebuilt file from the one before
    revision INTEGER NOT NULL DEFAULT 0,  -- rises with each change of `documents`
    edition INTEGER,  -- of the prose, when nothing was left to do
    budget INTEGER,
    wanted INTEGER NOT NULL DEFAULT 0  -- the files that are searched by meaning, room permitting
);
INSERT INTO state(birth) VALUES (random());
PRAGMA journal_mode = WAL;
"""


@dataclass(frozen=True)
class VectorScope:
    scope: Scope
    model_dir: Path
    model: str
    budget: int
    """The most passages to hold."""

    @property
    def database(self) -> SqliteFile:
        model = hashlib.sha256(self.model.encode()).hexdigest()[:16]
        return SqliteFile(self.scope.file(f"vectors-v{VERSION}-{model}.sqlite3"), _SCHEMA)

    @property
    def has_model(self) -> bool:
        return is_downloaded(self.model_dir, self.model)

    def lock(self) -> BaseFileLock:
        """Held by the one who embeds."""
        return FileLock(self.database.file.with_suffix(".lock"), mode=0o600, timeout=0)


@dataclass(frozen=True, slots=True)
class Coverage:
    wanted_files: int = 0
    files: int = 0
    passages: int = 0
    embedded: int = 0
    """Of the `passages` of the `files`."""

    def __str__(self) -> str:
        return (
            f"{self.files:,} of {self.wanted_files:,} prose files, "
            f"{self.embedded:,} of their {self.passages:,} passages"
        )


def prose_edition(scope: Scope) -> int:
    if not database_file(scope.folder).exists():
        return 0
    with reading(scope.folder) as db:
        return int(db.execute("SELECT edition FROM prose").fetchone()[0])


def last_finished(vectors: VectorScope) -> tuple[int | None, int | None]:
    """The edition of the prose, and the budget. An index that never had prose needs no vectors."""
    if not vectors.database.file.exists():
        return 0, vectors.budget
    try:
        with vectors.database.reading() as db:
            edition, budget = db.execute("SELECT edition, budget FROM state").fetchone()
    except Damaged:
        return None, None
    return edition, budget


def is_current(vectors: VectorScope) -> bool:
    return last_finished(vectors)[0] == prose_edition(vectors.scope)


def read_coverage(vectors: VectorScope) -> Coverage:
    if not vectors.database.file.exists():
        return Coverage()
    with vectors.database.reading() as db:
        counts = db.execute(
            "SELECT (SELECT wanted FROM state), count(*), total(total), total(held) FROM documents"
        ).fetchone()
    return Coverage(*map(int, counts))
