"""Small documents, generated for each test."""

import zipfile

import docx
import pptx
from pptx.util import Inches
from reportlab.pdfgen.canvas import Canvas

from indexing.extraction.extract import extract
from indexing.extraction.source import Source


def write_pdf(path, pages, **options):
    """Each page is a string, in which a newline starts a line. `options` go to reportlab's Canvas."""
    canvas = Canvas(str(path), **options)
    for page in pages:
        text = canvas.beginText(50, 790)
        text.textLines(page)
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    return path


def write_docx(path, paragraphs):
    document = docx.Document()
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(str(path))
    return path


def write_pptx(path, slides):
    """Each slide is a string."""
    deck = pptx.Presentation()
    for text in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[6])
        slide.shapes.add_textbox(Inches(1), Inches(1), Inches(8), Inches(4)).text = text
    deck.save(str(path))
    return path


def draw_pdf(path, strings):
    """One page of `(x, y, text)`, drawn in the order given."""
    canvas = Canvas(str(path))
    canvas.setFont("Helvetica", 10)
    for x, y, text in strings:
        canvas.drawString(x, y, text)
    canvas.save()
    return path


def write_zip(path, parts):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def change_zip(path, changes):
    """Each change takes a part's text, which is empty for a new part, and returns the text to store."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    return write_zip(
        path, parts | {name: edit(parts.get(name, b"").decode()) for name, edit in changes.items()}
    )


def extracted(path):
    """For what a reply does not show, such as the offsets of headings."""
    return extract(Source(path, path.name))
