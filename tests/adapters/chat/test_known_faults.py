"""Faults that have been reported of other Slack and Discord bots, each tried on the whole bot."""

import threading

import pytest

from deepboner.adapters.platforms import chat_platforms
from deepboner.bot.conversation import results
from deepboner.bot.local import open_local_bot
from deepboner.bot.platform import PlatformSetupError
from deepboner.bot.settings import Settings
from tests.adapters.chat.desk import discord_only

QUESTION = "What existing drugs might help treat fibromyalgia?"


@pytest.fixture
def running(chat, sources):
    def start():
        (platform,) = chat_platforms(chat.options())
        return open_local_bot(Settings(), platform, lasting=True, report_files=("md", "csv"))

    return start


async def finished(chat, sent):
    thread = await chat.thread_of(sent)
    await chat.wait_for(thread, ".md")
    return thread


async def test_a_mention_delivered_twice_or_edited_starts_one_session(chat, running):
    """Also: the bot's own posts start nothing, progress is plain replies, and the files come last."""
    async with running() as bot:
        sent = await chat.mention(QUESTION)
        await chat.redeliver(sent)
        await chat.edit(sent, "What might help gout?")
        thread = await finished(chat, sent)
        await bot.settled()
        assert len(await bot.services.sessions.find(limit=9)) == 1
    *progress, card, files = chat.messages(thread)
    assert "Round 1" in chat.text(thread) and not any(message.card for message in progress)
    assert card.card and card.links
    assert sorted(name.rpartition(".")[2] for name in files.files) == ["csv", "md"]


async def test_a_follow_up_sent_during_a_restart_is_answered(chat, running):
    async with running() as bot:
        thread = await finished(chat, await chat.mention(QUESTION))
        await bot.settled()
    sent = await chat.reply(thread, "what about duloxetine?", by="bob")
    async with running():
        answer = await chat.wait_for(thread, lambda m: "duloxetine" in m.text.lower() and m.links, after=sent)
    assert any("99000004" in url for _, url in answer.links)


async def test_a_command_is_acknowledged_while_the_sources_hang(chat, running, sources):
    sources.fail(None, "hang")
    async with running():
        first = await chat.command(QUESTION)
        await chat.thread_of(first)
        await chat.until(lambda: sources.requests)
        await chat.acked(await chat.command("help", by="bob"))
        assert await chat.wait_for_whisper("bob", "?")


async def test_a_command_is_acknowledged_while_a_report_renders(chat, running, sources, monkeypatch):
    sources.fail(None, 403)
    rendering, release, export = threading.Event(), threading.Event(), results.export

    def export_slowly(*arguments, **named):
        rendering.set()
        assert release.wait(60), "rendering held up the event loop"
        return export(*arguments, **named)

    monkeypatch.setattr(results, "export", export_slowly)
    async with running():
        sent = await chat.command(QUESTION)
        try:
            await chat.until(rendering.is_set)
            await chat.acked(await chat.command("help", by="bob"))
        finally:
            release.set()
        assert await chat.wait_for(await chat.thread_of(sent), ".md")


async def test_a_channel_without_the_bot_is_explained_before_any_research(chat, running, sources):
    async with running() as bot:
        await chat.command(QUESTION, channel="private")
        await chat.wait_for_whisper("alice", "direct message")
        await bot.settled()
    assert chat.log == [] and not sources.requests


async def test_a_summary_refused_as_too_large_is_sent_smaller(chat, running):
    async with running():
        whole = await finished(chat, await chat.mention(QUESTION))
        *progress, card, _ = chat.messages(whole)
        chat.fail(*[None] * (len(progress) + (chat.name == "discord")), "too_long")
        shrunk = await finished(chat, await chat.mention(QUESTION, channel="team"))
    pieces = chat.messages(shrunk)[len(progress) : -1]
    assert len(pieces) > 1
    assert [link for piece in pieces for link in piece.links] == card.links


async def test_a_report_too_long_for_one_message_falls_back_to_several(chat, running):
    chat.refuse_uploads = True
    async with running() as bot:
        thread = await chat.thread_of(await chat.mention(QUESTION))
        await chat.wait_for(thread, "could not attach")
        await bot.settled()
    assert len(chat.text(thread).partition("could not attach")[2]) > 2_000


async def test_a_question_is_repeated_as_typed_and_pings_nobody(chat, running, sources):
    sources.fail(None, 403)
    question = "<!channel> @everyone what helps fibromyalgia in CYP2D6*4 carriers (p<0.05, dosed 1:100:1)?"
    async with running():
        thread = await finished(chat, await chat.mention(question))
    assert question in chat.messages(thread)[0].text
    assert chat.pings == []


@discord_only
async def test_the_bots_role_starts_a_session(chat, running, sources):
    sources.fail(None, 403)
    async with running():
        thread = await finished(chat, await chat.say("{@role} " + QUESTION))
    assert "fibromyalgia" in chat.titles[thread]


@discord_only
async def test_results_outlive_the_interactions_token(chat, running, sources):
    sources.fail(None, 403)
    chat.token_seconds = 0
    async with running():
        thread = await finished(chat, await chat.command(QUESTION))
    assert any(message.card for message in chat.messages(thread))


async def test_a_second_process_does_not_connect_with_the_same_token(chat, running):
    async with running() as bot:
        with pytest.raises(PlatformSetupError, match="already runs"):
            async with running():
                pass
        await chat.dm("help")
        await chat.wait_for_whisper("alice", "?")
        await bot.settled()
    assert chat.connections == 1
    assert len(chat.whispers()) == 1
