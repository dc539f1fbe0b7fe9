"""A spreadsheet's cells as text, in space that grows with the cells in use and not with their distance."""

from string import ascii_uppercase
from typing import TypeAlias

from indexing.extraction.builder import table
from indexing.text.normalising import one_line

Cells: TypeAlias = dict[int, dict[int, str]]
"""By row, then by column, both from 1. No row and no cell is empty."""

_MOST_BLANKS_PER_CELL = 20


def column_name(column: int) -> str:
    rest, last = divmod(column - 1, len(ascii_uppercase))
    return (column_name(rest) if rest else "") + ascii_uppercase[last]


def sheet_text(cells: Cells) -> str:
    """A table without the empty rows and columns or, for scattered cells, a list by address."""
    columns = sorted({column for row in cells.values() for column in row})
    if len(cells) * len(columns) <= _MOST_BLANKS_PER_CELL * sum(map(len, cells.values())):
        return table([[row.get(column, "") for column in columns] for row in cells.values()])
    return "\n".join(
        " | ".join(f"{column_name(column)}{number}: {one_line(text)}" for column, text in row.items())
        for number, row in cells.items()
    )
