"""The schema of the index: files, chunks and the FTS5 tables."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from indexing.index.sqlite_file import Damaged, SqliteFile
from indexing.text.stems import TOKENIZER

# Part of the file's name, so that releases with different schemas can run side by side.
# Raise it whenever the schema, the words or any extracted text changes.
VERSION = 1
STORAGE_ERRORS = (Damaged, sqlite3.OperationalError, OSError)

_SCHEMA = f"""
PRAGMA page_size = 16384;
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,  -- bytes, because a name need not be valid Unicode
    stamp TEXT NOT NULL,
    modified REAL NOT NULL,
    problem TEXT,
    retry INTEGER NOT NULL
);
CREATE INDEX files_with_problems ON files(path) WHERE problem IS NOT NULL;
CREATE TABLE pages (file INTEGER PRIMARY KEY, starts TEXT NOT NULL);

-- Ranking reads a row of `chunks` for every match, so the text lives apart. A file's ids are consecutive.
CREATE TABLE chunks (id INTEGER PRIMARY KEY, file INTEGER NOT NULL, start INTEGER NOT NULL, line INTEGER);
CREATE INDEX chunks_by_file ON chunks(file);
CREATE TABLE texts (chunk INTEGER PRIMARY KEY, text TEXT NOT NULL);

CREATE VIRTUAL TABLE bodies USING fts5(text, content='', tokenize='{TOKENIZER}');
-- Fewer, larger segments, so that a first scan spends less on merging them.
INSERT INTO bodies(bodies, rank) VALUES ('hashsize', 33554432), ('automerge', 8), ('pgsz', 8100);
CREATE VIRTUAL TABLE names USING fts5(name, folder, tokenize='{TOKENIZER}');
INSERT INTO names(names, rank) VALUES ('rank', 'bm25(2.0, 0.4)');

-- A new value whenever a file that is searched by meaning comes, changes or goes.
CREATE TABLE prose (edition INTEGER NOT NULL);
INSERT INTO prose VALUES (0);

CREATE TABLE roots (path BLOB PRIMARY KEY, mounted INTEGER NOT NULL);
CREATE TABLE unlisted_folders (path BLOB PRIMARY KEY, problem TEXT NOT NULL);
CREATE TABLE scans (
    scope TEXT PRIMARY KEY,
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER,
    current_at REAL,
    skipped TEXT NOT NULL DEFAULT '{{}}',
    watcher_problem TEXT
);
PRAGMA journal_mode = WAL;
"""


def database_file(folder: Path) -> Path:
    return folder / f"files-v{VERSION}.sqlite3"


def create(folder: Path) -> None:
    SqliteFile(database_file(folder), _SCHEMA).create()


def writing(folder: Path) -> AbstractContextManager[sqlite3.Connection]:
    return SqliteFile(database_file(folder), _SCHEMA).writing()


def reading(folder: Path) -> AbstractContextManager[sqlite3.Connection]:
    return SqliteFile(database_file(folder), _SCHEMA).reading()


def within(places: Sequence[Path]) -> tuple[str, list[bytes]]:
    """An SQL condition, with its values, that holds where `path` is one of `places` or inside one."""
    values: list[bytes] = []
    for place in places:
        inside = os.fsencode(os.path.join(place, ""))
        values += [os.fsencode(place), inside, inside[:-1] + bytes([inside[-1] + 1])]
    return f"({' OR '.join(['path = ? OR (path > ? AND path < ?)'] * len(places))})", values
