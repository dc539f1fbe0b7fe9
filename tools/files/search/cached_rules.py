"""The skip rules of a live walk, kept between calls: compiling them costs as much as walking."""

import functools
import os
from pathlib import Path

from indexing.file_status import Stamp, stamp_of
from indexing.ignore_rules import IGNORE_FILE, Rules

_KEPT = 1024
_ANY_NAME = "\x01"


@functools.lru_cache(_KEPT)
def rules_at(root: Path, excludes: tuple[str, ...]) -> Rules:
    return Rules.at_root(root, excludes)


def rules_inside(folder: str, rules: Rules) -> Rules:
    try:
        return _compiled(folder, rules, stamp_of(os.lstat(os.path.join(folder, IGNORE_FILE))))
    except OSError:
        return rules


def rules_for_named(folder: str, rules: Rules) -> Rules:
    """A folder that the caller names starts afresh if the rules would leave out it, or all that it holds."""
    is_emptied = rules_inside(folder, rules).skip(os.path.join(folder, _ANY_NAME), is_folder=False)
    return rules_at(Path(folder), ()) if is_emptied or rules.skip(folder, is_folder=True) else rules


@functools.lru_cache(_KEPT)
def _compiled(folder: str, rules: Rules, _stamp: Stamp) -> Rules:
    return rules.inside(folder)
