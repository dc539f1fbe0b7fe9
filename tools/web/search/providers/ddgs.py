"""Keyless general search, by the ddgs library's scrapers."""

from tools.web.search.ddgs_adapter import scrape
from tools.web.search.provider_client import Api
from tools.web.search.provider_types import Answer, Hit, Question

ENGINES = ("duckduckgo", "brave", "yahoo", "startpage", "mojeek")
IGNORES_TIME = {"mojeek"}


async def search(question: Question, api: Api) -> Answer:
    names = [name for name in ENGINES if not (question.when and name in IGNORES_TIME)]
    return await scrape("text", names, lambda found: Hit(found.title, found.href, found.body), question, api)
