"""Escapes result tags, so that untrusted text cannot open or close a record."""

import re

_INVISIBLE = r"\x00-\x08\x0e-\x1b\x7f\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff"
_NAME = rf"[{_INVISIBLE}]*".join("result")
_TAG_START = re.compile(rf"<(?=[\s/{_INVISIBLE}]*(?:{_NAME}|no_results)(?![a-z0-9_]))", re.IGNORECASE)
_ESCAPED_TAG_START = re.compile("&lt;" + _TAG_START.pattern[1:], re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")


def escape_tags(text: str, end: int | None = None) -> str:
    """`text[:end]` as valid Unicode with no tag of ours, whether read alone or joined to the rest."""
    piece = text[:end]
    tags = {tag.start() for view in {text, piece} for tag in _TAG_START.finditer(view)}
    if tags:
        piece = re.sub("<", lambda bracket: "&lt;" if bracket.start() in tags else "<", piece)
    return _SURROGATE.sub("\ufffd", piece)


def unescape_tags(text: str) -> str:
    """The spelling that `text` had before a reply showed it."""
    return _ESCAPED_TAG_START.sub("<", text)
