"""The handler of `edit_file`: picks the way to edit a file by its format."""

import zipfile
from functools import partial
from io import BytesIO

from indexing.extraction.extract import has_text_source
from indexing.extraction.source import Source
from tools.contract import Call
from tools.documents import worker_pool
from tools.files.edit import notebook_cells
from tools.files.edit.matching import Request, find, no_match
from tools.files.edit.near_matches import show_change
from tools.files.edit.office import edit_package
from tools.files.edit.tool import EditParams
from tools.files.saving.change import WORKER_SECONDS, Target, change
from tools.files.saving.line_endings import line_number
from tools.files.saving.revision import Revision, cannot_edit
from tools.files.saving.textfile import TextFile, check_is_text
from tools.results import Failure, Result

_SOURCE_HINT = "Edits apply to this file's source, which read shows with line=1."


async def edit_file(params: EditParams, call: Call) -> Result:
    request = Request(params.old_text, params.new_text, params.occurrence)
    if not request.old:
        return Failure("bad_parameter", "old_text is empty.", "To add text, use file_write with mode=append.")
    if request.old == request.new:
        return Failure("no_change", "old_text and new_text are the same.", "Put the change in new_text.")
    return await change(call, params.path, partial(_edit, call, request))


def _edit(call: Call, request: Request, target: Target) -> Revision:
    check_is_text(request.old, "old_text")
    check_is_text(request.new, "new_text")
    name = target.path.name
    if file := TextFile.of(target.data, name):
        return target.save(_edit_text(file, name, request))
    if not zipfile.is_zipfile(BytesIO(target.data)):
        raise cannot_edit()
    revision = worker_pool(call.services).run(edit_package, target.data, request, seconds=WORKER_SECONDS)
    return target.save(revision)


def _edit_text(file: TextFile, name: str, request: Request) -> Revision:
    text, is_notebook = file.text, name.lower().endswith(".ipynb")
    if is_notebook and (revision := notebook_cells.edit_cell(file, request)):
        return revision

    def where(position: int) -> str:
        return f"line {line_number(text, position)}"

    match = find(text, [request], where)
    if match is None:
        hint = _SOURCE_HINT if has_text_source(Source(file.data, name)) else ""
        raise no_match(text, request.old, where, hint)
    if is_notebook:
        notebook_cells.check_still_a_notebook(text, text[: match.start] + match.new + text[match.end :])
    return Revision(
        file.splice(match.start, match.end, match.new),
        show_change(text, match.start, match.end, match.new),
        line=line_number(text, match.start),
        notes=[*match.notes, *file.encoding_notes(match.new)],
    )
