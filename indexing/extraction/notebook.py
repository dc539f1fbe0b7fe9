"""Jupyter notebooks: prose, code and the text of what the code printed."""

import json
import re
from dataclasses import replace
from typing import Any

from indexing.document import Document
from indexing.extraction.builder import Builder
from indexing.extraction.plain_text import read_text
from indexing.extraction.source import Source
from indexing.text.markdown import fence_for, markdown_headings

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


def _fenced(code: str, language: str) -> str:
    fence = fence_for(code, 3)
    return f"{fence}{language}\n{code.rstrip()}\n{fence}" if code.strip() else ""


def _output(output: dict[str, Any]) -> str:
    if "ename" in output:
        return f"{output['ename']}: {output.get('evalue', '')}"
    forms = output.get("data", {})
    if any(kind.startswith("image/") for kind in forms):
        return "[Picture]"
    text = output.get("text") or forms.get("text/markdown") or forms.get("text/plain", "")
    return "".join(text) or (f"[{', '.join(forms)}]" if forms else "")


def _read_cells(notebook: dict[str, Any]) -> Document:
    out, metadata = Builder(), notebook.get("metadata", {})
    language = metadata.get("language_info", {}).get("name", "")
    for cell in notebook["cells"]:
        text = "".join(cell.get("source", ""))
        if cell["cell_type"] == "code":
            out.block(_fenced(text, language))
            for output in cell.get("outputs", []):
                out.block(_fenced(_TERMINAL_CODE.sub("", _output(output)), "output"))
        else:
            out.include(Document(text.rstrip(), "text", headings=markdown_headings(text.rstrip())))
    return out.document("notebook", metadata.get("title"), [])


def read_notebook(source: Source) -> Document:
    plain = read_text(source, source.read())
    try:
        return _read_cells(json.loads(plain.text))
    except (ValueError, KeyError, TypeError, AttributeError):
        return replace(plain, notes=("It is not a valid notebook of format 4, so it is shown as it is.",))
