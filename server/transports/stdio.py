"""Serves one host over stdin and stdout, and ends when that host does."""

import os
import signal
import sys
from collections.abc import Callable

import anyio
import psutil
from mcp.server.stdio import stdio_server

from server.lifespan import limit_cleanup, open_dispatcher
from server.protocol import build_server
from server.transports.pending_replies import draining
from tools.settings import Settings

_PARENT_CHECK_SECONDS = 1.0


async def serve_stdio(settings: Settings) -> None:
    """Ends the process rather than returning, because the thread that reads stdin cannot be interrupted."""
    input_ended = False
    # While it is open, the transport points descriptors 0 and 1 away from the protocol streams.
    async with stdio_server() as (incoming, outgoing), outgoing:
        async with (
            open_dispatcher(settings, serving=True) as dispatcher,
            anyio.create_task_group() as serving,
        ):

            def stop() -> None:
                limit_cleanup()
                serving.cancel_scope.cancel()

            serving.start_soon(_when_orphaned, stop)
            serving.start_soon(_when_signalled, stop)
            server = build_server(dispatcher)
            async with draining(incoming, outgoing.send) as streams:
                await server.run(*streams, server.create_initialization_options())
            input_ended = True
            stop()
        if not input_ended:
            os._exit(0)
    # Leaving the transport has written out the last reply.
    os._exit(0)


async def _when_orphaned(stop: Callable[[], None]) -> None:
    """A dead host closes our stdin only if no other child of its has inherited the pipe."""
    parent = psutil.Process().parent()
    if parent is None:
        return
    while parent.is_running() and os.getppid() == parent.pid:
        await anyio.sleep(_PARENT_CHECK_SECONDS)
    stop()


async def _when_signalled(stop: Callable[[], None]) -> None:
    if sys.platform != "win32":
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:
            await anext(signals)
            stop()
