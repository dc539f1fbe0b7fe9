"""The handler of `read`: a folder, a picture, a huge text or a document."""

import os
import stat
from dataclasses import replace
from pathlib import Path

from indexing.document import Document
from indexing.errors import Unreadable, cannot_open
from indexing.extraction.extract import has_text_source, needs_worker
from indexing.extraction.plain_text import PlainText, read_text
from indexing.extraction.source import MAX_DOCUMENT_BYTES, Source
from indexing.text.markdown import markdown_headings
from tools.concurrency import run_detached
from tools.contract import Call
from tools.documents import load_file
from tools.files.last_seen import remember
from tools.files.not_found import not_found
from tools.files.policy import path_policy
from tools.files.read.folders import list_folder
from tools.files.read.large_file import read_large
from tools.files.read.tool import ReadParams
from tools.pictures import SIGNATURE_BYTES, is_picture, show_picture
from tools.replies.paging import after_lines, line_count, past_the_last_line
from tools.replies.show_document import show_document
from tools.results import Failure, Part, Picture, Result

_NO_TEXT = ("unknown_format", "old_format", "locked", "damaged", "too_large")
_NO_PAGES = Failure("bad_page", "This has no fixed pages.", "Use offset or line instead of page.")


async def read(params: ReadParams, call: Call) -> Result:
    path = await run_detached(lambda: path_policy(call.services).resolve(params.path))
    if isinstance(path, Failure):
        return path
    call.doing("Reading the file")
    try:
        status = await run_detached(path.stat)
        if stat.S_ISDIR(status.st_mode):
            listing = await run_detached(list_folder, path, path_policy(call.services))
            return await _show(listing, path, params, call)
        result = await _read_file(path, status, params, call)
    except (FileNotFoundError, NotADirectoryError):
        return await run_detached(not_found, path, path_policy(call.services))
    except (OSError, Unreadable) as error:
        return Failure.of(cannot_open(error) if isinstance(error, OSError) else error)
    # A file with no text must count as seen, or "read it again" could never unlock an overwrite.
    if not isinstance(result, Failure) or result.code in _NO_TEXT:
        remember(call, path, status)
    return result


async def _read_file(path: Path, status: os.stat_result, params: ReadParams, call: Call) -> Result:
    source = Source(path, path.name)
    head, is_document, has_source = await run_detached(
        lambda: (source.head(SIGNATURE_BYTES), needs_worker(source), has_text_source(source))
    )
    if is_picture(head):
        picture = await show_picture(source, {"path": str(path)}, call, params.page or 1)
        if params.query or params.offset or params.line:
            return _noted(picture, "A picture has no text, so query, offset and line were not used.")
        return picture
    if status.st_size > MAX_DOCUMENT_BYTES and (has_source or not is_document):
        if (params.page or 1) > 1:
            return _NO_PAGES
        return await read_large(path, status, params.offset or 0, params.line, params.query, call)
    if has_source and params.line:
        text = await run_detached(lambda: read_text(source, source.read()))
        result = await _show(text, path, params, call)
        return (
            replace(result, resume=f"call again with line={params.line} and")
            if isinstance(result, Part)
            else result
        )

    document = await load_file(call.services, path)
    if isinstance(document, Document):
        if document.kind == "text" and source.is_markdown and (params.query or not params.offset):
            document = replace(document, headings=await run_detached(markdown_headings, document.text))
        result = await _show(document, path, params, call)
    else:
        result = document
    if not status.st_size:
        return _noted(result, "The file is empty.")
    if has_source and not params.offset:
        return _noted(result, "This is only its text. line=1 shows the source, which edit_file changes.")
    return result


async def _show(document: Document, path: Path, params: ReadParams, call: Call) -> Result:
    headers = {"path": str(path)}
    if isinstance(document, PlainText):
        document = replace(document, notes=document.remarks)
    if params.query:
        result = await show_document(document, params.offset or 0, params.query, headers, call)
        has_place = max(params.page or 1, params.line or 1) > 1
        return _noted(result, "query searched it all: page and line were not used.") if has_place else result
    start = _start(document, params)
    if isinstance(start, Failure):
        return start
    if not start and len(document.text) > call.services.settings.reply_bytes:
        if document.page_starts:
            headers["pages"] = str(len(document.page_starts))
        elif document.kind in ("text", "folder"):
            headers["lines"] = str(line_count(document.text))
    return await show_document(document, start, None, headers, call)


def _start(document: Document, params: ReadParams) -> int | Failure:
    # A call that follows a More: line repeats its page or line, so the offset wins.
    if params.offset:
        return params.offset
    page, line = params.page or 1, params.line or 1
    if page > 1:
        if not document.page_starts:
            return _NO_PAGES
        if page > (last := len(document.page_starts)):
            return Failure("bad_page", f"page={page} is past the last page, {last}.", "Use a smaller page.")
        return document.page_starts[page - 1]
    if line > 1 and line > (last := line_count(document.text)):
        return past_the_last_line(line, last)
    return after_lines(document.text, line - 1)


def _noted(result: Result, note: str) -> Result:
    if isinstance(result, Picture):
        return replace(result, caption=replace(result.caption, notes=(*result.caption.notes, note)))
    return replace(result, notes=(*result.notes, note))
