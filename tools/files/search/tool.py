"""The `search_files` tool."""

from typing import Annotated, Literal

from pydantic import Field

from tools.contract import Call, Offset, Params, Query, Tool, When
from tools.files.index_service import prepare_one_call, start_indexing
from tools.results import Result
from tools.services import Services


class SearchFilesParams(Params):
    query: Query | None = Field(
        default=None, description='content: words or a "phrase". glob: a name pattern. grep: a regex.'
    )
    action: Literal["content", "glob", "grep", "status"] = "content"
    path: str | None = Field(default=None, description="Only in this folder or file.")
    glob: Query | None = Field(default=None, description="Only names like *.pdf or src/**/*.{js,ts}.")
    when: When | None = Field(default=None, description="Only files changed in the past...")
    context: Annotated[int, Field(ge=0, le=20)] | None = Field(
        default=None, description="grep: lines around each match."
    )
    max_results: Annotated[int, Field(ge=1, le=200)] | None = None
    offset: Offset | None = Field(default=None, description="From a More: line.")


async def search_files(params: SearchFilesParams, call: Call) -> Result:
    match params.action:
        case "content":
            from tools.files.search.content import search_content

            return await search_content(params, call)
        case "glob":
            from tools.files.search.glob import glob_files

            return await glob_files(params, call)
        case "grep":
            from tools.files.search.grep import grep_files

            return await grep_files(params, call)
        case "status":
            from tools.files.search.status import index_status

            return await index_status(params, call)


def _prepare(params: SearchFilesParams, services: Services) -> None:
    prepare_one_call(services, update=params.action == "content")


SEARCH_FILES = Tool(
    name="search_files",
    description=(
        "Find the person's files. action=content (default) ranks files by their text and name, PDF and "
        "Office too, and gives the best passage with the offset for read. glob lists files by name pattern "
        "and grep finds exact lines, both live. status tells how far the index is and what it could not read."
    ),
    params=SearchFilesParams,
    handler=search_files,
    example={"query": "cryogenic storage contract"},
    read_only=True,
    open_world=False,
    synonyms={"mode": "action", "regex": "query"},
    on_serve=start_indexing,
    prepare=_prepare,
)
