"""Loops that last as long as a process does."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any

from deepboner.bot.store.errors import persistently
from deepboner.bot.store.processes import HEARTBEAT_SECONDS, Process


class Background:
    def __init__(self) -> None:
        self._tasks: list[asyncio.Task[None]] = []
        self._ended = asyncio.Event()

    def run(self, loop: Coroutine[Any, Any, None]) -> None:
        self._tasks.append(task := asyncio.create_task(loop))
        task.add_done_callback(lambda _: self._ended.set())

    def check(self) -> None:
        """Raise whatever ended one of the loops."""
        for task in self._tasks:
            if task.done():
                task.result()

    async def failure(self) -> None:
        await self._ended.wait()
        self.check()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


@asynccontextmanager
async def open_background(process: Process) -> AsyncIterator[Background]:
    """The heartbeat is the first of the loops."""
    background = Background()
    background.run(_beat(process))
    try:
        yield background
    finally:
        await background.close()


async def _beat(process: Process) -> None:
    while True:
        await asyncio.sleep(HEARTBEAT_SECONDS)
        await persistently(process.beat)
