"""Answers a query with the few passages of one document that fit it best."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import anyio.to_thread
from cachetools import LRUCache

from indexing.document import Document
from indexing.text.excerpts import Excerpt
from indexing.text.words import MAX_TERMS, Term, query_terms
from tools.contract import Call
from tools.embedding_model import NoModel, embedding_model
from tools.replies.paging import past_the_end
from tools.replies.passage_layout import SHORT_REPLY, PassageLayout
from tools.replies.render import fitting
from tools.results import Failure, Listing, NoResults, Record, Result
from tools.services import Services, shared, sized_cache

if TYPE_CHECKING:
    from indexing.ranking.rank_passages import PassageRanking
    from indexing.ranking.similarity import PassageVectors

PASSAGE_CHARACTERS = 400
_KEPT_CHARACTERS = 4 * 1024**2

T = TypeVar("T")


def terms_of(query: str) -> list[Term] | Failure:
    terms = query_terms(query)
    if not terms:
        return Failure("bad_query", "query has no word to look for.", "Give words, or leave it out.")
    if len(terms) > MAX_TERMS:
        return Failure("bad_query", f"query has over {MAX_TERMS} different words.", "Keep the telling ones.")
    return terms


async def rank_passages(document: Document, query: str, call: Call) -> list[tuple[Excerpt, float]] | Failure:
    """By words alone: best first, from 1 down."""
    ranking = await _rank(document, query, None, call)
    return ranking if isinstance(ranking, Failure) else ranking.best


def list_passages(
    ranked: Sequence[tuple[T, float]], offset: int, place: Callable[[T], Record], notes: Sequence[str]
) -> Result:
    """As many as fit a short reply. `offset` counts passages, and `place` says where one lies."""
    if offset >= len(ranked):
        return _nothing_at(offset, len(ranked), notes)
    rest = [replace(place(passage), score=score) for passage, score in ranked[offset:]]
    records = rest[: max(2, fitting(rest, notes, SHORT_REPLY))]
    return Listing(records, offset, offset + len(records) < len(ranked), notes)


async def best_passages(
    document: Document, query: str, offset: int, headers: Mapping[str, str | None], call: Call
) -> Result:
    """`offset` counts records. Never starts the model's download."""
    key = hash(document.text), query
    kept = _rankings(call.services).get(key) if offset else None
    found = kept or await _rank_with_notes(document, query, call)
    if isinstance(found, Failure):
        return found
    _rankings(call.services)[key] = found
    ranking, notes = found
    budget = call.services.settings.reply_bytes
    layout = PassageLayout(document, query, headers, (*document.notes, *notes), budget)
    listing = await anyio.to_thread.run_sync(
        layout.at, ranking.best, ranking.stands_out, offset, abandon_on_cancel=True
    )
    return listing if listing.records else _nothing_at(offset, listing.offset, listing.notes)


def _nothing_at(offset: int, count: int, notes: Sequence[str]) -> Result:
    if count:
        return past_the_end(offset, count, "passages", "To open a passage's offset, leave query out.")
    return NoResults("No passage fits. Try other words, or leave query out to read it all.", notes)


@shared
def _rankings(_: Services) -> LRUCache[tuple[int, str], tuple[PassageRanking, list[str]]]:
    """Later offsets keep the first reply's order, even where the model has arrived since."""
    return sized_cache(_KEPT_CHARACTERS, lambda found: (len(found[0].best) + 1) * PASSAGE_CHARACTERS)


async def _rank_with_notes(
    document: Document, query: str, call: Call
) -> tuple[PassageRanking, list[str]] | Failure:
    vectors = await embedding_model(call.services).vectors()
    ranking = await _rank(document, query, None if isinstance(vectors, NoModel) else vectors, call)
    if isinstance(ranking, Failure):
        return ranking
    if isinstance(vectors, NoModel):
        return ranking, [f"Matched by words only: {vectors.reason}."]
    notes = []
    if ranking.uncompared:
        compared = ranking.passages - ranking.uncompared
        notes.append(f"All {ranking.passages} passages were matched by words, {compared} also by meaning.")
    if ranking.best and not ranking.shares_words:
        notes.append("No passage has the query's words; these are the nearest in meaning.")
    return ranking, notes


async def _rank(
    document: Document, query: str, vectors: PassageVectors | None, call: Call
) -> PassageRanking | Failure:
    terms = terms_of(query)
    if isinstance(terms, Failure):
        return terms

    def work() -> PassageRanking:
        from indexing.ranking.rank_passages import rank

        return rank(document, query, terms, PASSAGE_CHARACTERS, vectors)

    call.doing("Finding the best passages")
    return await anyio.to_thread.run_sync(work, abandon_on_cancel=True)
