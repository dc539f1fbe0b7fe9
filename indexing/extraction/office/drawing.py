"""DrawingML in Word and PowerPoint: shape text, tables, charts, SmartArt and picture descriptions."""

from indexing.extraction.builder import raised, table
from indexing.extraction.office.package import Element, Package, R
from indexing.text.normalising import one_line

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
CHART = "{http://schemas.openxmlformats.org/drawingml/2006/chart}chart"
SMART_ART = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}relIds"


def run_text(node: Element) -> str:
    """The text of a `t` element, in Word, PowerPoint or Excel."""
    text = node.text or ""
    return raised(text) if raised(text) != text and _is_superscript(node) else text


def _is_superscript(node: Element) -> bool:
    return any(
        style.get("baseline", "0")[:1] not in "0-"
        or any("superscript" in place.values() for place in style.iterchildren("{*}vertAlign"))
        for style in node.itersiblings("{*}rPr", preceding=True)
    )


def paragraph_text(paragraph: Element) -> str:
    return "".join(
        "\n" if node.tag == f"{A}br" else run_text(node) for node in paragraph.iter("{*}t", f"{A}br")
    )


def shape_text(shape: Element) -> str:
    return "\n".join(text for text in map(paragraph_text, shape.iter(f"{A}p")) if text.strip())


def table_text(grid: Element) -> str:
    rows: list[list[str]] = []
    for row in grid.iterfind(f"{A}tr"):
        above = dict(enumerate(rows[-1])) if rows else {}
        rows.append(
            [
                above.get(column, "") if cell.get("vMerge") in ("1", "true") else shape_text(cell)
                for column, cell in enumerate(row.iterfind(f"{A}tc"))
            ]
        )
    return table(rows)


def picture_text(properties: Element) -> str:
    description = one_line(properties.get("descr", ""))
    return f"[Picture: {description}]" if description else ""


def graphic_text(reference: Element, package: Package, part: str) -> str:
    """A chart or SmartArt, whose text is kept in a part of its own."""
    link = package.links(part)[reference.get(f"{R}id") or reference.get(f"{R}dm", "")]
    root = package.xml(link.target)
    return _chart_text(root) if reference.tag == CHART else shape_text(root)


def _points(series: Element, *names: str) -> dict[str, str]:
    points = (point for name in names for point in series.iterfind(f"{{*}}{name}//{{*}}pt"))
    values: dict[str, str] = {}
    for point in points:
        index = point.get("idx", "")
        values[index] = f"{values.get(index, '')} {point.findtext('{*}v') or ''}"
    return values


def _chart_text(chart: Element) -> str:
    labels: dict[str, str] = {}
    header, columns = [""], []
    for series in chart.iter("{*}ser"):
        categories, values = _points(series, "cat", "xVal"), _points(series, "val", "yVal")
        keys = {index: f"{index}:{categories.get(index, '')}" for index in categories | values}
        labels |= {key: categories.get(index, "") for index, key in keys.items()}
        header.append(series.findtext("{*}tx//{*}v") or "")
        columns.append({keys[index]: value for index, value in values.items()})
    rows = [[label, *(column.get(key, "") for column in columns)] for key, label in labels.items()]
    caption = "; ".join(shape_text(chart).splitlines())
    return f"[Chart{': ' if caption else ''}{caption}]\n{table([header, *rows])}".rstrip()
