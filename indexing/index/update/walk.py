"""The directory walk that lists the files which belong in the index."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from indexing.file_status import index_stamp, is_junction, is_placeholder
from indexing.ignore_rules import DEPENDENCY_MARKERS, Rules, Skip, holds_dependencies
from indexing.index.scope import Scope

IN_THE_CLOUD = "It is stored in the cloud only, and was not downloaded."


@dataclass(frozen=True, slots=True)
class Found:
    path: str
    root: Path
    size: int
    modified: float
    stamp: str
    placeholder: bool


class Walk:
    """One look at the disk. Links are not followed, and what lies under another root is left to that root."""

    def __init__(self, scope: Scope, entering: Callable[[str], None] = lambda _: None) -> None:
        """`entering` hears of each folder before it is listed."""
        self.unlisted: dict[str, str] = {}
        self.skipped: Counter[Skip] = Counter()
        self._scope, self._entering = scope, entering
        self._elsewhere = {str(scope.folder), *map(str, scope.roots)}
        self._rules: dict[Path, Rules | None] = {}

    def files(self, place: Path, root: Path) -> Iterator[Found]:
        """The regular files at or under `place`: none, if a walk from `root` would not come there."""
        if not (reached := self._reach(place, root)):
            return
        rules, status = reached
        pending = [(str(place), status, rules)]
        while pending:
            path, status, rules = pending.pop()
            if stat.S_ISREG(status.st_mode):
                yield Found(
                    path, root, status.st_size, status.st_mtime, index_stamp(status), is_placeholder(status)
                )
            elif _is_folder(status):
                pending += self._admitted_entries(path, status, rules)

    def _reach(self, place: Path, root: Path) -> tuple[Rules, os.stat_result] | None:
        try:
            status = place.lstat()
        except OSError:
            return None
        if place == root:
            return Rules.at_root(root, self._scope.excludes), status
        rules = self._rules_inside(place.parent, root)
        return (rules, status) if rules and self._admits(str(place), status, rules) else None

    def _rules_inside(self, folder: Path, root: Path) -> Rules | None:
        if folder not in self._rules:
            reached = self._reach(folder, root)
            is_marked = folder != root and any(os.path.lexists(folder / name) for name in DEPENDENCY_MARKERS)
            is_open = reached and _is_folder(reached[1]) and not is_marked
            self._rules[folder] = reached[0].inside(str(folder)) if reached and is_open else None
        return self._rules[folder]

    def _admitted_entries(
        self, folder: str, status: os.stat_result, rules: Rules
    ) -> list[tuple[str, os.stat_result, Rules]]:
        if is_placeholder(status):
            self.unlisted[folder] = IN_THE_CLOUD
            return []
        self._entering(folder)
        try:
            entries = _entries(folder)
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                self.unlisted[folder] = f"The system would not list this folder ({error.strerror})."
            return []
        if folder != rules.root and holds_dependencies(entries):
            self.skipped[Skip.DEPENDENCY] += 1
            return []
        rules = rules.inside(folder, entries)
        return [
            (path, status, rules) for path, status in entries.values() if self._admits(path, status, rules)
        ]

    def _admits(self, path: str, status: os.stat_result, rules: Rules) -> bool:
        if reason := rules.skip(path, stat.S_ISDIR(status.st_mode), status):
            self.skipped[reason] += 1
            return False
        return path not in self._elsewhere and self._scope.policy.allows(path)


def _entries(folder: str) -> dict[str, tuple[str, os.stat_result]]:
    entries = {}
    with os.scandir(folder) as listing:
        for entry in listing:
            with suppress(FileNotFoundError):
                entries[entry.name] = entry.path, entry.stat(follow_symlinks=False)
    return entries


def _is_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) and not is_junction(status)
