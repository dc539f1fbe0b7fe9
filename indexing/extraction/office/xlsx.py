"""Excel workbooks: each sheet is a page, and each cell shows what Excel last showed in it."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from indexing.document import Document
from indexing.extraction.builder import Builder, damage_note
from indexing.extraction.office import drawing
from indexing.extraction.office.number_formats import BUILT_IN, EPOCH_1900, EPOCH_1904, formatter, general
from indexing.extraction.office.package import BAD_PART, Element, Package, R
from indexing.extraction.office.sheets import Cells, sheet_text

S = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"

_TEXT, _VALUE, _FORMULA, _INLINE, _PHONETIC = (S + name for name in ("t", "v", "f", "is", "rPh"))
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


def _string(rich_text: Element) -> str:
    runs = (run for run in rich_text if run.tag != _PHONETIC)
    text = "".join([drawing.run_text(node) for run in runs for node in run.iter(_TEXT)])
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text) if "_x" in text else text


@cache
def _column(letters: str) -> int:
    return sum((int(letter, 36) - 9) * 26**place for place, letter in enumerate(reversed(letters[:3])))


class _Workbook:
    def __init__(self, package: Package, main_part: str, counts_from_1904: bool) -> None:
        self._package = package
        self._epoch = EPOCH_1904 if counts_from_1904 else EPOCH_1900
        parts = package.linked(main_part, "sharedStrings")
        self._strings = [_string(item) for part in parts for item in package.elements(part, f"{S}si")]
        self._formats: dict[str, Callable[[float], str]] = {}
        for part in package.linked(main_part, "styles"):
            self._read_formats(package.xml(part))
        self.has_uncalculated_formulas = False

    def _read_formats(self, styles: Element) -> None:
        codes = {str(number): code for number, code in BUILT_IN.items()}
        for custom in styles.iterfind(f"{S}numFmts/{S}numFmt"):
            codes[custom.get("numFmtId", "")] = custom.get("formatCode", "General")
        for index, style in enumerate(styles.iterfind(f"{S}cellXfs/{S}xf")):
            self._formats[str(index)] = formatter(
                codes.get(style.get("numFmtId", ""), "General"), self._epoch
            )

    def cells(self, part: str) -> Cells:
        cells: Cells = {}
        number = 0
        for row in self._package.elements(part, f"{S}row"):
            number, column = int(row.get("r") or number + 1), 0
            for cell in row:
                column = _column(cell.get("r", "").rstrip("0123456789")) or column + 1
                if len(cell) and (text := self._shown(cell)).strip():
                    cells.setdefault(number, {})[column] = text
        return cells

    def _shown(self, cell: Element) -> str:
        value = formula = None
        for child in cell:
            if (tag := child.tag) == _VALUE:
                value = child.text
            elif tag == _INLINE:
                return _string(child)
            elif tag == _FORMULA:
                formula = child.text
        kind = cell.get("t", "n")
        if not value:
            if not formula or kind == "str":
                return ""
            self.has_uncalculated_formulas = True
            return f"={formula}"
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "TRUE" if value == "1" else "FALSE"
        try:
            return self._formats.get(cell.get("s", "0"), general)(float(value)) if kind == "n" else value
        except ValueError:
            return value

    def remarks(self, sheet: str) -> Iterator[str]:
        """Comments, text boxes and the titles of charts."""
        for part in self._package.linked(sheet, "comments"):
            for comment in self._package.xml(part).iter(f"{S}comment"):
                yield f"[Comment on {comment.get('ref')}] {_string(comment).strip()}"
        for part in self._package.linked(sheet, "drawing"):
            for shapes in (part, *self._package.linked(part, "chart")):
                yield drawing.shape_text(self._package.xml(shapes))


def read_xlsx(package: Package, main_part: str) -> Document:
    root, out, damaged = package.xml(main_part), Builder(), []
    counts_from_1904 = any(node.get("date1904") in ("1", "true") for node in root.iter(f"{S}workbookPr"))
    workbook = _Workbook(package, main_part, counts_from_1904)
    for number, sheet in enumerate(root.iter(f"{S}sheet"), 1):
        out.page("Sheet")
        out.heading(1, sheet.get("name", ""))
        if sheet.get("state", "visible") != "visible":
            out.block("[Hidden sheet]")
        try:
            part = package.links(main_part)[sheet.get(f"{R}id", "")].target
            out.block(sheet_text(workbook.cells(part)))
            for remark in workbook.remarks(part):
                out.block(remark)
        except (*BAD_PART, IndexError):
            damaged.append(number)
    notes = damage_note("sheet", damaged)
    if workbook.has_uncalculated_formulas:
        notes.append("Some formulas were saved without a result, and are shown as formulas.")
    return out.document("xlsx", package.title(), notes)
