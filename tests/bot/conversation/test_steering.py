import asyncio

from tests.bot.conversation.talking import QUESTION, RIS, Thread, everything_stored, manuscript
from tests.standins.memory import until
from tests.standins.model import ModelServer


async def test_changes_say_what_moved_and_stand_in_the_method_with_who_asked(thread, chat):
    assert "melatonin: weak → not listed" in await thread.say("exclude the second one", by="bob")
    misread = "you read the amitriptyline trial as benefit but it was negative"
    assert "amitriptyline: moderate → against" in await thread.say(misread, by="carol", mentions_bot=True)
    assert "naltrexone: weak → untested" in await thread.say("only RCTs since 2016")
    assert "naltrexone: untested → weak" in await thread.say("remove the RCT filter", by="bob")
    assert "Version 5" in await thread.press("Updated report")
    report = chat.files(thread.place)["fibromyalgia-v5.md"].decode()
    assert "Excluded melatonin, asked by Bob." in report
    assert "randomised trials, asked by Alice; undone by Bob." in report
    assert "amitriptyline: not listed → moderate" in await thread.say("undo everything")


async def test_what_is_unclear_changes_nothing_and_offers_choices(thread):
    replies = {
        "exclude the antidepressant": "amitriptyline or duloxetine",
        "exclude aspirin": "no evidence on aspirin",
        "exclude PMID 12345678": "not among this session's records",
        "exclude flurb": "could not tell which",
        "add PMID 12345678": "found no record with PMID 12345678",
        "add NCT123": "eight digits",
        "add PMID 99000001": "already among",
        "add PMID twelve": "add PMID 12345678",
        "correct PMID 99000005": "What does Sample 2015 show",
        "since 2099": "I need a year",
        "limit it to open access": "The limits that I know",
        "only studies with more than 100 patients": "The limits that I know",
        "dig deeper into flurb": "could not tell which",
        "export docx": "I can export pdf",
        "undo": "no change to undo",
        "exclude the pregabalin trial": "2 records fit",
    }
    for text, expected in replies.items():
        assert expected in await thread.say(text, mentions_bot=True)
    assert (await thread.state()).version == 1
    assert "excluded Instance 2021" in await thread.press("Instance 2021")
    assert "undid this: excluded Instance 2021" in await thread.say("add PMID 99000002")


async def test_a_message_can_spare_a_drug_and_hold_several_requests(thread, chat):
    reply = await thread.say("exclude the antidepressants except duloxetine", mentions_bot=True)
    assert "Alice excluded amitriptyline." in reply
    reply = await thread.say("exclude melatonin and only RCTs, then export csv", by="bob")
    assert "Bob excluded melatonin" in reply and "Bob limited the evidence to randomised trials" in reply
    assert b"melatonin" not in chat.files(thread.place)["fibromyalgia-v4.csv"].lower()
    assert "undid this: excluded melatonin" in await thread.say("don't exclude melatonin", mentions_bot=True)


async def test_two_people_steering_at_once_each_get_an_answer(thread, chat):
    await asyncio.gather(*(chat.send("exclude melatonin", thread.place, by=who) for who in ("alice", "bob")))
    await thread.bot.settled()
    assert "already excluded melatonin" in chat.texts(thread.place)[-1]
    await thread.say("correct PMID 99000005 to harm", by="carol")
    replaced = await thread.say("correct PMID 99000005 to unclear", by="bob")
    assert "replaces an earlier change: Carol corrected" in replaced
    await thread.say("humans only", by="carol")
    assert "Carol made a change just after yours" in await thread.say("undo", by="bob")
    assert "Bob undid this: corrected" in await thread.press("Mine", by="bob")


async def test_an_outage_is_not_an_unknown_identifier(thread, sources):
    sources.fail("pubmed", 403)
    assert "could not look up PMID 99000012: PubMed failed" in await thread.say("add PMID 99000012")
    assert "PubMed failed" in await thread.say("what about ketamine?")
    sources.restore()
    assert "searching" in await thread.say("what about ketamine?")
    assert "added Example 2019" in await thread.say("add https://doi.org/10.5555/invented.12")
    assert "added Sample" in await thread.say("add 99000013.")


async def test_attached_files_count_in_their_session_alone_until_undone(thread, chat, bot):
    reply = await thread.say("", by="bob", files={"refs.ris": RIS, "draft.pdf": manuscript()})
    assert "ketamine: not listed → moderate" in reply and "baclofen: not listed → moderate" in reply
    assert [r.private for r in (await thread.state()).records.values() if "Wombat" in r.title] == [True]
    assert "already among" in await thread.say("", files={"again.ris": RIS})
    other = await Thread.ask(bot, chat)
    assert "baclofen" not in chat.cards(other.place)[0].lower()
    await thread.press("Undo")
    assert "wombat" not in await everything_stored(bot.services.database)


async def test_a_wrong_or_oversized_file_is_named_and_the_rest_are_kept(thread):
    files = {"cat.png": b"\x89PNG\r\n", "big.pdf": bytes(26_000_000), "torn.pdf": b"%PDF-1.4", "ok.ris": RIS}
    reply = await thread.say("add these", files=files)
    assert "cat.png. It is not RIS" in reply and "big.pdf. It is larger than 25 MB" in reply
    assert "torn.pdf. It is a damaged PDF" in reply and "added ok.ris" in reply


async def test_a_file_can_come_with_the_question(bot, chat):
    thread = await Thread.ask(bot, chat, files={"refs.ris": RIS})
    assert "Ketamine · moderate" in chat.cards(thread.place)[0]


async def test_commands_during_a_run_are_kept_for_its_end(bot, chat, sources):
    sources.fail("openfda", "hang")
    thread = Thread(bot, chat, await chat.mention(QUESTION))
    await until(lambda: sources.asked("openfda"))
    for text in ("exclude melatonin", "export csv", "dig deeper into naltrexone", "dig deeper", "status"):
        await chat.send(text, thread.place, by="bob")
    await chat.wait_for(thread.place, "Running:")
    assert "already searching" in chat.texts(thread.place)[-2]
    after = await thread.press("Stop", by="carol")
    assert "Bob excluded melatonin" in after and "so I have not" in after
    assert b"melatonin" not in chat.files(thread.place)["fibromyalgia-v2.csv"].lower()


async def test_searches_in_a_thread_count_against_the_daily_limit(running, chat, sources):
    async with running(deepboner_user_daily_limit=1) as bot:
        thread = await Thread.ask(bot, chat)
        assert "daily limit" in await thread.press("Dig deeper")
        for drug in ("aspirin", "ketamine", "lithium", "warfarin"):
            assert "I am searching" in await thread.say(f"what about {drug}?")
        asked = len(sources.requests)
        assert "daily limit" in await thread.say("what about digoxin?") and len(sources.requests) == asked
        assert "Duloxetine · moderate" in await thread.say("what about duloxetine?")
        assert "Round 3" in await thread.say("dig deeper into naltrexone", by="bob")


async def test_past_the_daily_limit_a_follow_up_is_answered_without_the_model(running, chat):
    with ModelServer(latency=0) as server:
        options = server.options("openai-chat").model_dump(exclude_defaults=True)
        async with running(deepboner_user_daily_limit=1, **options) as bot:
            thread = await Thread.ask(bot, chat)
            for _ in range(4):
                assert "without the model" not in await thread.say("what about duloxetine?")
            calls = len(server.calls)
            reply = await thread.say("what about duloxetine?")
    assert "Duloxetine · moderate" in reply and "without the model" in reply and len(server.calls) == calls


async def test_a_slash_command_steers_in_the_open(thread, chat):
    assert "Bob excluded melatonin" in await thread.say("exclude melatonin", by="bob", kind="command")
    assert [who for who, _ in chat.whispers] == ["bob"]


async def test_colleagues_talk_is_neither_answered_nor_stored(thread, bot):
    for talk in ("stop by my zebra office", "forget it, zebra", "I'll add that to the zebra grant"):
        assert await thread.say(talk) == ""
    assert await thread.say("what about duloxetine, zebra?", mentions_others=True) == ""
    assert "zebra" not in await everything_stored(bot.services.database)


async def test_forget_leaves_nothing_of_a_session_or_of_what_a_model_read_in_it(running, chat):
    with ModelServer(latency=0) as server:
        options = server.options("openai-chat").model_dump(exclude_defaults=True)
        async with running(**options) as bot:
            thread = await Thread.ask(bot, chat)
            await thread.say("", files={"draft.pdf": manuscript()})
            await thread.say("dig deeper into baclofen")
            assert "Baclofen significantly reduced" in await thread.say("what about baclofen?")
            await thread.say("watch")
            session = await bot.services.sessions.at(thread.place)
            assert "Only Alice" in await thread.say("forget", by="bob")
            assert "for good" in await thread.say("forget it", mentions_bot=True)
            assert "wombat" in await everything_stored(bot.services.database)
            assert "Deleted" in await thread.press("Delete", by="admin")
            stored = await everything_stored(bot.services.database)
    assert any("Wombat" in str(call.prompt) or "240 adults" in str(call.prompt) for call in server.calls)
    secrets = (session.id, QUESTION.lower(), "wombat", "draft.pdf", "baclofen significantly")
    assert [secret for secret in secrets if secret in stored] == []
