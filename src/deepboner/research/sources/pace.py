"""Spaces the requests to each source, for all sessions together."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from typing import Protocol


class Pace(Protocol):
    async def wait(self, source: str, interval: float, burst: int = 1) -> None:
        """Book the source's next free slot, `interval` seconds long, and sleep until it is due.

        A slot is due `burst - 1` intervals before it starts, so that an idle source takes
        `burst` requests at once.
        """

    async def count(self, source: str) -> int:
        """Add one to the source's requests of this UTC day, and return the new total."""


class MemoryPace:
    """Holds the limits within one process."""

    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._free_at: dict[str, float] = {}
        self._requests: Counter[tuple[str, int]] = Counter()

    async def wait(self, source: str, interval: float, burst: int = 1) -> None:
        now = self._clock()
        slot = max(now, self._free_at.get(source, now))
        self._free_at[source] = slot + interval
        await asyncio.sleep(max(0, slot - (burst - 1) * interval - now))

    async def count(self, source: str) -> int:
        today = source, int(self._clock() // 86_400)
        self._requests[today] += 1
        return self._requests[today]
