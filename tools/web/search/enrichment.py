"""Gives a summary to a result that has none, or one that no reply could hold."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import anyio

from indexing.document import Document
from indexing.text.passages import split_passages
from tools.contract import Call
from tools.replies.best_passages import rank_passages
from tools.replies.render import is_cut
from tools.results import Failure, Record
from tools.web.fetch.http_document import download_document
from tools.web.search.provider_types import WebHit

ENRICH_SECONDS = 4.0
OPENING_CHARACTERS = 450

log = logging.getLogger(__name__)


def record_of(hit: WebHit) -> Record:
    return Record(hit.summary, {"title": hit.title, "url": hit.url}, date=hit.date)


def is_lacking(record: Record, position: int, notes: Sequence[str], call: Call) -> bool:
    return not record.body.strip() or is_cut(record, position, notes, call.services.settings.reply_bytes)


async def enriched(hit: WebHit, query: str, deadline: float, call: Call) -> Record:
    """Whatever goes wrong, the hit stays as it was."""
    try:
        if hit.summary.strip():
            return await _excerpt(hit, query, call)
        with anyio.CancelScope(deadline=deadline):
            return record_of(await _from_page(hit, query, call))
    except Exception:
        log.exception("Enrichment failed")
    return record_of(hit)


async def _excerpt(hit: WebHit, query: str, call: Call) -> Record:
    record = record_of(hit)
    passage = await _best_passage(Document(hit.summary, "text"), query, call)
    excerpt = f"the best passage of {len(hit.summary):,} characters; fetch the url for all"
    return replace(record, body=passage, headers={**record.headers, "excerpt": excerpt})


async def _from_page(hit: WebHit, query: str, call: Call) -> WebHit:
    document = await download_document(hit.url, call.services, ENRICH_SECONDS)
    if isinstance(document, Failure):
        return hit
    summary = document.description or await _best_passage(document, query, call)
    return WebHit(hit.title or document.title or "", hit.url, summary, hit.date or document.date)


async def _best_passage(document: Document, query: str, call: Call) -> str:
    """The opening passage, where none fits the query."""
    ranked = await rank_passages(document, query, call)
    if ranked and not isinstance(ranked, Failure):
        return ranked[0][0].text.strip()
    return next((passage.text.strip() for passage in split_passages(document.text, OPENING_CHARACTERS)), "")
