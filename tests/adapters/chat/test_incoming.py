"""What reaches the bot, on both platforms."""

import logging

import pytest

from deepboner.bot.messages import Button, Reply
from deepboner.bot.platform import Refused
from deepboner.research.prose import paragraph
from tests.adapters.chat.desk import saying

TYPED = "c.68G>A & p<0.05, &lt; <!channel> CYP2D6*4 HP:0001250 https://doi.org/10.1/a_b?x=1&y=2"


async def test_text_arrives_as_typed_by_command_mention_and_dm(chat, bot):
    for act in (chat.command, chat.mention, chat.dm):
        await act(TYPED)
    await chat.until(lambda: len({message.id for message in bot.desk.received}) == 3)
    heard = await bot.all_heard()
    assert {(m.kind, m.place.direct) for m in heard} == {
        ("command", False),
        ("message", False),
        ("message", True),
    }
    assert {(m.text, m.sender.name, m.sender.outsider, m.place.shared_outside) for m in heard} == {
        (TYPED, "alice", False, False)
    }


async def test_a_mention_has_one_id_however_often_it_is_delivered_or_edited(chat, bot):
    sent = await chat.mention("gout?")
    await chat.redeliver(sent)
    await chat.edit(sent, "lupus?")
    heard = await bot.all_heard()
    assert len(heard) > 1
    assert len({(message.id, message.text) for message in heard}) == 1


async def test_channel_talk_and_the_bots_own_posts_are_not_passed_on(chat, bot):
    place, _ = await bot.session()
    await chat.say("lunch?")
    await bot.post(place, saying("Round 1"))
    assert len({message.id for message in await bot.all_heard()}) == 1


async def test_a_thread_reply_names_its_place_and_whom_it_addresses(chat, bot):
    place, thread = await bot.session()
    await chat.reply(thread, "and duloxetine?", by="bob")
    await chat.reply(thread, "{@bob} see this")
    follow_up, talk = await bot.heard("and duloxetine?"), await bot.heard("@bob see this")
    assert follow_up.place == talk.place == place
    assert (follow_up.mentions_bot, follow_up.mentions_others, talk.mentions_others) == (False, False, True)


async def test_a_mention_in_a_human_thread_is_answered_there(chat, bot):
    thread = await chat.thread_under(await chat.say("Any ideas for gout?"))
    sent = await chat.reply(thread, "gout?", mention=True)
    await bot.open(await bot.heard("gout?"))
    assert await chat.thread_of(sent) == thread
    assert chat.text(thread) == "On it."


async def test_a_button_works_after_a_restart(chat, bot, connect):
    place, thread = await bot.session()
    button = Button(label="Export as RIS " + "🧬" * 50, command="export ris: all", session="s1")
    await bot.post(place, Reply(blocks=[paragraph("Done")], buttons=[button]))
    await bot.platform.stop()
    restarted = await connect()
    await chat.acked(await chat.press(thread, "Export", by="bob"))
    press = await restarted.heard("export ris: all")
    assert (press.kind, press.session, press.place, press.sender.name) == ("button", "s1", place, "bob")
    await restarted.platform.whisper(press, saying("Not yours."))
    assert chat.whispers("bob")[-1].text == "Not yours."
    assert "Not yours." not in chat.text(thread)


async def test_a_file_without_text_is_received_and_downloaded_within_a_limit(chat, bot):
    _, thread = await bot.session()
    await chat.reply(thread, "", files={"terms.txt": b"HP:0001250\n" * 100})
    (upload,) = (await bot.heard("")).uploads
    assert (upload.name, upload.size) == ("terms.txt", 1100)
    assert await bot.platform.download(upload, max_bytes=1100) == b"HP:0001250\n" * 100
    for claim in (upload, upload.model_copy(update={"size": 1})):
        with pytest.raises(Refused, match="larger than"):
            await bot.platform.download(claim, max_bytes=1000)
    with pytest.raises(Refused, match="no longer available"):
        await bot.platform.download(
            upload.model_copy(update={"location": upload.location + "0"}), max_bytes=1100
        )


async def test_someone_from_outside_is_marked(chat, bot):
    await chat.mention("here", by="stranger", channel="shared")
    await chat.dm("privately", by="stranger")
    here, privately = await bot.heard("here"), await bot.heard("privately")
    assert here.sender.outsider and here.place.shared_outside and privately.sender.outsider


async def test_who_may_read_and_who_is_an_admin(chat, bot):
    people = {}
    for name in ("alice", "carol", "admin", "stranger"):
        await chat.dm(name, by=name)
        people[name] = await bot.heard(name)
    public, _ = await bot.session()
    private, _ = await bot.session(channel="team")

    async def allowed(test, place):
        return {name for name, message in people.items() if await test(place, message.sender)}

    assert await allowed(bot.platform.can_read, public) == {"alice", "carol", "admin"}
    assert await allowed(bot.platform.can_read, private) == {"alice"}
    assert await allowed(bot.platform.can_read, people["carol"].place) == {"carol"}
    assert await allowed(bot.platform.is_admin, public) == {"admin"}
    assert public.thread.replace(".", "") in await bot.platform.link(public)


async def test_neither_text_nor_tokens_reach_the_log(chat, connect, caplog):
    caplog.set_level(logging.DEBUG)
    bot = await connect()
    await chat.command("Jane Roe has seizures")
    place = await bot.open(await bot.heard("Jane Roe has seizures"), "Jane Roe")
    chat.fail("rate_limit", "drop_after")
    await bot.post(place, saying("Jane Roe"))
    assert "Jane" not in caplog.text
    assert not [token for name, token in chat.env.items() if "TOKEN" in name and token in caplog.text]
