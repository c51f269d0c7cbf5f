"""Answers of sources and models, shared by every process and kept within a size."""

import asyncio
import hashlib
import logging
import zlib
from collections.abc import Iterable, Mapping

import sqlalchemy as sa

from deepboner.bot.clock import Clock
from deepboner.bot.store.database import Database
from deepboner.bot.store.errors import DatabaseUnavailable
from deepboner.bot.store.tables import cache

log = logging.getLogger(__name__)

_KEYS_IN_A_QUERY = 1000
_ROWS_IN_A_DELETE = 200


class DatabaseCache:
    """Drops the oldest values once it holds more than `max_bytes`. Keys are stored only as hashes.

    A cache that cannot be reached is an empty one: research goes on without it.
    """

    def __init__(self, database: Database, *, max_bytes: int, clock: Clock) -> None:
        self._database = database
        self._max_bytes = max_bytes
        self._clock = clock
        self._until_trim = 0

    async def get(self, key: str) -> bytes | None:
        return (await self.get_many([key])).get(key)

    async def put(self, key: str, value: bytes, *, seconds: float) -> None:
        await self.put_many({key: value}, seconds=seconds)

    async def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        by_digest = {_digest(key): key for key in keys}
        digests, found = list(by_digest), {}
        fresh = sa.select(cache.c.key, cache.c.value).where(cache.c.expires > self._clock().timestamp())
        try:
            for start in range(0, len(digests), _KEYS_IN_A_QUERY):
                some = cache.c.key.in_(digests[start : start + _KEYS_IN_A_QUERY])
                for row in await self._database.rows(fresh.where(some)):
                    found[by_digest[row.key]] = zlib.decompress(row.value)
        except DatabaseUnavailable as error:
            log.warning("The cache was not read. %s", error)
        return found

    async def put_many(self, values: Mapping[str, bytes], *, seconds: float) -> None:
        if not values or not self._max_bytes:
            return
        now = self._clock().timestamp()
        packed = await asyncio.to_thread(lambda: {_digest(k): zlib.compress(v, 1) for k, v in values.items()})
        # In one order, so that two workers who store the same records cannot deadlock.
        rows = [
            {"key": key, "size": len(value), "stored": now, "expires": now + seconds, "value": value}
            for key, value in sorted(packed.items())
        ]
        insert = self._database.insert(cache)
        replacing = {name: insert.excluded[name] for name in ("size", "stored", "expires", "value")}
        try:
            async with self._database.write(flushed=False) as connection:
                await connection.execute(
                    insert.on_conflict_do_update(index_elements=["key"], set_=replacing), rows
                )
            self._until_trim -= sum(map(len, packed.values()))
            if self._until_trim < 0:
                await self.trim()
        except DatabaseUnavailable as error:
            log.warning("The cache was not written. %s", error)

    async def trim(self) -> None:
        """Leave room for what this process may add before it trims again."""
        self._until_trim = room = self._max_bytes // 20
        await self._delete(cache.c.expires <= self._clock().timestamp())
        total = sa.func.sum(cache.c.size).over(order_by=cache.c.stored.desc()).label("total")
        newest_first = sa.select(cache.c.stored, total).subquery()
        edge = await self._database.scalar(
            sa.select(sa.func.max(newest_first.c.stored)).where(newest_first.c.total > self._max_bytes - room)
        )
        if edge is not None:
            await self._delete(cache.c.stored <= edge)

    async def _delete(self, condition: sa.ColumnElement[bool]) -> None:
        """A few at a time: SQLite overwrites what it deletes, and acknowledgements wait meanwhile."""
        oldest = sa.select(cache.c.key).where(condition).order_by(cache.c.stored).limit(_ROWS_IN_A_DELETE)
        while keys := [row.key for row in await self._database.rows(oldest)]:
            await self._database.execute(sa.delete(cache).where(cache.c.key.in_(keys)), flushed=False)


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()
