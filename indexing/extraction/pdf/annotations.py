"""Form entries and comments, which are no part of a page's text."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from pypdfium2 import raw

from indexing.text.normalising import one_line


def _string(get: Callable[[Any, int], int]) -> str:
    buffer = ctypes.create_string_buffer(size := get(None, 0))
    get(ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return one_line(buffer.raw[:-2].decode("utf_16_le", "replace"))


def _form_entry(form: Any, widget: Any) -> tuple[str, str]:
    label = _string(partial(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget))
    label = label or _string(partial(raw.FPDFAnnot_GetFormFieldName, form, widget))
    return label, _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, widget))


def annotations(page: Any, form: Any) -> Iterator[str]:
    """`form` is the document's form handle, through which a field inherits its name and value."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        own = partial(raw.FPDFAnnot_GetStringValue, annotation)
        if kind == raw.FPDF_ANNOT_WIDGET:
            label, entry = _form_entry(form, annotation)
            if (entry := entry or _string(partial(own, b"V"))) not in ("", "Off"):
                yield f"[{label or _string(partial(own, b'T')) or 'Form entry'}: {entry}]"
        elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP) and (
            comment := _string(partial(own, b"Contents"))
        ):
            yield f"[Comment: {comment}]"
        raw.FPDFPage_CloseAnnot(annotation)
