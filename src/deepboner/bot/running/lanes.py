"""Work that is found in the database and done in order within a lane, with the lanes side by side."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from deepboner.bot.store.errors import persistently

log = logging.getLogger(__name__)

_PAUSE_AFTER_FAULT = 5
_LEAST_PAUSE = 0.01
# Hundreds of lanes begun together would fill the event loop, and acknowledgements would wait among them.
_BEGUN_AT_ONCE = 3


class Bell:
    """Tells one listener in this process that there is work. Work from other processes is polled for."""

    def __init__(self) -> None:
        self._rung = asyncio.Event()

    def ring(self) -> None:
        self._rung.set()

    async def wait(self, seconds: float) -> None:
        # A burst of rings then costs one look at the database.
        await asyncio.sleep(_LEAST_PAUSE)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._rung.wait()
        self._rung.clear()


async def work_in_lanes(
    find: Callable[[], Awaitable[list[str]]],
    work: Callable[[str], Awaitable[bool]],
    bell: Bell,
    *,
    most: int,
    poll: float = 0.25,
) -> None:
    """Run until cancelled. `work` does the first thing in a lane, and returns False if there was none."""
    active: set[str] = set()

    async def drain(lane: str) -> None:
        try:
            while await persistently(lambda: work(lane)):
                pass
        except Exception:
            # One unreadable row must not end the work of every other lane.
            log.exception("A lane is stuck, and will be tried again.")
            await asyncio.sleep(_PAUSE_AFTER_FAULT)
        finally:
            active.discard(lane)
            bell.ring()

    async with asyncio.TaskGroup() as tasks:
        while True:
            waiting = [lane for lane in await persistently(find) if lane not in active][: most - len(active)]
            for lane in waiting[:_BEGUN_AT_ONCE]:
                active.add(lane)
                tasks.create_task(drain(lane))
            if waiting[_BEGUN_AT_ONCE:]:
                bell.ring()
            await bell.wait(poll)
