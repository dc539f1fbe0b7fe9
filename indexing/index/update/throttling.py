"""Throttles the indexing of a large file that never stops changing, such as a log."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

BYTES_A_SECOND = 1024**2
QUIET_SECONDS = 5.0


@dataclass(frozen=True, slots=True)
class _Spell:
    began: float
    rests_until: float


class Throttle:
    """A file rests for as long as it has kept changing, but at most a second for each MB."""

    def __init__(self) -> None:
        self._spells: dict[Path, _Spell] = {}
        self._postponed: set[Path] = set()

    def due(self, changed: set[Path]) -> set[Path]:
        """Those of `changed`, and of the places postponed before, that should be looked at now."""
        now = time.monotonic()
        spells = {
            place: spell for place, spell in self._spells.items() if now < spell.rests_until + QUIET_SECONDS
        }
        waiting = changed | self._postponed
        self._postponed = {place for place in waiting & spells.keys() if now < spells[place].rests_until}
        due = waiting - self._postponed
        for place in due:
            with suppress(OSError):
                began = spells[place].began if place in spells else now
                spells[place] = _Spell(began, now + min(now - began, place.lstat().st_size / BYTES_A_SECOND))
        self._spells = spells
        return due
