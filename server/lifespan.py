"""Owns everything that lives as long as the process."""

import logging
import os
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

import anyio

from server.dispatch import Dispatcher
from server.registry import offered_tools
from tools.services import Services
from tools.settings import Settings

_CLEANUP_SECONDS = 4.0
_HEAD_START_SECONDS = 0.25
"""For the handshake, which would otherwise share the interpreter with the imports of background work."""

logger = logging.getLogger(__name__)


@asynccontextmanager
async def open_dispatcher(settings: Settings, *, serving: bool) -> AsyncIterator[Dispatcher]:
    tools = offered_tools(settings)
    async with AsyncExitStack() as cleanup, anyio.create_task_group() as tasks:
        services = Services(settings, tasks, cleanup)
        for tool in tools.values():
            if serving and tool.on_serve:
                tasks.start_soon(_start_background_work, tool.on_serve, services)
        try:
            yield Dispatcher(tools, services)
        finally:
            tasks.cancel_scope.cancel()


def limit_cleanup() -> None:
    """Ends the process shortly, even if a stuck thread or child holds up the shutdown."""
    timer = threading.Timer(_CLEANUP_SECONDS, os._exit, [0])
    timer.daemon = True
    timer.start()


async def _start_background_work(start: Callable[[Services], None], services: Services) -> None:
    await anyio.sleep(_HEAD_START_SECONDS)
    try:
        await anyio.to_thread.run_sync(start, services)
    except Exception:
        logger.exception("Background work could not start")
