"""The stamp of each file when a chat last read or wrote it, which guards against lost updates."""

import os
from pathlib import Path

from cachetools import LRUCache

from indexing.file_status import Stamp, stamp_of
from tools.contract import Call
from tools.services import Services, shared

REMEMBERED_FILES = 20_000


@shared
def _stamps(_: Services) -> LRUCache[tuple[str, Path], Stamp]:
    return LRUCache(REMEMBERED_FILES)


def remember(call: Call, path: Path, status: os.stat_result) -> None:
    """Call on the event loop, with a resolved path and a status taken before the file was read."""
    _stamps(call.services)[call.chat, path] = stamp_of(status)


def last_seen(call: Call, path: Path) -> Stamp | None:
    return _stamps(call.services).get((call.chat, path))
