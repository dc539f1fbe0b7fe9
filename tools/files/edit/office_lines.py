"""The lines of text in Word and PowerPoint XML, and how to change them inside their runs."""

import copy
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from indexing.extraction.office.drawing import run_text
from indexing.extraction.office.package import Element
from tools.files.edit.near_matches import TOKEN, differences

_PRESERVE = "{http://www.w3.org/XML/1998/namespace}space"
_CHARACTERS = {"tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}
_BREAKS = ("br", "cr")
_UNSEEN = ("pPr", "rPr", "del", "moveFrom", "rt", "Fallback")
_REFILLED = ("dataBinding", "showingPlcHdr")
_PLAIN = ("pPr", "rPr", "endParaRPr", "r", "t", "tab", "proofErr", "hyperlink", "lastRenderedPageBreak")


def name_of(node: Element) -> str:
    return str(node.tag).rpartition("}")[2]


def _like(node: Element, name: str) -> Element:
    """A new element in the namespace of `node`."""
    return node.makeelement(str(node.tag).removesuffix(name_of(node)) + name, {})


def _parent(node: Element) -> Element:
    return next(node.iterancestors())


def _is_hidden(node: Element) -> bool:
    vanish = node.find("{*}rPr/{*}vanish")
    return vanish is not None and not {"0", "false", "off"} & set(vanish.values())


def _atoms(parent: Element) -> Iterator[Element]:
    """A text box inside a paragraph has paragraphs of its own."""
    for node in parent:
        name = name_of(node)
        if name == "t" or name in _CHARACTERS or name in _BREAKS:
            yield node
        elif name != "p" and name not in _UNSEEN and not _is_hidden(node):
            yield from _atoms(node)


def _text_of(atom: Element) -> str:
    return _CHARACTERS.get(name_of(atom)) or re.sub("[\r\n]", " ", run_text(atom))


@dataclass(eq=False)
class OfficeLine:
    """A paragraph, or its part between two line breaks."""

    paragraph: Element
    atoms: list[Element] = field(default_factory=list)
    break_before: Element | None = None
    break_after: Element | None = None

    @property
    def text(self) -> str:
        return "".join(map(_text_of, self.atoms))

    @property
    def cell(self) -> Element | None:
        return next(self.paragraph.iterancestors("{*}tc"), None)

    @property
    def is_heading(self) -> bool:
        style = self.paragraph.find("{*}pPr/{*}pStyle")
        names = [] if style is None else style.values()
        return any(str(name).lower().startswith(("heading", "title")) for name in names)

    @property
    def _is_word(self) -> bool:
        return "wordprocessingml" in str(self.paragraph.tag)

    def rewrite(self, text: str) -> None:
        """Words that stay keep their runs. New ones join the run of what they replace or follow."""
        old, new = TOKEN.findall(self.text), TOKEN.findall(text)
        if not self.atoms:
            self._add_run()
        owners = [index for index, atom in enumerate(self.atoms) for _ in _text_of(atom)]
        pieces = [(owner, character) for owner, character in zip(owners, self.text, strict=True)]
        for before, after in reversed(list(differences(old, new))):
            start = sum(map(len, old[: before.start]))
            was, wanted = "".join(old[before]), "".join(new[after])
            owner = owners[start if was else max(start - 1, 0)] if owners else 0
            pieces[start : start + len(was)] = [(owner, wanted)]
        texts: list[list[str]] = [[] for _ in self.atoms]
        for owner, piece in pieces:
            texts[owner].append(piece)
        for atom, parts in zip(self.atoms, texts, strict=True):
            if (wanted := "".join(parts)) != _text_of(atom):
                self._set(atom, wanted)

    def remove(self) -> None:
        """A paragraph that also holds a picture, a note's mark or a section's end is only emptied."""
        parent = _parent(self.paragraph)
        content = (
            node for child in self.paragraph if name_of(child) != "pPr" for node in _outside_styles(child)
        )
        is_plain = all(name_of(node) in _PLAIN for node in content)
        is_followed = any(name_of(other) == "p" for other in self.paragraph.itersiblings())
        previous = self.paragraph.getprevious()
        is_spare = is_followed or (previous is not None and name_of(previous) == "p")
        if is_plain and is_spare and self.paragraph.find("{*}pPr/{*}sectPr") is None:
            parent.remove(self.paragraph)
            return
        self.rewrite("")
        for mark in (self.break_after, self.break_before):
            # A break with a type starts a page or a column.
            if mark is not None and not mark.keys() and mark.getparent() is not None:
                _parent(mark).remove(mark)
                return

    def copy_with(self, text: str) -> Element:
        """A new paragraph in this one's formatting, without its links, marks or pictures."""
        paragraph = _like(self.paragraph, "p")
        for properties in self.paragraph.iterfind("{*}pPr"):
            paragraph.append(copied := copy.deepcopy(properties))
            for mark in list(copied.iter("{*}sectPr", "{*}pPrChange", "{*}ins", "{*}del")):
                _parent(mark).remove(mark)
        shares_words = bool(text.strip()) and text.strip() in self.text
        atoms = self.atoms if shares_words else sorted(self.atoms, key=lambda atom: len(_text_of(atom)))[-1:]
        line = OfficeLine(paragraph)
        for atom in atoms:
            paragraph.append(run := _like(paragraph, "r"))
            run.extend(map(copy.deepcopy, _parent(atom).findall("{*}rPr")))
            run.append(copied := copy.deepcopy(atom))
            line.atoms.append(copied)
        line.rewrite(text)
        return paragraph

    def _add_run(self) -> None:
        run = _like(self.paragraph, "r")
        run.extend(map(copy.deepcopy, self.paragraph.findall("{*}pPr/{*}rPr")))
        run.append(text := _like(run, "t"))
        self.atoms.append(text)
        if (closing := self.paragraph.find("{*}endParaRPr")) is not None:
            closing.addprevious(run)
        else:
            self.paragraph.append(run)

    def _set(self, atom: Element, text: str) -> None:
        """Word spells a tab as an element, where PowerPoint takes the character."""
        # Word would refill a bound form field from its data, and treats a prompt as no text.
        for control in atom.iterancestors("{*}sdt"):
            for properties in control.iterfind("{*}sdtPr"):
                properties[:] = [each for each in properties if name_of(each) not in _REFILLED]
        if run_text(atom) != (atom.text or ""):
            text = unicodedata.normalize("NFKC", text)  # The run raises its figures itself.
        for piece in filter(None, re.split("(\t)", text)) if self._is_word else [text]:
            is_tab = self._is_word and piece == "\t"
            atom.addprevious(node := _like(atom, "tab" if is_tab else "t"))
            if not is_tab:
                node.text = piece
                if self._is_word:
                    node.set(_PRESERVE, "preserve")
        _parent(atom).remove(atom)


def _outside_styles(node: Element) -> Iterator[Element]:
    yield node
    if name_of(node) not in ("rPr", "endParaRPr"):
        for child in node:
            yield from _outside_styles(child)


def lines_of(root: Element) -> Iterator[OfficeLine]:
    """Blank lines are left out, as `read` leaves them out, but an empty table cell can be filled."""
    for paragraph in root.iter("{*}p"):
        if any(name_of(ancestor) in _UNSEEN for ancestor in paragraph.iterancestors()):
            continue
        lines = [OfficeLine(paragraph)]
        for atom in _atoms(paragraph):
            if name_of(atom) in _BREAKS:
                lines[-1].break_after = atom
                lines.append(OfficeLine(paragraph, break_before=atom))
            else:
                lines[-1].atoms.append(atom)
        yield from (line for line in lines if line.text.strip())
        cell = lines[0].cell
        is_first = cell is not None and next(cell.iter("{*}p")) is paragraph
        if cell is not None and is_first and not any((t.text or "").strip() for t in cell.iter("{*}t")):
            yield lines[0]


def mirror_text_boxes(paragraph: Element) -> None:
    """Word saves a text box twice, the second time for older programs."""
    for choices in paragraph.iterancestors("{*}AlternateContent"):
        boxes = (choices.findall(f"{{*}}{branch}//{{*}}txbxContent") for branch in ("Choice", "Fallback"))
        for shown, spare in zip(*boxes, strict=False):
            spare[:] = [copy.deepcopy(child) for child in shown]
