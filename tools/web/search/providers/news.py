"""Keyless news search, by the ddgs library's scrapers."""

from ddgs.results import NewsResult

from tools.web.search.ddgs_adapter import scrape
from tools.web.search.provider_client import Api
from tools.web.search.provider_types import Answer, Hit, Question, iso_date

ENGINES = ("duckduckgo", "yahoo")
"""Not Bing: its scraper skips the first ten results and reads "5 hours ago" as five days."""


async def search(question: Question, api: Api) -> Answer:
    return await scrape("news", ENGINES, _hit, question, api)


def _hit(found: NewsResult) -> Hit:
    return Hit(found.title or "", found.url or "", found.body or "", iso_date(found.date))
