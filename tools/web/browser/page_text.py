"""Sanitises and quotes a page's text, so that it cannot pose as a ref or as our words."""

import json
import re

QUOTED_CHARACTERS = 200

_POSING_AS_REF = re.compile(r"[\[［⟦【〔⁅](?=[\W_]{0,8}[eEеｅ][\W_]{0,8}\d)")
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\x7f\u202a-\u202e\u2060-\u2069]")


def inert(text: str) -> str:
    """A page's text, changed so that nothing in it reads as one of our refs."""
    return _POSING_AS_REF.sub("(", _INVISIBLE.sub("", text))


def quoted(text: str, room: int = QUOTED_CHARACTERS) -> str:
    """A page's text for use inside one of our sentences."""
    shown = json.dumps(inert(text[:room]), ensure_ascii=False)
    return shown if len(text) <= room else f"{shown} (and {len(text) - room:,} more characters)"
