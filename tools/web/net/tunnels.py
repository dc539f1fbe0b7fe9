"""Connections through a company's HTTP, HTTPS or SOCKS5 proxy. Only the guard opens them."""

import base64
import re
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Any

import anyio
import httpx
from anyio.abc import ByteStream
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.tls import TLSStream

_PORTS = {"http": 80, "https": 443, "socks": 1080, "socks5": 1080, "socks5h": 1080}
_HEAD_BYTES = 64 * 1024
_STATUS_LINE = re.compile(rb"HTTP/\d(?:\.\d)? (\d{3})")
_BY_POLICY = (400, 403, 405, 501)
_BROKEN = (OSError, anyio.BrokenResourceError, anyio.EndOfStream, anyio.IncompleteRead)
_WRONG_LOGIN = "The proxy wants a user name and password, or refused those given."
_WRONG_PROTOCOL = "The proxy does not speak the protocol that its address names."


class ProxyFault(Exception):
    """Its text is one sentence for the reply, and never holds the proxy's password."""


class SiteNotReached(ProxyFault):
    """The proxy works, and another of the site's addresses may do."""


class _Declined(ProxyFault):
    """The proxy's own rules forbid the tunnel."""


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@dataclass(frozen=True)
class UpstreamProxy:
    url: httpx.URL
    dial: Callable[[str, int], Awaitable[ByteStream]]
    tls: Callable[[], ssl.SSLContext]

    @staticmethod
    def address(text: str) -> httpx.URL:
        try:
            url = httpx.URL(text)
        except httpx.InvalidURL:
            url = httpx.URL()
        if url.scheme not in _PORTS or not url.host or (url.port or 0) > 65535:
            raise ProxyFault("The proxy's address is not like http://host:port or socks5://host:port.")
        return url

    async def reach(self, address: str, host: str, port: int, scheme: str) -> ByteStream:
        """A tunnel to `address`. Many proxies take sites only by name, and those are given `host`."""
        try:
            return await self._tunnel(address, port)
        except _Declined:
            if scheme == "http" and self.url.scheme in ("http", "https"):
                async with self._connection() as stream:
                    return _Forwarding(stream, f"http://{authority(host, port)}", self._authorization())
            if address == host:
                raise
            return await self._tunnel(host, port)

    async def _tunnel(self, host: str, port: int) -> ByteStream:
        async with self._connection() as stream:
            handshake = self._socks if self.url.scheme.startswith("socks") else self._http
            await handshake(stream, host, port)
            return stream

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[ByteStream]:
        """Stays open unless the block fails."""
        host, port = self.url.raw_host.decode(), self.url.port or _PORTS[self.url.scheme]
        try:
            stream = await self.dial(host, port)
            try:
                if self.url.scheme == "https":
                    stream = await TLSStream.wrap(
                        stream, hostname=host, ssl_context=self.tls(), standard_compatible=False
                    )
                yield stream
            except BaseException:
                await anyio.aclose_forcefully(stream)
                raise
        except ssl.SSLCertVerificationError as error:
            raise ProxyFault("The proxy's certificate is not trusted (see --ca-file).") from error
        except (*_BROKEN, anyio.DelimiterNotFound) as error:
            raise ProxyFault(f"The proxy at {authority(host, port)} did not answer.") from error

    def _authorization(self) -> bytes:
        token = base64.b64encode(f"{self.url.username}:{self.url.password}".encode())
        return b"Proxy-Authorization: Basic %s\r\n" % token if self.url.userinfo else b""

    async def _http(self, stream: ByteStream, host: str, port: int) -> None:
        place = authority(host, port).encode()
        await stream.send(
            b"CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n" % (place, place, self._authorization())
        )
        head = await BufferedByteReceiveStream(stream).receive_until(b"\r\n\r\n", _HEAD_BYTES)
        if not (line := _STATUS_LINE.match(head)):
            raise ProxyFault(_WRONG_PROTOCOL)
        if (status := int(line[1])) == 407:
            raise ProxyFault(_WRONG_LOGIN)
        if status in _BY_POLICY:
            raise _Declined(f"The proxy does not allow this site ({status}).")
        if status >= 300:
            raise SiteNotReached(f"The proxy could not reach the site ({status}).")

    async def _socks(self, stream: ByteStream, host: str, port: int) -> None:
        """RFC 1928, with the user name and password of RFC 1929."""
        read = BufferedByteReceiveStream(stream).receive_exactly
        await stream.send(b"\5\2\0\2" if self.url.userinfo else b"\5\1\0")
        version, method = await read(2)
        if version != 5:
            raise ProxyFault(_WRONG_PROTOCOL)
        if method == 2:
            await stream.send(b"\1" + _counted(self.url.username) + _counted(self.url.password))
            method = (await read(2))[1]
        if method:
            raise ProxyFault(_WRONG_LOGIN)
        await stream.send(b"\5\1\0" + _socks_address(host) + port.to_bytes(2))
        _, outcome, _, kind = await read(4)
        if outcome == 2:
            raise _Declined("The proxy does not allow this site.")
        if outcome:
            raise SiteNotReached("The proxy could not reach the site.")
        await read(2 + ({1: 4, 4: 16}.get(kind) or (await read(1))[0]))


def _counted(text: str) -> bytes:
    if len(data := text.encode()) > 255:
        raise ProxyFault("SOCKS takes no name or password of more than 255 bytes.")
    return bytes([len(data)]) + data


def _socks_address(host: str) -> bytes:
    try:
        address = ip_address(host)
    except ValueError:
        return b"\3" + _counted(host)
    return (b"\1" if address.version == 4 else b"\4") + address.packed


@dataclass
class _Forwarding(ByteStream):
    """Carries one plain HTTP request, whose first line it rewrites into the form that a proxy takes."""

    stream: ByteStream
    origin: str
    authorization: bytes
    has_started: bool = False

    async def send(self, item: bytes) -> None:
        if not self.has_started:
            self.has_started = True
            line, _, rest = item.partition(b"\r\n")
            line = line.replace(b" /", b" %s/" % self.origin.removesuffix(":80").encode(), 1)
            item = line + b"\r\n" + self.authorization + rest
        await self.stream.send(item)

    async def receive(self, max_bytes: int = 65536) -> bytes:
        return await self.stream.receive(max_bytes)

    async def send_eof(self) -> None:
        await self.stream.send_eof()

    async def aclose(self) -> None:
        await self.stream.aclose()

    @property
    def extra_attributes(self) -> Mapping[Any, Callable[[], Any]]:
        return self.stream.extra_attributes
