"""Concurrency helpers: daemon threads, and parallel work whose results come in order."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable
from concurrent.futures import Future
from typing import Generic, TypeVar, TypeVarTuple

import anyio
from anyio.abc import TaskGroup

T = TypeVar("T")
R = TypeVar("R")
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


class _Job(Generic[R]):
    def __init__(self) -> None:
        self._done = anyio.Event()

    async def run(self, work: Callable[[T], Awaitable[R]], item: T) -> None:
        self._value = await work(item)
        self._done.set()

    async def result(self) -> R:
        await self._done.wait()
        return self._value


async def work_ahead(
    tasks: TaskGroup, work: Callable[[T], Awaitable[R]], items: AsyncIterable[T], at_once: int
) -> AsyncIterator[R]:
    """A reader that stops early must cancel `tasks`."""
    jobs: deque[_Job[R]] = deque()
    async for item in items:
        jobs.append(_Job())
        tasks.start_soon(jobs[-1].run, work, item)
        if len(jobs) == at_once:
            yield await jobs.popleft().result()
    for job in jobs:
        yield await job.result()


async def each(items: Iterable[T]) -> AsyncIterator[T]:
    for item in items:
        yield item
