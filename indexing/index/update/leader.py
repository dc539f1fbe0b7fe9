"""Leader election by file lock: of the servers that share a scope, one runs the indexer process."""

import logging
import threading
import time
from contextlib import suppress

from filelock import BaseFileLock, FileLock, Timeout

from indexing.index.scope import Scope
from indexing.processes.background import Child

TAKE_OVER_SECONDS = 1.0
LONGEST_RETRY_SECONDS = 60.0

logger = logging.getLogger(__name__)


def _lock(scope: Scope) -> BaseFileLock:
    return FileLock(scope.file("role.lock"), mode=0o600, timeout=0, thread_local=False)


def indexer_since(scope: Scope) -> float | None:
    """When the running indexer started, in whichever server. None if there is none."""
    if not scope.folder.is_dir():
        return None
    with suppress(OSError):
        try:
            with _lock(scope):
                return None
        except Timeout:
            return scope.file("started").stat().st_mtime
    return None


class IndexerLeader:
    """Tries to become the leader, and while it is one runs the indexer, from construction to `close`."""

    def __init__(self, scope: Scope) -> None:
        self.since: float | None = None
        """When this server became the leader, while it is one."""
        self.trouble: str | None = None
        """Why this server's indexer last stopped."""
        self._scope, self._lock = scope, _lock(scope)
        self._child = Child("indexing.index.update.indexer_process")
        self._claim()
        self._thread = threading.Thread(target=self._campaign, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._child.close()
        self._thread.join(TAKE_OVER_SECONDS)

    def _claim(self) -> bool:
        try:
            self._scope.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self._lock.is_locked:
                self._lock.acquire()
                self.since = time.time()
                self._scope.file("started").touch(mode=0o600)
        except Timeout:
            self.trouble = None
        except OSError as error:
            self.trouble = str(error)
        return self._lock.is_locked

    def _campaign(self) -> None:
        retry = TAKE_OVER_SECONDS
        while True:
            pause = TAKE_OVER_SECONDS
            if self._claim():
                started = time.monotonic()
                trouble = self._child.run(self._scope) or "it ended"
                self.since = None
                self._lock.release()
                if self._child.closed.is_set():
                    return
                if trouble != self.trouble:
                    logger.error("The indexer stopped, and will be started again: %s", trouble)
                self.trouble = trouble
                if time.monotonic() - started < LONGEST_RETRY_SECONDS:
                    pause = retry
                retry = min(2 * pause, LONGEST_RETRY_SECONDS)
            if self._child.closed.wait(pause):
                return
