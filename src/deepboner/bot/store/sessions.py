"""Sessions and their checkpoints. Every change is checked against the version that was read."""

import asyncio
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy.ext.asyncio import AsyncConnection

from deepboner.bot.clock import Clock
from deepboner.bot.messages import Person, Place, Reply
from deepboner.bot.store.database import Database
from deepboner.bot.store.errors import Conflict
from deepboner.bot.store.outbox import Delivery, Outbox
from deepboner.bot.store.tables import checkpoints, sessions

Status = Literal["queued", "running", "halted", "idle", "declined", "failed"]
"""`halted` lasts only while a message is handled. `declined` means that the question was unclear."""
ADVANCING = ("queued", "running")
BUSY = (*ADVANCING, "halted")

M = TypeVar("M", bound=BaseModel)


@dataclass
class Session:
    id: str
    kind: str
    title: str
    place: Place
    asker: Person
    station: str
    """Who delivers its replies: `serve` for a chat platform, or one process with a platform of its own."""
    durable: bool
    """DBOS advances it. Otherwise its station's process does."""
    created: datetime
    updated: datetime
    memory: dict[str, Any] = field(default_factory=dict)
    """The conversation's own notes, as JSON values. Steps read it and only turns change it."""
    status: Status = "idle"
    version: int = 0
    run: int = 0
    """Counts the times that it was queued."""
    tries: int = 0
    """How often its next step began with no known end."""
    last_message_id: str | None = None

    @property
    def busy(self) -> bool:
        return self.status in BUSY


class Sessions:
    def __init__(self, database: Database, outbox: Outbox, clock: Clock) -> None:
        self._database = database
        self._outbox = outbox
        self._clock = clock

    async def find(self, *where: sa.ColumnElement[bool], limit: int | None = None) -> list[Session]:
        """Newest first. The conditions are on `tables.sessions`."""
        query = sa.select(sessions).where(*where).order_by(sessions.c.number.desc()).limit(limit)
        return [_session(row) for row in await self._database.rows(query)]

    async def get(self, session_id: str) -> Session | None:
        return next(iter(await self.find(sessions.c.id == session_id)), None)

    async def at(self, place: Place) -> Session | None:
        """The latest session of a thread, or of a DM that has no threads."""
        if place.thread is None and not place.direct:
            return None
        here = (
            sessions.c.platform == place.platform,
            sessions.c.channel == place.channel,
            sessions.c.thread == place.thread,
        )
        return next(iter(await self.find(*here, limit=1)), None)

    async def load(self, session: Session, shape: type[M]) -> M:
        query = sa.select(checkpoints.c.state).where(checkpoints.c.session_id == session.id)
        if (packed := await self._database.scalar(query)) is None:
            raise Conflict
        return await asyncio.to_thread(lambda: shape.model_validate_json(zlib.decompress(packed)))

    async def commit(
        self,
        session: Session,
        *,
        state: BaseModel | None = None,
        replies: Sequence[Reply] = (),
        status: Status | None = None,
    ) -> None:
        """Store a checkpoint and the replies that it causes, together or not at all."""
        checkpoint = await packed(state)
        deliveries = [Delivery(place=session.place, reply=reply) for reply in replies]
        async with self._database.write() as connection:
            await self.change(connection, session, checkpoint=checkpoint, status=status)
            await self._outbox.add(connection, session.station, session.id, deliveries)

    async def create(self, connection: AsyncConnection, session: Session, number: int) -> None:
        now = self._clock().timestamp()
        await connection.execute(
            sa.insert(sessions).values(
                id=session.id,
                number=number,
                **session.place.model_dump(),
                asker_id=session.asker.id,
                asker_name=session.asker.name.replace("\0", ""),
                **_changeable(session),
                memory=json.dumps(session.memory),
                status=session.status,
                version=session.version,
                run=0,
                ticket=0,
                tries=0,
                queued=now,
                created=now,
                updated=now,
            )
        )

    async def change(
        self,
        connection: AsyncConnection,
        session: Session,
        *,
        checkpoint: bytes | None = None,
        status: Status | None = None,
    ) -> None:
        """Raise `Conflict` unless the session is still as it was read. A step under way is interrupted."""
        now = self._clock().timestamp()
        values = _changeable(session) | {"version": session.version + 1, "tries": 0, "updated": now}
        if status:
            values["status"] = status
        if status == "queued":
            ticket = await _ticket(connection, session.asker)
            values |= {"run": sessions.c.run + 1, "ticket": ticket, "queued": now}
        unchanged = sa.and_(sessions.c.id == session.id, sessions.c.version == session.version)
        if (await connection.execute(sa.update(sessions).where(unchanged).values(values))).rowcount != 1:
            raise Conflict
        if checkpoint is not None:
            insert = self._database.insert(checkpoints).values(session_id=session.id, state=checkpoint)
            await connection.execute(
                insert.on_conflict_do_update(
                    index_elements=["session_id"], set_={"state": insert.excluded.state}
                )
            )

    async def remember(self, connection: AsyncConnection, session: Session) -> None:
        """Store what only turns change. It leaves the version alone, and so disturbs no step."""
        values = {
            "memory": json.dumps(session.memory),
            "last_message_id": session.last_message_id,
            "shared_outside": session.place.shared_outside,
            "updated": self._clock().timestamp(),
        }
        update = sa.update(sessions).where(sessions.c.id == session.id).values(values)
        if (await connection.execute(update)).rowcount != 1:
            raise Conflict


async def packed(state: BaseModel | None) -> bytes | None:
    if state is None:
        return None
    return await asyncio.to_thread(lambda: zlib.compress(state.model_dump_json().encode(), 1))


async def _ticket(connection: AsyncConnection, asker: Person) -> int:
    """Lower tickets go first. A newcomer draws the one now being called, and each further session of one
    person draws the next, so people take turns and nobody waits for ever."""
    ticket = sessions.c.ticket
    query = sa.select(
        sa.func.min(sa.case((sessions.c.status == "queued", ticket))),
        sa.func.max(ticket),
        sa.func.max(sa.case((sessions.c.asker_id == asker.id, ticket))),
    ).where(sessions.c.status.in_(ADVANCING))
    next_up, highest, own = (await connection.execute(query)).one()
    return int(max(next_up or highest or 1, (own or 0) + 1))


def _changeable(session: Session) -> dict[str, Any]:
    return {
        "kind": session.kind,
        # PostgreSQL's text cannot hold a NUL.
        "title": session.title.replace("\0", ""),
        "station": session.station,
        "durable": session.durable,
    }


def _session(row: sa.Row[*tuple[Any, ...]]) -> Session:
    return Session(
        id=row.id,
        kind=row.kind,
        title=row.title,
        place=Place.model_validate(row, from_attributes=True),
        asker=Person(id=row.asker_id, name=row.asker_name),
        station=row.station,
        durable=row.durable,
        created=datetime.fromtimestamp(row.created, UTC),
        updated=datetime.fromtimestamp(row.updated, UTC),
        memory=json.loads(row.memory),
        status=row.status,
        version=row.version,
        run=row.run,
        tries=row.tries,
        last_message_id=row.last_message_id,
    )
