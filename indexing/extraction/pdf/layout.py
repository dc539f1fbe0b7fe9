"""Reading order. Most files draw text in the order in which it is read, so only clear faults are mended."""

from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from typing import TypeAlias

from indexing.extraction.builder import table
from indexing.extraction.pdf.bidi import RIGHT_TO_LEFT
from indexing.extraction.pdf.lines import Cell, Line
from indexing.extraction.pdf.wrapped_cells import unwrap_cells

Block: TypeAlias = list[Line]
"""Lines that follow each other down the page."""

_PROSE_WORDS = 4
_FEWEST_ROWS = 3
_BLOCK_GAP = 1.5
"""In line heights."""
_MOST_BLOCKS = 300
"""A page with more is a map or a chart, and has no reading order."""


def _is_prose(cells: list[Cell]) -> bool:
    return sum(len(cell.text.split()) for cell in cells) >= _PROSE_WORDS * len(cells)


def _columns(rows: list[Line]) -> list[list[Cell]]:
    """The cells, grouped between the gutters that no row crosses."""
    columns: list[list[Cell]] = []
    edge = float("-inf")
    for cell in sorted((cell for row in rows for cell in row.cells), key=lambda cell: cell.left):
        if cell.left > edge:
            columns.append([])
        columns[-1].append(cell)
        edge = max(edge, cell.right)
    return columns


def _by_column(rows: list[Line], columns: list[list[Cell]]) -> list[list[list[Cell]]]:
    """For each row, its cells in each column."""
    place = {id(cell): index for index, column in enumerate(columns) for cell in column}
    grid: list[list[list[Cell]]] = [[[] for _ in columns] for _ in rows]
    for slots, row in zip(grid, rows, strict=True):
        for cell in row.cells:
            slots[place[id(cell)]].append(cell)
    return grid


def _runs(lines: list[Line]) -> Iterator[list[Line]]:
    return (list(run) for _, run in groupby(lines, key=lambda line: len(line.cells) > 1))


def _separate_columns(lines: list[Line]) -> Iterator[Line]:
    """For columns of prose that are drawn across, a line of each in turn."""
    held: list[list[Line]] = []
    for rows in _runs(lines):
        columns = _columns(rows) if len(rows[0].cells) > 1 else []
        if len(columns) == len(held) > 1 or (
            len(columns) > 1 and len(rows) >= _FEWEST_ROWS and all(map(_is_prose, columns))
        ):
            if len(columns) != len(held):
                yield from chain(*held)
                held = [[] for _ in columns]
            for row, slots in zip(rows, _by_column(rows, columns), strict=True):
                for column, cells in zip(held, slots, strict=True):
                    column += [Line(cells, row.bottom, row.top)] if cells else []
            continue
        for row in rows:
            if not held:
                yield row
                continue
            below = [column for column in held if row.left < column[-1].right and column[-1].left < row.right]
            if len(below) == 1 and _follows(row, below[0][-1]):
                below[0].append(row)
            else:
                yield from chain(*held, [row])
                held = []
    yield from chain(*held)


def _follows(line: Line, above: Line) -> bool:
    is_close = line.top < above.top and above.bottom - line.top < _BLOCK_GAP * line.height
    return is_close and line.left < above.right and above.left < line.right


def _blocks(lines: list[Line]) -> list[Block]:
    blocks: list[Block] = []
    for line in lines:
        if blocks and _follows(line, blocks[-1][-1]):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return blocks


def _is_next_column(left: Block, right: Block) -> bool:
    return (
        len(left) == len(right) >= _FEWEST_ROWS
        and all(a.is_level_with(b) and a.right < b.left for a, b in zip(left, right, strict=True))
        and not _is_prose([cell for line in right for cell in line.cells])
    )


def _is_figures(column: Block) -> bool:
    return not any(line.cells[0].text[0].isalpha() for line in column[1:])


def _join_table_columns(blocks: list[Block]) -> Iterator[Block]:
    """For tables that are drawn a column at a time. Two columns of words may as well be two lists."""
    groups = [[block] for block in blocks[:1]]
    for before, block in pairwise(blocks):
        if _is_next_column(before, block):
            groups[-1].append(block)
        else:
            groups.append([block])
    for group in groups:
        if len(group) > 2 or (len(group) == 2 and _is_figures(group[1])):
            yield [
                Line([cell for line in row for cell in line.cells], row[0].bottom, row[0].top)
                for row in zip(*group, strict=True)
            ]
        else:
            yield from group


class _Placed:
    def __init__(self, lines: Block) -> None:
        self.lines, self.top, self.bottom = lines, lines[0].top, lines[-1].bottom
        self.left, self.right = min(line.left for line in lines), max(line.right for line in lines)
        self.is_column = len(lines) >= _FEWEST_ROWS and not RIGHT_TO_LEFT.search(lines[0].cells[0].text)

    def must_precede(self, other: "_Placed") -> bool:
        if self.bottom >= other.top:
            shared = min(self.right, other.right) - max(self.left, other.left)
            return shared > min(self.right - self.left, other.right - other.left) / 2
        return self.is_column and other.is_column and self.right < other.left and self.top > other.bottom


def _in_order(blocks: list[Block]) -> list[Block]:
    ordered: list[_Placed] = []
    lowest_top = float("inf")
    for block in map(_Placed, blocks):
        lowest_top = min(lowest_top, block.top)
        if block.bottom < lowest_top and not block.is_column:
            ordered.append(block)
            continue
        place = next(
            (index for index, other in enumerate(ordered) if block.must_precede(other)), len(ordered)
        )
        ordered.insert(place, block)
    return [block.lines for block in ordered]


def _write(rows: list[Line]) -> str:
    """Cells that line up become a table, so that a value stays under its heading beside an empty cell."""
    if len(rows) >= _FEWEST_ROWS and len(rows[0].cells) > 1 and len(columns := _columns(rows)) > 2:
        grid = _by_column(rows, columns)
        return table([[" ".join(cell.text for cell in slot) for slot in slots] for slots in grid])
    return "\n".join(
        ("\t" if row.has_wide_gap else " ").join(cell.text for cell in row.cells) for row in rows
    )


def page_text(lines: list[Line]) -> str:
    blocks = list(_join_table_columns(_blocks(unwrap_cells(_separate_columns(lines)))))
    if len(blocks) <= _MOST_BLOCKS:
        blocks = _in_order(blocks)
    return "\n".join(map(_write, _runs([line for block in blocks for line in block])))
