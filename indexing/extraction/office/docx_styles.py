"""Word styles and numbering: a paragraph's heading level and its number, which Word does not store."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from indexing.extraction.office.package import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

_LEVELS = 9
_MOST_DIGITS = 20
_LARGEST_SPELLED = 3999
_ROMAN = {
    "m": 1000,
    "cm": 900,
    "d": 500,
    "cd": 400,
    "c": 100,
    "xc": 90,
    "l": 50,
    "xl": 40,
    "x": 10,
    "ix": 9,
    "v": 5,
    "iv": 4,
    "i": 1,
}


def value(element: Element | None, *path: str) -> str | None:
    for name in path:
        element = None if element is None else next(element.iterchildren(W + name), None)
    return None if element is None else element.get(f"{W}val", "")


def number(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) <= _MOST_DIGITS else default


def is_on(element: Element | None, *path: str) -> bool:
    return value(element, *path) not in (None, "0", "false", "off")


@dataclass(frozen=True, slots=True)
class ParagraphStyle:
    heading: int | None = None
    list_id: str | None = None
    list_level: int | None = None

    def changed_by(self, properties: Element | None) -> "ParagraphStyle":
        style = self
        if outline := value(properties, "outlineLvl"):
            level = number(outline, _LEVELS) + 1
            style = replace(style, heading=level if level <= _LEVELS else None)
        if list_id := value(properties, "numPr", "numId"):
            style = replace(style, list_id=list_id)
        if list_level := value(properties, "numPr", "ilvl"):
            style = replace(style, list_level=min(number(list_level, 0), _LEVELS - 1))
        return style


class Styles:
    def __init__(self, parts: list[Element]) -> None:
        self._defined = {node.get(f"{W}styleId"): node for part in parts for node in part.iter(f"{W}style")}
        self._resolved: dict[str | None, ParagraphStyle] = {None: ParagraphStyle()}

    def named(self, style_id: str | None) -> ParagraphStyle:
        if style_id not in self._resolved:
            self._resolved[style_id] = ParagraphStyle()  # Ends a loop of styles based on each other.
            if (node := self._defined.get(style_id)) is not None:
                style = self.named(value(node, "basedOn"))
                if name := re.fullmatch(r"title|heading ([1-9])", (value(node, "name") or "").lower()):
                    style = replace(style, heading=int(name[1] or 1))
                self._resolved[style_id] = style.changed_by(node.find(f"{W}pPr"))
        return self._resolved[style_id]


def _roman(count: int) -> Iterator[str]:
    for letters, worth in _ROMAN.items():
        times, count = divmod(count, worth)
        yield letters * times


def spell(count: int, form: str | None) -> str:
    if form == "none":
        return ""
    if form == "decimalZero":
        return f"{count:02}"
    if form in ("lowerLetter", "upperLetter") and 0 < count <= _LARGEST_SPELLED:
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    elif form in ("lowerRoman", "upperRoman") and 0 < count <= _LARGEST_SPELLED:
        text = "".join(_roman(count))
    else:
        return str(count)
    return text.upper() if form.startswith("upper") else text


def _by_level(parent: Element, tag: str) -> dict[int, Element]:
    return {number(node.get(f"{W}ilvl"), 0): node for node in parent.iter(W + tag)}


@dataclass(frozen=True, slots=True)
class _List:
    levels: dict[int, Element]
    counts: dict[int, int]
    """Shared by the lists of one definition, which continue each other."""
    restarts: dict[int, int]
    """Each applies once, when this list first uses the level."""

    def start(self, level: int) -> int:
        return number(value(self.levels.get(level), "start"), 0)


class Numbering:
    def __init__(self, parts: list[Element]) -> None:
        self._lists: dict[str | None, _List] = {}
        for part in parts:
            self._read(part)

    def _read(self, part: Element) -> None:
        definitions = {node.get(f"{W}abstractNumId"): node for node in part.iterfind(f"{W}abstractNum")}
        styled = {link: node for node in definitions.values() if (link := value(node, "styleLink"))}
        counts: dict[Element, dict[int, int]] = {}
        for node in part.iterfind(f"{W}num"):
            if (definition := definitions.get(value(node, "abstractNumId"))) is None:
                continue
            definition = styled.get(value(definition, "numStyleLink") or "", definition)
            restarts = {
                level: number(start, 1)
                for level, override in _by_level(node, "lvlOverride").items()
                if (start := value(override, "startOverride"))
            }
            levels = _by_level(definition, "lvl") | _by_level(node, "lvl")
            self._lists[node.get(f"{W}numId")] = _List(levels, counts.setdefault(definition, {}), restarts)

    def next_label(self, style: ParagraphStyle) -> str:
        """Counts the paragraph. Empty for one that is in no list."""
        found, level = self._lists.get(style.list_id), style.list_level or 0
        if found is None or (shape := found.levels.get(level)) is None:
            return ""
        for outer in range(level):
            found.counts.setdefault(outer, found.start(outer))
        following = found.counts.get(level, found.start(level) - 1) + 1
        found.counts[level] = found.restarts.pop(level, following)
        for inner in [inner for inner in found.counts if inner > level]:
            if level < number(value(found.levels.get(inner), "lvlRestart"), inner):
                del found.counts[inner]
        if value(shape, "numFmt") == "bullet":
            return "-"

        def fill(match: re.Match[str]) -> str:
            shown = int(match[1]) - 1
            form = None if is_on(shape, "isLgl") else value(found.levels.get(shown), "numFmt")
            return spell(found.counts.get(shown, found.start(shown)), form)

        return re.sub(r"%([1-9])", fill, value(shape, "lvlText") or "")
