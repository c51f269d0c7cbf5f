import asyncio
import random

import sqlalchemy as sa

from deepboner.bot.store.cache import DatabaseCache
from deepboner.bot.store.database import open_database
from deepboner.bot.store.pace import DatabasePace
from deepboner.bot.store.tables import cache as cache_table


async def test_values_are_replaced_and_expire(database, clock):
    cache = DatabaseCache(database, max_bytes=10**6, clock=clock)
    await cache.put_many({"a": b"old", "b": b""}, seconds=7200)
    await cache.put("a", b"new", seconds=60)
    assert await cache.get_many(["a", "b", "c"]) == {"a": b"new", "b": b""}
    clock.move(hours=1)
    assert await cache.get_many(["a", "b"]) == {"b": b""}


async def test_the_oldest_values_make_room(database, clock):
    cache = DatabaseCache(database, max_bytes=10_000, clock=clock)
    for number in range(25):
        await cache.put(str(number), random.Random(number).randbytes(1000), seconds=3600)
        assert await database.scalar(sa.select(sa.func.sum(cache_table.c.size))) <= 10_000
    assert await cache.get("24") and not await cache.get("0")


async def test_trimming_takes_every_expired_value_however_many(database, clock):
    cache = DatabaseCache(database, max_bytes=10**6, clock=clock)
    await cache.put_many({str(number): b"old" for number in range(450)}, seconds=60)
    await cache.put("kept", b"new", seconds=7200)
    clock.move(hours=1)
    await cache.trim()
    assert len(await database.rows(sa.select(cache_table))) == 1 and await cache.get("kept")


async def test_two_processes_share_one_rate(database, clock):
    async with open_database(database.url) as other:
        began = await database.scalar(sa.select(database.now))
        paces = [DatabasePace(database, clock), DatabasePace(other, clock)]
        await asyncio.gather(*(pace.wait("pubmed", 0.05) for pace in paces * 4))
    assert await database.scalar(sa.select(database.now)) - began >= 7 * 0.05 - 0.002


async def test_an_idle_source_takes_a_burst_and_no_more(database, clock):
    pace = DatabasePace(database, clock)
    for _ in range(3):
        await pace.wait("registry", 3600, burst=3)
    fourth = asyncio.create_task(pace.wait("registry", 3600, burst=3))
    await pace.wait("another", 3600)
    assert not (await asyncio.wait([fourth], timeout=0.1))[0]
    fourth.cancel()
    await asyncio.gather(fourth, return_exceptions=True)


async def test_the_daily_count_begins_again_each_day(database, clock):
    pace = DatabasePace(database, clock)
    assert [await pace.count("openfda") for _ in range(2)] == [1, 2]
    clock.move(days=1)
    assert await pace.count("openfda") == 1
