from types import SimpleNamespace

import pytest

from deepboner.bot.conversation.finding import is_new_question
from deepboner.bot.messages import Person, Place
from tests.bot.conversation.talking import QUESTION, Thread


@pytest.fixture
def no_evidence(sources):
    """Sessions end at once, for tests of how they are found."""
    sources.fail(None, 403)


async def test_history_shows_only_what_the_asker_may_see_and_only_to_them(no_evidence, bot, chat):
    chat.members["team"] = ["alice"]
    for question, where in (
        ("drugs for gout", "general"),
        ("drugs for lupus", "team"),
        ("drugs for acne", "@alice"),
    ):
        await Thread.ask(bot, chat, question, where)
    posts = len(chat.posts)
    await chat.mention("history", by="bob")
    await bot.settled()
    await chat.command("history LUPUS")
    await bot.settled()
    (_, bobs), (_, alices) = chat.whispers
    assert [word in bobs for word in ("gout", "lupus", "acne")] == [True, False, False]
    assert "lupus" in alices and "gout" not in alices and len(chat.posts) == posts
    home = await bot.desk.history("memory", "lab", Person(id="alice", name="Alice"))
    assert len([span.url for block in home.blocks for span in block.spans if span.url]) == 3


async def test_a_close_question_links_to_the_recent_one_in_its_channel(no_evidence, bot, chat, clock):
    async def links(question, where="general"):
        thread = await Thread.ask(bot, chat, question, where, by="bob")
        return [
            span.url
            for block in chat.posted(thread.place)[0].reply.blocks
            for span in block.spans
            if span.url
        ]

    first = await Thread.ask(bot, chat, "What might help gout?")
    assert await links("any drugs to repurpose for Gout") == [await chat.link(first.place)]
    assert await links("Does colchicine help gout?") == await links("What might help gout?", "team") == []
    clock.move(days=31)
    assert await links("What might help gout?") == []


@pytest.mark.parametrize(
    ("text", "new"),
    [
        ("What might help gout?", True),
        ("Does metformin help in Alzheimer's disease?", True),
        ("migraine", True),
        ("what drugs help insomnia?", True),
        ("Which drugs target TLR4?", True),
        ("what else is metformin used for?", True),
        ("does duloxetine help fibromyalgia?", False),
        ("does pregabalin cause dizziness?", False),
        ("is amitriptyline safe in epilepsy?", False),
        ("what about in depression?", False),
        ("any evidence on sleep?", False),
        ("naltrexone dose?", False),
        ("is any trial recruiting?", False),
    ],
)
def test_a_new_question_is_told_from_a_follow_up(text, new):
    assert is_new_question(text, SimpleNamespace(title=QUESTION)) is new


async def test_a_dm_with_threads_takes_a_follow_up_outside_the_thread(bot, chat):
    in_thread = Place(platform="memory", space="lab", channel="@alice", thread="1", direct=True)
    thread = await Thread.ask(bot, chat, where=in_thread)
    await chat.send("what about duloxetine?", "@alice")
    await bot.settled()
    assert "Duloxetine" in chat.texts(thread.place)[-1] and "its thread" in chat.whispers[0][1]


async def test_outside_a_thread_a_command_needs_one_and_a_question_may_begin_like_it(no_evidence, bot, chat):
    await chat.command("export ris")
    await Thread.ask(bot, chat, "watch and wait or rituximab in follicular lymphoma?")
    await Thread.ask(bot, chat, "history of gout treatments")
    assert "no research here" in chat.whispers[0][1] and len(chat.titles) == 2


async def test_an_unclear_question_does_not_make_the_bot_join_a_human_thread(bot, chat):
    thread = await Thread.ask(bot, chat, "What is the capital of France?")
    assert await thread.say("is naltrexone safe?", by="bob") == await thread.say("where do we eat?") == ""


async def test_where_only_mentions_are_heard_the_bot_says_so_once(no_evidence, bot, chat):
    thread = await Thread.ask(bot, chat, "drugs for gout", mention_needed=True)
    for text in ("status", "new: drugs for lupus", "status"):
        await thread.say(text, mentions_bot=True, mention_needed=True)
    assert "\n".join(chat.texts(thread.place)).count("Mention me") == 1 and len(chat.titles) == 2
