"""Discord as a `Platform`."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

import aiohttp
import discord

from deepboner.adapters.discord import login
from deepboner.adapters.discord.client import Client
from deepboner.adapters.discord.connection import Connection
from deepboner.adapters.discord.delivery import Delivery
from deepboner.adapters.discord.errors import HAS_THREAD, DiscordRefused, discord_errors
from deepboner.adapters.discord.parts import Part, parts
from deepboner.adapters.discord.servers import find_member
from deepboner.adapters.splitting import clip
from deepboner.adapters.transfers import DOWNLOAD_TIMEOUT, check_size, network_errors, read_file
from deepboner.bot.chat_options import ChatOptions
from deepboner.bot.messages import Incoming, Person, Place, Reply, Upload
from deepboner.bot.platform import Check, Delayed, Desk, Refused
from deepboner.bot.store.inbox import digest


class DiscordPlatform:
    name = "discord"

    def __init__(self, options: ChatOptions, clock: Callable[[], datetime] = discord.utils.utcnow) -> None:
        self._options = options
        self._clock = clock
        self._connection: Connection | None = None

    async def start(self, desk: Desk) -> None:
        self._connection = Connection(self._options, desk)
        try:
            await self._connection.open()
        except BaseException:
            await self.stop()
            raise

    async def stop(self) -> None:
        if self._connection:
            await self._connection.close()

    async def open_thread(
        self, message: Incoming, title: str, opening: Reply, *, key: str, again: bool, direct: bool = False
    ) -> Place:
        place = message.place
        if direct and not place.direct:
            place = await self._direct_place(message.sender)
        elif obstacle := message.handle.get("obstacle"):
            raise Refused(obstacle)
        if place.direct or place.thread:
            await self.post(place, opening, key=key, again=again)
        elif message.kind == "message":
            place = await self._thread_under(int(message.id), place, title)
            await self.post(place, opening, key=key, again=again)
        else:
            delivery = Delivery(
                self._channel(place), self._client.bot_user, key, self._clock, int(message.id)
            )
            root, *_ = await delivery.send(opening, again=again)
            place = await self._thread_under(root, place, title)
        if again and place.thread != message.place.thread and place.thread:
            self._client.read_from_start(place)
        if message.kind == "command":
            await self._point_to(place, message)
        return place

    async def post(self, place: Place, reply: Reply, *, key: str, again: bool) -> None:
        await Delivery(self._channel(place), self._client.bot_user, key, self._clock).send(reply, again=again)

    async def whisper(self, message: Incoming, reply: Reply) -> None:
        words = reply.model_copy(update={"files": []})
        # An interaction's token lasts 15 minutes, and a message has none.
        if not all([await self._answer_interaction(message, part) for part in parts(words)]):
            place = message.place if message.place.direct else await self._direct_place(message.sender)
            await self.post(place, words, key=digest(message.id, words.model_dump_json()), again=False)

    async def download(self, upload: Upload, *, max_bytes: int) -> bytes:
        """The address is signed, so the request carries no token."""
        check_size(upload.size, max_bytes)
        with network_errors("Discord"):
            async with aiohttp.request("GET", upload.location, timeout=DOWNLOAD_TIMEOUT) as response:
                return await read_file(response, max_bytes)

    async def link(self, place: Place) -> str | None:
        return f"https://discord.com/channels/{place.space or '@me'}/{place.thread or place.channel}"

    async def is_admin(self, place: Place, person: Person) -> bool:
        if int(person.id) in self._client.servers.owners:
            return True
        member = None if person.outsider else await self._member(place, person)
        return member is not None and member.guild_permissions.manage_guild

    async def can_read(self, place: Place, person: Person) -> bool:
        try:
            if place.direct:
                return (await self._direct_place(person)).channel == place.channel
            member = await self._member(place, person)
            return member is not None and await self._is_open_to(member, int(place.thread or place.channel))
        except Refused:
            return False

    async def check(self) -> list[Check]:
        return await login.checks(self._options)

    @property
    def _client(self) -> Client:
        if self._connection is None:
            raise Delayed("Discord is not connected.")
        return self._connection.client

    def _channel(self, place: Place) -> discord.PartialMessageable:
        guild = int(place.space) if place.space else None
        return self._client.get_partial_messageable(int(place.thread or place.channel), guild_id=guild)

    async def _direct_place(self, person: Person) -> Place:
        with discord_errors():
            channel = await self._client.create_dm(discord.Object(int(person.id)))
        return Place(platform="discord", channel=str(channel.id), direct=True)

    async def _thread_under(self, root: int, place: Place, title: str) -> Place:
        """A message has at most one thread, which takes its id."""
        name = clip(" ".join(title.split()), 100) or "Research"
        try:
            with discord_errors():
                # The public call needs the server in the cache, which it is not just after a reconnection.
                await self._client.http.start_thread_with_message(
                    place.channel, root, name=name, auto_archive_duration=10080
                )
        except DiscordRefused as refusal:
            if refusal.code != HAS_THREAD:
                raise
        return place.model_copy(update={"thread": str(root)})

    async def _point_to(self, place: Place, command: Incoming) -> None:
        """End the command's "thinking", which only its sender sees."""
        moved = place.direct and not command.place.direct
        where = (
            "your direct messages with me" if moved else f"<#{place.thread}>" if place.thread else "this chat"
        )
        with suppress(Delayed):
            await self._answer_interaction(command, Part(f"I have answered in {where}."))

    async def _answer_interaction(self, message: Incoming, part: Part) -> bool:
        if not (token := message.handle.get("token")):
            return False
        await self._client.acknowledge(message.id)
        try:
            with discord_errors():
                await self._client.follow_up(token).send(ephemeral=True, **part.arguments())
        except Refused:
            return False
        return True

    async def _member(self, place: Place, person: Person) -> discord.Member | None:
        guild = self._client.get_guild(int(place.space)) if place.space else None
        return await find_member(guild, int(person.id)) if guild else None

    async def _is_open_to(self, member: discord.Member, channel_id: int) -> bool:
        with discord_errors():
            channel = member.guild.get_channel_or_thread(channel_id) or await member.guild.fetch_channel(
                channel_id
            )
            if isinstance(channel, discord.Thread) and channel.parent is None:
                return False
            permissions = channel.permissions_for(member)
            if (
                isinstance(channel, discord.Thread)
                and channel.is_private()
                and not permissions.manage_threads
            ):
                await channel.fetch_member(member.id)
        return permissions.view_channel and permissions.read_message_history
