"""A desk that only takes notes, so that an adapter can be tested by itself."""

import itertools

import pytest

from deepboner.adapters.platforms import chat_platforms
from deepboner.bot.messages import Reply
from deepboner.bot.platform import Delayed
from deepboner.research.prose import bullet, heading, link, paragraph
from tests.standins.discord import DiscordStandIn
from tests.standins.slack import SlackStandIn

slack_only = pytest.mark.parametrize("chat", [SlackStandIn], ids=["slack"], indirect=True)
discord_only = pytest.mark.parametrize("chat", [DiscordStandIn], ids=["discord"], indirect=True)
_keys = (f"key{number:019}" for number in itertools.count())


def saying(text):
    return Reply(blocks=[paragraph(text)])


async def persistently(deliver):
    """Try as the outbox does."""
    key, again = next(_keys), False
    for _ in range(20):
        try:
            return await deliver(key=key, again=again)
        except Delayed as delay:
            again = not delay.nothing_sent
    raise AssertionError("never delivered")


class RecordingDesk:
    def __init__(self, threads=()):
        self.received = []
        self.threads = list(threads)
        self.failures = 0

    async def receive(self, message):
        if self.failures:
            self.failures -= 1
            raise OSError("The disk is full.")
        self.received.append(message)

    async def open_threads(self, platform):
        return self.threads

    async def history(self, platform, space, person):
        return Reply(
            blocks=[heading(f"Sessions of {person.name}"), bullet(link("Gout", "https://lab.example/1"))]
        )


class Connected:
    def __init__(self, chat, desk, platform, options):
        self.chat = chat
        self.desk = desk
        self.platform = platform or chat_platforms(chat.options(**options))[0]

    async def heard(self, text):
        """The first message received with this text."""
        return await self.chat.until(
            lambda: next((m for m in self.desk.received if m.text == text), None), text
        )

    async def all_heard(self):
        """Every message, once all that was sent so far has arrived."""
        await self.chat.dm(marker := next(_keys), by="carol")
        await self.heard(marker)
        if self.chat.name == "slack":
            await self.chat.settled()
        return [message for message in self.desk.received if message.text != marker]

    async def open(self, message, text="On it.", **how):
        return await persistently(
            lambda **key: self.platform.open_thread(message, text, saying(text), **key, **how)
        )

    async def post(self, place, reply):
        await persistently(lambda **key: self.platform.post(place, reply, **key))

    async def session(self, **where):
        sent = await self.chat.mention(question := next(_keys), **where)
        place = await self.open(await self.heard(question))
        return place, await self.chat.thread_of(sent)
