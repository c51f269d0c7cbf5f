from deepboner.bot.platform import Delayed, Refused
from tests.standins.counting import Count
from tests.standins.memory import until


async def test_delays_and_unknown_outcomes_keep_the_order_and_double_nothing(
    each_database, counting, bot, chat
):
    unknown, limited = (
        Delayed("dropped", retry_after=0.01),
        Delayed("429", retry_after=0.01, nothing_sent=True),
    )
    chat.faults.extend([unknown, None, limited, unknown, limited, None, unknown, ValueError("a bug")])
    thread = await chat.mention("a")
    await bot.settled()
    assert chat.texts(thread) == ["a", "1", "2", "3"] and not chat.faults


async def test_a_post_in_flight_at_a_restart_is_not_doubled(each_database, counting, running, chat):
    chat.faults.extend([None, Delayed("timed out", retry_after=3600)])
    async with running():
        thread = await chat.mention("a")
        await chat.wait_for(thread, "1")
    async with running() as bot:
        await bot.settled()
    assert chat.texts(thread) == ["a", "1", "2", "3"]


async def test_a_delayed_thread_holds_up_no_other(counting, bot, chat):
    chat.faults.extend([None, Delayed("429", retry_after=3600, nothing_sent=True)])
    slow = await chat.mention("a")
    await until(lambda: not chat.faults)
    await chat.wait_for(await chat.mention("b"), "3")
    assert chat.texts(slow) == ["a"]


async def test_refused_replies_are_logged_and_the_result_stays_stored(counting, bot, chat, caplog):
    chat.faults.extend([None, *[Refused("The thread is locked.")] * 3])
    thread = await chat.mention("a")
    await bot.settled()
    assert chat.texts(thread) == ["a"] and "The thread is locked." in caplog.text
    assert (await bot.services.sessions.load(await bot.services.sessions.at(thread), Count)).done == 3


async def test_a_refused_upload_falls_back_to_text_in_its_place(counting, bot, chat):
    chat.refuse_uploads = True
    thread = await chat.mention("a")
    await bot.settled()
    await chat.mention("file", thread)
    await chat.mention("next", thread)
    await bot.settled()
    fallback = "I could not attach a.md. Uploads are switched off here.\nFirst.\nSecond."
    assert chat.texts(thread)[-2:] == [fallback, "re: next"]
