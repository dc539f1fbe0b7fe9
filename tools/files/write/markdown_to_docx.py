"""Turns Markdown into a Word document. Nothing is fetched, and HTML other than `<br>` stays text."""

import datetime
import io
import re
from dataclasses import dataclass, replace

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt, RGBColor, Twips
from docx.table import _Cell
from docx.text.paragraph import Paragraph
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from indexing.errors import Unreadable
from tools.files.edit.office import NOT_XML
from tools.files.saving.revision import Revision

MAX_NESTING = 60
_LIST_LEVELS = 9
_INDENT_TWIPS = 360
_CODE_FONT = "Consolas"
_ALIGNMENTS = {"text-align:center": WD_ALIGN_PARAGRAPH.CENTER, "text-align:right": WD_ALIGN_PARAGRAPH.RIGHT}
_EMPHASIS = {"strong": "bold", "em": "italic", "s": "strike"}
_SAFE_LINK = re.compile(r"https?:|mailto:|tel:", re.IGNORECASE)
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_W = nsdecls("w")


@dataclass(frozen=True, slots=True)
class _Place:
    depth: int = 0
    """How many lists lie around it."""
    is_quoted: bool = False


def _shown(node: SyntaxTreeNode) -> str:
    """`<br>` is the only way to break a line in a Markdown table."""
    return _LINE_BREAK.sub("\n", node.content) if node.type == "text" else node.content


class _Writer:
    def __init__(self) -> None:
        self.document = docx.Document()
        self.notes: dict[str, None] = {}
        self._numbering = self.document.part.numbering_part.element
        # Adding before a last paragraph takes constant time, where add_paragraph searches the body.
        self.end = self.document.add_paragraph()
        styles = self.document.styles
        code = styles.add_style("Code", WD_STYLE_TYPE.PARAGRAPH)
        code.base_style, code.font.name, code.font.size = styles["No Spacing"], _CODE_FONT, Pt(9.5)
        code.paragraph_format.space_after = Pt(10)
        link = styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True)
        link.font.underline, link.font.color.rgb = True, RGBColor(0x05, 0x63, 0xC1)
        self._style_ids = {style.name: style.style_id for style in styles}
        self._lists = len(self._numbering)

    def block(self, node: SyntaxTreeNode, place: _Place) -> None:
        match node.type:
            case "heading":
                self._inline(node, self._paragraph(f"Heading {node.tag[1]}", place))
            case "paragraph":
                self._inline(node, self._paragraph("Quote" if place.is_quoted else "Normal", place))
            case "fence" | "code_block":
                self._paragraph("Code", place).add_run(node.content.removesuffix("\n"))
            case "blockquote":
                for child in node.children:
                    self.block(child, replace(place, is_quoted=True))
            case "bullet_list" | "ordered_list":
                self._list(node, place)
            case "table":
                self._table(node)
            case "hr":
                rule = f'<w:pBdr {_W}><w:bottom w:val="single" w:sz="6" w:color="auto"/></w:pBdr>'
                self._paragraph("Normal", _Place())._p.get_or_add_pPr().append(parse_xml(rule))

    def _paragraph(self, style: str, place: _Place) -> Paragraph:
        paragraph = self.end.insert_paragraph_before()
        paragraph._p.style = self._style_ids[style]
        if place.depth:
            paragraph.paragraph_format.left_indent = Twips(_INDENT_TWIPS * (place.depth + 1))
        return paragraph

    def _list(self, node: SyntaxTreeNode, place: _Place) -> None:
        is_ordered, level = node.type == "ordered_list", min(place.depth, _LIST_LEVELS - 1)
        number = self._new_numbering(is_ordered, int(node.attrs.get("start", 1)))
        style = ("List Number" if is_ordered else "List Bullet") + ("", " 2", " 3")[min(level, 2)]
        for item in node.children:
            paragraph, blocks = self._paragraph(style, _Place()), list(item.children)
            numbering = f'<w:numPr {_W}><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'
            paragraph._p.get_or_add_pPr().append(parse_xml(numbering))
            if blocks and blocks[0].type == "paragraph":
                self._inline(blocks.pop(0), paragraph)
            for block in blocks:
                self.block(block, replace(place, depth=place.depth + 1))

    def _new_numbering(self, is_ordered: bool, start: int) -> int:
        """Each list has its own, or it would count on from the one before."""
        self._lists += 1
        levels = "".join(
            f'<w:lvl w:ilvl="{level}"><w:start w:val="{start}"/>'
            f'<w:numFmt w:val="{"decimal" if is_ordered else "bullet"}"/>'
            f'<w:lvlText w:val="{f"%{level + 1}." if is_ordered else "•"}"/>'
            f'<w:pPr><w:ind w:left="{_INDENT_TWIPS * (level + 2)}" w:hanging="{_INDENT_TWIPS}"/>'
            "</w:pPr></w:lvl>"
            for level in range(_LIST_LEVELS)
        )
        number = self._lists
        definition = f'<w:abstractNum {_W} w:abstractNumId="{number}">{levels}</w:abstractNum>'
        self._numbering.insert(0, parse_xml(definition))
        use = f'<w:num {_W} w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>'
        self._numbering.append(parse_xml(use))
        return number

    def _table(self, node: SyntaxTreeNode) -> None:
        rows = [row.children for section in node.children for row in section.children]
        table = self.document.add_table(len(rows), len(rows[0]), "Table Grid")
        self.end._p.addprevious(table._tbl)
        table._tbl.tr_lst[0].get_or_add_trPr().append(parse_xml(f"<w:tblHeader {_W}/>"))
        for row, cells in zip(table._tbl.tr_lst, rows, strict=True):
            for box, cell in zip(row.tc_lst, cells, strict=True):
                paragraph = _Cell(box, table).paragraphs[0]
                if alignment := _ALIGNMENTS.get(str(cell.attrs.get("style"))):
                    paragraph.alignment = alignment
                self._inline(cell, paragraph, ("bold",) if cell.type == "th" else ())
        # Word joins two tables that touch.
        if node.next_sibling is None or node.next_sibling.type == "table":
            self._paragraph("Normal", _Place())

    def _inline(self, parent: SyntaxTreeNode, paragraph: Paragraph, emphasis: tuple[str, ...] = ()) -> None:
        for node in parent.children:
            if node.type in ("link", "image"):
                self._link(node, paragraph, emphasis)
            elif node.type in _EMPHASIS:
                self._inline(node, paragraph, (*emphasis, _EMPHASIS[node.type]))
            elif node.type == "inline":
                self._inline(node, paragraph, emphasis)
            elif text := "\n" if node.type.endswith("break") else _shown(node):
                font = paragraph.add_run(text).font
                for name in emphasis:
                    setattr(font, name, True)
                if node.type == "code_inline":
                    font.name = _CODE_FONT

    def _link(self, node: SyntaxTreeNode, paragraph: Paragraph, emphasis: tuple[str, ...]) -> None:
        address = str(node.attrs.get("href") or node.attrs.get("src") or "")
        if node.type == "image":
            self.notes["Pictures were not embedded: each is its description and address."] = None
        earlier = len(paragraph.runs)
        self._inline(node, paragraph, emphasis)
        if node.type == "image" or not _SAFE_LINK.match(address) or len(paragraph.runs) == earlier:
            paragraph.add_run(f" ({address})" if address else "")
            return
        target = self.document.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        link = parse_xml(f'<w:hyperlink {nsdecls("w", "r")} r:id="{target}"/>')
        for run in paragraph.runs[earlier:]:
            run._r.style = self._style_ids["Hyperlink"]
            link.append(run._r)
        paragraph._p.append(link)


def from_markdown(text: str) -> Revision:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": MAX_NESTING + 2})
    writer = _Writer()
    text, controls = NOT_XML.subn("\ufffd", re.sub("[\x0b\x0c]", "\n", text.removeprefix("\ufeff")))
    if controls:
        writer.notes["Control characters, which Word cannot hold, became \ufffd."] = None
    # A footnote would be taken for the definition of a link, and vanish.
    if re.search(r"^\[\^", text, re.MULTILINE):
        parser.disable("reference")
    tokens = parser.enable(["table", "strikethrough"]).parse(text)
    # The parser drops whatever lies deeper.
    if any(token.level > MAX_NESTING for token in tokens if token.type != "inline"):
        raise Unreadable(
            "too_complex", "The Markdown's lists or quotes are nested too deeply.", "Flatten them."
        )
    for node in SyntaxTreeNode(tokens).children:
        writer.block(node, _Place())
    if tokens:
        writer.document.element.body.remove(writer.end._p)
    properties = writer.document.core_properties
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.datetime.now(datetime.UTC)
    writer.document.save(packed := io.BytesIO())
    return Revision(
        packed.getvalue(), f"Wrote a Word document of {packed.tell():,} bytes.", notes=list(writer.notes)
    )
