"""The Discord adapter against simcord, a simulation written by others."""

from contextlib import asynccontextmanager

import discord
import simcord

from deepboner.adapters.discord.connection import Connection
from deepboner.adapters.discord.platform import DiscordPlatform
from deepboner.bot.chat_options import ChatOptions
from deepboner.bot.messages import Button, File, Reply
from deepboner.research.prose import bullet, heading
from tests.adapters.chat.desk import RecordingDesk, saying

GUILD = 700000000000000001


@asynccontextmanager
async def simulated():
    options, desk = ChatOptions(discord_guild_ids=str(GUILD)), RecordingDesk()
    platform = DiscordPlatform(options)
    # simcord replaces the network, so it connects the client in place of `start`.
    platform._connection = Connection(options, desk)
    client = platform._connection._client
    async with simcord.run(client) as env:
        await client.tree.sync()
        yield env, platform, desk


async def test_a_whole_session():
    async with simulated() as (env, platform, desk):
        await hold_a_session(env, platform, desk)


async def hold_a_session(env, platform, desk):
    guild = env.create_guild(id=GUILD)
    channel, alice = guild.create_text_channel("general"), guild.add_member(env.create_user("alice"))

    command = await alice.slash(channel, "deepboner", question="gout?")
    assert [(m.kind, m.text, m.sender.outsider) for m in desk.received] == [("command", "gout?", False)]
    place = await platform.open_thread(desk.received[0], "Gout", saying("On it."), key="a", again=True)
    assert command.ephemeral
    assert place.thread in command.response.content

    findings = [heading("Gout"), *(bullet(f"Finding {n} " + "of note " * 20) for n in range(60))]
    buttons = [Button(label="Stop", command="stop", session="s")]
    await platform.post(place, Reply(blocks=findings, card=True, buttons=buttons), key="b", again=True)
    await platform.post(place, Reply(blocks=findings), key="c", again=False)
    report = File(name="report.md", media_type="text/markdown", content=b"# Gout")
    await platform.post(place, Reply(files=[report]), key="d", again=False)
    await env.settle()

    (thread,) = channel.threads
    posted = thread.history()
    assert sum(embed.description.count("Finding") for m in posted for embed in m.embeds) == 60
    assert sum(message.content.count("Finding") for message in posted) == 60
    assert posted[-1].attachments[0].filename == "report.md"

    await alice.click(next(message for message in posted if message.components), label="Stop")
    await alice.send(thread, "and colchicine?", attachments=[("paper.ris", b"TY")])
    await alice.send(channel, f"{env.bot.user.mention} lupus?")
    await alice.send_dm("asthma?")
    press, follow_up, mention, direct = desk.received[1:]
    assert (press.text, press.session, press.place) == ("stop", "s", place)
    assert (follow_up.place, follow_up.uploads[0].name) == (place, "paper.ris")
    assert (mention.text, direct.place.direct, direct.sender.outsider) == ("lupus?", True, False)
    assert await platform.can_read(place, press.sender)
    assert not await platform.is_admin(place, press.sender)
    assert isinstance(env.bot.get_channel(int(place.thread)), discord.Thread)
