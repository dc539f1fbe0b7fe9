"""How much the very words of a query matter, beside what it means."""

import enum
import re
from collections.abc import Callable, Sequence

from indexing.text.words import Term

_QUESTION = re.compile(
    r"^\W*(?:how|what|why|when|where|who|can|could|do|does|is|are|should)\b", re.IGNORECASE
)


class Wording(enum.Enum):
    ONE_WORD = enum.auto()
    """Files that have it come before those that only mean it."""
    EVERYDAY_QUESTION = enum.auto()
    """Its words turn up in many files that do not answer it."""
    OTHER = enum.auto()


def is_question(query: str) -> bool:
    return bool(_QUESTION.match(query))


def wording_of(query: str, terms: Sequence[Term], is_common: Callable[[Term], bool]) -> Wording:
    if len(terms) == 1:
        return Wording.ONE_WORD
    if is_question(query) and all(term.text.islower() and is_common(term) for term in terms):
        return Wording.EVERYDAY_QUESTION
    return Wording.OTHER
