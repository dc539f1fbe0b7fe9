"""Line endings: CRLF, LF and CR, also mixed in one file."""

import re
from collections import defaultdict, deque

ENDING = re.compile(r"\r\n|\r|\n")


def line_number(text: str, position: int) -> int:
    """As `read` counts: CR alone ends a line only in a file without LF."""
    return 1 + text.count("\n" if "\n" in text else "\r", 0, position)


def usual_ending(text: str) -> str:
    pairs = text.count("\r\n")
    counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=counts.__getitem__)


def ending_at(text: str, position: int) -> str:
    found = ENDING.search(text, position)
    return found[0] if found else usual_ending(text)


def with_endings(new: str, old: str, default: str) -> str:
    """A line of `new` that `old` has too ends as it did there. New lines get `default`."""
    old_endings = ENDING.findall(old)
    if set(old_endings) <= {default}:
        return ENDING.sub(default, new)
    endings: defaultdict[str, deque[str]] = defaultdict(deque)
    for line, ending in zip(ENDING.split(old), old_endings, strict=False):
        endings[line].append(ending)
    *lines, rest = ENDING.split(new)
    defaults = old_endings if len(lines) == len(old_endings) else [default] * len(lines)
    ended = (
        line + (endings[line].popleft() if endings[line] else fallback)
        for line, fallback in zip(lines, defaults, strict=True)
    )
    return "".join(ended) + rest
