"""Messages that are acknowledged and not yet handled."""

import asyncio
import hashlib
from contextlib import AsyncExitStack
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from deepboner.bot.clock import Clock
from deepboner.bot.messages import Incoming, Place
from deepboner.bot.store.database import Database
from deepboner.bot.store.errors import Conflict
from deepboner.bot.store.outbox import lane, lane_of
from deepboner.bot.store.sessions import BUSY, Session
from deepboner.bot.store.tables import inbox, seen, sessions

_Rows = dict[str, dict[str, object]]


@dataclass
class Received:
    number: int
    key: str
    session_id: str | None
    deferred: bool
    tries: int
    """How often handling it may have begun before, with no known end."""
    message: Incoming


def digest(*parts: str) -> str:
    """An opaque name, short enough for any platform to carry."""
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:22]


class Inbox:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock
        self._batch: tuple[_Rows, asyncio.Task[None]] | None = None
        self._in_order = asyncio.Lock()

    async def add(self, station: str, message: Incoming, session: Session | None) -> None:
        """Store the message, unless it has been seen before."""
        key = digest(message.place.platform, message.id)
        place = session.place if session else message.place
        row: dict[str, object] = {
            "key": key,
            "station": station,
            "lane": lane_of(place, key),
            "sender_id": message.sender.id,
            "deferred": False,
            "tries": 0,
            "received": self._clock().timestamp(),
            "message": message.model_dump_json(),
        }
        # Those who arrive while one transaction waits or is written share the next, and are woken together.
        if self._batch is None:
            rows: _Rows = {}
            self._batch = rows, asyncio.create_task(self._store(rows))
        rows, storing = self._batch
        rows.setdefault(key, row | {"session": session.id if session else None})
        await asyncio.shield(storing)

    async def _store(self, rows: _Rows) -> None:
        unless_deleted = sa.select(sessions.c.id).where(sessions.c.id == sa.bindparam("session"))
        first_sights = self._database.insert(seen).on_conflict_do_nothing().returning(seen.c.key)
        async with AsyncExitStack() as stack:
            try:
                await stack.enter_async_context(self._in_order)
                connection = await stack.enter_async_context(self._database.write(urgent=True))
            finally:
                self._batch = None
            sights = [{"key": key, "made": row["received"]} for key, row in rows.items()]
            if new := set(await connection.scalars(first_sights, sights)):
                insert = sa.insert(inbox).values(session_id=unless_deleted.scalar_subquery())
                await connection.execute(insert, [row for key, row in rows.items() if key in new])

    async def first_sight(self, connection: AsyncConnection, key: str) -> bool:
        insert = self._database.insert(seen).values(key=key, made=self._clock().timestamp())
        result = await connection.execute(
            insert.on_conflict_do_nothing(), execution_options={"preserve_rowcount": True}
        )
        return result.rowcount == 1

    async def may_be_opening(self, thread: Place, *, asked_by: float) -> bool:
        """Whether a question from the top level of this thread's channel is still being handled."""
        top = lane(thread.model_copy(update={"thread": None}))
        there = sa.or_(inbox.c.lane == top, inbox.c.lane.startswith(f"{top}#", autoescape=True))
        waiting = sa.exists().where(there, inbox.c.received <= asked_by)
        return bool(await self._database.scalar(sa.select(waiting)))

    async def lanes(self, station: str) -> list[str]:
        query = sa.select(inbox.c.lane).where(_ready(station)).group_by(inbox.c.lane)
        return [row.lane for row in await self._database.rows(query.order_by(sa.func.min(inbox.c.number)))]

    async def first(self, station: str, lane: str) -> Received | None:
        query = sa.select(inbox).where(_ready(station), inbox.c.lane == lane)
        for row in await self._database.rows(query.order_by(inbox.c.number).limit(1)):
            message = Incoming.model_validate_json(row.message)
            return Received(row.number, row.key, row.session_id, row.deferred, row.tries, message)
        return None

    async def doubt(self, station: str) -> None:
        """At start: an earlier process may have begun on any message that waits.

        So a fresh message needs no write to say that it is being handled.
        """
        await self._database.execute(
            sa.update(inbox).where(inbox.c.station == station, inbox.c.tries == 0).values(tries=1)
        )

    async def count_tries(self, received: Received, tries: int) -> None:
        await self._database.execute(_update(received).values(tries=tries))

    async def defer(self, connection: AsyncConnection, received: Received, session: Session) -> None:
        await connection.execute(_update(received).values(deferred=True, session_id=session.id, tries=0))

    async def remove(self, connection: AsyncConnection, received: Received) -> None:
        """Only one transaction can remove a message, so only one can answer it."""
        result = await connection.execute(sa.delete(inbox).where(inbox.c.number == received.number))
        if result.rowcount != 1:
            raise Conflict


def _update(received: Received) -> sa.Update:
    return sa.update(inbox).where(inbox.c.number == received.number)


def _ready(station: str) -> sa.ColumnElement[bool]:
    busy = sa.exists().where(sessions.c.id == inbox.c.session_id, sessions.c.status.in_(BUSY))
    return sa.and_(inbox.c.station == station, sa.or_(~inbox.c.deferred, ~busy))
