"""When each session is next looked at. Times fall on midnight UTC, so a day's sessions share requests."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from deepboner.bot.store.database import Database
from deepboner.bot.store.errors import Conflict
from deepboner.bot.store.sessions import Session
from deepboner.bot.store.tables import sessions, watches

DAY = 24 * 3600
WEEK_DAYS = 7
YEAR = 365 * DAY


@dataclass
class Watch:
    session_id: str
    until: float
    """0 once it is unwatched."""
    recheck_due: float
    search_days: int | None = None
    search_due: float | None = None
    checked: float | None = None
    """When a recheck last got an answer from every source."""
    unchecked: int = 0
    """How many records the last recheck learnt nothing of."""
    failed_rechecks: int = 0
    failed_searches: int = 0
    marks: str | None = None
    """What was known of each cited record at `marks_version`, as JSON. It spares loading the whole state."""
    marks_version: int | None = None


def days_after(time: float, days: int) -> float:
    return (time // DAY + days) * DAY


def default_watch(session: Session) -> Watch:
    asked = session.created.timestamp()
    return Watch(session.id, until=asked + YEAR, recheck_due=days_after(asked, WEEK_DAYS))


class Watches:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def of(self, session: Session) -> Watch:
        found = await self.find(watches.c.session_id == session.id)
        return found[0] if found else default_watch(session)

    async def find(self, *where: sa.ColumnElement[bool], limit: int | None = None) -> list[Watch]:
        query = sa.select(watches).join(sessions).where(*where).order_by(watches.c.session_id).limit(limit)
        return [Watch(**row._asdict()) for row in await self._database.rows(query)]

    async def put(self, connection: AsyncConnection, watch: Watch, *names: str) -> None:
        """Add the row. Of one that is there already, only the named columns are set."""
        if not await connection.scalar(sa.select(sa.exists().where(sessions.c.id == watch.session_id))):
            raise Conflict
        insert = self._database.insert(watches).values(vars(watch))
        values = {name: getattr(watch, name) for name in names}
        await connection.execute(
            insert.on_conflict_do_update(index_elements=["session_id"], set_=values)
            if names
            else insert.on_conflict_do_nothing()
        )

    async def advance(self, connection: AsyncConnection, watch: Watch, **values: Any) -> None:
        """Raise `Conflict` if it was unwatched, forgotten or looked at by another process meanwhile."""
        as_read = (
            watches.c.session_id == watch.session_id,
            watches.c.until == watch.until,
            watches.c.recheck_due == watch.recheck_due,
            watches.c.search_due.is_not_distinct_from(watch.search_due),
        )
        if (await connection.execute(sa.update(watches).where(*as_read).values(values))).rowcount != 1:
            raise Conflict
