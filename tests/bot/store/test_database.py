import asyncio
import os
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from deepboner.bot.settings import Settings
from deepboner.bot.store.database import open_database
from deepboner.bot.store.errors import DatabaseError
from deepboner.bot.store.tables import metadata, seen
from tests.standins.deployment import Deployment


async def test_the_migrations_build_the_schema_that_the_code_expects(database):
    # The library's search index differs between the databases, and is kept outside the metadata.
    options = {"include_name": lambda name, *_: not (name or "").startswith(("library_index", "lexemes"))}
    async with database.read() as connection:
        drift = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync, opts=options), metadata)
        )
    assert drift == []


@pytest.mark.slow
async def test_processes_that_start_together_migrate_once(each_database, tmp_path):
    deployment = Deployment(tmp_path, {"DATABASE_URL": os.environ.get("DATABASE_URL", "")})
    ends = await asyncio.gather(*(deployment.run("delete", "--user", "nobody") for _ in range(5)))
    assert [(status, "No session matches" in out, err) for status, out, err in ends] == [(0, True, "")] * 5


async def test_a_database_from_a_newer_version_is_left_alone(database):
    await database.execute(sa.text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(DatabaseError, match="newer DeepBoner"):
        async with open_database(database.url):
            pass


async def test_a_failed_transaction_writes_nothing(database):
    with pytest.raises(sa.exc.IntegrityError):
        async with database.write() as connection:
            await connection.execute(sa.insert(seen).values(key="a", made=0))
            await connection.execute(sa.insert(seen).values(key="a", made=0))
    assert await database.rows(sa.select(seen)) == []


async def test_a_write_that_is_cancelled_at_any_moment_leaves_no_lock(database):
    for turns in range(60):
        write = asyncio.create_task(database.execute(sa.insert(seen).values(key=f"k{turns}", made=0)))
        for _ in range(turns):
            await asyncio.sleep(0)
        write.cancel()
        await asyncio.gather(write, return_exceptions=True)
        async with asyncio.timeout(20):
            assert await database.execute(sa.insert(seen).values(key=f"after{turns}", made=0)) == 1


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("sqlite:///notes.txt", "not a sound SQLite database"),
        ("sqlite:///notes.txt/inside", "cannot be created"),
        ("postgres://me:hunter22@/lab?host=/nonexistent", "Check DATABASE_URL"),
    ],
)
async def test_a_database_that_cannot_be_used_is_explained(url, said):
    await asyncio.to_thread(Path("notes.txt").write_text, "Not a database. " * 100)
    with pytest.raises(DatabaseError, match=said) as raised:
        async with open_database(Settings(database_url=url).database):
            pass
    assert "hunter22" not in str(raised.value)


async def test_only_its_owner_can_read_a_new_file():
    async with open_database(Settings().database) as database:
        assert database.path.stat().st_mode & 0o077 == 0
