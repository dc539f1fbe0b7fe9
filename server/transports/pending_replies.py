"""Lets a client that closes its input, as a shell pipe does, still get the replies that it is owed."""

from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCError, JSONRPCNotification, JSONRPCRequest, JSONRPCResponse

DRAIN_SECONDS = 5.0

Incoming = SessionMessage | Exception


@asynccontextmanager
async def draining(
    incoming: AsyncIterable[Incoming], send: Callable[[SessionMessage], Awaitable[None]]
) -> AsyncIterator[tuple[MemoryObjectReceiveStream[Incoming], MemoryObjectSendStream[SessionMessage]]]:
    """Streams for the server, whose input ends once no request is open or `DRAIN_SECONDS` have passed."""
    to_server, server_input = anyio.create_memory_object_stream[Incoming]()
    server_output, from_server = anyio.create_memory_object_stream[SessionMessage]()
    unanswered: set[str] = set()
    answered = anyio.Condition()

    async def pass_requests() -> None:
        with to_server:
            async for item in incoming:
                match item.message if isinstance(item, SessionMessage) else None:
                    case JSONRPCRequest(id=request):
                        unanswered.add(str(request))
                    case JSONRPCNotification(method="notifications/cancelled", params={"requestId": request}):
                        unanswered.discard(str(request))
                await to_server.send(item)
            with anyio.move_on_after(DRAIN_SECONDS):
                async with answered:
                    while unanswered:
                        await answered.wait()

    async def pass_replies() -> None:
        with from_server:
            async for item in from_server:
                await send(item)
                if isinstance(item.message, JSONRPCResponse | JSONRPCError):
                    async with answered:
                        unanswered.discard(str(item.message.id))
                        answered.notify()

    async with anyio.create_task_group() as passing:
        passing.start_soon(pass_requests)
        passing.start_soon(pass_replies)
        with server_input, server_output:
            yield server_input, server_output
