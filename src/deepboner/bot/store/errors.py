"""What can go wrong with the database, in words for the operator."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

log = logging.getLogger(__name__)
T = TypeVar("T")


class DatabaseError(Exception):
    """The message says why and how to mend it, and holds no stored content and no password."""


class DatabaseUnavailable(DatabaseError):
    """The disk is full, the server is away or the file is locked. Nothing was half written."""


class Conflict(Exception):
    """The session changed, or was deleted, after it was read. Nothing was written."""


async def persistently(act: Callable[[], Awaitable[T]]) -> T:
    """Wait out a full disk or an absent server, so that finished work is not thrown away."""
    pause = 0.5
    while True:
        try:
            return await act()
        except DatabaseUnavailable as error:
            log.error("%s Trying again in %g s.", error, pause)
            await asyncio.sleep(pause)
            pause = min(pause * 2, 10)
