"""The whole bot inside one process, for a platform that only this process can reach.

The terminal, the web page and the MCP server run it. It shares the database, the cache and the sources' rate
limits with any `serve`, but takes only its own messages and sessions, and so needs no DBOS.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import sqlalchemy as sa

from deepboner.bot.clock import Clock, system_clock
from deepboner.bot.messages import Incoming, Place
from deepboner.bot.operating.housekeeping import clear_passing_stations, passing_station
from deepboner.bot.platform import Platform, PlatformSetupError
from deepboner.bot.running.background import Background, open_background
from deepboner.bot.running.courier import deliver
from deepboner.bot.running.desk import StationDesk
from deepboner.bot.running.lanes import work_in_lanes
from deepboner.bot.running.steps import Steps
from deepboner.bot.running.turns import take_turns
from deepboner.bot.services import REPORT_FILES, Services, open_services
from deepboner.bot.settings import Settings
from deepboner.bot.store.outbox import lane
from deepboner.bot.store.processes import open_process
from deepboner.bot.store.queue import advancing
from deepboner.bot.store.sessions import BUSY, Session
from deepboner.bot.store.tables import inbox, outbox, sessions
from deepboner.bot.turn import Station
from deepboner.research.report.formats import Format


class LocalBot:
    def __init__(self, services: Services, station: Station, background: Background) -> None:
        self.services = services
        self.desk = StationDesk(services, station)
        self._station = station
        self._background = background

    async def converse(self, message: Incoming) -> Session | None:
        """Hand in a message that stands in a thread, wait for every reply, and return its session."""
        await self.desk.receive(message)
        await self.settled(message.place)
        return await self.services.sessions.at(message.place)

    async def failure(self) -> None:
        """Wait for a fault that ends the bot's own loops, and raise it."""
        await self._background.failure()

    async def settled(self, thread: Place | None = None) -> None:
        """Wait until nothing is left to handle, research or deliver, in one thread or in all."""
        station = self._station.name
        waiting = [sa.select(box.c.number).where(box.c.station == station) for box in (inbox, outbox)]
        busy = sa.select(sessions.c.number).where(sessions.c.station == station, sessions.c.status.in_(BUSY))
        if thread:
            waiting = [query.where(sa.column("lane") == lane(thread)) for query in waiting]
            busy = busy.where(sessions.c.channel == thread.channel, sessions.c.thread == thread.thread)
        # One statement sees one moment, so work that passes from table to table is not missed.
        while await self.services.database.rows(sa.union_all(*waiting, busy).limit(1)):
            self._background.check()
            await asyncio.sleep(0.03)


@asynccontextmanager
async def open_local_bot(
    settings: Settings,
    platform: Platform,
    *,
    clock: Clock = system_clock,
    limited: bool = False,
    lasting: bool = False,
    report_files: tuple[Format, ...] = REPORT_FILES,
) -> AsyncIterator[LocalBot]:
    """`limited` applies the daily limits.

    A `lasting` platform runs once on a database, and takes up its unfinished work when it starts again.
    Otherwise any number run side by side, and what one leaves unfinished is dropped.
    """
    async with AsyncExitStack() as stack:
        services = await stack.enter_async_context(open_services(settings, clock, limited=limited))
        services.report_files = report_files
        process = await stack.enter_async_context(open_process(services.database, settings.deepboner_home, 0))
        await process.survivors(trust_silence=lasting)
        await clear_passing_stations(services.database)
        name = platform.name if lasting else passing_station(platform.name, process.id)
        if lasting and not await process.claim(name):
            raise PlatformSetupError(
                f"Another DeepBoner already runs '{name}' on this database. Stop it first."
            )
        station = Station(name, platform, durable=False)
        stack.push_async_callback(platform.stop)
        background = await stack.enter_async_context(open_background(process))
        bot = LocalBot(services, station, background)
        await platform.start(bot.desk)
        background.run(take_turns(services, station))
        background.run(_advance_sessions(services, station))
        background.run(deliver(services, station))
        yield bot


async def _advance_sessions(services: Services, station: Station) -> None:
    steps = Steps(services)

    async def find() -> list[str]:
        rows = await services.database.rows(advancing(sessions.c.station == station.name))
        return [f"{row.id} {row.run}" for row in rows]

    async def advance(lane: str) -> bool:
        session_id, run = lane.split()
        return await steps.advance(session_id, int(run))

    await work_in_lanes(find, advance, services.bells.queue, most=services.settings.deepboner_slots)
