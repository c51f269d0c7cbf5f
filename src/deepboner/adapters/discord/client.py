"""The discord.py client, which hands Discord's traffic to the desk."""

import asyncio
import logging
from contextlib import suppress
from weakref import WeakValueDictionary

import discord
from discord import app_commands

from deepboner.adapters.discord import incoming
from deepboner.adapters.discord.errors import discord_errors
from deepboner.adapters.discord.parts import BUTTON_PREFIX
from deepboner.adapters.discord.servers import Servers, owners
from deepboner.bot.messages import Place
from deepboner.bot.platform import Delayed, Desk, Refused

logger = logging.getLogger(__name__)

_LOOKUP_SECONDS = 0.05
_CATCH_UP_MESSAGES = 500
_NOT_STORED = "I could not take that just now. Please try again in a minute."


class Client(discord.Client):
    servers: Servers

    def __init__(self, desk: Desk, guild_ids: frozenset[int], *, has_content: bool) -> None:
        discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=has_content),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            # A longer wait is left to the outbox.
            max_ratelimit_timeout=30,
            # Servers that come later are taken as they arrive.
            guild_ready_timeout=0.25,
        )
        self._desk = desk
        self._guild_ids = guild_ids
        self._has_content = has_content
        self._noting_missed = asyncio.Lock()
        self._in_order: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()
        self._missed: dict[int, tuple[int | None, int]] = {}
        """For each channel that may hold messages not yet stored: its server, and the id that they follow."""
        self._unanswered: dict[str, tuple[discord.Interaction, asyncio.Lock]] = {}
        self.tree = app_commands.CommandTree(self)
        self.tree.add_command(self._command())

    @property
    def bot_user(self) -> int:
        assert self.user is not None
        return self.user.id

    async def setup_hook(self) -> None:
        assert self.application is not None
        self.servers = Servers(self._guild_ids, owners(self.application))

    async def on_connect(self) -> None:
        """A new session, which unlike a resumed one replays nothing."""
        async with self._noting_missed:
            for place, last in await self._desk.open_threads("discord"):
                if after := last or place.thread:
                    guild = int(place.space) if place.space else None
                    self._missed.setdefault(int(place.thread or place.channel), (guild, int(after)))

    def read_from_start(self, place: Place) -> None:
        """For a thread made just before a crash: it had no session yet, so it was not among the open ones."""
        thread = int(place.thread or place.channel)
        self._missed.setdefault(thread, (int(place.space), thread))
        self.dispatch("catch_up")

    async def on_ready(self) -> None:
        await self.on_catch_up()

    async def on_guild_join(self, guild: discord.Guild) -> None:
        with suppress(Refused, Delayed):
            await self.servers.review(guild)

    async def on_message(self, message: discord.Message) -> None:
        if not incoming.is_spoken(message):
            return
        async with await self._turn_in(message.channel.id):
            try:
                await self._catch_up_with(message.channel.id)
                await self._receive(message)
            except Exception:
                # Discord sends nothing twice on request, so the next catching up reads it from the history.
                guild = message.guild.id if message.guild else None
                self._missed.setdefault(message.channel.id, (guild, message.id - 1))
                raise

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        identifier = str(interaction.data.get("custom_id", "")) if interaction.data else ""
        if identifier.startswith(BUTTON_PREFIX):
            session, _, command = identifier.removeprefix(BUTTON_PREFIX).partition(":")
            await self._interact(interaction, command, [], session)

    async def on_catch_up(self) -> None:
        async with self._noting_missed:
            channels = list(self._missed)
        for channel in channels:
            async with await self._turn_in(channel):
                try:
                    await self._catch_up_with(channel)
                except Delayed as delay:
                    logger.warning("Missed Discord messages will be read later: %s", delay)

    async def acknowledge(self, interaction_id: str) -> None:
        """Do so unless it is done, as an answer may be ready first. Only the sender sees it."""
        if interaction_id not in self._unanswered:
            return
        interaction, once = self._unanswered[interaction_id]
        async with once:
            if self._unanswered.get(interaction_id) is None:
                return
            try:
                with discord_errors():
                    is_command = interaction.type is discord.InteractionType.application_command
                    await interaction.response.defer(ephemeral=True, thinking=is_command)
            except (Refused, Delayed) as error:
                logger.warning("A Discord interaction was not acknowledged: %s", error)
            finally:
                del self._unanswered[interaction_id]

    def follow_up(self, token: str) -> discord.Webhook:
        """What `Interaction.followup` gives, from the stored token alone."""
        assert self.application_id is not None
        return discord.Webhook.from_state(
            {"id": self.application_id, "type": 3, "token": token}, self._connection
        )

    def _command(self) -> app_commands.Command[app_commands.Group, ..., None]:
        @app_commands.command(name="deepboner", description="Ask a research question")
        @app_commands.describe(
            question="A question, or: genes and a description, history, help",
            file="A PDF, RIS, VCF, term list or phenopacket",
            second_file="For example the PED file that goes with a VCF",
        )
        @app_commands.allowed_installs(guilds=True, users=False)
        @app_commands.allowed_contexts(guilds=True, dms=True, private_channels=False)
        async def command(
            interaction: discord.Interaction,
            question: str,
            file: discord.Attachment | None = None,
            second_file: discord.Attachment | None = None,
        ) -> None:
            await self._interact(
                interaction, question, [given for given in (file, second_file) if given], None
            )

        return command

    async def _interact(
        self,
        interaction: discord.Interaction,
        text: str,
        files: list[discord.Attachment],
        session: str | None,
    ) -> None:
        identifier = str(interaction.id)
        self._unanswered.setdefault(identifier, (interaction, asyncio.Lock()))
        lookup = asyncio.create_task(self._is_outsider(interaction.user.id, interaction.guild))
        try:
            await asyncio.wait([lookup], timeout=_LOOKUP_SECONDS)
            if not lookup.done():
                await self.acknowledge(identifier)
            await self._desk.receive(
                incoming.from_interaction(
                    interaction, text, files, session, outsider=await lookup, has_content=self._has_content
                )
            )
        except Exception:
            await self.acknowledge(identifier)
            with suppress(Refused, Delayed), discord_errors():
                await interaction.followup.send(_NOT_STORED, ephemeral=True)
            raise
        await self.acknowledge(identifier)

    async def _turn_in(self, channel: int) -> asyncio.Lock:
        """A channel's messages are stored in order, and none before it is known which were missed."""
        async with self._noting_missed:
            return self._in_order.setdefault(channel, asyncio.Lock())

    async def _is_outsider(self, user: int, guild: discord.Guild | None) -> bool:
        return await self.servers.is_outsider(user, guild, list(self.guilds))

    async def _catch_up_with(self, channel_id: int) -> None:
        if channel_id not in self._missed:
            return
        guild, after = self._missed[channel_id]
        channel = self.get_partial_messageable(channel_id, guild_id=guild)
        if guild and channel.guild is None:
            # Discord has yet to describe that server.
            return
        try:
            with discord_errors():
                history = channel.history(
                    after=discord.Object(after), limit=_CATCH_UP_MESSAGES, oldest_first=False
                )
                missed = [message async for message in history]
            for message in filter(incoming.is_spoken, reversed(missed)):
                await self._receive(message)
        except Refused as refusal:
            logger.info("A Discord thread cannot be read any more: %s", refusal)
        del self._missed[channel_id]

    async def _receive(self, message: discord.Message) -> None:
        channel = await self._channel_of(message)
        is_called = message.guild is None or incoming.mentions_bot(message, self.bot_user)
        is_readable = bool(message.content or message.attachments)
        if is_called or (is_readable and isinstance(channel, discord.Thread)):
            outsider = await self._is_outsider(message.author.id, message.guild)
            await self._desk.receive(
                incoming.from_message(
                    message, channel, self.bot_user, outsider=outsider, has_content=self._has_content
                )
            )

    async def _channel_of(self, message: discord.Message) -> object:
        """The library knows only the id of a thread that was archived when it connected."""
        if message.guild is None or not isinstance(message.channel, discord.PartialMessageable):
            return message.channel
        with discord_errors():
            return self.get_channel(message.channel.id) or await self.fetch_channel(message.channel.id)
