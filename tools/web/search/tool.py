"""The web_search tool."""

from typing import Annotated

from pydantic import Field

from tools.contract import Call, Offset, Query, Tool, WebParams, When
from tools.results import Result


class SearchParams(WebParams):
    query: Annotated[Query, Field(min_length=1)]
    max_results: int = Field(default=5, ge=1, le=10)
    when: When | None = Field(default=None, description="Only from the past day, week, month or year.")
    site: str | None = Field(default=None, max_length=500, description="Only this site, such as python.org.")
    offset: Offset = 0


async def _search(params: SearchParams, call: Call) -> Result:
    from tools.web.search.handler import search

    return await search(params, call)


WEB_SEARCH = Tool(
    name="web_search",
    description=(
        "Search the web. Returns the best results with title, url, summary and, where known, date. "
        "Summaries are only leads: read a result with fetch. If you already have the address, use fetch; "
        "for the person's own files, use search_files."
    ),
    params=SearchParams,
    handler=_search,
    example={"query": "python 3.13 release notes", "max_results": 5},
    read_only=True,
    open_world=True,
    synonyms={"instructions": "query"},
)
