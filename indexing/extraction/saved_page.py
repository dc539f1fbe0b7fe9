"""HTML that is on disk or inside another document. All of it is kept, since none is boilerplate."""

from dataclasses import replace

from indexing.document import Document
from indexing.extraction.html.html_reader import read_html
from indexing.extraction.source import Source


def read_saved_page(source: Source) -> Document:
    return replace(read_html(replace(source, full_page=True)), refresh_url=None, needs_scripts=False)


def read_markup(markup: str) -> Document:
    return read_saved_page(Source(markup.encode(errors="replace"), "", charset="utf-8"))
