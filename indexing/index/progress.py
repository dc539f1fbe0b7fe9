"""Index status: how far the scan is, and what it could not read."""

import json
import os
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from indexing.index.database import database_file, reading, within
from indexing.index.scope import Scope


@dataclass(frozen=True, slots=True)
class Progress:
    done: int = 0
    total: int | None = None
    """The new and changed files of the latest round of work. None before any was listed."""
    current_at: float | None = None
    """When the last finished scan began: every change before that is in the index."""
    watcher_problem: str | None = None

    def covers(self, moment: float) -> bool:
        return self.current_at is not None and self.current_at >= moment


@dataclass(frozen=True, slots=True)
class Contents:
    files: int = 0
    problems: tuple[tuple[Path, str], ...] = ()
    skipped: Mapping[str, int] = field(default_factory=dict)
    """How many files and folders the last scan left out, by reason."""


def read_progress(scope: Scope) -> Progress:
    if not database_file(scope.folder).exists():
        return Progress()
    with reading(scope.folder) as db:
        row = db.execute(
            "SELECT done, total, current_at, watcher_problem FROM scans WHERE scope = ?", [scope.key]
        ).fetchone()
    return Progress(*row or ())


def read_contents(scope: Scope) -> Contents:
    if not database_file(scope.folder).exists():
        return Contents()
    condition, values = within(scope.roots)
    with reading(scope.folder) as db:
        (files,) = db.execute(f"SELECT count(*) FROM files WHERE {condition}", values).fetchone()
        problems = (*_problems(db, "unlisted_folders", scope), *_problems(db, "files", scope))
        skipped = db.execute("SELECT skipped FROM scans WHERE scope = ?", [scope.key]).fetchone()
    return Contents(files, problems, json.loads(skipped[0]) if skipped else {})


def _problems(db: sqlite3.Connection, table: str, scope: Scope) -> list[tuple[Path, str]]:
    rows = db.execute(f"SELECT path, problem FROM {table} WHERE problem IS NOT NULL ORDER BY path")
    problems = ((Path(os.fsdecode(path)), problem) for path, problem in rows)
    return [(path, problem) for path, problem in problems if scope.policy.allows(path)]
