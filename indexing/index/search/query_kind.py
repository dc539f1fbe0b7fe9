"""Query classification, which sets how much a query's words weigh beside its meaning."""

import enum
import re
from collections.abc import Callable, Sequence

from indexing.text.words import Term

_QUESTION = re.compile(
    r"^\W*(?:how|what|why|when|where|who|can|could|do|does|is|are|should)\b", re.IGNORECASE
)


class QueryKind(enum.Enum):
    ONE_WORD = enum.auto()
    """Files that have it come before those that only mean it."""
    EVERYDAY_QUESTION = enum.auto()
    """Its words turn up in many files that do not answer it."""
    OTHER = enum.auto()


def is_question(query: str) -> bool:
    return bool(_QUESTION.match(query))


def kind_of(query: str, terms: Sequence[Term], is_common: Callable[[Term], bool]) -> QueryKind:
    if len(terms) == 1:
        return QueryKind.ONE_WORD
    if is_question(query) and all(term.text.islower() and is_common(term) for term in terms):
        return QueryKind.EVERYDAY_QUESTION
    return QueryKind.OTHER
