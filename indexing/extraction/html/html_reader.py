"""The HTML reader: parses a page, selects its main content and writes it as Markdown."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from indexing.document import Document
from indexing.extraction.html.blocks import Page, cut_into_blocks
from indexing.extraction.html.classifier.model import MODEL_FILE
from indexing.extraction.html.dates import page_date
from indexing.extraction.html.html_to_markdown import render
from indexing.extraction.html.json_ld_article import add_declared_article
from indexing.extraction.html.links import REPEAT_DISTANCE, LinkUrls
from indexing.extraction.html.main_content.selection import Selection, main_content
from indexing.extraction.html.metadata import read_metadata
from indexing.extraction.html.needs_scripts import needs_scripts
from indexing.extraction.html.parsing import parse
from indexing.extraction.html.tables import data_tables
from indexing.extraction.html.titles import page_title
from indexing.extraction.source import Source


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A page becomes many small objects with no cycles, which the collector would search in vain."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


@_collector_paused()
def read_html(source: Source, model_file: Path = MODEL_FILE) -> Document:
    content = source.content.read_bytes() if isinstance(source.content, Path) else source.content
    tree = parse(content, source.charset)
    page = cut_into_blocks(tree.root) if tree.root else Page()
    metadata = read_metadata(tree, source.url)
    notes = add_declared_article(page, metadata)
    tables = data_tables(page)
    selection = (
        Selection(page.blocks) if source.full_page else main_content(page, tables, metadata, model_file)
    )
    urls = LinkUrls(metadata.base, 0 if source.full_page else REPEAT_DISTANCE)
    markdown = render(page, tables, selection.blocks, urls)
    return Document(
        markdown.text,
        "html",
        title=page_title(metadata, page),
        date=page_date(tree, metadata, page, source.url, selection.blocks),
        headings=markdown.headings,
        notes=notes + selection.notes,
        anchors=markdown.anchors,
        description=metadata.description,
        refresh_url=metadata.refresh_url,
        needs_scripts=needs_scripts(tree, page),
    )
