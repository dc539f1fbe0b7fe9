"""Plain text from the bits of HTML that sources put in titles and summaries."""

import re

from selectolax.lexbor import LexborHTMLParser

MARKUP_CHARACTERS = 200_000
"""More than any of the sources allows in one post."""

_BLOCK = re.compile(r"<(?=/?(?:jats:)?(?:p|div|li|pre|h[1-6]|tr|br|blockquote|title|sec)[\s/>])", re.I)


def plain_text(markup: str | None) -> str:
    tree = LexborHTMLParser("<body>" + _BLOCK.sub("\n<", (markup or "")[:MARKUP_CHARACTERS]))
    tree.strip_tags(["script", "style"])
    lines = (tree.body.text() if tree.body else "").splitlines()
    return "\n".join(line.rstrip() for line in lines if line.strip()).strip()
