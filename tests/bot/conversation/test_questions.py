import pytest

from deepboner.research.state import State
from tests.standins.memory import until

QUESTION = "What existing drugs might help treat fibromyalgia?"


async def test_a_question_gets_rounds_then_a_card_then_its_files(running, chat):
    async with running(files=("md", "pdf", "png")) as bot:
        thread = await chat.mention(QUESTION)
        await bot.settled()
    opening, *rounds, card, files = chat.posted(thread)
    assert QUESTION in opening.text
    assert "Round 1" in rounds[0].text
    assert card.reply.card and "amitriptyline" in card.text.lower()
    assert [file.name.rpartition(".")[2] for file in files.reply.files] == ["md", "pdf", "png"]


async def test_a_follow_up_is_answered_with_citations_after_a_restart(running, chat):
    async with running() as bot:
        thread = await chat.mention(QUESTION)
        await bot.settled()
    async with running() as bot:
        await chat.send("what about duloxetine?", thread, by="bob")
        await bot.settled()
    answer = chat.posted(thread)[-1]
    assert "duloxetine" in answer.text.lower()
    assert any("99000004" in (span.url or "") for block in answer.reply.blocks for span in block.spans)


async def test_a_follow_up_during_a_run_is_answered_after_it(bot, chat, sources):
    sources.latency = 0.05
    thread = await chat.mention(QUESTION)
    await chat.send("what about duloxetine?", thread)
    await bot.settled()
    *_, files, answer = chat.posted(thread)
    assert files.reply.files and "duloxetine" in answer.text.lower()


async def test_stop_ends_a_step_that_would_never_end(bot, chat, sources):
    sources.fail(None, "hang")
    thread = await chat.mention(QUESTION)
    await until(lambda: sources.requests)
    await chat.send("stop", thread, by="bob")
    await bot.settled()
    state = await bot.services.sessions.load(await bot.services.sessions.at(thread), State)
    assert state.stop_reason == "stopped" and not state.searches
    assert len(chat.cards(thread)) == 1


async def test_a_dm_without_threads_takes_follow_ups_and_new_questions(bot, chat, sources):
    sources.fail(None, 403)
    for text in (QUESTION, "what about duloxetine?", "What might help gout?"):
        dm = await chat.send(text, "@alice")
        await bot.settled()
    assert chat.titles == [QUESTION, "What might help gout?"]
    assert len(chat.cards(dm)) == 2


async def test_an_unclear_question_is_explained_and_can_be_put_again(bot, chat, sources):
    thread = await chat.mention("What is the capital of France?")
    await bot.settled()
    assert len(chat.texts(thread)) == 2 and not chat.cards(thread) and not sources.requests
    await chat.send(QUESTION, thread)
    await bot.settled()
    assert chat.cards(thread)


@pytest.mark.parametrize(
    ("text", "said"), [("", "For example"), ("Help!", "For example"), ("x" * 2001, "up to 2,000")]
)
async def test_help_and_overlong_questions_start_nothing(bot, chat, text, said):
    await chat.command(text)
    await bot.settled()
    assert said in chat.whispers[0][1] and not chat.posts


async def test_where_it_cannot_post_it_says_so_and_spends_nothing(running, chat, sources):
    async with running(deepboner_user_daily_limit=1) as bot:
        await chat.command(QUESTION, "closed")
        await bot.settled()
        assert chat.whispers == [("alice", "I cannot post in this channel. Invite me to it.")]
        assert not sources.requests
        await chat.wait_for(await chat.command(QUESTION), "Researching")


@pytest.mark.parametrize(
    ("text", "question", "deep"),
    [
        ("Deep: drugs for gout", "drugs for gout", True),
        ("deep drugs for gout", "drugs for gout", True),
        ("deep vein thrombosis", "deep vein thrombosis", False),
    ],
)
async def test_deep_is_a_keyword_unless_it_names_a_condition(bot, chat, text, question, deep):
    thread = await chat.command(text)
    session = await until(lambda: bot.services.sessions.at(thread))
    state = await bot.services.sessions.load(session, State)
    assert (state.question, state.deep) == (question, deep)
