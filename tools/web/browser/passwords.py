"""Password masking: keeps what steps entered out of replies."""

import re
from dataclasses import replace

from indexing.document import Document

MASK = "••••"

_SHORT = 6
_WORD_START = r"(?:(?<![0-9A-Za-z])|(?<=%[0-9A-F]{2}))"


class Passwords:
    def __init__(self) -> None:
        self.pattern: re.Pattern[str] | None = None
        """Also valid in JavaScript."""
        self._patterns: dict[str, str] = {}

    def add(self, password: str, page: str) -> None:
        """`page` is what the site showed before the password was entered.

        A plain word that stood there already, such as "admin", is masked only as the value of a parameter.
        Elsewhere the gaps would garble the site's own words, and so give the password away.
        """
        if not password.strip() or password in self._patterns:
            return
        pattern = r"(?:[\s+]|%(?:25)*20)+".join("".join(map(_spellings, word)) for word in password.split())
        if len(password) < _SHORT:
            pattern = f"{_WORD_START}{pattern}(?![0-9A-Za-z])"
        if (len(password) < _SHORT or password.isalpha()) and re.search(pattern, page, re.IGNORECASE):
            pattern = rf"(?<==){pattern}(?![^&#\s])"
        self._patterns[password] = pattern
        longest_first = sorted(self._patterns, key=len, reverse=True)
        self.pattern = re.compile("|".join(self._patterns[known] for known in longest_first))

    def masked(self, text: str) -> str:
        return self.pattern.sub(MASK, text) if self.pattern else text

    def masked_document(self, document: Document) -> Document:
        """The text keeps its length, so that the offsets of headings and pages hold."""
        if not self.pattern:
            return document
        text = self.pattern.sub(lambda found: MASK[0] * len(found[0]), document.text)
        headings = tuple(replace(heading, title=self.masked(heading.title)) for heading in document.headings)
        return replace(
            document, text=text, headings=headings, title=self.masked(document.title or "") or None
        )


def _spellings(character: str) -> str:
    """As it stands, escaped for JSON or Markdown, or encoded for an address."""
    if character.isascii() and character.isalnum():
        return character
    encoded = "".join(f"%(?:25)*(?:{byte:02X}|{byte:02x})" for byte in character.encode(errors="replace"))
    return rf"(?:\\?{re.escape(character)}|{encoded})"
