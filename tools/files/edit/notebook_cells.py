"""Notebook cells, edited as `read` shows them rather than as JSON spells them."""

import json
import re
from bisect import bisect_right
from itertools import accumulate

from tools.files.edit.matching import Request, find
from tools.files.edit.near_matches import show_change
from tools.files.saving.revision import Refused, Revision
from tools.files.saving.textfile import TextFile

_SOURCE_KEY = re.compile(r'(?<!\\)"source"\s*:\s*')


def _cell_sources(text: str) -> list[object] | None:
    try:
        return [cell["source"] for cell in json.loads(text)["cells"]]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _spans(text: str, sources: list[object]) -> list[tuple[int, int]]:
    """Where each cell's source is written, so that the rest of the file can stay as it is."""
    spans: list[tuple[int, int]] = []
    for key in _SOURCE_KEY.finditer(text):
        value, end = json.JSONDecoder().raw_decode(text, key.end())
        if len(spans) < len(sources) and value == sources[len(spans)]:
            spans.append((key.end(), end))
    return spans


def _as_json(source: str, written: str) -> str:
    if not written.startswith("["):
        return json.dumps(source, ensure_ascii=False)
    inside = written[1:-1]
    lead, tail = inside[: len(inside) - len(inside.lstrip())], inside[len(inside.rstrip()) :]
    lines = (json.dumps(line, ensure_ascii=False) for line in re.findall(r"[^\n]*\n|[^\n]+", source))
    return f"[{lead}{f',{lead}'.join(lines)}{tail}]"


def edit_cell(file: TextFile, request: Request) -> Revision | None:
    """None where no cell's source holds the text."""
    sources = _cell_sources(file.text) or []
    spans = _spans(file.text, sources) if sources else []
    if len(spans) != len(sources):
        return None
    cells = ["".join(map(str, source)) if isinstance(source, list) else str(source) for source in sources]
    text = "\0".join(cells)
    starts = [0, *accumulate(len(cell) + 1 for cell in cells)]
    match = find(text, [request], lambda position: f"cell {bisect_right(starts, position)}")
    if match is None:
        return None
    index = bisect_right(starts, match.start) - 1
    cell, start, end = cells[index], match.start - starts[index], match.end - starts[index]
    written = _as_json(cell[:start] + match.new + cell[end:], file.text[slice(*spans[index])])
    summary = f"Cell {index + 1}, which was not run again:\n{show_change(cell, start, end, match.new)}"
    return Revision(file.splice(*spans[index], written), summary, notes=match.notes)


def check_still_a_notebook(before: str, after: str) -> None:
    if _cell_sources(before) is not None and _cell_sources(after) is None:
        raise Refused(
            "would_damage",
            "That change would break the notebook's JSON, so it was not made.",
            "Edit the text of one cell as read shows it.",
        )
