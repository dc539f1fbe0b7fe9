"""Supervises the embedder process: starts it whenever there is work, and a model to do it with."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from indexing.index.database import STORAGE_ERRORS
from indexing.index.vectors.vector_database import VectorScope, is_current, last_finished
from indexing.processes.background import Child

CHECK_SECONDS = 1.0
LONGEST_RETRY_SECONDS = 600.0

logger = logging.getLogger(__name__)


class EmbedderSupervisor:
    """Of the servers that share a scope and a model, one embeds at a time."""

    def __init__(self, vectors: VectorScope, keywords_are_current: Callable[[], bool]) -> None:
        self.trouble: str | None = None
        """Why the last run failed."""
        self._vectors, self._keywords_are_current = vectors, keywords_are_current
        self._child = Child("indexing.index.vectors.embedder_process")
        self._has_run = False
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._child.close()
        self._thread.join(CHECK_SECONDS)

    def _supervise(self) -> None:
        pause = CHECK_SECONDS
        while not self._child.closed.wait(pause):
            # The lock's timeout is among these. The indexer reports what is wrong with the storage.
            with suppress(*STORAGE_ERRORS):
                if not self._has_work():
                    self.trouble = None
                elif self._keywords_are_current():
                    self._run()
            pause = min(2 * pause, LONGEST_RETRY_SECONDS) if self.trouble else CHECK_SECONDS

    def _has_work(self) -> bool:
        """The budget counts only once, lest two servers with different ones undo each other for ever."""
        vectors = self._vectors
        return vectors.has_model and (
            not is_current(vectors) or (not self._has_run and last_finished(vectors)[1] != vectors.budget)
        )

    def _run(self) -> None:
        with self._vectors.lock():
            trouble = self._child.run(self._vectors)
        if trouble not in (None, self.trouble) and not self._child.closed.is_set():
            logger.error("Embedding stopped, and will be started again: %s", trouble)
        self.trouble, self._has_run = trouble, True
