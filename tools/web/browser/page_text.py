"""How work in the browser is cut short."""

import json
import re

from tools.results import Failure, Record

QUOTED_CHARACTERS = 200

_POSING_AS_REF = re.compile(r"[\[［⟦【〔⁅](?=[\W_]{0,8}[eEеｅ][\W_]{0,8}\d)")
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\x7f\u202a-\u202e\u2060-\u2069]")


class Stopped(Exception):
    """Ends the call's steps with a failure that the caller can mend."""

    def __init__(self, code: str, what: str, advice: str, detail: str = "") -> None:
        super().__init__(what)
        self.failure = Failure(code, what, advice, Record(detail) if detail else None)

    @classmethod
    def by(cls, failure: Failure) -> "Stopped":
        return cls(failure.code, failure.what, failure.advice)


def inert(text: str) -> str:
    """A page's text, changed so that nothing in it reads as one of our refs."""
    return _POSING_AS_REF.sub("(", _INVISIBLE.sub("", text))


def quoted(text: str, room: int = QUOTED_CHARACTERS) -> str:
    """A page's text for use inside one of our sentences."""
    shown = json.dumps(inert(text[:room]), ensure_ascii=False)
    return shown if len(text) <= room else f"{shown} (and {len(text) - room:,} more characters)"
