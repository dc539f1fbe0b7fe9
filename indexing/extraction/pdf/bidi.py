"""Bidirectional text: Arabic and Hebrew from the visual order that a PDF stores to logical order."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby, pairwise

from indexing.extraction.pdf.boxes import Boxes

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

_SPACE_GAP = 0.15
"""In line heights."""
# Over one letter for each glyph: R and L for the directions, 0 for a digit, a dot for what numbers hold.
_NUMBER = r"0(?:[0.]*0)?%?"
_LEFT_TO_RIGHT_RUN = re.compile(rf"L(?:[^R]*[L0])?|{_NUMBER}")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?")
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "0", "AN": "0", "CS": ".", "ES": ".", "ET": "%"}
_MIRRORED = str.maketrans("()[]{}", ")(][}{")


def _class(glyph: str) -> str:
    return _CLASSES.get(unicodedata.bidirectional(glyph[0]), " ")


@dataclass(slots=True)
class _Glyph:
    left: float
    right: float
    top: float
    text: str

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


def _attach(mark: _Glyph, glyphs: list[_Glyph]) -> None:
    """Where a letter and its vowel mark are drawn as one, pdfium gives each a slice of the same box."""
    base = min(glyphs, key=lambda glyph: (glyph.top != mark.top, abs(glyph.centre - mark.centre)))
    base.text += mark.text
    base.left, base.right = min(base.left, mark.left), max(base.right, mark.right)


def _drawn_order(text: str, boxes: Boxes) -> list[str]:
    """Glyphs from the left. One may stand for several characters, and takes its vowel marks with it."""
    glyphs: list[_Glyph] = []
    marks: list[_Glyph] = []
    placed = zip(boxes.lefts, boxes.rights, boxes.tops, text, strict=True)
    for (left, right, top), group in groupby(placed, key=lambda entry: entry[:3]):
        drawn = "".join(character for *_, character in group)
        if all(map(unicodedata.combining, drawn)):
            marks.append(_Glyph(left, right, top, drawn))
        elif right > left or not drawn.isspace():  # A space that pdfium made up has no true place.
            glyphs.append(_Glyph(left, right, top, drawn[::-1] if RIGHT_TO_LEFT.search(drawn) else drawn))
    glyphs.sort(key=lambda glyph: (glyph.centre, _class(glyph.text) != "R"))
    for mark in marks if glyphs else ():
        _attach(mark, glyphs)
    gap = _SPACE_GAP * (max(boxes.tops) - min(boxes.bottoms))
    texts = [glyph.text for glyph in glyphs[:1]]
    for before, glyph in pairwise(glyphs):
        texts += [" ", glyph.text] if glyph.left - before.right > gap else [glyph.text]
    return texts


def _reverse(glyphs: list[str]) -> list[str]:
    """Left-to-right words and numbers keep their own order."""
    turned = [glyph.translate(_MIRRORED) for glyph in glyphs]
    for run in _LEFT_TO_RIGHT_RUN.finditer("".join(map(_class, glyphs))):
        turned[run.start() : run.end()] = glyphs[run.start() : run.end()][::-1]
    return turned[::-1]


def logical_order(text: str, boxes: Boxes) -> str:
    glyphs = _drawn_order(text, boxes)
    classes = "".join(map(_class, glyphs))
    if classes.count("R") >= classes.count("L"):
        glyphs = _reverse(glyphs)
    else:
        for run in _RIGHT_TO_LEFT_RUN.finditer(classes):
            glyphs[run.start() : run.end()] = _reverse(glyphs[run.start() : run.end()])
    return " ".join("".join(glyphs).split())
