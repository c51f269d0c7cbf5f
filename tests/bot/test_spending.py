import pytest

from deepboner.bot.messages import Place


async def test_daily_limits_hold_for_a_user_and_for_all_until_a_day_has_passed(
    counting, running, chat, clock
):
    async with running(deepboner_user_daily_limit=1, deepboner_daily_limit=2) as bot:
        for person in ("alice", "alice", "bob", "carol"):
            await chat.command(person, by=person)
            await bot.settled()
        assert chat.titles == ["alice", "bob"]
        (_, own), (_, shared) = chat.whispers
        assert own.startswith("You have reached your daily limit of 1") and "about 24 hours" in own
        assert shared.startswith("This installation has reached its daily limit of 2")
        clock.move(hours=25)
        await chat.wait_for(await chat.command("again"), "3")


async def test_neither_haste_nor_forgetting_gets_round_the_limit(each_database, counting, running, chat):
    async with running(deepboner_user_daily_limit=2) as bot:
        threads = [await chat.command(name) for name in "abcde"]
        await bot.settled()
        await chat.mention("forget", next(thread for thread in threads if chat.texts(thread)))
        await bot.settled()
        await chat.command("f")
        await bot.settled()
    assert len(chat.titles) == 2 and len(chat.whispers) == 4


@pytest.mark.parametrize(
    ("settings", "where", "by", "said"),
    [
        ({}, "shared", "stranger", "only for members"),
        ({}, "@stranger", "stranger", "only for members"),
        ({"deepboner_channels": "C01, C02"}, "C03", "alice", "not switched on in this channel"),
        ({"deepboner_direct_messages": False}, "@alice", "alice", "not in DMs"),
    ],
)
async def test_those_not_served_are_told_and_spend_nothing(
    counting, running, chat, settings, where, by, said
):
    async with running(**settings) as bot:
        await chat.mention("a", where, by=by)
        await bot.settled()
    assert said in chat.whispers[0][1] and not chat.posts and not counting.steps


async def test_an_outsider_cannot_steer_a_members_session(counting, running, chat):
    async with running(deepboner_channels="C01") as bot:
        thread = await chat.mention("a", "C01")
        await bot.settled()
        await chat.mention("forget", thread, by="stranger")
        await chat.send("what about gabapentin?", thread, by="stranger")
        await bot.settled()
    assert chat.texts(thread) == ["a", "1", "2", "3"] and len(chat.whispers) == 1


@pytest.mark.parametrize(
    ("place", "opener"),
    [
        (Place(platform="discord", channel="1"), "deepboner_library_on_discord"),
        (Place(platform="slack", channel="C1", shared_outside=True), "deepboner_library_in_shared_channels"),
    ],
)
async def test_the_library_stays_in_the_lab_unless_opened(running, place, opener):
    async with running() as bot:
        assert not bot.services.may_show_library(place)
        assert bot.services.may_show_library(Place(platform="slack", channel="C1"))
    async with running(**{opener: True}) as bot:
        assert bot.services.may_show_library(place)
