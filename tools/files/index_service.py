"""The index as a service of the server: starts the indexer, reports its state, indexes our own writes."""

import logging
import os
import time
from dataclasses import dataclass
from pathlib import Path

import anyio
import anyio.to_thread

from indexing.index.database import STORAGE_ERRORS
from indexing.index.progress import Progress, read_progress
from indexing.index.scope import Scope
from indexing.index.update.leader import IndexerLeader, indexer_since
from indexing.index.vectors.supervisor import EmbedderSupervisor
from indexing.index.vectors.vector_database import VectorScope
from tools.files.policy import PathPolicy
from tools.services import Services, shared
from tools.settings import Settings

FIRST_SCAN_SECONDS = 5.0
_POLL_SECONDS = 0.05

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class IndexState:
    progress: Progress
    ready: bool
    indexer_since: float | None
    """None while no indexer runs."""
    is_kept: bool
    """Whether an indexer runs, or this server is about to take over."""
    trouble: str | None
    missing_roots: tuple[Path, ...]

    @property
    def notes(self) -> list[str]:
        """What a search from the index may be missing."""
        notes = [
            f"The root {root} is missing or unplugged, so it was not searched." for root in self.missing_roots
        ]
        if self.trouble:
            notes.append(
                f"Indexing has stopped ({self.trouble}), so results may be out of date. grep is live."
            )
        elif not self.ready:
            notes.append(
                f"The index is still scanning ({self.how_far}), so files may be missing. grep is live."
            )
        return notes

    @property
    def how_far(self) -> str:
        done, total = self.progress.done, self.progress.total
        return f"{done:,} of {total:,} files" if total and done < total else "listing files"


def scope_of(settings: Settings) -> Scope:
    roots = tuple(dict.fromkeys((*settings.roots, settings.downloads_dir)))
    return Scope(settings.data_dir / "index", roots, PathPolicy(settings), settings.excludes)


def vector_scope_of(settings: Settings) -> VectorScope:
    return VectorScope(scope_of(settings), settings.model_dir, settings.model, settings.embed_passages)


@shared
def vector_scope(services: Services) -> VectorScope:
    return vector_scope_of(services.settings)


@shared
def index_scope(services: Services) -> Scope:
    return vector_scope(services).scope


@shared
def _leader(services: Services) -> IndexerLeader:
    leader = IndexerLeader(index_scope(services))
    services.cleanup.callback(leader.close)
    return leader


@shared
def embedder_supervisor(services: Services) -> EmbedderSupervisor | None:
    """None where this process embeds nothing."""
    if not (services.serving and services.settings.embed_passages):
        return None
    started = EmbedderSupervisor(vector_scope(services), lambda: read_state(services).ready)
    services.cleanup.callback(started.close)
    return started


def start_indexing(services: Services) -> None:
    _leader(services)
    embedder_supervisor(services)


def update_index(services: Services) -> None:
    """Brings it up to date in this thread, for a process that runs no indexer."""
    from indexing.index.update.indexer import catch_up

    try:
        catch_up(index_scope(services))
    except STORAGE_ERRORS as error:
        logger.error("The index could not be brought up to date: %s", error)


def read_state(services: Services) -> IndexState:
    """Blocks briefly."""
    scope = index_scope(services)
    # A call may come before `start_indexing`, and must not take the last run's index for a current one.
    leader = _leader(services) if services.serving else None
    since = (leader and leader.since) or indexer_since(scope)
    trouble = leader.trouble if leader and since is None else None
    try:
        progress = read_progress(scope)
    except STORAGE_ERRORS:
        progress = Progress()
    ready = (
        (since is not None or not leader) and progress.covers(since or 0) and progress.done == progress.total
    )
    is_kept = since is not None or (leader is not None and not trouble)
    missing = tuple(root for root in services.settings.roots if not os.path.exists(root))
    return IndexState(progress, ready, since, is_kept, trouble, missing)


async def settled_state(services: Services) -> IndexState:
    """Gives a scan that has just begun a few seconds, which is all that a small folder needs."""
    while True:
        state = await anyio.to_thread.run_sync(read_state, services, abandon_on_cancel=True)
        if state.ready or not 0 <= time.time() - (state.indexer_since or 0) < FIRST_SCAN_SECONDS:
            return state
        await anyio.sleep(_POLL_SECONDS)


async def reindex(services: Services, path: Path, seconds: float) -> None:
    """Waits up to `seconds` for our own write to be searchable. A failure is left to the indexer."""

    def index() -> None:
        from indexing.index.update.indexer import index_now
        from tools.documents import worker_pool

        try:
            index_now(index_scope(services), path, worker_pool(services))
        except Exception as error:
            logger.warning("Could not index %s at once: %r", path, error)

    with anyio.move_on_after(seconds):
        await anyio.to_thread.run_sync(index, abandon_on_cancel=True)
