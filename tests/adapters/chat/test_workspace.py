"""Three colleagues share one investigation, through the real chat libraries and DBOS."""

import pytest
import simcord
from discord.webhook.async_ import async_context

from deepboner.adapters.discord.connection import Connection
from deepboner.adapters.discord.platform import DiscordPlatform
from deepboner.adapters.platforms import chat_platforms
from deepboner.bot.local import open_local_bot
from deepboner.bot.serving import open_serving_bot
from deepboner.bot.settings import Settings
from tests.bot.conversation.talking import QUESTION, everything_stored, manuscript, run_jobs
from tests.bot.conversation.test_watching import KETAMINE
from tests.standins.clock import MovableClock
from tests.standins.memory import until
from tests.standins.sources.invented import paper

GUILD = 700000000000000001


class Lab:
    def __init__(self, chat, sources):
        self.chat, self.sources, self.clock = chat, sources, MovableClock()

    def serving(self):
        settings = Settings(**{name.lower(): value for name, value in self.chat.env.items()})
        return open_serving_bot(settings, chat_platforms(settings), clock=self.clock)

    async def say(self, by, text, expected, **how):
        sent = await self.chat.reply(self.thread, text, by=by, **how)
        return await self.chat.wait_for(self.thread, expected, after=sent)

    async def press(self, by, label, expected):
        sent = await self.chat.press(self.thread, label, by=by)
        return await self.chat.wait_for(self.thread, expected, after=sent)


@pytest.mark.slow
async def test_three_people_steer_one_investigation_across_a_restart(chat, sources):
    lab = Lab(chat, sources)
    async with lab.serving():
        await chat.connected()
        await begin_and_stop(lab)
        await ask_follow_ups(lab)
        await steer(lab)
    connections = chat.connections
    lab.clock.move(days=45)
    sources.corpus.retract("pmid:99000007")
    sources.corpus.add_paper(KETAMINE)
    async with lab.serving() as bot:
        await chat.connected(after=connections)
        await lab.press("carol", "Undo", "carol undid this: limited the evidence to 2016")
        await hear_news(lab, bot)
        await find_and_forget(lab, bot)


async def begin_and_stop(lab):
    chat = lab.chat
    lab.thread = await chat.thread_under(await chat.say("Ideas for the pain clinic?", by="carol"))
    lab.sources.fail("openfda", "hang")
    await lab.say("alice", QUESTION, "Round 1", mention=True)
    await lab.say("bob", "what about duloxetine?", "as soon as this run ends")
    await lab.press("carol", "Status", "Running:")
    stopped = await lab.press("bob", "Stop", "someone asked it to stop")
    await chat.wait_for(lab.thread, "Duloxetine significantly reduced", after=stopped)
    lab.sources.restore()
    await lab.say("carol", "dig deeper", ".pdf")


async def ask_follow_ups(lab):
    await lab.say("bob", "what dose did they use?", "60 mg daily")
    await lab.say("carol", "and its side effects?", "boxed warning")
    await lab.say("alice", "is any trial recruiting?", "NCT99000002")
    await lab.say("bob", "compare the first two", "against each other")
    await lab.say("carol", "why is it ranked third?", "It is number 3")
    await lab.say("alice", "what about in children?", "Gabapentin")
    await lab.say("bob", "what about aspirin?", "I found no evidence on aspirin")
    before = len(lab.chat.messages(lab.thread))
    for talk in ("stop by my zebra office", "forget it", "{@bob} export ris?", "I'll add that to the grant"):
        await lab.chat.reply(lab.thread, talk, by="alice")
    await lab.say("carol", "sources", "PubMed:")
    assert len(lab.chat.messages(lab.thread)) == before + 1


async def steer(lab):
    await lab.say("bob", "exclude the antidepressant", "amitriptyline or duloxetine", mention=True)
    await lab.press("bob", "duloxetine", "duloxetine: moderate → not listed")
    await lab.say("carol", "put duloxetine back", "duloxetine: not listed → moderate")
    await lab.say("carol", "PMID 99000005 actually showed no effect", "amitriptyline: moderate → against")
    await lab.say("alice", "add PMID 12345678", "found no record")
    await lab.say("alice", "add doi:10.5555/invented.12", "alice added")
    await lab.say("bob", "", "baclofen: not listed → moderate", files={"draft.pdf": manuscript()})
    await lab.say("bob", "add this", "It is not RIS", files={"notes.txt": b"milk, eggs"})
    for who in ("alice", "bob"):
        sent = await lab.chat.reply(lab.thread, "humans only", by=who)
    await lab.chat.wait_for(lab.thread, "already limited the evidence", after=sent)
    await lab.say("alice", "since 2016", "2016 and later")
    report = await lab.say("carol", "export md and ris", ".md")
    method = next(content for name, content in report.files.items() if name.endswith(".md")).decode().lower()
    assert "excluded duloxetine, asked by bob; undone by carol" in method
    await lab.say("bob", "watch monthly", "monthly")


async def hear_news(lab, bot):
    chat, since = lab.chat, lab.chat.messages(lab.thread)[-1]
    for _ in range(2):
        await run_jobs(bot)
    assert (
        "naltrexone: weak → untested" in (await chat.wait_for(lab.thread, "was retracted", after=since)).text
    )
    await chat.wait_for(lab.thread, "ketamine: not listed → moderate", after=since)
    await lab.press("alice", "Unwatch", "no longer")
    lab.sources.corpus.retract("pmid:99000004")
    lab.sources.corpus.add_paper(paper(71, 2026, KETAMINE["title"], KETAMINE["abstract"]))
    lab.clock.move(days=31)
    await run_jobs(bot)
    await lab.say("bob", "status", "Not watched")
    assert len([message for message in chat.messages(lab.thread) if message.at > since.at]) == 4


async def find_and_forget(lab, bot):
    chat = lab.chat
    sent = await chat.command("history fibromyalgia", by="carol")
    listed = await chat.wait_for_whisper("carol", "Past research", after=sent)
    assert len(listed.links) == 1
    if chat.name == "slack":
        assert (await chat.open_home("bob")).links == listed.links
    session = (await bot.services.sessions.find())[0]
    await lab.say("bob", "forget", "who asked, or an admin")
    await lab.say("alice", "forget", "Deleted")

    async def is_gone():
        stored = await everything_stored(bot.services.database)
        return not any(word in stored for word in (session.id, QUESTION.lower(), "wombat", "zebra"))

    await until(is_gone)
    sent = await chat.press(lab.thread, "Sources", by="bob")
    await chat.wait_for_whisper("bob", "no longer have that session", after=sent)
    first = await chat.thread_of(await chat.mention(QUESTION))
    await chat.wait_for(first, ".md")
    second = await chat.thread_of(await chat.mention("drugs to repurpose for fibromyalgia", by="bob"))
    assert (await chat.wait_for(second, "a similar question")).links


class Simulated(DiscordPlatform):
    """simcord connects the client, and stalls the bot's loops if they begin under it."""

    async def start(self, desk):
        self._connection = Connection(self._options, desk)
        self.client = self._connection._client

    async def stop(self):
        return

    async def _answer_interaction(self, *arguments):
        # The bot's tasks are older than the context in which simcord set its adapter.
        async_context.set(self.webhooks)
        return await super()._answer_interaction(*arguments)


async def test_steering_holds_in_a_simulation_of_discord_written_by_others(sources):
    settings, clock = Settings(discord_guild_ids=str(GUILD)), MovableClock()
    platform = Simulated(settings)
    local = open_local_bot(settings, platform, clock=clock, lasting=True, report_files=("md",))
    async with local as bot, simcord.run(platform.client) as env:
        platform.webhooks = async_context.get()
        await platform.client.tree.sync()
        guild = env.create_guild(id=GUILD)
        channel = guild.create_text_channel("general")
        alice, bob, carol = (guild.add_member(env.create_user(name)) for name in ("alice", "bob", "carol"))

        async def after(act):
            await act
            await bot.settled()
            await env.settle()
            return channel.threads[0].history()[-1]

        await after(alice.slash(channel, "deepboner", question=QUESTION))
        (thread,) = channel.threads
        assert "Duloxetine" in (await after(bob.send(thread, "what about duloxetine?"))).content
        assert (await after(carol.send(thread, "stop by my office"))).content == "stop by my office"
        change = await after(bob.send(thread, "exclude melatonin"))
        assert "carol undid" in (await after(carol.click(change, label="Undo"))).content
        assert (await after(alice.send(thread, "export ris"))).attachments[0].filename.endswith(".ris")
        sources.corpus.retract("pmid:99000007")
        clock.move(days=8)
        assert "was retracted" in (await after(run_jobs(bot))).content
        assert "Deleted" in (await after(alice.send(thread, "forget"))).content
