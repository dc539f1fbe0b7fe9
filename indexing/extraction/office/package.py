"""ZIP archives of XML parts, as Office saves them, unpacked within a budget."""

import io
import pkgutil
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias
from urllib.parse import unquote

from lxml import etree

from indexing.document import Document
from indexing.errors import locked, too_deep, too_large, unknown_format
from indexing.extraction.formats import PACKAGES
from indexing.extraction.source import Source

MAX_UNPACKED_BYTES = 100 * 1024**2
"""Counts only the parts that are read, so pictures and films are free."""

Element: TypeAlias = etree._Element
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
BAD_PART = (KeyError, ValueError, etree.XMLSyntaxError, zipfile.BadZipFile, zlib.error, NotImplementedError)

_STRICT_NAMESPACE = re.compile(rb'="http://purl\.oclc\.org/ooxml/(\w+)/')
_PARSER_LIMIT = re.compile("Excessive depth|entity amplification|entity reference loop")
_ENCRYPTED = 0x1


@dataclass(frozen=True, slots=True)
class Link:
    kind: str
    target: str
    """A part's name, or an address outside the package."""


def beside(part: str, reference: str) -> str:
    """The name of the part that `part` refers to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(part), unquote(reference))).lstrip("/")


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {member.filename.replace("\\", "/").lower(): member for member in archive.infolist()}
        self._budget = MAX_UNPACKED_BYTES
        self._links: dict[str, dict[str, Link]] = {}

    def find(self, pattern: str) -> str | None:
        return next(filter(re.compile(pattern).fullmatch, self._members), None)

    def read(self, name: str) -> bytes:
        member = self._members[name.lower()]
        if member.flag_bits & _ENCRYPTED:
            raise locked()
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile("zipfile bounds the output of no other compression")
        self._budget -= member.file_size
        if self._budget < 0:
            raise too_large(f"Its text unpacks to more than {MAX_UNPACKED_BYTES // 1024**2} MB.")
        with self._archive.open(member) as stream:
            return stream.read(member.file_size)

    def xml(self, name: str) -> Element:
        """Strict Office namespaces become the usual ones, and of alternative contents one is kept."""
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        root = etree.fromstring(self._transitional(name), parser)
        for alternatives in list(root.iter("{*}AlternateContent")):
            del alternatives[1:]
        return root

    def elements(self, name: str, tag: str) -> Iterator[Element]:
        """For parts too large to hold as a tree: each element is emptied when the next is asked for."""
        for _, element in etree.iterparse(
            io.BytesIO(self._transitional(name)), tag=tag, resolve_entities=False
        ):
            yield element
            element.clear()

    def links(self, part: str) -> dict[str, Link]:
        """The part's relationships, by id."""
        if part not in self._links:
            self._links[part] = dict(self._read_links(part))
        return self._links[part]

    def linked(self, part: str, kind: str) -> list[str]:
        targets = (link.target for link in self.links(part).values() if link.kind == kind)
        return [target for target in targets if target.lower() in self._members]

    def title(self) -> str | None:
        try:
            return self.xml("docProps/core.xml").findtext("{*}title")
        except BAD_PART:
            return None

    def _transitional(self, name: str) -> bytes:
        return _STRICT_NAMESPACE.sub(rb'="http://schemas.openxmlformats.org/\1/2006/', self.read(name))

    def _read_links(self, part: str) -> Iterator[tuple[str, Link]]:
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        for link in self.xml(listing) if listing.lower() in self._members else ():
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                target = beside(part, target)
            yield link.get("Id", ""), Link(link.get("Type", "").rpartition("/")[2], target)


def _read_with(reader: str, package: Package, main_part: str) -> Document:
    try:
        document: Document = pkgutil.resolve_name(reader)(package, main_part)
    except etree.XMLSyntaxError as error:
        if _PARSER_LIMIT.search(str(error)):
            raise too_deep() from error
        raise
    return document


def read_package(source: Source) -> Document:
    data = source.read()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        package = Package(archive)
        for marker, reader in PACKAGES.items():
            if main_part := package.find(marker):
                return _read_with(reader, package, main_part)
        raise unknown_format(f"a ZIP archive of {len(archive.infolist())} entries", len(data))
