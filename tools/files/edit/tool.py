"""The `edit_file` tool."""

from typing import Annotated

from pydantic import Field

from tools.contract import Call, Params, Tool, Verbatim
from tools.results import Result


class EditParams(Params):
    path: str
    old_text: Verbatim = Field(description="As read shows it, and long enough to be unique.")
    new_text: Verbatim = Field(description="Empty to delete.")
    occurrence: Annotated[int, Field(ge=1)] | None = Field(
        default=None, description="Which match, if there are several."
    )


async def edit_file(params: EditParams, call: Call) -> Result:
    from tools.files.edit.handler import edit
    from tools.files.edit.matching import Request

    return await edit(call, params.path, Request(params.old_text, params.new_text, params.occurrence))


EDIT_FILE = Tool(
    name="edit_file",
    description=(
        "Replace one passage in a text, Word or PowerPoint file, keeping its formatting. "
        "The previous version is kept. For a new or whole file, use file_write."
    ),
    params=EditParams,
    handler=edit_file,
    example={"path": "notes.md", "old_text": "due Monday", "new_text": "due Friday"},
    read_only=False,
    open_world=False,
    destructive=True,
    synonyms={"search": "old_text", "replace_with": "new_text", "nth": "occurrence"},
)
