"""Posting a reply to Discord exactly once, however many messages it takes.

Discord answers a repeated nonce with the earlier message, but only for a few minutes, and its history shows
no nonces. An older try is therefore recognised by what it says.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import takewhile

import discord

from deepboner.adapters.discord.errors import (
    INVALID_BODY,
    MISSING_PERMISSIONS,
    DiscordRefused,
    discord_errors,
)
from deepboner.adapters.discord.parts import Part, fingerprint, parts
from deepboner.bot.messages import Reply

_NONCE_TRUSTED = timedelta(seconds=60)


@dataclass
class Delivery:
    channel: discord.PartialMessageable
    bot_user: int
    key: str
    clock: Callable[[], datetime]
    after: int | None = None
    """In a channel where replies to others come between, the message or command that this one answers."""
    _earlier: list[discord.Message] = field(default_factory=list)

    async def send(self, reply: Reply, *, again: bool) -> list[int]:
        """The ids of the reply's messages."""
        planned = parts(reply)
        if again:
            self._earlier = await self._earlier_tries(planned)
        sent = []
        for number, part in enumerate(planned):
            sent += await self._send_or_shrink(part, f"{self.key}{number:02x}")
        return sent

    async def _send_or_shrink(self, part: Part, nonce: str) -> list[int]:
        """The smaller form begins under the same nonce, so a later try learns which form was sent."""
        smaller = part.smaller()
        try:
            first = self._take_earlier(part, *smaller[:1]) or await self._send(part, nonce)
        except DiscordRefused as refusal:
            may_help = refusal.code == INVALID_BODY or (refusal.code == MISSING_PERMISSIONS and part.card)
            if not (may_help and part.text):
                raise
            first = await self._send(smaller[0], nonce)
        sent = [first.id]
        if len(smaller) > 1 and fingerprint(first) == smaller[0].fingerprint:
            for number, small in enumerate(smaller[1:]):
                sent.append((self._take_earlier(small) or await self._send(small, f"{nonce}{number:x}")).id)
        return sent

    async def _send(self, part: Part, nonce: str) -> discord.Message:
        with discord_errors():
            message: discord.Message = await self.channel.send(nonce=nonce, **part.arguments())
        return message

    def _take_earlier(self, *forms: Part) -> discord.Message | None:
        wanted = {form.fingerprint for form in forms}
        found = next((message for message in self._earlier if fingerprint(message) in wanted), None)
        if found:
            self._earlier.remove(found)
        return found

    async def _earlier_tries(self, planned: list[Part]) -> list[discord.Message]:
        expected = {form.fingerprint for part in planned for form in (part, *part.smaller())}
        after = discord.Object(self.after) if self.after else None
        with discord_errors():
            recent = [message async for message in self.channel.history(limit=200, after=after)]
        own = [message for message in recent if message.author.id == self.bot_user]
        if not self.after:
            # Replies go out in order, so an earlier try can only be the bot's latest messages.
            own = list(takewhile(lambda message: fingerprint(message) in expected, own))[::-1]
        return [message for message in own if self.clock() - message.created_at > _NONCE_TRUSTED]
