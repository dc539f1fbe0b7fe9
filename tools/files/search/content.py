"""`search_files action=content`: ranked search of the index."""

from collections.abc import Sequence

import anyio.to_thread

from indexing.index.database import STORAGE_ERRORS
from indexing.index.scope import Search
from indexing.index.search.query import FileHit, Window, find
from indexing.text.words import MAX_TERMS, Term, query_terms
from tools.contract import Call
from tools.files.index_service import index_scope, read_state, settled_state
from tools.files.search.filters import date_of, filter_for
from tools.files.search.tool import SearchFilesParams
from tools.files.vector_service import file_vectors, unembedded_notes
from tools.replies.paging import past_the_end
from tools.replies.render import fitting
from tools.results import Failure, Listing, NoResults, Record, Result
from tools.services import Services

DEFAULT_RESULTS = 5
SHORT_REPLY_CHARACTERS = 1500
_MISSING_SHOWN = 5


async def search_content(params: SearchFilesParams, call: Call) -> Result:
    if not (_has_words(params) or params.path or params.glob or params.when):
        return Failure("bad_query", "query is missing.", "Give words to look for, or path, glob or when.")
    call.doing("Searching the index")
    services = call.services
    if result := await anyio.to_thread.run_sync(_answer_if_ready, params, services, abandon_on_cancel=True):
        return result
    notes = (await settled_state(services)).notes
    return await anyio.to_thread.run_sync(_answer, params, services, notes, abandon_on_cancel=True)


def _has_words(params: SearchFilesParams) -> bool:
    """A lone star asks for everything."""
    return (params.query or "").strip() not in ("", "*")


def _answer_if_ready(params: SearchFilesParams, services: Services) -> Result | None:
    """Spares the usual call a second trip to a thread."""
    state = read_state(services)
    return _answer(params, services, state.notes) if state.ready else None


def _answer(params: SearchFilesParams, services: Services, notes: Sequence[str]) -> Result:
    filters = filter_for(params, [params.glob], services)
    if isinstance(filters, Failure):
        return filters
    query = params.query or ""
    terms = query_terms(query)
    if _has_words(params) and not terms:
        return NoResults("The query has no letters or digits. action=grep finds punctuation.", notes)
    if len(terms) > MAX_TERMS:
        notes = [f"Only the first {MAX_TERMS} different words of the query were used.", *notes]
    search = Search(query, filters.places, filters.matches if filters.globs else None, filters.since)
    offset = params.offset or 0
    window = Window(offset, params.max_results or DEFAULT_RESULTS, not (offset or params.max_results))
    try:
        found = find(index_scope(services), search, terms[:MAX_TERMS], window, file_vectors(services).load)
    except STORAGE_ERRORS as error:
        what = f"The index cannot be searched now ({error})."
        return Failure("index_unavailable", what, "Try again shortly, or use action=grep.", notes=notes)
    if found.corrections:
        swaps = ", ".join(f"{meant} for {typed}" for typed, meant in found.corrections.items())
        notes = [f"Searched {swaps}, which no file has. Quote a word to keep it as typed.", *notes]
    if not found.counted:
        narrowed = params.path or params.glob or params.when
        advice = "Try without path, glob or when" if narrowed else "Try other words"
        return NoResults(f"{advice}, or action=grep for exact text.", [*notes, *unembedded_notes(services)])
    if not found.hits:
        return past_the_end(offset, found.counted, "results")
    if not terms:
        notes = ["With no query, the newest files come first.", *notes]
    records = [_record(hit) for hit in found.hits]
    shown = len(records) if params.max_results else max(1, fitting(records, notes, SHORT_REPLY_CHARACTERS))
    return Listing(records[:shown], offset, found.more or shown < len(records), notes)


def _record(hit: FileHit) -> Record:
    excerpt = hit.excerpt
    headers = {
        "path": str(hit.path),
        "partial": _lacks(hit.missing) + "; near in meaning" * hit.is_near if hit.missing else None,
        "changed": "since it was indexed" if hit.changed else None,
    }
    return Record(
        excerpt.passage.text if excerpt else "(Only its name is indexed.)",
        headers,
        score=hit.score,
        date=date_of(hit.modified),
        offset=excerpt.passage.offset if excerpt else None,
        page=excerpt.page if excerpt else None,
        line=excerpt.line if excerpt else None,
    )


def _lacks(terms: Sequence[Term]) -> str:
    shown = ", ".join(term.text for term in terms[:_MISSING_SHOWN])
    return f"lacks {shown}" + f" and {len(terms) - _MISSING_SHOWN} more" * (len(terms) > _MISSING_SHOWN)
