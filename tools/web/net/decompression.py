"""Decompresses a response body, within a bounded size."""

import gzip
import io
import zlib

import anyio.to_thread
import httpx

from tools.web.net.guard import NotReached

BODY_BYTES = 50 * 1024 * 1024

_ENCODINGS = ("gzip", "x-gzip", "deflate", "br", "zstd")


def check_size(size: int) -> None:
    if size > BODY_BYTES:
        raise NotReached(
            "too_large", f"The answer is larger than {BODY_BYTES >> 20} MB.", "Look for a smaller version."
        )


async def decoded(body: bytes, headers: httpx.Headers) -> bytes:
    named = headers.get_list("content-encoding", split_commas=True)
    # Misconfigured sites put a charset or "none" here, and browsers ignore it.
    encodings = [name for name in map(str.lower, named) if name in _ENCODINGS]
    if not (encodings and body):
        return body
    if encodings not in (["gzip"], ["x-gzip"], ["deflate"]):
        raise NotReached(
            "bad_response",
            "The answer is compressed more than once, or in a way that was not asked for.",
            "Try web_browse, or use another source.",
        )
    unpack = _inflate if encodings == ["deflate"] else _gunzip
    try:
        content = await anyio.to_thread.run_sync(unpack, body, abandon_on_cancel=True)
    except (OSError, EOFError, zlib.error) as error:
        raise NotReached(
            "bad_response", "The answer's compression is damaged.", "Try again, or use another source."
        ) from error
    check_size(len(content))
    return content


def _gunzip(body: bytes) -> bytes:
    return gzip.GzipFile(fileobj=io.BytesIO(body)).read(BODY_BYTES + 1)


def _inflate(body: bytes) -> bytes:
    """Sites send "deflate" both with zlib's header and without it."""
    has_header = body[0] & 0x0F == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0
    inflater = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    content = inflater.decompress(body, BODY_BYTES + 1)
    if not inflater.eof and len(content) <= BODY_BYTES:
        raise EOFError
    return content
