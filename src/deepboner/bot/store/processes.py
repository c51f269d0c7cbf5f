"""Which processes are alive, and which of them holds each station."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from deepboner.bot.store.database import Database
from deepboner.bot.store.errors import DatabaseError, DatabaseUnavailable
from deepboner.bot.store.tables import processes, stations

HEARTBEAT_SECONDS = 3
DEAD_AFTER_SECONDS = 30


class Process:
    """This process. On its own machine its death shows at once, as a free lock; elsewhere, as silence."""

    def __init__(self, database: Database, folder: Path, slots: int) -> None:
        self.id = secrets.token_hex(6)
        self._database = database
        self._folder = folder
        self._slots = slots

    async def beat(self) -> None:
        now = self._database.now
        insert = self._database.insert(processes).values(id=self.id, slots=self._slots, seen=now)
        async with self._database.write(urgent=True, flushed=False) as connection:
            await connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_={"seen": now}))

    async def survivors(self, *, trust_silence: bool = True) -> set[str]:
        """Strike off the dead, which frees their stations, and return the living.

        After an outage of the database everyone has been silent, so silence proves nothing for a while.
        """
        silent = processes.c.seen < self._database.now - DEAD_AFTER_SECONDS
        living = set()
        for row in await self._database.rows(sa.select(processes.c.id, silent.label("silent"))):
            if row.id != self.id and ((row.silent and trust_silence) or self._lock_is_free(row.id)):
                await self._database.execute(sa.delete(processes).where(processes.c.id == row.id))
                self.lock_file(row.id).unlink(missing_ok=True)
            else:
                living.add(row.id)
        return living

    async def claim(self, station: str) -> bool:
        """Take the station if it is free, and say whether this process holds it."""
        holder = sa.select(stations.c.process_id).where(stations.c.name == station)
        if await self._database.scalar(holder) is None:
            listed = sa.select(sa.literal(station), processes.c.id).where(processes.c.id == self.id)
            insert = self._database.insert(stations).from_select(["name", "process_id"], listed)
            await self._database.execute(insert.on_conflict_do_nothing())
        return bool(await self._database.scalar(holder) == self.id)

    def lock_file(self, process_id: str) -> Path:
        return self._folder / f"{process_id}.lock"

    def _lock_is_free(self, process_id: str) -> bool:
        path = self.lock_file(process_id)
        try:
            if not path.exists():
                return False
            with FileLock(path, timeout=0):
                return True
        except (Timeout, PermissionError):
            return False


@asynccontextmanager
async def open_process(database: Database, home: Path, slots: int) -> AsyncIterator[Process]:
    process = Process(database, home / "processes", slots)
    path = process.lock_file(process.id)
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire()
    except OSError as error:
        raise DatabaseError(f"{home} cannot be written: {error.strerror}. Check DEEPBONER_HOME.") from error
    try:
        await process.beat()
        yield process
    finally:
        with suppress(DatabaseUnavailable):
            await database.execute(sa.delete(processes).where(processes.c.id == process.id))
        lock.release()
        path.unlink(missing_ok=True)
