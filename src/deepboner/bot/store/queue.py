"""The sessions that wait for a slot, in the order in which they will get one."""

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from deepboner.bot.store.sessions import ADVANCING, Session
from deepboner.bot.store.tables import processes, sessions


def advancing(*where: sa.ColumnElement[bool]) -> sa.Select[str, int, int]:
    """Running sessions first, then the queue."""
    return (
        sa.select(sessions.c.id, sessions.c.run, sessions.c.ticket)
        .where(sessions.c.status.in_(ADVANCING), *where)
        .order_by(sessions.c.status == "queued", sessions.c.ticket, sessions.c.queued, sessions.c.number)
    )


async def place_in_queue(connection: AsyncConnection, session: Session, own_slots: int) -> int:
    """1 if it is next, and 0 if it does not have to wait."""
    if session.durable:
        slots = await connection.scalar(sa.select(sa.func.sum(processes.c.slots))) or 0
        rivals = advancing(sessions.c.durable)
    else:
        slots = own_slots
        rivals = advancing(sessions.c.station == session.station)
    order = list(await connection.scalars(rivals))
    return max(0, order.index(session.id) + 1 - slots) if session.id in order else 0
