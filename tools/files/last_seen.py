"""How each file looked when a chat last read or wrote it."""

import os
from pathlib import Path

from tools.cache import Cache
from tools.contract import Call
from tools.services import Services, shared

REMEMBERED_FILES = 20_000

Stamp = tuple[int, int, int, int]


def stamp(status: os.stat_result) -> Stamp:
    """Holds the change time too, because copying tools set the modification time back."""
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


@shared
def _stamps(_: Services) -> Cache[tuple[str, Path], Stamp]:
    return Cache(REMEMBERED_FILES)


def remember(call: Call, path: Path, status: os.stat_result) -> None:
    """Call on the event loop, with a resolved path and a status taken before the file was read."""
    _stamps(call.services).put((call.chat, path), stamp(status), 1)


def last_seen(call: Call, path: Path) -> Stamp | None:
    return _stamps(call.services).get((call.chat, path))
