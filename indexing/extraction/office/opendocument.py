"""OpenDocument text, spreadsheets, presentations and drawings, as LibreOffice saves them."""

import re
from collections.abc import Iterator

from indexing.document import Document
from indexing.errors import locked, too_large
from indexing.extraction.builder import Builder, raised
from indexing.extraction.office.docx_styles import number, spell
from indexing.extraction.office.package import BAD_PART, Element, Package
from indexing.extraction.office.sheets import Cells, sheet_text
from indexing.text.normalising import one_line

MAX_CELLS = 5_000_000
"""Cells that are not empty, in one table. One line of XML can repeat a cell a billion times."""

OFFICE, TEXT, TABLE, DRAW, STYLE, SLIDES = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "text", "table", "drawing", "style", "presentation")
)
_LINK = "{http://www.w3.org/1999/xlink}href"
_CHARACTERS = {f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n", f"{TEXT}s": " "}
_MOST_SPACES = 200
_SKIPPED = (f"{TEXT}tracked-changes", f"{TEXT}index-title-template", f"{OFFICE}forms")
_ROW_GROUPS = (f"{TABLE}table-header-rows", f"{TABLE}table-row-group", f"{TABLE}table-rows")
_NUMBER_FORMS = {"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none"}


def _rows(grid: Element) -> Iterator[Element]:
    for child in grid:
        if child.tag == f"{TABLE}table-row":
            yield child
        elif child.tag in _ROW_GROUPS:
            yield from _rows(child)


def _styles_with(roots: list[Element], attribute: str, pattern: str) -> set[str]:
    return {
        style.get(f"{STYLE}name", "")
        for root in roots
        for style in root.iter(f"{STYLE}style")
        if any(re.match(pattern, properties.get(attribute, "")) for properties in style)
    }


class _Numbering:
    """Counts the items of one list, or the headings."""

    def __init__(self, style: Element | None) -> None:
        self._levels = {
            number(node.get(f"{TEXT}level"), 1): node for node in ([] if style is None else style)
        }
        self._counts: dict[int, int] = {}

    def next_label(self, level: int, restart: str | None) -> str:
        shape = self._levels.get(level)
        if shape is None or shape.get(f"{STYLE}num-format") is None:
            return "-"
        following = self._counts.get(level, number(shape.get(f"{TEXT}start-value"), 1) - 1) + 1
        self._counts = {outer: count for outer, count in self._counts.items() if outer < level}
        self._counts[level] = number(restart, following)
        lowest = level - number(shape.get(f"{TEXT}display-levels"), 1)
        shown = [
            spell(self._counts.get(outer, 1), _NUMBER_FORMS.get(node.get(f"{STYLE}num-format", "")))
            for outer, node in self._levels.items()
            if lowest < outer <= level
        ]
        digits = ".".join(filter(None, shown))
        return f"{shape.get(f'{STYLE}num-prefix', '')}{digits}{shape.get(f'{STYLE}num-suffix', '')}"


class _Reader:
    def __init__(self, roots: list[Element]) -> None:
        styles = (style for root in roots for style in root.iter(f"{TEXT}list-style"))
        self._list_styles = {style.get(f"{STYLE}name"): style for style in styles}
        self._lists: dict[str | None, _Numbering] = {}
        outlines = (style for root in roots for style in root.iter(f"{TEXT}outline-style"))
        self._outline = _Numbering(next(outlines, None))
        self._unseen = _styles_with(roots, f"{TEXT}display", "none")
        self._raised = _styles_with(roots, f"{STYLE}text-position", "super|[1-9]")

    def text(self, container: Element) -> str:
        out = Builder()
        self.blocks(container, out)
        return out.text()

    def blocks(self, container: Element, out: Builder) -> None:
        # A cell's comment is stored before its value.
        for node in sorted(container, key=lambda node: node.tag == f"{OFFICE}annotation"):
            self._block(node, out)

    def _block(self, node: Element, out: Builder, label: str = "") -> None:
        if node.tag in (f"{TEXT}p", f"{TEXT}h"):
            self._paragraph(node, out, label)
        elif node.tag == f"{TEXT}list":
            self._list(node, out, self._numbering(node), 1)
        elif node.tag == f"{TABLE}table":
            out.block(sheet_text(self.cells(node)))
        elif node.get(f"{SLIDES}class") == "title":
            out.heading(1, self.text(node))
        elif node.tag == f"{SLIDES}notes":
            out.block(f"Notes: {text}" if (text := self.text(node)) else "")
        elif node.tag == f"{OFFICE}annotation":
            author = node.findtext("{*}creator")
            out.block(f"[Comment] {f'{author}: ' if author else ''}{self.text(node)}")
        elif str(node.tag).endswith("}desc") and node.text:
            out.block(f"[Picture: {one_line(node.text)}]")
        elif node.tag not in _SKIPPED and node.get(f"{SLIDES}class") != "page-number":
            self.blocks(node, out)

    def _paragraph(self, paragraph: Element, out: Builder, label: str) -> None:
        floating: list[Element] = []
        text = self._inline(paragraph, floating).strip()
        if paragraph.tag == f"{TEXT}h":
            level = number(paragraph.get(f"{TEXT}outline-level"), 1) or 1
            label = label or self._outline.next_label(level, paragraph.get(f"{TEXT}start-value"))
            out.heading(level, f"{label.strip('- ')} {text}")
        elif paragraph.get(f"{TEXT}style-name") == "Title":
            out.heading(1, text)
        elif text:
            out.block(f"{label} {text}" if label else text, list_item=bool(label))
        for node in floating:
            if node.tag == f"{TEXT}note":
                out.block(f"[Note {node.findtext(f'{TEXT}note-citation', '')}] {self.text(node)}")
            else:
                self._block(node, out)

    def _inline(self, parent: Element, floating: list[Element]) -> str:
        """Notes, comments and frames go to `floating`, so that they break no sentence."""
        if (style := parent.get(f"{TEXT}style-name")) in self._unseen:
            return ""
        pieces = [parent.text or ""]
        for node in parent:
            if (tag := str(node.tag)) in _CHARACTERS:
                pieces.append(_CHARACTERS[tag] * min(number(node.get(f"{TEXT}c"), 1), _MOST_SPACES))
            elif tag == f"{TEXT}note":
                floating.append(node)
                pieces.append(f"[Note {node.findtext(f'{TEXT}note-citation', '')}]")
            elif tag.startswith(DRAW) or tag == f"{OFFICE}annotation":
                floating.append(node)
            else:
                text, target = self._inline(node, floating), node.get(_LINK, "#")
                pieces.append(text if target.startswith("#") or text in target else f"[{text}]({target})")
            pieces.append(node.tail or "")
        return raised("".join(pieces)) if style in self._raised else "".join(pieces)

    def _numbering(self, listing: Element) -> _Numbering:
        style = listing.get(f"{TEXT}style-name")
        continues = listing.get(f"{TEXT}continue-numbering") == "true" or listing.get(f"{TEXT}continue-list")
        if not continues or style not in self._lists:
            self._lists[style] = _Numbering(self._list_styles.get(style))
        return self._lists[style]

    def _list(self, listing: Element, out: Builder, numbering: _Numbering, level: int) -> None:
        for item in listing:
            for position, node in enumerate(item):
                if node.tag == f"{TEXT}list":
                    self._list(node, out, numbering, level + 1)
                elif position == 0 and item.tag == f"{TEXT}list-item":
                    label = numbering.next_label(level, item.get(f"{TEXT}start-value"))
                    self._block(node, out, "  " * (level - 1) + label)
                else:
                    self._block(node, out)

    def cells(self, grid: Element) -> Cells:
        cells: Cells = {}
        top, count = 1, 0
        for row in _rows(grid):
            height = number(row.get(f"{TABLE}number-rows-repeated"), 1)
            left = 1
            for cell in row:
                width = number(cell.get(f"{TABLE}number-columns-repeated"), 1)
                if text := self.text(cell) or cell.get(f"{OFFICE}value") or cell.get(f"{OFFICE}date-value"):
                    depth = max(height, number(cell.get(f"{TABLE}number-rows-spanned"), 1))
                    if (count := count + width * depth) > MAX_CELLS:
                        raise too_large(f"A table in it has more than {MAX_CELLS:,} cells.")
                    for line in range(top, top + depth):
                        cells.setdefault(line, {}).update(dict.fromkeys(range(left, left + width), text))
                left += width
            top += height
        return cells


def _is_locked(package: Package) -> bool:
    manifest = package.find(r"meta-inf/manifest\.xml")
    return manifest is not None and b"encryption-data" in package.read(manifest)


def _optional(package: Package, part: str) -> list[Element]:
    try:
        return [package.xml(part)]
    except BAD_PART:
        return []


def read_opendocument(package: Package, main_part: str) -> Document:
    if _is_locked(package):
        raise locked()
    content, styles, out = package.xml(main_part), _optional(package, "styles.xml"), Builder()
    reader, body = _Reader([content, *styles]), content.findall(f"{OFFICE}body/*")[0]
    if body.tag == f"{OFFICE}spreadsheet":
        kind, hidden = "ods", _styles_with([content], f"{TABLE}display", "false")
        for sheet in body.iterfind(f"{TABLE}table"):
            out.page("Sheet")
            out.heading(1, sheet.get(f"{TABLE}name", ""))
            if sheet.get(f"{TABLE}style-name") in hidden:
                out.block("[Hidden sheet]")
            out.block(sheet_text(reader.cells(sheet)))
            for shapes in sheet.iterfind(f"{TABLE}shapes"):
                reader.blocks(shapes, out)
    elif body.tag == f"{OFFICE}text":
        kind = "odt"
        reader.blocks(body, out)
        for margin in ("header", "footer"):
            tags = [f"{{*}}{margin}{pages}" for pages in ("", "-first", "-left")]
            texts = [reader.text(node) for root in styles for node in root.iter(*tags)]
            for text in filter(None, dict.fromkeys(texts)):
                out.block(f"[{margin.title()}] {text}")
    else:
        kind, hidden = "odp", _styles_with([content], f"{SLIDES}visibility", "hidden")
        for slide in body.iterfind(f"{DRAW}page"):
            out.page("Slide")
            if slide.get(f"{DRAW}style-name") in hidden:
                out.block("[Hidden slide]")
            reader.blocks(slide, out)
    notes = []
    if body.find(f"{TEXT}tracked-changes/*") is not None:
        notes.append("It has tracked changes, and is shown as if all were accepted.")
    if next(body.iter(f"{DRAW}object", f"{DRAW}object-ole"), None) is not None:
        notes.append("Charts and files embedded in it were not read.")
    title = next((meta.findtext(".//{*}title") for meta in _optional(package, "meta.xml")), None)
    return out.document(kind, title, notes)
