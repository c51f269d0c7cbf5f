"""aiosqlite, with a trip to its thread only for what can wait: reading, taking the lock, and the disk.

It makes up to four trips for a statement, and each queues behind the event loop's other work and Python's one
lock. A transaction would hold SQLite's write lock through dozens of them, with acknowledgements waiting.
"""

import sqlite3
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import aiosqlite

_ROWS_AT_ONCE = 64


class _Connection(aiosqlite.Connection):
    _trips = 0

    async def _execute(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if not self._trips and self._cannot_wait(fn):
            return fn(*args, **kwargs)
        # A cancelled trip stays counted, since the thread may still be using the connection.
        self._trips += 1
        try:
            result = await super()._execute(fn, *args, **kwargs)  # type: ignore[no-untyped-call]
        except Exception:
            self._trips -= 1
            raise
        self._trips -= 1
        return result

    def _cannot_wait(self, fn: Callable[..., Any]) -> bool:
        if isinstance(getattr(fn, "__self__", None), sqlite3.Cursor):
            return fn.__name__ == "close" or self.in_transaction
        return fn.__name__ == "cursor" or (fn.__name__ == "rollback" and not self.in_transaction)


async def connect(path: Path, *, busy_seconds: float) -> aiosqlite.Connection:
    opening = partial(sqlite3.connect, path, timeout=busy_seconds, check_same_thread=False)
    connection = _Connection(opening, _ROWS_AT_ONCE)
    # As SQLAlchemy does, so that a connection left open cannot keep the process alive.
    connection._thread.daemon = True
    return await connection
