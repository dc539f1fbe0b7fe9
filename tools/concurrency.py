"""Runs a blocking call that nothing may have to wait for."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


async def run_detached(work: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Cancelling leaves the thread behind, and unlike anyio's threads it does not delay the process's exit.

    So `work` must be safe to stop at any point.
    """
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work(*arguments))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
