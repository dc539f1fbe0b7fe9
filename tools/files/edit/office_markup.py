"""Takes off the marks that `read` adds to a Word or PowerPoint file's text."""

import re

from tools.files.edit.matching import Request
from tools.files.saving.line_endings import ENDING

_LINK = re.compile(r"\[([^\[\]]*)\]\(((?:[^()\s]|\([^()\s]*\))*)\)")
_MARK = re.compile(
    r"^(?:#{1,6} |Notes: |\[(?:Header|Footer|Footnote \d+|Endnote \d+)\] +|\[Comment \d+\] (?:[^:]{1,80}: )?)"
    r"|\[(?:(?:Footnote|Endnote|Comment|Slide) \d+|Hidden slide|Picture: [^\]]*)\]"
)
_LABEL = re.compile(r"^\s*(?:[-*•] |\(?(?:\d+(?:\.\d+)*|[A-Za-z]|[ivxlcIVXLC]+)[.)] |\d+(?:\.\d+)+ )?")
_RULE = re.compile(r"\|(?: *:?-{3,}:? *\|)+")
_CELL_BORDER = re.compile(r"(?<![^ ])\|(?![^ ])")


def _without_blank_lines(text: str) -> str:
    return re.sub(r"\n\s*\n", "\n", ENDING.sub("\n", text))


def _plain(text: str, *, labels: bool) -> str:
    lines: list[str] = []
    # A row's closing bar is the end of its last cell, which may be empty.
    for line in _without_blank_lines(re.sub(r" \|\Z", " |\n", text)).split("\n"):
        if _RULE.fullmatch(line.strip()):
            continue
        bare = _LINK.sub(r"\1", _MARK.sub("", line))
        cells = [cell.strip().replace("\\|", "|") for cell in _CELL_BORDER.split(bare)]
        if len(cells) > 1:
            lines += cells[not cells[0] : len(cells) - (not cells[-1])]
        elif bare.strip() or not line:
            lines.append(bare if labels else _LABEL.sub("", bare))
    return "\n".join(lines)


def readings(request: Request) -> list[Request]:
    """The text as sent comes first, because a document may really hold "1." or "#"."""
    old, new = request.old, request.new
    pairs = [
        (_without_blank_lines(old), _without_blank_lines(new)),
        *((_plain(old, labels=labels), _plain(new, labels=labels)) for labels in (True, False)),
    ]
    return [Request(*pair, request.occurrence) for pair in dict.fromkeys(pairs) if pair[0].strip()]


def changes_a_link(request: Request) -> bool:
    old, new = ({link[2] for link in _LINK.finditer(text)} for text in (request.old, request.new))
    return bool(old and new - old)


def adds_a_row(request: Request) -> bool:
    return request.new.count("\n| ") > request.old.count("\n| ")
