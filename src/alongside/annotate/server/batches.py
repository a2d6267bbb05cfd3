"""Group commit: requests that arrive while the database is busy share one round trip and disk sync."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")


class Batches(Generic[Job, Result]):
    """Passes all waiting jobs to `work` in one call, which returns a result or an exception for each.

    A job never waits for a batch to fill up, only for the call that is under way.
    """

    def __init__(self, work: Callable[[list[Job]], Sequence[Result | Exception]]) -> None:
        self._work = work
        self._thread = ThreadPoolExecutor(1)  # of its own, so that slow pages keep nobody waiting
        self._waiting: dict[asyncio.Future[Result | Exception], Job] = {}
        self._running: asyncio.Task[None] | None = None

    async def do(self, job: Job) -> Result:
        future: asyncio.Future[Result | Exception] = asyncio.Future()
        self._waiting[future] = job
        self._running = self._running or asyncio.create_task(self._run())
        if isinstance(result := await future, Exception):
            raise result
        return result

    async def _run(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting, {}
            try:
                results = await asyncio.wrap_future(self._thread.submit(self._work, list(batch.values())))
            except Exception as error:
                results = [error] * len(batch)
            for future, result in zip(batch, results, strict=True):
                if not future.cancelled():
                    future.set_result(result)
        self._running = None
