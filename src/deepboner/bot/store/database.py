"""One database, SQLite or PostgreSQL, behind the same two kinds of transaction."""

import asyncio
import sqlite3
import threading
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from deepboner.bot.store import sqlite_driver
from deepboner.bot.store.errors import DatabaseError, DatabaseUnavailable
from deepboner.bot.store.migrating import migrate

_BUSY_SECONDS = 30
_SCRUB_TRIES = 20
_GIVE_WAY_SECONDS = 0.25
_PRAGMAS = ("foreign_keys=ON", "secure_delete=ON", "journal_size_limit=33554432")
_POSTGRES_DISK_FULL = "53100"


class Database:
    def __init__(self, url: sa.URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = self._async_engine(flushed=True)
        # Writers have connections of their own, so that none holds the lock while it queues behind readers.
        self._flushed = self._async_engine(flushed=True) if self.is_sqlite else self.engine
        self._unflushed = self._async_engine(flushed=False) if self.is_sqlite else self.engine
        self._writing = asyncio.Lock()
        self._next_to_write = asyncio.Lock()
        self._urgent_writes = 0
        self._nothing_urgent = threading.Event()
        self._nothing_urgent.set()

    @property
    def path(self) -> Path:
        """SQLite's file."""
        return Path(self.url.database or "")

    @property
    def where(self) -> str:
        """Its name for a message, without a password."""
        return str(self.path) if self.is_sqlite else self.url.set(query={}).render_as_string()

    @property
    def now(self) -> sa.ColumnElement[float]:
        """The database's own time, on which machines with different clocks agree."""
        if self.is_sqlite:
            return sa.literal_column("((julianday('now') - 2440587.5) * 86400.0)", sa.Double)
        return sa.literal_column("date_part('epoch', clock_timestamp())", sa.Double)

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that knows `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        with self._in_plain_words():
            async with self.engine.connect() as connection:
                yield connection

    @asynccontextmanager
    async def write(self, *, urgent: bool = False, flushed: bool = True) -> AsyncIterator[AsyncConnection]:
        """One transaction. Keep it short and never nest two: SQLite has a single writer,
        and its statements run on the event loop.

        Writers of one process queue here, which is fairer and cheaper than SQLite's sleeping and retrying.
        An `urgent` one, for which an acknowledgement waits, goes to the head of that queue.
        One that is not `flushed` does not wait for the disk: a power cut may undo it, and must do no harm.
        """
        with self._in_plain_words():
            async with AsyncExitStack() as stack:
                if self.is_sqlite:
                    if urgent:
                        stack.enter_context(self._right_of_way())
                    else:
                        await stack.enter_async_context(self._next_to_write)
                    await stack.enter_async_context(self._writing)
                connection = await stack.enter_async_context(
                    (self._flushed if flushed else self._unflushed).begin()
                )
                if self.is_sqlite:
                    await connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection

    async def rows(self, query: sa.Executable) -> list[sa.Row[*tuple[Any, ...]]]:
        async with self.read() as connection:
            return list(await connection.execute(query))

    async def scalar(self, query: sa.Executable) -> Any:
        async with self.read() as connection:
            return await connection.scalar(query)

    async def execute(self, statement: sa.Executable, *, flushed: bool = True) -> int:
        """Run one statement as its own transaction, and return how many rows it changed."""
        async with self.write(flushed=flushed) as connection:
            options = {"preserve_rowcount": True}
            return (await connection.execute(statement, execution_options=options)).rowcount

    async def scrub(self) -> None:
        """Empty SQLite's write-ahead log, where deleted text would otherwise linger.

        It cannot be emptied under a long read, such as a backup. Housekeeping then does it later.
        """
        for _ in range(_SCRUB_TRIES if self.is_sqlite else 0):
            async with self._next_to_write, self._writing, self.read() as connection:
                # Every writer waits meanwhile, acknowledgements among them.
                await connection.exec_driver_sql("PRAGMA busy_timeout=50")
                try:
                    busy = (await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")).scalar()
                finally:
                    await connection.exec_driver_sql(f"PRAGMA busy_timeout={_BUSY_SECONDS * 1000}")
            if not busy:
                return
            await asyncio.sleep(0.1)

    def blocking_engine(self) -> sa.Engine:
        """For DBOS, whose tables can be rebuilt from the sessions. The caller disposes of it."""
        driver = "sqlite" if self.is_sqlite else "postgresql+psycopg"
        options = self._engine_options()
        if self.is_sqlite:
            options["connect_args"] = {"timeout": _BUSY_SECONDS, "isolation_level": "IMMEDIATE"}
        engine = sa.create_engine(self.url.set(drivername=driver), **options)
        # SQLite has no queue for its lock, so a run of DBOS's transactions could keep it from an urgent one.
        sa.event.listen(engine, "begin", lambda _: self._nothing_urgent.wait(_GIVE_WAY_SECONDS))
        return self._prepare(engine, flushed=False)

    async def open(self) -> None:
        if self.is_sqlite:
            with self._in_plain_words():
                await asyncio.to_thread(_create_file, self.path)
        async with self.write() as connection:
            await connection.run_sync(migrate)

    async def close(self) -> None:
        for engine in {self._unflushed, self._flushed, self.engine}:
            await engine.dispose()

    def _async_engine(self, *, flushed: bool) -> AsyncEngine:
        driver = "sqlite+aiosqlite" if self.is_sqlite else "postgresql+psycopg"
        options = self._engine_options()
        if self.is_sqlite:
            options["async_creator"] = partial(sqlite_driver.connect, self.path, busy_seconds=_BUSY_SECONDS)
        engine = create_async_engine(self.url.set(drivername=driver), **options)
        self._prepare(engine.sync_engine, flushed=flushed)
        return engine

    def _engine_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"hide_parameters": True, "pool_size": 5}
        if self.is_sqlite:
            return options | {"pool_size": 12, "max_overflow": 8}
        # Without these, a machine that vanishes would hold its locks, or hang its peers, for many minutes.
        arguments = {"connect_timeout": 10, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
        return options | {"max_overflow": 2, "pool_pre_ping": True, "connect_args": arguments}

    def _prepare(self, engine: sa.Engine, *, flushed: bool) -> sa.Engine:
        statements = [
            f"PRAGMA {pragma}" for pragma in (*_PRAGMAS, f"synchronous={'FULL' if flushed else 'NORMAL'}")
        ]
        if not self.is_sqlite:
            statements = ["SET idle_in_transaction_session_timeout = '25s'"]

        @sa.event.listens_for(engine, "connect")
        def configure(connection: Any, _record: object) -> None:
            with closing(connection.cursor()) as cursor:
                for statement in statements:
                    cursor.execute(statement)
            connection.commit()

        return engine

    @contextmanager
    def _right_of_way(self) -> Iterator[None]:
        self._urgent_writes += 1
        self._nothing_urgent.clear()
        try:
            yield
        finally:
            self._urgent_writes -= 1
            if not self._urgent_writes:
                self._nothing_urgent.set()

    @contextmanager
    def _in_plain_words(self) -> Iterator[None]:
        try:
            yield
        except (sa.exc.OperationalError, sa.exc.InterfaceError) as error:
            raise self._explain(error.orig) from error
        except sa.exc.TimeoutError as error:
            raise DatabaseUnavailable("The database is too busy to answer.") from error
        except sa.exc.DBAPIError as error:
            if error.connection_invalidated:
                raise DatabaseUnavailable("The connection to the database was lost.") from error
            raise
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    def _explain(self, cause: BaseException | None) -> DatabaseError:
        where = self.where
        code = getattr(cause, "sqlite_errorname", None) or getattr(cause, "sqlstate", None) or ""
        if code in ("SQLITE_FULL", _POSTGRES_DISK_FULL) or code.startswith("SQLITE_IOERR"):
            return DatabaseUnavailable(
                f"The disk that holds {where} is full or cannot be written. "
                "Free some space: what is already stored is safe."
            )
        if code in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            return DatabaseError(
                f"{where} is not a sound SQLite database. Restore a backup, or move it away."
            )
        if code.startswith("SQLITE_BUSY"):
            return DatabaseUnavailable(f"Another program keeps {where} locked.")
        reason = str(cause).partition("\n")[0]
        return DatabaseUnavailable(f"The database at {where} cannot be used: {reason}. Check DATABASE_URL.")


@asynccontextmanager
async def open_database(url: sa.URL) -> AsyncIterator[Database]:
    """Connect and migrate, or raise `DatabaseError`."""
    database = Database(url)
    try:
        await database.open()
        yield database
    finally:
        await database.close()


def _create_file(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Closing any descriptor of a file drops this process's SQLite locks on it, so never open an old one.
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise DatabaseError(
            f"The database {path} cannot be created: {error.strerror}. Check DEEPBONER_HOME and DATABASE_URL."
        ) from error
    deadline = time.monotonic() + _BUSY_SECONDS
    with closing(sqlite3.connect(path, timeout=_BUSY_SECONDS)) as connection:
        while True:
            try:
                connection.execute("PRAGMA journal_mode=WAL")
                return
            except sqlite3.OperationalError as error:
                # Of two processes that switch a new file together, SQLite refuses one without waiting.
                if error.sqlite_errorname != "SQLITE_BUSY" or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
