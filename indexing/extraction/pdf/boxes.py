"""Character bounding boxes. Asking costs more than reading the page did, unless it is done in bulk."""

import ctypes
from array import array
from collections.abc import Sequence
from itertools import repeat
from typing import Any

from pypdfium2 import raw

_BOX_BYTES = ctypes.sizeof(raw.FS_RECTF)
# Takes plain addresses and keeps the interpreter's lock, which makes a call several times cheaper.
_get_box = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
    ctypes.cast(raw.FPDFText_GetLooseCharBox, ctypes.c_void_p).value or 0
)


class Boxes:
    """The sides of the characters at `indices`. Heights grow up the page."""

    def __init__(self, text_page: Any, indices: Sequence[int]) -> None:
        sides = array("f", bytes(_BOX_BYTES * len(indices)))
        start, _ = sides.buffer_info()
        slots = range(start, start + _BOX_BYTES * len(indices), _BOX_BYTES)
        list(map(_get_box, repeat(ctypes.addressof(text_page.raw.contents)), indices, slots))
        self.lefts, self.tops, self.rights, self.bottoms = (sides[side::4] for side in range(4))
