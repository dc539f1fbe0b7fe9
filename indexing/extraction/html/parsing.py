"""HTML parsing, with a limit on nesting."""

import re
from collections import Counter

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from indexing.errors import Unreadable

MAX_NESTING = 5_000
"""Ten times the depth at which browsers stop nesting."""

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*+)[^<>]*+>", re.I | re.S
)
_NEVER_NESTED = {
    *("a", "area", "base", "body", "br", "col", "colgroup", "dd", "dt", "embed", "form", "hr", "html", "img"),
    *("input", "li", "link", "meta", "option", "p", "param", "source", "tbody", "td", "th", "tr", "track"),
    "wbr",
}


def parse(content: bytes, charset: str | None) -> LexborHTMLParser:
    _, markup = html_to_unicode(f"text/html; charset={charset or ''}", content)
    # Browsers show a declared shadow tree, but the parser keeps every template's content out of reach.
    markup = markup.replace("<template shadowrootmode", "<shadow-root mode")
    if markup.count("<") > 2 * MAX_NESTING:
        _refuse_deep_nesting(markup)
    return LexborHTMLParser(markup)


def too_deeply_nested() -> Unreadable:
    return Unreadable(
        "too_deeply_nested",
        f"The page nests its elements more than {MAX_NESTING:,} deep.",
        "Look for another copy of it.",
    )


def _refuse_deep_nesting(markup: str) -> None:
    """Estimates depth beforehand, because the parser's time grows with its square: a minute at 100,000."""
    stack: list[str] = []
    open_tags: Counter[str] = Counter()
    for tag in _TAG.finditer(markup):
        name = (tag[3] or "").lower()
        if not name or name in _NEVER_NESTED:
            continue
        if tag[2]:
            while open_tags[name]:
                open_tags[closed := stack.pop()] -= 1
                if closed == name:
                    break
        elif not (tag[0].endswith("/>") and (open_tags["svg"] or open_tags["math"] or name == "svg")):
            stack.append(name)
            open_tags[name] += 1
            if len(stack) > MAX_NESTING:
                raise too_deeply_nested()
