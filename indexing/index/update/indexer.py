"""Incremental indexing: compares the index with the disk, and stores what changed."""

import json
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from indexing.index.database import create, writing
from indexing.index.progress import Progress, read_progress
from indexing.index.scope import Scope
from indexing.index.sqlite_file import Damaged
from indexing.index.update.backlog import Backlog
from indexing.index.update.entries import Entry, read_document, read_plain
from indexing.index.update.store import Store
from indexing.index.update.walk import Found, Walk
from indexing.processes.pool import WorkerPool

_LOCK_REPORT_SECONDS = 0.2


class Indexer:
    """One round of work: look at places, then `step` until nothing is left."""

    def __init__(self, scope: Scope, store: Store, backlog: Backlog, entering: Callable[[str], None]) -> None:
        self.store = store
        self._scope, self._backlog, self._entering = scope, backlog, entering
        self._done = 0
        self._read: list[Entry] = []
        self._reconciled_at: float | None = None

    @property
    def progress(self) -> Progress:
        return Progress(self._done, self._done + len(self._read) + len(self._backlog))

    def reconcile(self) -> None:
        self._reconciled_at = time.time()
        walk = self.look_at(self._scope.roots)
        self.store.note_scan(
            self._scope.key, skipped=json.dumps(walk.skipped), done=0, total=len(self._backlog)
        )

    def look_at(self, places: Collection[Path]) -> Walk:
        """Drop what is gone from `places`, and queue what is new or changed."""
        walk = Walk(self._scope, self._entering)
        changed: list[Found] = []
        gone: list[str] = []
        for place in places:
            if (root := self._scope.root_of(place)) is None:
                continue
            if not self.store.is_plugged_in(root):
                continue
            known = self.store.stamps(place)
            changed += [file for file in walk.files(place, root) if known.pop(file.path, None) != file.stamp]
            gone += self._not_kept(known, root, walk.unlisted)
        self.store.remove(gone)
        self.store.set_unlisted(places, walk.unlisted)
        self._backlog.add(changed)
        return walk

    def step(self) -> bool:
        """Write one batch while the next is read, and say whether more is waiting."""
        with ThreadPoolExecutor(1) as reader:
            upcoming = reader.submit(self._backlog.read_batch)
            self.store.put(self._read)
        self._done += len(self._read)
        self._read = upcoming.result()
        more = bool(self._read or self._backlog)
        finished = {"current_at": self._reconciled_at} if self._reconciled_at and not more else {}
        self.store.note_scan(self._scope.key, done=self._done, total=self.progress.total, **finished)
        return more

    def _not_kept(self, unseen: Collection[str], root: Path, unlisted: Iterable[str]) -> list[str]:
        """A folder that cannot be listed keeps its entries, and an inner root answers for its own."""
        if not unseen:
            return []
        inner = self.store.roots_inside(root)
        kept = _prefixes([*unlisted, *(other for other in inner if other in self._scope.roots)])
        of_other_servers = _prefixes(inner)
        return [
            path
            for path in unseen
            if not f"{path}{os.sep}".startswith(kept)
            and not (path.startswith(of_other_servers) and os.path.lexists(path))
        ]


def _prefixes(folders: Iterable[str | Path]) -> tuple[str, ...]:
    return tuple(os.path.join(folder, "") for folder in folders)


@contextmanager
def open_indexer(
    scope: Scope,
    backlog: Backlog,
    *,
    entering: Callable[[str], None] = lambda _: None,
    waiting: Callable[[], None] = lambda: None,
) -> Iterator[Indexer]:
    """Waits, calling `waiting` now and then, while another process works on the same scope."""
    create(scope.folder)
    lock = FileLock(scope.file("work.lock"), mode=0o600)
    while not lock.is_locked:
        try:
            lock.acquire(timeout=_LOCK_REPORT_SECONDS)
        except Timeout:
            waiting()
    try:
        with writing(scope.folder) as db:
            yield Indexer(scope, Store(db, scope.folder), backlog, entering)
    finally:
        lock.release()


def catch_up(scope: Scope, report: Callable[[Progress], None] = lambda _: None) -> None:
    """Bring the index up to date in this thread, whether or not a server is running."""
    with suppress(Damaged):
        return _reconcile(scope, report)
    return _reconcile(scope, report)


def _reconcile(scope: Scope, report: Callable[[Progress], None]) -> None:
    with (
        closing(Backlog()) as backlog,
        open_indexer(scope, backlog, waiting=lambda: report(read_progress(scope))) as indexer,
    ):
        indexer.reconcile()
        while indexer.step():
            report(indexer.progress)
        report(indexer.progress)


def index_now(scope: Scope, path: Path, workers: WorkerPool) -> None:
    """Index one file from any process, without waiting for a scan to end."""
    if (root := scope.root_of(path)) is None:
        return
    files = Walk(scope).files(path, root)
    entries = [read_plain(file) or read_document(file, workers) for file in files]
    create(scope.folder)
    with writing(scope.folder) as db:
        Store(db, scope.folder).put(entries)
