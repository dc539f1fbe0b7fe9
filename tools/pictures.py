"""Shows a picture at a size that every host takes."""

import re
from collections.abc import Mapping

from indexing.errors import Unreadable
from indexing.extraction.source import Source
from tools.contract import Call
from tools.documents import worker_pool
from tools.results import Failure, Listing, Picture, Record

SIGNATURE_BYTES = 32

_SIGNATURE = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a.{0,8}[\0\x80-\xff]|RIFF.{4}WEBP|BM.{12}[\x0c-\x7c]\0\0\0"
    rb"|II[*+]\0|MM\0[*+]|.{4}ftypavi[fs]|\0\0\x01\0[^\0]\0|\0\0\0\x0cjP  ",
    re.DOTALL,
)


def is_picture(head: bytes) -> bool:
    """Judged by the first `SIGNATURE_BYTES` bytes, whatever the name says."""
    return bool(_SIGNATURE.match(head))


async def show_picture(
    source: Source, headers: Mapping[str, str | None], call: Call, frame: int = 1
) -> Picture | Failure:
    from tools.picture_scaling import scale_picture

    call.doing("Scaling the picture")
    try:
        scaled = await worker_pool(call.services).call(scale_picture, source, frame)
    except Unreadable as error:
        return Failure.of(error)
    caption = Record(scaled.description, headers, page=frame if scaled.frames > 1 else None)
    notes = [f"This is frame or page {frame} of {scaled.frames}."] if scaled.frames > 1 else []
    return Picture(scaled.data, scaled.media_type, Listing([caption], notes=notes))
