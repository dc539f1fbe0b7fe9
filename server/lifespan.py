"""The lifespan of the process: start-up of shared services, and a bounded shutdown."""

import os
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from server.dispatch import Dispatcher
from server.registry import offered_tools
from tools.services import open_services
from tools.settings import Settings

_CLEANUP_SECONDS = 4.0


@asynccontextmanager
async def open_dispatcher(settings: Settings, *, serving: bool) -> AsyncIterator[Dispatcher]:
    async with open_services(settings, serving=serving) as services:
        yield Dispatcher(offered_tools(settings), services)


def limit_cleanup() -> None:
    """Ends the process shortly, even if a stuck thread or child holds up the shutdown."""
    timer = threading.Timer(_CLEANUP_SECONDS, os._exit, [0])
    timer.daemon = True
    timer.start()
