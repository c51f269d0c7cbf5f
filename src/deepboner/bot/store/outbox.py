"""Replies that are promised and not yet delivered."""

import secrets
from dataclasses import dataclass

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy.ext.asyncio import AsyncConnection

from deepboner.bot.clock import Clock
from deepboner.bot.messages import Incoming, Place, Reply
from deepboner.bot.store.database import Database
from deepboner.bot.store.tables import outbox


class Delivery(BaseModel):
    place: Place
    reply: Reply
    answers: Incoming | None = None
    """The message, without its text, whose sender is whispered to if the reply cannot be posted."""
    whisper: bool = False


@dataclass
class Pending:
    number: int
    key: str
    session_id: str | None
    delivery: Delivery


def lane(place: Place) -> str:
    """Messages and replies keep their order within a lane, and lanes never wait for each other."""
    return f"{place.platform}/{place.channel}/{place.thread or ''}"


def lane_of(place: Place, key: str) -> str:
    """What stands at the top level of a channel belongs to no conversation, and gets a lane of its own."""
    return lane(place) if place.thread or place.direct else f"{lane(place)}#{key}"


class Outbox:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def add(
        self, connection: AsyncConnection, station: str, session_id: str | None, deliveries: list[Delivery]
    ) -> None:
        shared = {"station": station, "session_id": session_id, "queued": self._clock().timestamp()}
        rows = [shared | _columns(delivery) for delivery in deliveries]
        if rows:
            await connection.execute(sa.insert(outbox), rows)

    async def lanes(self, station: str) -> list[str]:
        query = sa.select(outbox.c.lane).where(outbox.c.station == station).group_by(outbox.c.lane)
        return [row.lane for row in await self._database.rows(query.order_by(sa.func.min(outbox.c.number)))]

    async def first(self, station: str, lane: str) -> Pending | None:
        query = sa.select(outbox).where(outbox.c.station == station, outbox.c.lane == lane)
        for row in await self._database.rows(query.order_by(outbox.c.number).limit(1)):
            delivery = Delivery.model_validate_json(row.delivery)
            return Pending(row.number, row.key, row.session_id, delivery)
        return None

    async def holds(self, pending: Pending) -> bool:
        return bool(
            await self._database.scalar(sa.select(sa.exists().where(outbox.c.number == pending.number)))
        )

    async def numbers(self, station: str) -> set[int]:
        query = sa.select(outbox.c.number).where(outbox.c.station == station)
        return {row.number for row in await self._database.rows(query)}

    async def replace(self, pending: Pending, delivery: Delivery) -> None:
        """Put another delivery in its place in the lane."""
        update = sa.update(outbox).where(outbox.c.number == pending.number)
        await self._database.execute(update.values(_columns(delivery)))

    async def remove(self, pending: Pending) -> None:
        await self._database.execute(
            sa.delete(outbox).where(outbox.c.number == pending.number), flushed=False
        )


def _columns(delivery: Delivery) -> dict[str, object]:
    key = secrets.token_hex(11)
    return {"key": key, "lane": lane_of(delivery.place, key), "delivery": delivery.model_dump_json()}
