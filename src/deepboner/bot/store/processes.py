"""Which processes are alive, and which of them holds each station."""

import secrets
import time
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
_OUTAGE_SECONDS = DEAD_AFTER_SECONDS / 2


class Process:
    """This process. On its own machine its death shows at once, as a free lock; elsewhere, as silence."""

    def __init__(self, database: Database, folder: Path, slots: int) -> None:
        self.id = secrets.token_hex(6)
        self._database = database
        self._folder = folder
        self._slots = slots
        self._last_beat = time.time()
        self._back_in_touch = 0.0

    async def beat(self) -> None:
        now = self._database.now
        insert = self._database.insert(processes).values(id=self.id, slots=self._slots, seen=now)
        async with self._database.write(urgent=True, flushed=False) as connection:
            await connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_={"seen": now}))
        if time.time() - self._last_beat > _OUTAGE_SECONDS:
            self._back_in_touch = time.time()
        self._last_beat = time.time()

    async def survivors(self, *, trust_silence: bool = True) -> set[str]:
        """Strike off the dead, which frees their stations, and return the living."""
        silent = processes.c.seen < self._database.now - DEAD_AFTER_SECONDS
        rows = await self._database.rows(sa.select(processes.c.id, silent.label("silent")))
        # After an outage of the database, or a laptop's sleep, everyone has been silent. It proves nothing.
        in_touch = self._back_in_touch < time.time() - _OUTAGE_SECONDS < self._last_beat
        living = {self.id}
        for row in rows:
            if row.id != self.id and (
                self._has_died_here(row.id) or (row.silent and trust_silence and in_touch)
            ):
                await self._database.execute(sa.delete(processes).where(processes.c.id == row.id))
            else:
                living.add(row.id)
        return living

    async def claim(self, station: str) -> bool:
        """Take the station if it is free, and say whether this process holds it."""
        holder = sa.select(stations.c.process_id).where(stations.c.name == station)
        if await self._database.scalar(holder) is None:
            await self.beat()
            listed = sa.select(sa.literal(station), processes.c.id).where(processes.c.id == self.id)
            insert = self._database.insert(stations).from_select(["name", "process_id"], listed)
            await self._database.execute(insert.on_conflict_do_nothing())
        return bool(await self._database.scalar(holder) == self.id)

    def lock_file(self, process_id: str) -> Path:
        return self._folder / f"{process_id}.lock"

    def _has_died_here(self, process_id: str) -> bool:
        path = self.lock_file(process_id)
        try:
            if not path.exists():
                return False
            with FileLock(path, timeout=0):
                pass
            path.unlink(missing_ok=True)
        except (Timeout, PermissionError):
            return False
        return True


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
