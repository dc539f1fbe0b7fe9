"""Writes to the index. Each method is one transaction, so a kill at any moment leaves it usable."""

import json
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from indexing.file_status import index_stamp
from indexing.index.database import within
from indexing.index.prose import precedence
from indexing.index.update.entries import Entry
from indexing.index.update.walk import Found
from indexing.text.words import searchable, searchable_name, storable

ROWS_AT_ONCE = 250
"""SQLite copies the values of a statement, and keeps them while the statement is cached."""
_STAMPS = "SELECT path, iif(retry, NULL, stamp) FROM files WHERE"

T = TypeVar("T")


class Store:
    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self._db = db
        self._turn = FileLock(folder / "turn.lock", mode=0o600)
        db.execute("PRAGMA cache_size = -16000")
        db.execute("PRAGMA wal_autocheckpoint = 4000")

    def stamps(self, place: Path) -> dict[str, str | None]:
        """None for a file that is to be tried again."""
        condition, values = within([place])
        rows = self._db.execute(f"{_STAMPS} {condition}", values)
        return {os.fsdecode(path): stamp for path, stamp in rows}

    def is_plugged_in(self, root: Path) -> bool:
        """Remembers the root, to know the empty folder that an unmounted drive leaves behind."""
        if not os.path.exists(root):
            return False
        name, mounted = os.fsencode(root), os.path.ismount(root)
        known = self._db.execute("SELECT mounted FROM roots WHERE path = ?", [name]).fetchone()
        if known == (mounted,):
            return True
        if known and not mounted and not next(root.glob("*"), None):
            return False
        with self._transaction():
            self._db.execute("INSERT OR REPLACE INTO roots VALUES (?, ?)", [name, mounted])
        return True

    def roots_inside(self, root: Path) -> list[Path]:
        """Of any server."""
        roots = [Path(os.fsdecode(path)) for (path,) in self._db.execute("SELECT path FROM roots")]
        return [other for other in roots if root in other.parents]

    def put(self, entries: Iterable[Entry]) -> None:
        latest = {entry.file.path: entry for entry in entries}
        if not latest:
            return
        with self._transaction():
            stored = self._stored_stamps(latest)
            news = [entry for path, entry in latest.items() if _is_news(path, stored.get(path))]
            fresh = [entry for entry in news if not self._keep_text(entry)]
            # FTS5 writes a new segment whenever ids stop rising, so deletions go first.
            self._delete(entry.file.path for entry in fresh if entry.file.path in stored)
            self._insert(fresh)
            self._note_prose(entry.file.path for entry in news)

    def remove(self, paths: Sequence[str]) -> None:
        for group in _groups(paths):
            with self._transaction():
                self._delete(group)
                self._note_prose(group)

    def set_unlisted(self, places: Collection[Path], problems: Mapping[str, str]) -> None:
        with self._transaction():
            for place in places:
                condition, values = within([place])
                self._db.execute(f"DELETE FROM unlisted_folders WHERE {condition}", values)
            self._db.executemany(
                "INSERT OR REPLACE INTO unlisted_folders VALUES (?, ?)",
                [(os.fsencode(path), problem) for path, problem in problems.items()],
            )

    def has_scanned(self, scope: str) -> bool:
        return any(self._db.execute("SELECT 1 FROM scans WHERE scope = ? AND current_at", [scope]))

    def note_scan(self, scope: str, **columns: str | float | None) -> None:
        assignments = ", ".join(f"{column} = ?" for column in columns)
        with self._transaction():
            self._db.execute("INSERT OR IGNORE INTO scans(scope) VALUES (?)", [scope])
            self._db.execute(f"UPDATE scans SET {assignments} WHERE scope = ?", [*columns.values(), scope])

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        # SQLite has no queue. A writer that waits holds the turn, so that a scan cannot keep it out.
        with self._turn:
            self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def _note_prose(self, changed: Iterable[str]) -> None:
        if any(map(precedence, changed)):
            self._db.execute("UPDATE prose SET edition = random()")

    def _stored_stamps(self, paths: Collection[str]) -> dict[str, str | None]:
        return {
            os.fsdecode(path): stamp
            for group in _groups([os.fsencode(path) for path in paths])
            for path, stamp in self._db.execute(f"{_STAMPS} path IN {_marks(group)}", group)
        }

    def _keep_text(self, entry: Entry) -> bool:
        """A file that has moved to the cloud stays findable by the text that it had."""
        file = entry.file
        return file.placeholder and bool(
            self._db.execute(
                "UPDATE files SET stamp = ?, modified = ?, problem = ?, retry = 0 WHERE path = ?",
                [file.stamp, file.modified, entry.problem, os.fsencode(file.path)],
            ).rowcount
        )

    def _insert(self, entries: Sequence[Entry]) -> None:
        files = list(enumerate(entries, self._next_id("files")))
        owned = [(file, chunk) for file, entry in files for chunk in entry.chunks]
        chunks = list(enumerate(owned, self._next_id("chunks")))
        self._insert_rows("files", [(file, *_file_row(entry)) for file, entry in files])
        self._insert_rows("pages", [(file, json.dumps(e.page_starts)) for file, e in files if e.page_starts])
        self._insert_rows("chunks", [(row, file, chunk.start, chunk.line) for row, (file, chunk) in chunks])
        self._insert_rows("texts", [(row, chunk.text) for row, (_, chunk) in chunks])
        self._insert_rows("names(rowid, name, folder)", [(file, *_name_row(e.file)) for file, e in files])
        self._insert_rows("bodies(rowid, text)", [(row, chunk.words) for row, (_, chunk) in chunks])

    def _next_id(self, table: str) -> int:
        return int(self._db.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {table}").fetchone()[0])

    def _insert_rows(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        """`executemany` would wait on the reading thread for the interpreter's lock at every row."""
        for group in _groups(rows):
            marks = ", ".join(map(_marks, group))
            self._db.execute(f"INSERT INTO {table} VALUES {marks}", [value for row in group for value in row])

    def _delete(self, paths: Iterable[str]) -> None:
        db = self._db
        files = [
            row
            for path in paths
            for row in db.execute("SELECT id FROM files WHERE path = ?", [os.fsencode(path)])
        ]
        for file in sorted(files):
            for (chunk,) in db.execute("SELECT id FROM chunks WHERE file = ? ORDER BY id", file).fetchall():
                (text,) = db.execute("SELECT text FROM texts WHERE chunk = ?", [chunk]).fetchone()
                db.execute(
                    "INSERT INTO bodies(bodies, rowid, text) VALUES ('delete', ?, ?)",
                    [chunk, searchable(text)],
                )
                db.execute("DELETE FROM texts WHERE chunk = ?", [chunk])
            db.execute("DELETE FROM chunks WHERE file = ?", file)
            db.execute("DELETE FROM pages WHERE file = ?", file)
            db.execute("DELETE FROM names WHERE rowid = ?", file)
            db.execute("DELETE FROM files WHERE id = ?", file)


def _is_news(path: str, stored_stamp: str | None) -> bool:
    """False for a file that went, or that another process indexed, while it was being read."""
    try:
        return index_stamp(os.lstat(path)) != stored_stamp
    except OSError:
        return False


def _file_row(entry: Entry) -> tuple[object, ...]:
    file, problem = entry.file, entry.problem and storable(entry.problem)
    return os.fsencode(file.path), file.stamp, file.modified, problem, entry.retry


def _name_row(file: Found) -> tuple[str, str]:
    # The folders above the root are in every path, and would match every file.
    folder, name = os.path.split(file.path)
    return searchable_name(name), searchable_name(folder[len(str(file.root)) :])


def _groups(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + ROWS_AT_ONCE] for start in range(0, len(items), ROWS_AT_ONCE))


def _marks(values: Sized) -> str:
    return f"({', '.join('?' * len(values))})"
