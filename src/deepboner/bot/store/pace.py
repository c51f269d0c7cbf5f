"""Holds the sources' rate limits across every process on the database."""

import asyncio
from collections import defaultdict
from functools import partial

import sqlalchemy as sa

from deepboner.bot.clock import Clock
from deepboner.bot.store.database import Database
from deepboner.bot.store.errors import persistently
from deepboner.bot.store.tables import allowances, pace


class DatabasePace:
    """A request takes its slot only when it is due. Slots booked ahead would bunch up behind a busy loop,
    and those of a stopped session would go to waste."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._next_in_line: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def wait(self, source: str, interval: float, burst: int = 1) -> None:
        async with self._next_in_line[source]:
            while True:
                early = await persistently(partial(self._take, source, interval, burst))
                if early is None:
                    return
                await asyncio.sleep(early)

    async def count(self, source: str) -> int:
        return await persistently(partial(self._count, source))

    async def _take(self, source: str, interval: float, burst: int) -> float | None:
        """Take a slot, or return how long it is until the next."""
        now, free_at = self._database.now, pace.c.free_at
        early = free_at - (burst - 1) * interval - now
        clock_went_back = early > interval + 60
        start = sa.case((sa.or_(free_at < now, clock_went_back), now), else_=free_at)
        insert = self._database.insert(pace).values(source=source, free_at=now + interval)
        take = insert.on_conflict_do_update(
            index_elements=["source"],
            set_={"free_at": start + interval},
            where=(early <= 0) | clock_went_back,
        )
        if await self._database.execute(take, flushed=False):
            return None
        return float(await self._database.scalar(sa.select(early).where(pace.c.source == source)))

    async def _count(self, source: str) -> int:
        today = self._clock().date().isoformat()
        used = sa.case((allowances.c.day == today, allowances.c.used + 1), else_=1)
        insert = self._database.insert(allowances).values(source=source, day=today, used=1)
        upsert = insert.on_conflict_do_update(index_elements=["source"], set_={"day": today, "used": used})
        async with self._database.write(flushed=False) as connection:
            return int((await connection.execute(upsert.returning(allowances.c.used))).scalar_one())
