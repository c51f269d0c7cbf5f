import asyncio

import pytest
import sqlalchemy as sa

from deepboner.bot.conversation.jobs import JOBS
from deepboner.bot.job import Job
from deepboner.bot.serving import open_serving_bot
from deepboner.bot.settings import Settings
from deepboner.bot.store.tables import metadata
from tests.standins.memory import until


async def test_dbos_runs_sessions_fairly_and_resumes_them_after_a_restart(
    each_database, counting, sources, chat
):
    counting.hold("a1", 2)
    async with open_serving_bot(Settings(deepboner_slots=1), [chat]):
        first = await chat.mention("a1", by="a")
        await until(lambda: ("a1", 2) in counting.steps)
        for name in ("a2", "a3", "b1"):
            await chat.wait_for(last := await chat.mention(name, by=name[0]), "queue")
    counting.release("a1", 2)
    async with open_serving_bot(Settings(deepboner_slots=1), [chat]):
        await until(lambda: sum(post.text == "3" for post in chat.posts) == 4)
    assert chat.texts(first) == ["a1", "1", "2", "3"] and chat.texts(last)[2:] == ["1", "2", "3"]
    assert [name for name, step in counting.steps if step == 1] == ["a1", "a2", "b1", "a3"]


async def test_forgetting_a_running_session_leaves_it_in_no_table(each_database, counting, sources, chat):
    counting.hold("zebrafish", 2)
    async with open_serving_bot(Settings(), [chat]) as bot:
        database = bot.services.database
        thread = await chat.mention("zebrafish")
        await until(lambda: ("zebrafish", 2) in counting.steps)
        session = await bot.services.sessions.at(thread)
        await chat.mention("zebrafish?", thread)
        assert {"sessions", "workflow_status"} <= await _tables_holding(database, session.id)
        await chat.mention("forget", thread)
        await chat.wait_for(thread, "forgotten")

        async def is_gone():
            return not await _tables_holding(database, session.id)

        await until(is_gone)
    assert not await _tables_holding(database, "zebrafish") and not await _tables_holding(
        database, session.id
    )
    await database.close()


async def test_forgotten_text_is_in_no_file_while_the_bot_runs_on(counting, bot, chat):
    thread = await chat.mention("zebrafish")
    await bot.settled()
    await chat.mention("forget", thread)
    await bot.settled()

    async def is_gone():
        # Another process reads the files: closing one here would drop SQLite's locks on it.
        grep = await asyncio.create_subprocess_exec(
            "grep", "-rq", "zebrafish", bot.services.database.path.parent
        )
        return await grep.wait() == 1

    await until(is_gone, patience=20)


@pytest.mark.slow
async def test_a_workflow_whose_end_was_not_recorded_strands_no_session(counting, sources, chat):
    counting.hold("a", 2)
    async with open_serving_bot(Settings(), [chat]) as bot:
        thread = await chat.mention("a")
        await until(lambda: ("a", 2) in counting.steps)
        for name, change in (("step", "INSERT ON operation_outputs"), ("end", "INSERT ON workflow_output")):
            refuse = f"CREATE TRIGGER no_{name} BEFORE {change} BEGIN SELECT RAISE(ABORT, 'no room'); END"
            await bot.services.database.execute(sa.text(refuse))
        counting.release("a", 2)
        await chat.wait_for(thread, "3")
    assert chat.texts(thread) == ["a", "1", "2", "3"]


@pytest.mark.slow
async def test_jobs_run_on_schedule(each_database, sources, monkeypatch):
    ran = asyncio.Event()

    async def run(_services):
        ran.set()

    monkeypatch.setattr("deepboner.bot.running.workflows.JOBS", [*JOBS, Job("often", "* * * * * *", run)])
    async with open_serving_bot(Settings(), [], advances=False):
        await until(ran.is_set, patience=90)


async def _tables_holding(database, text):
    everything = sa.MetaData()
    async with database.read() as connection:
        await connection.run_sync(
            everything.reflect, only=lambda name, _: not name.startswith("library_index")
        )
        if not database.is_sqlite:
            await connection.run_sync(everything.reflect, schema="dbos")
        assert set(metadata.tables) <= set(everything.tables)
        rows = {
            table.name: (await connection.execute(sa.select(table))).all()
            for table in everything.tables.values()
        }
    return {name for name in rows if any(text in str(value) for row in rows[name] for value in row)}
