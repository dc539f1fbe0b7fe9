"""Earlier versions: `NAME` is a plain copy, and `origins/NAME` holds the path that it was taken from."""

import datetime
import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from tools.files.saving import atomic_write

MAX_VERSIONS = 1000
MAX_BYTES = 500 * 1024**2

_SUFFIX = re.compile(r"\.[A-Za-z0-9]{1,10}")
_NAME = re.compile(rf"\d{{8}}-\d{{12}}-[0-9a-f]{{4}}(?:{_SUFFIX.pattern})?")


class Versions:
    def __init__(self, data_dir: Path) -> None:
        self.folder = data_dir / "versions"
        self._origins = self.folder / "origins"

    def keep(self, path: Path, data: bytes) -> Path:
        for folder in (self.folder, self._origins):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        suffix = path.suffix if _SUFFIX.fullmatch(path.suffix) else ""
        now = datetime.datetime.now(datetime.UTC)
        copy = self.folder / f"{now:%Y%m%d-%H%M%S%f}-{secrets.token_hex(2)}{suffix}"
        atomic_write.create(copy, data, 0o600)
        try:
            atomic_write.create(self._origins / copy.name, os.fsencode(path), 0o600)
        except OSError:
            self.drop(copy)
            raise
        return copy

    def origin(self, name: str) -> Path | None:
        if _NAME.fullmatch(name):
            with suppress(FileNotFoundError):
                return Path(os.fsdecode((self._origins / name).read_bytes()))
        return None

    def drop(self, copy: Path) -> None:
        (self._origins / copy.name).unlink(missing_ok=True)
        copy.unlink(missing_ok=True)

    def prune(self) -> None:
        """Drops the oldest. Another server may be doing the same."""
        used = 0
        for count, name in enumerate(sorted(filter(_NAME.fullmatch, os.listdir(self.folder)), reverse=True)):
            with suppress(OSError):
                used += os.stat(os.path.join(self.folder, name)).st_size
                if count >= MAX_VERSIONS or used > MAX_BYTES:
                    self.drop(self.folder / name)
