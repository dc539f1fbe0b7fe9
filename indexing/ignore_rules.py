"""Ignore rules: .gitignore, --exclude, hidden entries and dependency folders that every walk skips."""

import fnmatch
import os
import re
import stat
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from pathspec import GitIgnoreSpec

from indexing.file_status import is_placeholder

IGNORE_FILE = ".gitignore"
IGNORE_FILE_BYTES = 1024**2
DEPENDENCY_FOLDERS = frozenset(
    {"node_modules", "bower_components", "site-packages", "dist-packages", "__pycache__", "$RECYCLE.BIN"}
)
# Virtual environments, and caches such as Cargo's `target`, go by any name but hold one of these.
DEPENDENCY_MARKERS = frozenset({"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"})

_EVERYTHING = ("*", "/*", "**", "/**")
_WILDCARD = re.compile(r"[*?[]")
_ROW_OF_STARS = re.compile(r"(?<!\\)\*{3,}")


class Skip(StrEnum):
    HIDDEN = "hidden"
    DEPENDENCY = "dependency folders"
    IGNORED = "named in .gitignore"
    EXCLUDED = "named by --exclude"


def holds_dependencies(names: Iterable[str]) -> bool:
    """Whether a folder with these entries is to be left out. Never ask this of a root."""
    return not DEPENDENCY_MARKERS.isdisjoint(names)


class _Patterns:
    """Lines in the syntax of .gitignore, for a walk that never enters a folder that they name."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix = len(os.path.join(folder, ""))
        self._patterns: list[tuple[re.Pattern[str], re.Pattern[str], bool]] = []
        names = set()
        for written in lines:
            # To Git a row of stars means no more than two do, but as an expression it backtracks for ever.
            line = _ROW_OF_STARS.sub("**", written)
            with suppress(ValueError, re.error):  # Git also passes over a line that it cannot use.
                for pattern in GitIgnoreSpec.from_lines([line]).patterns:
                    if pattern.include is not None and pattern.regex:
                        names.add(name := _last_name(line))
                        self._patterns.insert(0, (_any_of([name]), pattern.regex, pattern.include))
        # Most names match no line, and these three say so several times as fast as one expression.
        self._plain = {name for name in names if not _WILDCARD.search(name)}
        endings = {name for name in names if name.startswith("*") and not _WILDCARD.search(name, 1)}
        self._endings = tuple(name[1:] for name in endings)
        self._others = _any_of(names - self._plain - endings)
        self._clues = {_longest_literal(name) for name in names - self._plain}

    def may_name(self, names: Collection[str]) -> bool:
        listing = f"/{'/'.join(names)}/"
        return not self._plain.isdisjoint(names) or any(map(listing.__contains__, self._clues))

    def verdict(self, path: str, name: str, is_folder: bool) -> bool | None:
        """True to skip, False where a `!` line keeps it, None where no line speaks of it."""
        if not (name in self._plain or name.endswith(self._endings) or self._others.match(name)):
            return None
        relative = path[self._prefix :].replace(os.sep, "/") + "/" * is_folder
        for last_name, whole, skips in self._patterns:
            if last_name.match(name) and whole.search(relative):
                return skips
        return None


def _last_name(line: str) -> str:
    """A pattern for `fnmatch` that fits at least the names that the line does."""
    name = line.removeprefix("!").rstrip().rstrip("/").rpartition("/")[2]
    if "\\" in name and ("[" in name or name.endswith("\\")):
        return "*"
    return re.sub(r"\\.", "?", name).replace("[^", "[!")


def _longest_literal(name: str) -> str:
    return max(re.split(r"[*?]|\[.*\]", f"/{name}/"), key=lambda literal: len(literal.strip("/")))


def _any_of(names: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, names)) or "(?!)")


@dataclass(frozen=True, slots=True)
class Rules:
    """The rules in force in one folder. Start with `at_root`, and call `inside` for every folder listed."""

    root: str
    excludes: _Patterns
    ignores: tuple[_Patterns, ...] = ()

    @classmethod
    def at_root(cls, root: Path, excludes: Sequence[str]) -> "Rules":
        return cls(str(root), _Patterns(str(root), excludes))

    def inside(self, folder: str, names: Collection[str] = (IGNORE_FILE,)) -> "Rules":
        """The rules for the entries of `folder`. Giving their `names` spares a look for its .gitignore."""
        lines = _ignore_lines(folder) if IGNORE_FILE in names else []
        if folder == self.root:
            # A home folder kept in Git ignores everything, yet the person named it to be searched.
            lines = [line for line in lines if line.strip() not in _EVERYTHING]
        elif "/*" in lines and not _in_repository(Path(folder)):
            # This begins a list of what Git tracks, which says nothing of an unpacked copy.
            lines.remove("/*")
        return Rules(self.root, self.excludes, (_Patterns(folder, lines), *self.ignores)) if lines else self

    def may_name(self, names: Collection[str]) -> bool:
        """False where no line can speak of any of these entries. Far quicker than `skip` for each."""
        return any(patterns.may_name(names) for patterns in (self.excludes, *self.ignores))

    def skip(self, path: str, is_folder: bool, status: os.stat_result | None = None) -> Skip | None:
        """Why an entry of this folder is left out. Windows hides by a flag, which is in `status`."""
        name = path.rpartition(os.sep)[2]
        if name.startswith(".") or getattr(status, "st_file_attributes", 0) & stat.FILE_ATTRIBUTE_HIDDEN:
            return Skip.HIDDEN
        if is_folder and name in DEPENDENCY_FOLDERS:
            return Skip.DEPENDENCY
        if self.excludes.verdict(path, name, is_folder):
            return Skip.EXCLUDED
        for patterns in self.ignores:
            if (verdict := patterns.verdict(path, name, is_folder)) is not None:
                return Skip.IGNORED if verdict else None
        return None


def _in_repository(folder: Path) -> bool:
    return any(os.path.lexists(place / ".git") for place in (folder, *folder.parents))


def _ignore_lines(folder: str) -> list[str]:
    file = Path(folder, IGNORE_FILE)
    with suppress(OSError):
        status = file.lstat()
        if (
            stat.S_ISREG(status.st_mode)
            and status.st_size <= IGNORE_FILE_BYTES
            and not is_placeholder(status)
        ):
            return file.read_text("utf-8-sig", "surrogateescape").splitlines()
    return []
