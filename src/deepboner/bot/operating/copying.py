"""Backs an installation up, and moves it from one database to another."""

import asyncio
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from deepboner.bot.store.database import Database, open_database
from deepboner.bot.store.errors import DatabaseError
from deepboner.bot.store.processes import open_process
from deepboner.bot.store.tables import (
    allowances,
    cache,
    inbox,
    metadata,
    pace,
    processes,
    sessions,
    stations,
)

_OF_RUNNING_PROCESSES = (processes, stations, pace)
_ROWS_AT_ONCE = 100


async def copy_installation(source_url: sa.URL, target_url: sa.URL, home: Path) -> int:
    """Copy everything into an empty database, or nothing at all. Returns the number of sessions.

    DBOS's tables stay behind: the first worker queues unfinished sessions again from their checkpoints.
    """
    _must_exist(source_url)
    if source_url == target_url:
        raise DatabaseError(
            "That is the database in use. Run this with DATABASE_URL still naming the old one."
        )
    async with open_database(source_url) as source:
        async with open_process(source, home, 0) as process:
            if len(await process.survivors()) > 1:
                raise DatabaseError(
                    "DeepBoner is still running on this database, and what it does from now on would be left "
                    "behind. Stop it, then copy."
                )
        async with open_database(target_url) as target:
            await _copy(source, target)
            return int(await target.scalar(sa.select(sa.func.count()).select_from(sessions)))


async def back_up(url: sa.URL, path: Path) -> None:
    """Write one moment of a running installation, on either database, as a SQLite file."""
    _must_exist(url)
    if await asyncio.to_thread(path.exists):
        raise DatabaseError(f"{path} exists already. Give the backup a new name.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
            unfinished = sa.URL.create("sqlite", database=str(Path(folder, "unfinished")))
            if url.drivername == "sqlite":
                await asyncio.to_thread(_snapshot, Path(url.database or ""), Path(folder, "unfinished"))
            else:
                async with open_database(url) as source, open_database(unfinished) as target:
                    await _copy(source, target)
            await asyncio.to_thread(Path(folder, "unfinished").rename, path)
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise DatabaseError(f"The backup was not written to {path}: {reason}.") from error


def _must_exist(url: sa.URL) -> None:
    if url.drivername == "sqlite" and not Path(url.database or "").exists():
        raise DatabaseError(f"There is no database at {url.database}. Check DEEPBONER_HOME and DATABASE_URL.")


def _snapshot(source: Path, target: Path) -> None:
    """It migrates nothing, so a new version can back up an old one's file before taking it over."""
    target.touch(mode=0o600)
    with closing(sqlite3.connect(source, timeout=30)) as connection:
        connection.execute("VACUUM INTO ?", (str(target),))
    with closing(sqlite3.connect(target)) as connection, connection:
        for table in _OF_RUNNING_PROCESSES:
            connection.execute(str(sa.delete(table)))


async def _copy(source: Database, target: Database) -> None:
    tables = [table for table in metadata.sorted_tables if table not in _OF_RUNNING_PROCESSES]
    async with source.read() as reading, target.write() as writing:
        # `doctor` may have been run against the new database, and leaves rows in these two.
        for table in (cache, allowances):
            await writing.execute(sa.delete(table))
        if any([await writing.scalar(sa.select(sa.exists().select_from(table))) for table in tables]):
            raise DatabaseError("The new database already holds DeepBoner's data. Copy into an empty one.")
        snapshot = "BEGIN" if source.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        await reading.exec_driver_sql(snapshot)
        for table in tables:
            async with reading.stream(sa.select(table)) as result:
                async for rows in result.mappings().partitions(_ROWS_AT_ONCE):
                    await writing.execute(sa.insert(table), [dict(row) for row in rows])
        for table in tables:
            await _continue_numbering(writing, table)


async def _continue_numbering(connection: AsyncConnection, table: sa.Table) -> None:
    if (column := table.autoincrement_column) is None:
        return
    # Sessions are ordered by the number of the message that began them, which has long left the inbox.
    columns = [column, sessions.c.number] if table is inbox else [column]
    last = max([await connection.scalar(sa.select(sa.func.max(one))) or 1 for one in columns])
    if connection.dialect.name == "postgresql":
        await connection.execute(
            sa.select(sa.func.setval(sa.func.pg_get_serial_sequence(table.name, column.name), last))
        )
    else:
        await connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table.name,))
        await connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table.name, last))
