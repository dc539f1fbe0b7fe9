"""The embedder process: keeps the vectors in step with the index, within a budget of passages."""

import functools
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from indexing.embeddings import MOST_THREADS, Embedder, ModelError
from indexing.index.database import STORAGE_ERRORS, reading, within
from indexing.index.progress import read_progress
from indexing.index.prose import EmbeddedPassage, passages_to_embed, precedence
from indexing.index.scope import Scope
from indexing.index.stored_text import indexed_document
from indexing.index.vectors.encoding import Encoded, encode
from indexing.index.vectors.vector_database import VectorScope, is_current, prose_edition
from indexing.processes.background import serve

NICENESS = 10
FIRST_PASSAGES = 4
MOST_PASSAGES = 2048
LINGER_SECONDS = 5.0
"""Saves come in runs, and loading the model again costs more than the passages of one."""
_POLL_SECONDS = 0.25
_DEEPER_PASSAGES = 64
"""The most that a file gains in one turn, so that a book keeps no new file waiting."""
_BATCH = 24
_PLANNING_REST = 10
"""After a change, work goes on for this many times as long as a new plan takes."""


class Wanted(NamedTuple):
    path: bytes
    stamp: str
    modified: float


class Held(NamedTuple):
    stamp: str
    total: int
    held: int


class Cut(NamedTuple):
    file: Wanted
    total: int
    chosen: Sequence[EmbeddedPassage]


class VectorBuilder:
    """Each batch is one transaction, so a kill loses only the batch."""

    def __init__(self, vectors: VectorScope, db: sqlite3.Connection, threads: int) -> None:
        self._vectors, self._db, self._threads = vectors, db, threads
        self._spare: dict[bytes, Encoded] = {}
        """Of files that went. Most often they were moved, and are about to come again."""

    @functools.cached_property
    def _embedder(self) -> Embedder:
        return Embedder(self._vectors.model_dir, self._vectors.model, threads=1)

    def finish(self, between_batches: Callable[[], None]) -> None:
        while True:
            began, edition = time.monotonic(), prose_edition(self._vectors.scope)
            turns = self._plan()
            if not turns:
                self._db.execute("UPDATE state SET edition = ?, budget = ?", [edition, self._vectors.budget])
                return
            may_stop_at = began + _PLANNING_REST * (time.monotonic() - began)
            for batch in self._batches(turns):
                self._store(batch)
                between_batches()
                if time.monotonic() > may_stop_at and prose_edition(self._vectors.scope) != edition:
                    break

    def _plan(self) -> list[tuple[Wanted, int]]:
        """Drops what has no place, and gives the files to work on, each with its number of passages."""
        files = _wanted(self._vectors.scope)
        rows = self._db.execute("SELECT path, stamp, total, held FROM documents")
        known = {path: Held(*rest) for path, *rest in rows}
        states = [known.pop(file.path, None) for file in files]
        totals = [_expected(file, state) for file, state in zip(files, states, strict=True)]
        unwanted, turns = list(known), []
        for file, state, total, share in zip(
            files, states, totals, allot(totals, self._vectors.budget), strict=True
        ):
            held = state.held if state else 0
            is_fresh = state is not None and state.stamp == file.stamp
            if total and not share:
                unwanted += [file.path] * (state is not None)
            elif not is_fresh or share != held:
                # What frees room goes first, then what cannot be found by meaning at all.
                turns.append(((share >= held, is_fresh), file, min(share, held + _DEEPER_PASSAGES)))
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for path in unwanted:
                self._spare.update(self._encoded(path))
                self._delete(path)
            self._db.execute("UPDATE state SET wanted = ?", [len(files)])
            if turns:
                self._db.execute("UPDATE state SET edition = NULL")
        return [(file, share) for _, file, share in sorted(turns, key=lambda turn: turn[0])]

    def _batches(self, turns: Iterable[tuple[Wanted, int]]) -> Iterable[list[Cut]]:
        batch: list[Cut] = []
        for file, share in turns:
            with reading(self._vectors.scope.folder) as index:
                document = indexed_document(index, os.fsdecode(file.path), file.stamp)
            if document:
                passages = passages_to_embed(document)
                batch.append(Cut(file, len(passages), passages[:share]))
            if sum(len(cut.chosen) or 1 for cut in batch) >= _BATCH:
                yield batch
                batch = []
        yield batch

    def _store(self, batch: Sequence[Cut]) -> None:
        chosen = {passage.digest: passage for cut in batch for passage in cut.chosen}
        encoded = {digest: self._spare[digest] for digest in chosen.keys() & self._spare.keys()}
        for cut in batch:
            encoded.update(self._encoded(cut.file.path))
        if new := [passage for digest, passage in chosen.items() if digest not in encoded]:
            with ThreadPoolExecutor(self._threads) as pool:
                made = pool.map(functools.partial(encode, self._embedder), new)
                encoded.update(zip((passage.digest for passage in new), made, strict=True))
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            for file, total, passages in batch:
                self._delete(file.path)
                document = self._db.execute(
                    "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?)", [*file, total, len(passages)]
                ).lastrowid
                self._db.executemany(
                    "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                    [
                        (document, number, each.offset, len(each.text), each.digest, *encoded[each.digest])
                        for number, each in enumerate(passages)
                    ],
                )

    def _encoded(self, path: bytes) -> dict[bytes, Encoded]:
        rows = self._db.execute(
            "SELECT digest, vector, words, parts FROM documents JOIN passages ON document = id"
            " WHERE path = ?",
            [path],
        )
        return {digest: Encoded(*rest) for digest, *rest in rows}

    def _delete(self, path: bytes) -> None:
        self._db.execute(
            "DELETE FROM passages WHERE document = (SELECT id FROM documents WHERE path = ?)", [path]
        )
        self._db.execute("DELETE FROM documents WHERE path = ?", [path])
        self._db.execute("UPDATE state SET revision = revision + 1")


def allot(passages: Sequence[int], budget: int) -> list[int]:
    """How many of each file's passages to embed, for files in order of precedence.

    Each gets its first few before any gets twice as many, so that no long file crowds out the others.
    """
    shares = [0] * len(passages)
    wanting, depth = list(range(len(passages))), FIRST_PASSAGES
    while depth <= MOST_PASSAGES:
        for file in wanting:
            more = min(min(passages[file], depth) - shares[file], budget)
            shares[file] += more
            budget -= more
        wanting, depth = [file for file in wanting if passages[file] > depth], 2 * depth
    return shares


def _expected(file: Wanted, state: Held | None) -> int:
    """A file's passages are counted when it is first cut."""
    if state is None:
        return FIRST_PASSAGES
    return state.total if state.stamp == file.stamp else max(state.total, FIRST_PASSAGES)


def _wanted(scope: Scope) -> list[Wanted]:
    """Documents before tables, and recent before old."""
    inside, bounds = within(scope.roots)
    has_text = "EXISTS (SELECT 1 FROM chunks JOIN texts ON chunk = chunks.id WHERE file = files.id)"
    with reading(scope.folder) as db:
        rows = db.execute(f"SELECT path, stamp, modified FROM files WHERE {inside} AND {has_text}", bounds)
        ranked = [
            (-rank, -file.modified, file)
            for file in map(Wanted._make, rows)
            if (rank := precedence(path := os.fsdecode(file.path))) and scope.policy.allows(path)
        ]
    return [file for _, _, file in sorted(ranked)]


def build(vectors: VectorScope, between_batches: Callable[[], None]) -> None:
    """In this process, on several threads. The caller holds `vectors.lock()`."""
    vectors.database.create()
    with vectors.database.writing() as db:
        VectorBuilder(vectors, db, min(MOST_THREADS, os.cpu_count() or 1)).finish(between_batches)


def _build_in_background(vectors: VectorScope) -> None:
    def wait_for_keywords() -> None:
        while (progress := read_progress(vectors.scope)).done != progress.total:
            time.sleep(_POLL_SECONDS)

    def changes_soon() -> bool:
        deadline = time.monotonic() + LINGER_SECONDS
        while (current := is_current(vectors)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        return not current

    vectors.database.create()
    with vectors.database.writing() as db:
        builder = VectorBuilder(vectors, db, threads=1)
        builder.finish(wait_for_keywords)
        while changes_soon():
            wait_for_keywords()
            builder.finish(wait_for_keywords)


if __name__ == "__main__":
    serve(_build_in_background, NICENESS, (ModelError, *STORAGE_ERRORS))
