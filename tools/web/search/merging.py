"""Makes one list of the providers' hits, and holds it to `site` and `when` whatever they did."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest

from tools.web.search.provider_types import Hit, Question
from tools.web.search.same_page import Address, address_of

HITS_PER_PROVIDER = 50


def merge(lists: Sequence[Sequence[Hit]], question: Question) -> list[Hit]:
    """Takes from the lists in turn, which is the order of the reply when there is no model."""
    pages: defaultdict[Address | str, list[tuple[Hit, Address]]] = defaultdict(list)
    for hit in chain.from_iterable(zip_longest(*(hits[:HITS_PER_PROVIDER] for hits in lists))):
        if hit and (address := address_of(hit.url)) and (not question.site or address.is_on(question.site)):
            pages[address.identity].append((hit, address))
    return [hit for hit in map(_combined, pages.values()) if question.admits(hit.date)]


def _combined(copies: Sequence[tuple[Hit, Address]]) -> Hit:
    hits = [hit for hit, _ in sorted(copies, key=lambda copy: _blemishes(*copy))]
    fullest = max(hits, key=lambda hit: len(hit.summary.strip()))
    return Hit(
        next((hit.title for hit in hits if hit.title), ""),
        hits[0].url,
        fullest.summary,
        min((hit.date for hit in hits if hit.date), default=None),
    )


def _blemishes(hit: Hit, address: Address) -> tuple[bool, ...]:
    """Orders the addresses of one page by how well they would do in a citation."""
    is_pdf = "/pdf/" in address.path
    return address != address.original, is_pdf, address != address.untracked, hit.url.startswith("http:")
