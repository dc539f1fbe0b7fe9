"""Reads an article that a page carries only as JSON-LD, for its scripts to show."""

from indexing.extraction.html.blocks import PLAIN, Block, Page
from indexing.extraction.html.metadata import Metadata
from indexing.extraction.html.parsing import parse
from indexing.extraction.html.visibility import SCANT_TEXT, prose_length

NOTE = "The page shows little without scripts, so the text in its structured data is included."


def add_declared_article(page: Page, metadata: Metadata) -> tuple[str, ...]:
    """Appends it to a page that has next to no text, and returns the note that says so."""
    declared = metadata.linked_data.get("articleBody", "")
    if len(declared) < SCANT_TEXT or prose_length(page.blocks) >= SCANT_TEXT:
        return ()
    if not (text := " ".join(parse(declared.encode(), "utf-8").text(separator=" ").split())):
        return ()
    root = page.elements[0]
    page.blocks.append(Block(root.end, root, "paragraph", text, [(text, PLAIN)], 0, [], 0))
    root.end += 1
    return (NOTE,)
