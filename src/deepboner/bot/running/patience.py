"""Waits out a platform's rate limits and outages."""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

from deepboner.bot.platform import Delayed

log = logging.getLogger(__name__)
T = TypeVar("T")

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 60


async def patiently(send: Callable[[bool], Awaitable[T]], *, again: bool) -> T:
    """Try until it works or is refused. `send` is told whether an earlier try may have arrived."""
    pause = _FIRST_PAUSE
    while True:
        try:
            return await send(again)
        except Delayed as delay:
            again = again or not delay.nothing_sent
            seconds = delay.retry_after or pause * random.uniform(0.8, 1.2)
            log.warning("A delivery is delayed by %.1f s: %s", seconds, delay)
            await asyncio.sleep(seconds)
            pause = min(pause * 2, _LONGEST_PAUSE)
