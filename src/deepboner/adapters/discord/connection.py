"""Keeping one client connected to Discord's gateway."""

import asyncio
import itertools
import logging
from contextlib import suppress

import discord

from deepboner.adapters.discord.client import Client
from deepboner.adapters.discord.errors import BAD_TOKEN, discord_errors
from deepboner.adapters.discord.login import FIND_TOKEN, NO_CONTENT, log_in, nothing_served
from deepboner.bot.chat_options import ChatOptions
from deepboner.bot.platform import Delayed, Desk, PlatformSetupError, Refused

logger = logging.getLogger(__name__)

_CONNECT_SECONDS = 60
_UPKEEP_SECONDS = 30
_UPKEEPS_PER_REVIEW = 20
_TOKEN_REJECTED = 4004
_NO_GATEWAY = (
    "Discord's gateway could not be reached. Check the network, and DISCORD_GATEWAY_URL if it is set."
)


class Connection:
    def __init__(self, options: ChatOptions, desk: Desk) -> None:
        self._options = options
        self._desk = desk
        self._client = Client(desk, options.guild_ids, has_content=True)
        self._ready = asyncio.Event()
        self._tasks: list[asyncio.Task[None]] = []
        self._is_rejected = False

    @property
    def client(self) -> Client:
        if self._is_rejected:
            raise Refused(BAD_TOKEN)
        if self._client.is_closed() or self._client.application is None:
            raise Delayed("Discord is not connected.")
        return self._client

    async def open(self) -> None:
        run, ready = asyncio.create_task(self._run()), asyncio.create_task(self._ready.wait())
        self._tasks += [run]
        await asyncio.wait([run, ready], timeout=_CONNECT_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        ready.cancel()
        if run.done():
            run.result()
        if not self._ready.is_set():
            raise PlatformSetupError(_NO_GATEWAY)
        run.add_done_callback(_log_end)
        self._tasks.append(asyncio.create_task(self._upkeep()))

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._client.close()

    async def _run(self) -> None:
        try:
            await self._connect()
        except discord.PrivilegedIntentsRequired:
            logger.warning(NO_CONTENT)
            await self._client.close()
            self._client = Client(self._desk, self._options.guild_ids, has_content=False)
            await self._connect()

    async def _connect(self) -> None:
        client = self._client
        application = await log_in(client, self._options)
        greeting = asyncio.create_task(self._greet(client, application))
        try:
            await client.connect()
        except discord.ConnectionClosed as closed:
            self._is_rejected = closed.code == _TOKEN_REJECTED
            mend = FIND_TOKEN if self._is_rejected else "Start DeepBoner again."
            raise PlatformSetupError(f"Discord closed the connection (code {closed.code}). {mend}") from None
        except AttributeError:
            # This is how the library fails when its very first connection does.
            if client.ws is None:
                raise PlatformSetupError(_NO_GATEWAY) from None
            raise
        finally:
            greeting.cancel()

    async def _greet(self, client: Client, application: discord.AppInfo) -> None:
        await client.wait_until_ready()
        try:
            with discord_errors():
                await client.tree.sync()
                if not any([await client.servers.serves(guild) for guild in client.guilds]):
                    logger.warning(nothing_served(application))
        except (Refused, Delayed) as error:
            logger.warning("The slash command or the list of servers may be out of date: %s", error)
        self._ready.set()

    async def _upkeep(self) -> None:
        """Read what could not be read before, and notice an owner joining or leaving a server."""
        for count in itertools.count(1):
            await asyncio.sleep(_UPKEEP_SECONDS)
            with suppress(Refused, Delayed):
                client = self.client
                # As an event, so that a failure is logged and ends only this try.
                client.dispatch("catch_up")
                for guild in client.guilds if count % _UPKEEPS_PER_REVIEW == 0 else ():
                    await client.servers.review(guild)


def _log_end(run: asyncio.Task[None]) -> None:
    if not run.cancelled():
        logger.error("Discord is disconnected: %s", run.exception())
