"""PowerPoint decks, read from their XML."""

from collections import Counter
from collections.abc import Iterator

from indexing.document import Document
from indexing.extraction.builder import Builder, damage_note
from indexing.extraction.office import drawing
from indexing.extraction.office.drawing import A
from indexing.extraction.office.package import BAD_PART, Element, Package, R

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"


def _placeholder(shape: Element) -> str | None:
    found = shape.find(f"*/{P}nvPr/{P}ph")
    return None if found is None else found.get("type", "body")


def _is_title(shape: Element) -> bool:
    return _placeholder(shape) in ("title", "ctrTitle")


def _lines(shape: Element) -> Iterator[str]:
    counts: Counter[int] = Counter()
    for paragraph in shape.iter(f"{A}p"):
        if not (text := drawing.paragraph_text(paragraph)).strip():
            continue
        properties = paragraph.find(f"{A}pPr")
        level = 0 if properties is None else min(int(properties.get("lvl", "0")), 8)
        counts = Counter({outer: count for outer, count in counts.items() if outer <= level})
        if (numbered := paragraph.find(f"{A}pPr/{A}buAutoNum")) is not None:
            text = f"{int(numbered.get('startAt', '1')) + counts[level]}. {text}"
            counts[level] += 1
        else:
            counts[level] = 0
        yield "  " * level + text


def _shape_text(shape: Element, package: Package, part: str) -> str:
    if shape.tag == f"{P}pic":
        return "".join(map(drawing.picture_text, shape.iter(f"{P}cNvPr")))
    if (grid := shape.find(f".//{A}tbl")) is not None:
        return drawing.table_text(grid)
    if (graphic := next(shape.iter(drawing.CHART, drawing.SMART_ART), None)) is not None:
        return drawing.graphic_text(graphic, package, part)
    return "\n".join(_lines(shape))


def _read_slide(package: Package, part: str, out: Builder) -> bool:
    """Returns whether all of it could be read."""
    slide, whole = package.xml(part), True
    if slide.get("show") in ("0", "false"):
        out.block("[Hidden slide]")
    shapes = slide.iter(f"{P}sp", f"{P}pic", f"{P}graphicFrame")
    for shape in sorted(shapes, key=lambda shape: not _is_title(shape)):
        try:
            if _is_title(shape):
                out.heading(1, drawing.shape_text(shape))
            elif _placeholder(shape) != "sldNum":
                out.block(_shape_text(shape, package, part))
        except BAD_PART:
            whole = False
    for notes in package.linked(part, "notesSlide"):
        for shape in package.xml(notes).iter(f"{P}sp"):
            if _placeholder(shape) in ("body", None) and (text := drawing.shape_text(shape)):
                out.block(f"Notes: {text}")
    for comments in package.linked(part, "comments"):
        for comment in package.xml(comments).iter(f"{P}text", "{*}txBody"):
            out.block(f"Comment: {comment.text or drawing.shape_text(comment)}")
    return whole


def read_pptx(package: Package, main_part: str) -> Document:
    out, damaged = Builder(), []
    for number, slide in enumerate(package.xml(main_part).iterfind(f"{P}sldIdLst/{P}sldId"), 1):
        out.page("Slide")
        try:
            whole = _read_slide(package, package.links(main_part)[slide.get(f"{R}id", "")].target, out)
        except BAD_PART:
            whole = False
        if not whole:
            damaged.append(number)
    notes = damage_note("slide", damaged)
    return out.document("pptx", package.title(), notes)
