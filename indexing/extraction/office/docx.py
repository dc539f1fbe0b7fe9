"""Word documents, read from their XML: python-docx leaves out much of what Word shows."""

from collections.abc import Iterator

from indexing.document import Document
from indexing.extraction.builder import Builder, table
from indexing.extraction.office import drawing
from indexing.extraction.office.docx_styles import Numbering, Styles, W, is_on, number, value
from indexing.extraction.office.package import BAD_PART, Element, Package, R

_M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_MAX_COLUMNS = 64
_CHARACTERS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_DELETED = (f"{W}del", f"{W}moveFrom")
_SKIPPED = (f"{W}pPr", f"{W}rPr", f"{W}sdtPr", f"{W}rt", *_DELETED)
_REFERENCES = {f"{W}{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_MATH = {
    f"{_M}num": "({})/",
    f"{_M}den": "({})",
    f"{_M}sup": "^({})",
    f"{_M}sub": "_({})",
    f"{_M}rad": "√({})",
}
# Private codes of the Wingdings and Symbol fonts, for the signs that change what a sentence means.
_SYMBOLS = {
    "Wingdings": {"FC": "✓", "FB": "✗", "FE": "☑", "FD": "☒", "A8": "☐", "6F": "☐", "E0": "→"},
    "Symbol": {"6D": "μ", "B0": "°", "B1": "±", "A3": "≤", "B3": "≥", "B4": "×", "2D": "−", "B7": "•"},
}


def _children(parent: Element, *tags: str) -> Iterator[Element]:
    """Looks through wrappers such as content controls."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED:
            yield from _children(child, *tags)


class _Reader:
    def __init__(self, package: Package, main_part: str) -> None:
        self._package, self._main_part, self._part = package, main_part, main_part
        self.notes: dict[str, None] = {}
        self._styles = Styles(list(self._parts("styles")))
        self._numbering = Numbering(list(self._parts("numbering")))
        self._marks: dict[str, dict[str | None, int]] = {kind: {} for kind in _REFERENCES.values()}

    def read(self, out: Builder) -> None:
        root = self._package.xml(self._main_part)
        if next(root.iter(f"{W}ins", *_DELETED), None) is not None:
            self.notes["It has tracked changes, and is shown as if all were accepted."] = None
        if next(root.iter(f"{W}altChunk", "{*}OLEObject"), None) is not None:
            self.notes["Files embedded in it were not read."] = None
        self._blocks(root, out)
        if not out.text() and self._package.linked(self._main_part, "image"):
            self.notes["It holds pictures and no text, and may be a scan."] = None
        for kind in self._marks:
            for root in self._parts(f"{kind}s"):
                self._annotations(kind, root, out)
        for kind in ("header", "footer"):
            texts = [self._text(root) for root in self._parts(kind)]
            for text in filter(None, dict.fromkeys(texts)):
                out.block(f"[{kind.title()}] {text}")

    def _parts(self, kind: str) -> Iterator[Element]:
        """While a part is being read, links are looked up in it."""
        for part in self._package.linked(self._main_part, kind):
            self._part = part
            try:
                yield self._package.xml(part)
            except BAD_PART:
                self.notes[f"Its {kind} part is damaged and was left out."] = None
        self._part = self._main_part

    def _mark(self, kind: str, element: Element) -> str:
        marks = self._marks[kind]
        return f"[{kind.title()} {marks.setdefault(element.get(f'{W}id'), len(marks) + 1)}]"

    def _annotations(self, kind: str, root: Element, out: Builder) -> None:
        for note in root.iterfind(W + kind):
            if note.get(f"{W}type", "normal") == "normal" and (text := self._text(note).strip()):
                author = note.get(f"{W}author")
                out.block(f"{self._mark(kind, note)} {f'{author}: ' if author else ''}{text}")

    def _text(self, container: Element) -> str:
        out = Builder()
        self._blocks(container, out)
        return out.text()

    def _blocks(self, container: Element, out: Builder) -> None:
        for block in _children(container, f"{W}p", f"{W}tbl"):
            if block.tag == f"{W}p":
                self._paragraph(block, out)
            else:
                out.block(self._table(block))

    def _paragraph(self, paragraph: Element, out: Builder) -> None:
        floating: list[str] = []
        text = self._inline(paragraph, floating).rstrip()
        properties = next(paragraph.iterchildren(f"{W}pPr"), None)
        if not text and value(properties, "rPr", "del") is not None:
            return
        style = self._styles.named(value(properties, "pStyle")).changed_by(properties)
        label = self._numbering.next_label(style)
        if style.heading and text:
            out.heading(style.heading, f"{label} {text}")
        elif label and text:
            out.block(f"{'  ' * (style.list_level or 0)}{label} {text}", list_item=True)
        else:
            out.block(text)
        for block in floating:
            out.block(block)

    def _inline(self, parent: Element, floating: list[str]) -> str:
        """Text boxes and graphics go to `floating`, so that they break no sentence."""
        return "".join([self._piece(node, floating) for node in parent if node.tag not in _SKIPPED])

    def _piece(self, node: Element, floating: list[str]) -> str:
        tag = str(node.tag)
        if tag in (f"{W}t", f"{_M}t"):
            return drawing.run_text(node)
        if tag == f"{W}r":
            return "" if is_on(node, "rPr", "vanish") else self._inline(node, floating)
        if tag in _CHARACTERS:
            return _CHARACTERS[tag]
        if tag in _REFERENCES:
            return self._mark(_REFERENCES[tag], node)
        if tag == f"{W}sym":
            return _SYMBOLS.get(node.get(f"{W}font", ""), {}).get(node.get(f"{W}char", "")[-2:].upper(), "□")
        if tag == f"{W}checkBox":
            return "☒" if is_on(node, "default" if value(node, "checked") is None else "checked") else "☐"
        if tag == f"{W}ddList":
            choices = dict(enumerate(map(value, node.iterfind(f"{W}listEntry"))))
            return choices.get(number(value(node, "result"), 0)) or ""
        if (block := self._floating(node, tag)) is not None:
            floating.append(block)
            return ""
        text = self._inline(node, floating)
        if tag == f"{W}hyperlink" and (link := self._package.links(self._part).get(node.get(f"{R}id", ""))):
            return f"[{text}]({link.target})" if text and text not in link.target else text
        return _MATH[tag].format(text) if text and tag in _MATH else text

    def _floating(self, node: Element, tag: str) -> str | None:
        if tag == f"{W}txbxContent":
            return self._text(node)
        if tag.endswith("}docPr"):
            return drawing.picture_text(node)
        if tag.endswith("}textpath"):
            return node.get("string")
        if tag in (drawing.CHART, drawing.SMART_ART):
            try:
                return drawing.graphic_text(node, self._package, self._part)
            except BAD_PART:
                self.notes["A chart or diagram is damaged and was left out."] = None
        return None

    def _table(self, grid: Element) -> str:
        """A cell merged downwards is repeated, so that each row can be read alone."""
        rows: list[list[str]] = []
        for row in _children(grid, f"{W}tr"):
            if value(row, "trPr", "del") is not None:
                continue
            above = dict(enumerate(rows[-1])) if rows else {}
            cells = [""] * min(number(value(row, "trPr", "gridBefore"), 0), _MAX_COLUMNS)
            for cell in _children(row, f"{W}tc"):
                text = self._text(cell)
                if not text and value(cell, "tcPr", "vMerge") in ("", "continue"):
                    text = above.get(len(cells), "")
                span = min(number(value(cell, "tcPr", "gridSpan"), 1), _MAX_COLUMNS)
                cells += [text, *[""] * (span - 1)]
            rows.append(cells)
        return table(rows)


def read_docx(package: Package, main_part: str) -> Document:
    out, reader = Builder(), _Reader(package, main_part)
    reader.read(out)
    return out.document("docx", package.title(), list(reader.notes))
