"""Puts a table's row back on one line where its cells wrap."""

from collections.abc import Iterable

from indexing.extraction.pdf.lines import Cell, Line

_MOST_WRAPPED_LINES = 6


def _extend(cell: Cell, rest: Cell) -> None:
    joint = cell.text[:-1] if cell.text.endswith(("\ufffe", "\x02")) else f"{cell.text} "
    cell.text, cell.right = joint + rest.text, max(cell.right, rest.right)


def _wraps(row: Line, line: Line) -> bool:
    """Whether the line starts with more of the row's last cell. A number below a number is another value."""
    return (
        abs(line.left - row.cells[-1].left) < line.height / 2
        and abs(row.bottom - line.top) < line.height / 2
        and any(map(str.isalpha, line.cells[0].text))
    )


def _wrapped_cell(rows: list[Line], line: Line) -> int:
    """How many of the last rows are one cell, to the left of the line and level with it."""
    stack: list[Line] = []
    for row in reversed(rows[-_MOST_WRAPPED_LINES - 1 :]):
        if len(row.cells) > 1 or row.right > line.left or (stack and not _wraps(row, stack[-1])):
            break
        stack.append(row)
    is_beside = bool(stack) and line.bottom < stack[-1].top and line.top > stack[0].bottom
    return len(stack) if is_beside and len(stack) <= _MOST_WRAPPED_LINES else 0


def unwrap_cells(lines: Iterable[Line]) -> list[Line]:
    rows: list[Line] = []
    last_is_row = False
    for line in lines:
        if last_is_row and len(line.cells) == 1 and _wraps(rows[-1], line):
            _extend(rows[-1].cells[-1], line.cells[0])
            rows[-1].bottom = line.bottom
        elif last_is_row and line.left > rows[-1].right and line.is_level_with(rows[-1]):
            rows[-1].cells += line.cells
        elif len(line.cells) > 1 and (count := _wrapped_cell(rows, line)):
            top, *rest = rows[-count:]
            for part in rest:
                _extend(top.cells[0], part.cells[0])
            row = Line(top.cells + line.cells, line.bottom, line.top)
            del rows[-count:]
            if rows and rows[-1].right < row.left and rows[-1].is_level_with(row):
                row.cells[:0] = rows.pop().cells
            rows.append(row)
            last_is_row = True
        else:
            rows.append(line)
            last_is_row = line.has_wide_gap
    return rows
