"""Deletes sessions from every table. Messages, replies and checkpoints follow by their foreign keys."""

import asyncio
import time

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from deepboner.bot.store.database import Database
from deepboner.bot.store.tables import inbox, sessions

_BATCH = 25
_LOOKS_AT_RUNNING = 10


def workflow_id(session_id: str, run: int) -> str:
    return f"session-{session_id}-{run}"


class Selection:
    """The sessions last touched `before` a time and asked by a `person`, as far as each is given."""

    def __init__(self, database: Database, *, before: float | None = None, person: str | None = None) -> None:
        self._database = database
        self._ids = sa.select(sessions.c.id)
        self._messages = sa.delete(inbox)
        if before is not None:
            self._ids = self._ids.where(sessions.c.updated < before)
            self._messages = self._messages.where(inbox.c.received < before)
        if person is not None:
            self._ids = self._ids.where(sa.func.lower(sessions.c.asker_id) == sa.func.lower(person))
            self._messages = self._messages.where(sa.func.lower(inbox.c.sender_id) == sa.func.lower(person))

    async def count(self) -> int:
        return int(await self._database.scalar(sa.select(sa.func.count()).select_from(self._ids.subquery())))

    async def delete(self) -> int:
        """Their unhandled messages go too. In batches, so that a running bot can write meanwhile."""
        await self._database.execute(self._messages)
        count = 0
        while ids := [row.id for row in await self._database.rows(self._ids.limit(_BATCH))]:
            async with self._database.write() as connection:
                workflows = await delete_rows(connection, ids)
            await erase_traces(self._database, workflows)
            count += len(ids)
        return count


async def delete_rows(connection: AsyncConnection, ids: list[str]) -> list[str]:
    """Returns the workflows that may have advanced these sessions, for `erase_traces`."""
    delete = sa.delete(sessions).where(sessions.c.id.in_(ids))
    rows = await connection.execute(delete.returning(sessions.c.id, sessions.c.run, sessions.c.durable))
    return [workflow_id(row.id, run) for row in rows if row.durable for run in range(1, row.run + 1)]


async def erase_traces(database: Database, workflows: list[str]) -> None:
    if workflows:
        await asyncio.to_thread(_delete_workflows, database, workflows)
    await database.scrub()


def _delete_workflows(database: Database, workflows: list[str]) -> None:
    from dbos import DBOSClient

    engine = database.blocking_engine()
    try:
        # A database that was copied from another has no DBOS tables until a worker first starts on it.
        if sa.inspect(engine).has_table("workflow_status", schema=None if database.is_sqlite else "dbos"):
            client = DBOSClient(system_database_engine=engine)
            # One that is running ends by itself once it finds its session gone, which is quieter.
            for _ in range(_LOOKS_AT_RUNNING):
                if not client.list_workflows(workflow_ids=workflows, status="PENDING", load_input=False):
                    break
                time.sleep(0.2)
            client.delete_workflows(workflows)
            client.destroy()
    finally:
        engine.dispose()
