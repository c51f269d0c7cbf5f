"""What people see of a reply, on both platforms, when things go wrong too."""

import pytest

from deepboner.bot.messages import Button, File, Reply
from deepboner.bot.platform import Delayed, Refused
from deepboner.research.prose import bold, bullet, heading, link, note, paragraph, quote
from tests.adapters.chat.desk import persistently, saying
from tests.standins.chat import PASSING_FAULTS, Thread

REPORT = Reply(files=[File(name="report.md", media_type="text/markdown", content=b"# Gout")])
FINDINGS = [f"Finding {n} 🧬 " + "of note " * 12 for n in range(150)]


def long_reply(card):
    blocks = [
        bullet(text, link(f"PMID {n}", f"https://pubmed.example/{n}")) for n, text in enumerate(FINDINGS)
    ]
    return Reply(
        blocks=[heading("Gout"), *blocks],
        card=card,
        buttons=[Button(label="Stop", command="stop", session="s")],
    )


def assert_whole_and_once(chat, thread):
    lines = chat.text(thread).split("\n")
    assert lines == ["On it.", "Gout", *(f"• {text}PMID {n}" for n, text in enumerate(FINDINGS))]
    assert len([link for message in chat.messages(thread) for link in message.links]) == len(FINDINGS)


async def test_text_stays_text_and_pings_nobody(chat, bot):
    place, thread = await bot.session()
    text = "<!channel> @everyone @here <@123> p<0.05 CYP2D6*4 *2/*3* _a_ <https://x.example|NEJM> [NEJM](https://x.example)"
    doi = "https://doi.org/10.1002/(SICI)1<2::AID>3|4"
    blocks = [
        heading(text),
        paragraph(bold(text)),
        quote(text),
        note(text),
        note("<!here> & ", link("a>b", doi)),
    ]
    for card in (False, True):
        await bot.post(place, Reply(blocks=blocks, card=card))
        shown = chat.messages(thread)[-1]
        assert shown.text.split("\n") == [text] * 4 + ["<!here> & a>b"]
        assert shown.links == [("a>b", "https://doi.org/10.1002/%28SICI%291%3C2::AID%3E3%7C4")]


@pytest.mark.parametrize("card", [False, True])
async def test_a_long_reply_is_split_between_lines_with_its_buttons_last(chat, bot, card):
    place, thread = await bot.session()
    await bot.post(place, long_reply(card))
    assert_whole_and_once(chat, thread)
    _, first, *middle, last = chat.messages(thread)
    assert first.card == card
    assert [list(m.buttons) for m in (first, *middle, last)] == [[]] * (1 + len(middle)) + [["Stop"]]


@pytest.mark.parametrize("fault", [*PASSING_FAULTS, "too_long"])
async def test_a_fault_in_the_middle_of_a_reply_loses_and_doubles_nothing(chat, bot, fault):
    place, thread = await bot.session()
    chat.fail(None, fault, None, "drop_after", "rate_limit")
    await bot.post(place, long_reply(card=True))
    assert_whole_and_once(chat, thread)


async def test_a_command_opens_one_thread_when_answers_get_lost(chat, bot):
    sent = await chat.command("gout?")
    chat.fail("drop_after", None, "drop_after")
    place = await bot.open(await bot.heard("gout?"), "🧬" * 80)
    assert [message.id for message in chat.messages(Thread("general"))] == [place.thread]
    assert (await chat.thread_of(sent)).id == place.thread


async def test_an_upload_of_unknown_outcome_is_not_repeated(chat, bot):
    place, thread = await bot.session()
    chat.fail("drop_after")
    await bot.post(place, REPORT)
    assert [message.files for message in chat.messages(thread)] == [{}, {"report.md": b"# Gout"}]


async def test_the_same_words_under_another_key_are_posted_again(chat, bot):
    place, thread = await bot.session()
    await bot.post(place, saying("Still reading."))
    chat.fail("drop_before")
    await bot.post(place, saying("Still reading."))
    assert chat.text(thread).count("Still reading.") == 2


async def test_a_command_moves_to_the_dm_and_leaves_nothing_in_the_channel(chat, bot):
    sent = await chat.command("genes Jane Roe, seizures")
    place = await bot.open(await bot.heard("genes Jane Roe, seizures"), direct=True)
    await bot.post(place, saying("MECP2"))
    thread = await chat.thread_of(sent)
    assert place.direct and chat.text(thread) == "On it.\nMECP2"
    assert {message.where.channel for message in chat.log} == {"@alice"}
    await chat.wait_for_whisper("alice", "your direct messages")


async def test_a_command_where_the_bot_cannot_post_is_explained_to_its_sender(chat, bot):
    await chat.command("gout?", channel="private")
    command = await bot.heard("gout?")
    with pytest.raises(Refused, match="direct message") as refusal:
        await bot.open(command)
    await bot.platform.whisper(command, saying(str(refusal.value)))
    assert [whisper.text for whisper in chat.whispers()] == [str(refusal.value)]
    assert chat.log == []


async def test_lasting_faults_are_refusals_that_say_why(chat, bot):
    place, thread = await bot.session()
    chat.refuse_uploads = True
    with pytest.raises(Refused, match="file"):
        await bot.post(place, REPORT)
    for fault, reason in (
        (chat.lock, "locked"),
        (chat.delete, "deleted"),
        (lambda _: chat.revoke_token(), "token"),
    ):
        fault(thread)
        with pytest.raises(Refused, match=reason):
            await bot.post(place, saying("Round 1"))


async def test_a_dropped_connection_is_a_delay_of_unknown_outcome(chat, bot):
    place, thread = await bot.session()
    chat.fail("drop_after")
    with pytest.raises(Delayed) as delay:
        await bot.platform.post(place, saying("Round 1"), key="k", again=False)
    assert not delay.value.nothing_sent
    assert chat.text(thread).count("Round 1") == 1


async def test_messages_flow_again_after_a_dropped_socket(chat, bot):
    _, thread = await bot.session()
    await chat.drop_socket()
    await chat.reply(thread, "still there?")
    assert (await bot.heard("still there?")).place.thread == thread.id


async def test_a_whisper_that_stays_in_a_dm_is_not_doubled(chat, bot):
    await chat.dm("help")
    message = await bot.heard("help")
    chat.fail("drop_after")
    await persistently(lambda **_: bot.platform.whisper(message, saying("For example")))
    assert [whisper.text for whisper in chat.whispers()] == ["For example"]
