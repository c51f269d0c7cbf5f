import asyncio

import sqlalchemy as sa

from deepboner.bot.local import open_local_bot
from deepboner.bot.platform import Delayed
from deepboner.bot.settings import Settings
from deepboner.bot.store.tables import inbox, seen
from tests.standins.memory import MemoryPlatform, until


async def test_a_message_delivered_again_starts_one_session(each_database, counting, running, chat):
    message = chat.message("a\0\ud83d", mentions_bot=True)
    for _ in range(2):
        async with running() as bot:
            await chat.desk.receive(message)
            await chat.desk.receive(message)
            await bot.settled()
    assert [post.text for post in chat.posts] == ["a\0?", "1", "2", "3"]


async def test_a_burst_with_doubles_is_stored_once_and_in_order(each_database, counting, bot, chat):
    thread = await chat.mention("a")
    await bot.settled()
    session = await bot.services.sessions.at(thread)
    burst = [chat.message(text, thread, mentions_bot=True) for text in "vwxyz"]
    await asyncio.gather(*(bot.services.inbox.add("memory", message, session) for message in burst * 2))
    await bot.settled()
    assert chat.texts(thread)[4:] == [f"re: {text}" for text in "vwxyz"]


async def test_colleagues_talk_is_not_stored(counting, bot, chat):
    thread = await chat.mention("a")
    await bot.settled()
    await chat.send("Lunch is at noon.", thread, by="bob")
    await chat.send("Does gabapentin work?", thread.model_copy(update={"thread": "another"}))
    assert await bot.services.database.scalar(sa.select(sa.func.count()).select_from(seen)) == 1


async def test_an_acknowledged_message_survives_a_restart_in_mid_opening(
    each_database, counting, running, chat
):
    chat.faults.append(Delayed("timed out", retry_after=3600))
    async with running() as bot:
        thread = await chat.mention("a")
        await until(lambda: chat.posts)
    async with running() as bot:
        await bot.settled()
        assert await bot.services.database.rows(sa.select(inbox)) == []
    assert chat.texts(thread) == ["a", "1", "2", "3"]


async def test_a_reply_under_an_opening_that_is_long_delayed_is_kept(counting, bot, chat):
    chat.faults.append(Delayed("timed out", retry_after=1.5))
    thread = await chat.mention("a")
    await until(lambda: chat.posts)
    await chat.send("later?", thread)
    await bot.settled()
    assert await bot.services.database.scalar(sa.select(sa.func.count()).select_from(seen)) == 2


async def test_deferred_messages_keep_their_order_and_others_pass_them(each_database, counting, bot, chat):
    counting.hold("a")
    thread = await chat.mention("a")
    for text in ("first?", "second?", "now"):
        await chat.mention(text, thread)
    await chat.wait_for(thread, "re: now")
    counting.release("a")
    await bot.settled()
    assert chat.texts(thread) == ["a", "re: now", "1", "2", "3", "re: first?", "re: second?"]


async def test_a_message_that_keeps_failing_gets_an_apology_and_blocks_nothing(counting, bot, chat):
    counting.failing.add("poison")
    thread = await chat.mention("a")
    await bot.settled()
    await chat.mention("poison", thread)
    await chat.mention("next", thread)
    await bot.settled()
    assert chat.texts(thread)[-2].startswith("Sorry") and chat.texts(thread)[-1] == "re: next"


async def test_a_button_reaches_no_session_in_another_channel(counting, bot, chat):
    thread = await chat.mention("a", "team")
    await bot.settled()
    session = await bot.services.sessions.at(thread)
    await chat.send("file", "general", by="bob", kind="button", session=session.id)
    await bot.settled()
    assert "no longer have" in chat.whispers[0][1] and len(chat.posts) == 4


async def test_open_threads_name_the_last_message_handled(counting, bot, chat):
    thread = await chat.mention("a")
    await chat.desk.receive(last := chat.message("b", thread, mentions_bot=True))
    await bot.settled()
    assert await chat.desk.open_threads("memory") == [(thread, last.id)]


async def test_two_processes_of_one_platform_take_only_their_own_work(each_database, counting, sources):
    one, two = MemoryPlatform("terminal"), MemoryPlatform("terminal")
    two.message("so that their ids differ")
    async with open_local_bot(Settings(), one) as first, open_local_bot(Settings(), two) as second:
        here, there = await one.mention("a"), await two.mention("b")
        await first.settled()
        await second.settled()
        assert [post.text for post in one.posts] == ["a", "1", "2", "3"]
        assert two.texts(there) == [post.text for post in two.posts] == ["b", "1", "2", "3"]
        await two.mention("again", here)
        await second.settled()
        assert two.texts(here) == ["4"]
