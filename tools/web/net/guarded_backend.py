"""The httpcore network backend, whose every connection is opened by the address guard."""

import selectors
import ssl
from contextlib import suppress
from typing import Any

import anyio
import httpcore
from anyio.abc import ByteStream, SocketAttribute
from anyio.streams.tls import TLSStream

from tools.web.net.guard import Guard

_BROKEN = (OSError, anyio.BrokenResourceError, anyio.ClosedResourceError, anyio.EndOfStream)


class GuardedBackend(httpcore.AsyncNetworkBackend):
    """Pins the address below the pool, so TLS and connection reuse still go by the name."""

    def __init__(self, guard: Guard, scheme: str) -> None:
        self._guard, self._scheme = guard, scheme

    async def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.AsyncNetworkStream:
        return _Stream(await self._guard.connect(host, port, self._scheme))


class _Stream(httpcore.AsyncNetworkStream):
    """Has no timeouts, because the client limits the whole request."""

    def __init__(self, stream: ByteStream) -> None:
        self._stream = stream

    async def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        try:
            return await self._stream.receive(max_bytes)
        except anyio.EndOfStream:
            return b""
        except _BROKEN as error:
            raise httpcore.ReadError(error) from error

    async def write(self, buffer: bytes, timeout: float | None = None) -> None:
        try:
            await self._stream.send(buffer)
        except _BROKEN as error:
            raise httpcore.WriteError(error) from error

    async def aclose(self) -> None:
        await self._stream.aclose()

    async def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.AsyncNetworkStream:
        try:
            self._stream = await TLSStream.wrap(
                self._stream,
                server_side=False,
                hostname=server_hostname,
                ssl_context=ssl_context,
                standard_compatible=False,
            )
        except BaseException as error:
            await anyio.aclose_forcefully(self._stream)
            if isinstance(error, _BROKEN):
                raise httpcore.ConnectError(error) from error
            raise
        return self

    def get_extra_info(self, info: str) -> bool | None:
        """The pool drops an idle connection that is readable, since the site has closed it."""
        if info != "is_readable":
            return None
        with suppress(OSError, ValueError), selectors.DefaultSelector() as selector:
            selector.register(self._stream.extra(SocketAttribute.raw_socket), selectors.EVENT_READ)
            return bool(selector.select(0))
        return True
