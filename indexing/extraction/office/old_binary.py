"""Microsoft's compound files: Office before 2007, and newer files with a password. They are only named."""

from typing import NoReturn

from indexing.errors import Unreadable, locked, unknown_format
from indexing.extraction.source import Source

# The name of the stream that gives each away, what it is, and what to save it as.
_OLD_FORMATS = (
    ("__properties_version1.0", "an Outlook message (.msg)", "EML"),
    ("PowerPoint Document", "an old binary PowerPoint file (.ppt)", "PPTX"),
    ("WordDocument", "an old binary Word file (.doc)", "DOCX"),
    ("Workbook", "an old binary Excel file (.xls)", "XLSX"),
)


def refuse_compound(source: Source) -> NoReturn:
    data = source.read()
    if "EncryptedPackage".encode("utf_16_le") in data:
        raise locked()
    for stream, kind, successor in _OLD_FORMATS:
        if f"{stream}\0".encode("utf_16_le") in data:
            raise Unreadable(
                "old_format", f"It is {kind}, which cannot be read.", f"Save a copy as {successor} or PDF."
            )
    raise unknown_format("a Microsoft compound file", len(data))
