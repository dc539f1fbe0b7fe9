import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.comments import Comment
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from indexing.extraction.office.number_formats import EPOCH_1900, formatter
from tests.support.documents import change_zip, extracted


def write_cells(path, cells, code="General"):
    book = openpyxl.Workbook()
    for address, value in cells.items():
        book.active[address] = value
        book.active[address].number_format = code
    book.save(path)
    return path


async def test_sheets_are_pages(read, root):
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904
    sheet = book.create_sheet("Costs")
    sheet.sheet_state = "hidden"
    for row in (["Item", "Due", "Paid"], ["a|b", datetime.date(2024, 3, 4), True], ["Nut", None, False]):
        sheet.append(row)
    sheet["A3"].comment = Comment("Late", "Reviewer")
    book.save(root / "a.xlsx")
    assert (await read(root / "a.xlsx", page=2)).body == (
        "[Sheet 2]\n\n# Costs\n\n[Hidden sheet]\n\n| Item | Due | Paid |\n| --- | --- | --- |\n"
        "| a\\|b | 2024-03-04 | TRUE |\n| Nut |  | FALSE |\n\n[Comment on A3] Late"
    )


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.125, "0.0%", "12.5%"),
        (2.675, "0.00", "2.68"),
        (-1234.5, '"$"#,##0.00', "-$1,234.50"),
        (-1234.5, "#,##0.0_);[Red](#,##0.0)", "(1,234.5)"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (501, "00000", "00501"),
        (5551234, "000-0000", "555-1234"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1.5"),
        (7, ";;;", "7"),
        (0, '$#,##0.00;($#,##0.00);$* "-"??', "$-"),
        (45355, "mm-dd-yy", "2024-03-04"),
        (45355, "dddd, d mmmm yyyy", "Monday, 4 March 2024"),
        (45355.5625, "dd/mm/yy h:mm AM/PM", "04/03/24 1:30 PM"),
        (1.5, "[h]:mm:ss", "36:00:00"),
        (1e20, "yyyy-mm-dd", "1e+20"),
    ],
)
def test_numbers_are_shown_as_in_excel(root, value, code, shown):
    assert f"\n| {shown} |\n" in extracted(write_cells(root / "a.xlsx", {"A1": value}, code)).text


@given(st.text('0#?,.%;"\\[]$_*ymdhsE+/@ ', max_size=12), st.floats())
def test_any_format_code_shows_any_number(code, number):
    assert formatter(code, EPOCH_1900)(number)


def test_a_formula_shows_its_saved_result_or_else_itself(root):
    path = write_cells(root / "a.xlsx", {"A1": "=1+1", "B1": "=2+2"})
    change_zip(path, {"xl/worksheets/sheet1.xml": lambda text: text.replace("1+1</f><v>", "1+1</f><v>2")})
    document = extracted(path)
    assert "| 2 | =2+2 |" in document.text
    assert "without a result" in document.notes[0]


def test_distance_between_cells_costs_nothing(root):
    corners = extracted(write_cells(root / "a.xlsx", {"A1": "near", "XFD1048576": "far"}))
    assert corners.text.endswith("| near |  |\n| --- | --- |\n|  | far |")
    diagonal = {f"{letter}{row}": row for row, letter in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1)}
    assert extracted(write_cells(root / "b.xlsx", diagonal)).text.endswith("\nY25: 25\nZ26: 26")
