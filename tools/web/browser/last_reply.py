"""Paging of a chat's last `web_browse` reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from indexing.document import Document
from tools.contract import Call
from tools.replies.paging import document_part
from tools.replies.show_document import show_document
from tools.results import Listing, NoResults, Part, Result
from tools.web.browser.steps import Step

RESUME = "call web_browse with only"


@dataclass(frozen=True, slots=True)
class Shown:
    """The text of the last reply, kept so that paging loads nothing and repeats no step."""

    document: Document
    url: str
    request: tuple[str | None, Sequence[Step]] = (None, ())

    async def part(self, offset: int, query: str | None, notes: Sequence[str], call: Call) -> Result:
        headers = {"url": self.url}
        if self.document.kind == "view":
            result: Result = document_part(self.document, offset, headers, call)
        else:
            result = await show_document(self.document, offset, query, headers, call)
        if isinstance(result, Part):
            result = replace(result, resume=RESUME)
        if isinstance(result, Part | Listing | NoResults):
            return replace(result, notes=[*notes, *result.notes])
        return result
