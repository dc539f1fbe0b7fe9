"""Extraction for calls: off the event loop, in a worker where it is risky, and cached for paging."""

import sys
from pathlib import Path

import anyio.to_thread
from cachetools import LRUCache

from indexing.document import Document
from indexing.errors import Unreadable, cannot_open
from indexing.extraction.extract import extract, needs_worker
from indexing.extraction.source import Source
from indexing.file_status import Stamp, stamp_of
from indexing.processes.pool import WorkerPool
from tools.results import Failure
from tools.services import Services, shared, sized_cache

WORKERS = 3
CACHE_BYTES = 64 * 1024**2
_ENTRY_BYTES = 1024


@shared
def worker_pool(services: Services) -> WorkerPool:
    pool = WorkerPool(WORKERS)
    services.cleanup.callback(pool.close)
    return pool


@shared
def _files(_: Services) -> LRUCache[Path, tuple[Stamp, Document]]:
    return sized_cache(CACHE_BYTES, lambda kept: sys.getsizeof(kept[1].text) + _ENTRY_BYTES)


async def extract_document(services: Services, source: Source) -> Document | Failure:
    try:
        if await anyio.to_thread.run_sync(needs_worker, source, abandon_on_cancel=True):
            return await worker_pool(services).call(extract, source)
        return await anyio.to_thread.run_sync(extract, source, abandon_on_cancel=True)
    except Unreadable as error:
        return Failure.of(error)


async def load_file(services: Services, path: Path) -> Document | Failure:
    """`path` must have passed the path policy. A file is extracted again only after it has changed."""
    try:
        status = await anyio.to_thread.run_sync(path.stat, abandon_on_cancel=True)
    except OSError as error:
        return Failure.of(cannot_open(error))
    version = stamp_of(status)
    cache = _files(services)
    if (cached := cache.get(path)) and cached[0] == version:
        return cached[1]
    document = await extract_document(services, Source(path, path.name))
    if isinstance(document, Document):
        cache[path] = version, document
    return document
