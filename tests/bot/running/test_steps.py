import asyncio

import pytest
import sqlalchemy as sa

from deepboner.bot.running.steps import MOST_DEATHS, Steps
from deepboner.bot.store.tables import seen, sessions
from tests.standins.memory import until


async def test_a_step_run_twice_commits_once(each_database, counting, bot, chat):
    counting.hold("a", 2)
    thread = await chat.mention("a")
    await until(lambda: ("a", 2) in counting.steps)
    session = await bot.services.sessions.at(thread)
    twin = asyncio.create_task(Steps(bot.services).advance(session.id, session.run))
    await until(lambda: counting.steps.count(("a", 2)) == 2)
    counting.release("a", 2)
    await twin
    await bot.settled()
    assert chat.texts(thread) == ["a", "1", "2", "3"]


async def test_restarts_repeat_only_the_interrupted_step_and_are_no_crashes(counting, running, chat):
    counting.hold("a", 2)
    async with running():
        thread = await chat.mention("a")
        await until(lambda: ("a", 2) in counting.steps)
    for begun in range(2, 4):
        async with running():
            await until(lambda begun=begun: counting.steps.count(("a", 2)) == begun)
    async with running() as bot:
        assert (await bot.services.sessions.at(thread)).tries <= 1
        counting.release("a", 2)
        await bot.settled()
    assert chat.texts(thread) == ["a", "1", "2", "3"] and counting.steps.count(("a", 1)) == 1


async def test_a_change_of_state_interrupts_the_step_under_way(each_database, counting, bot, chat):
    counting.hold("a", 2)
    thread = await chat.mention("a")
    await until(lambda: ("a", 2) in counting.steps)
    await chat.mention("rename", thread)
    await bot.settled()
    assert counting.steps == [("a", 1), ("a", 2), ("renamed", 2), ("renamed", 3)]


async def test_a_session_that_keeps_failing_apologises_and_blocks_nobody(counting, running, chat):
    counting.failing.add("bad")
    async with running(deepboner_slots=1) as bot:
        bad = await chat.mention("bad")
        await until(lambda: counting.steps)
        good = await chat.mention("good")
        await bot.settled()
    assert len(chat.texts(bad)) == 2 and chat.texts(bad)[1].startswith("Sorry")
    assert chat.texts(good)[-1] == "3"


async def test_a_session_that_keeps_killing_its_process_is_not_tried_again(counting, running, chat):
    counting.hold("a")
    async with running() as bot:
        thread = await chat.mention("a")
        await until(lambda: counting.steps)
    await bot.services.database.execute(sa.update(sessions).values(tries=MOST_DEATHS))
    await bot.services.database.close()
    async with running() as bot:
        await bot.settled()
    assert chat.texts(thread)[-1].startswith("Sorry") and len(counting.steps) == 1


async def test_people_take_turns_and_are_told_their_place(each_database, counting, running, chat):
    counting.hold("a1")
    async with running(deepboner_slots=1) as bot:
        places = []
        for name in ("a1", "a2", "a3", "b1", "c1"):
            thread = await chat.mention(name, by=name[0])
            if name == "a1":
                await until(lambda: counting.steps)
            else:
                places.append((await chat.wait_for(thread, "queue")).split("number ")[1][0])
        counting.release("a1")
        await bot.settled()
    assert [name for name, step in counting.steps if step == 1] == ["a1", "a2", "b1", "c1", "a3"]
    assert places == ["1", "2", "2", "3"]


async def test_a_full_disk_is_named_and_nothing_is_lost(counting, bot, chat, caplog, request):
    database, limit = bot.services.database, [2**30]
    counting.hold("a", 2)
    thread = await chat.mention("a")
    await until(lambda: ("a", 2) in counting.steps)

    @sa.event.listens_for(sa.Engine, "engine_connect")
    def limit_pages(connection):
        connection.connection.cursor().execute(f"PRAGMA max_page_count={limit[0]}")

    request.addfinalizer(lambda: sa.event.remove(sa.Engine, "engine_connect", limit_pages))
    limit[0] = 1
    with pytest.raises(Exception, match="is full"):
        await chat.mention("x" * 100_000, thread)
    assert "not acknowledged" in caplog.text
    limit[0] = 2**30
    counting.release("a", 2)
    await bot.settled()
    assert chat.texts(thread) == ["a", "1", "2", "3"]
    assert await database.scalar(sa.text("PRAGMA integrity_check")) == "ok"
    assert await database.scalar(sa.select(sa.func.count()).select_from(seen)) == 1
