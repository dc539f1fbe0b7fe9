"""The embedding model as tools see it: loaded on first use, off the event loop, and never required."""

from __future__ import annotations

import logging
import math
import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

import anyio

from indexing.embeddings import Embedder, ModelError, download, is_downloaded
from tools.concurrency import run_detached
from tools.services import Services, shared

if TYPE_CHECKING:
    from indexing.ranking.similarity import PassageVectors

RETRY_SECONDS = 900.0

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class NoModel:
    reason: str
    """A clause for a note, with the advice and without a full stop."""


class EmbeddingModel:
    def __init__(self, services: Services) -> None:
        self._model_dir, self._name = services.settings.model_dir, services.settings.model
        self._tasks = services.tasks
        self._loading = threading.Lock()
        self._loaded: Embedder | None = None
        self._passage_vectors: PassageVectors | None = None
        self._absent = NoModel("the embedding model is not downloaded (`fieldglass setup` gets it)")
        self._next_download = -math.inf

    async def embedder(self, *, may_download: bool = False) -> Embedder | NoModel:
        """Waits for the model to load but never for a download. Call `embed` in a thread.

        Only a call that has passed consent may set `may_download`.
        """
        if self._loaded:
            return self._loaded
        if found := await anyio.to_thread.run_sync(self.load, abandon_on_cancel=True):
            return found
        if may_download and anyio.current_time() >= self._next_download:
            self._next_download = math.inf
            self._absent = NoModel("the embedding model is still downloading")
            self._tasks.start_soon(self._download)
        return self._absent

    async def vectors(self) -> PassageVectors | NoModel:
        embedder = await self.embedder()
        if isinstance(embedder, NoModel):
            return embedder
        from indexing.ranking.similarity import PassageVectors

        self._passage_vectors = self._passage_vectors or PassageVectors(embedder)
        return self._passage_vectors

    def load(self) -> Embedder | NoModel | None:
        """Blocks. None until the model is downloaded."""
        with self._loading:
            if self._loaded is None and is_downloaded(self._model_dir, self._name):
                try:
                    self._loaded = Embedder(self._model_dir, self._name)
                except ModelError as error:
                    log.warning("The embedding model did not load: %s", error)
                    return NoModel("the embedding model did not load (`fieldglass setup` mends it)")
            return self._loaded

    async def _download(self) -> None:
        try:
            await run_detached(download, self._model_dir, self._name)
        except ModelError as error:
            log.warning("The embedding model did not download: %s", error)
            self._absent = NoModel("the embedding model could not be downloaded (run `fieldglass setup`)")
        self._next_download = anyio.current_time() + RETRY_SECONDS


@shared
def embedding_model(services: Services) -> EmbeddingModel:
    return EmbeddingModel(services)
