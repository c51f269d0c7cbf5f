"""Logging in to Discord, with what to do when that fails."""

import logging

import discord
from yarl import URL

from deepboner.adapters.discord.errors import discord_errors
from deepboner.adapters.discord.invite import invite_link, missing_permissions
from deepboner.adapters.discord.servers import Servers, find_member, owners
from deepboner.bot.chat_options import ChatOptions
from deepboner.bot.platform import Check, Delayed, PlatformSetupError, Refused

FIND_TOKEN = "At https://discord.com/developers/applications, open the application, then Bot, Reset Token."
NO_CONTENT = (
    "Message Content Intent is off, so follow-ups in a server must mention the bot. "
    "Turn it on under Bot in the developer portal, and restart."
)


async def log_in(client: discord.Client, options: ChatOptions) -> discord.AppInfo:
    # The library has no settings for these addresses.
    discord.http.Route.BASE = options.discord_api_url.rstrip("/")
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = URL(options.discord_gateway_url)
    # Below this level it logs whole messages, whatever they say of a patient.
    logging.getLogger("discord").setLevel(logging.WARNING)
    token = options.discord_token.get_secret_value() if options.discord_token else ""
    try:
        if not (token and token.isascii() and token.isprintable()):
            raise discord.LoginFailure
        with discord_errors():
            await client.login(token)
    except (discord.LoginFailure, Refused):
        raise PlatformSetupError(f"Discord rejected DISCORD_TOKEN. {FIND_TOKEN}") from None
    except Delayed as delay:
        raise PlatformSetupError(f"{delay} Check the network, and DISCORD_API_URL if it is set.") from None
    assert client.application is not None
    return client.application


def nothing_served(application: discord.AppInfo) -> str:
    return (
        "The bot is in no server that it serves. Those are the servers in DISCORD_GUILD_IDS or, if that is "
        f"unset, those of the application's owner. Invite it with {invite_link(application.id)}"
    )


async def checks(options: ChatOptions) -> list[Check]:
    """Without the gateway, where a second connection would get every message too."""
    discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False
    async with discord.Client(intents=discord.Intents(guilds=True), max_ratelimit_timeout=30) as client:
        try:
            application = await log_in(client, options)
        except PlatformSetupError as error:
            return [Check("Discord token", False, str(error))]
        found = [Check("Discord token", True, f"Logged in as {application.name}."), *_settings(application)]
        try:
            with discord_errors():
                return found + await _servers(client, application, options.guild_ids)
        except (Refused, Delayed) as error:
            return [*found, Check("Discord servers", False, str(error))]


def _settings(application: discord.AppInfo) -> list[Check]:
    has_content = (
        application.flags.gateway_message_content or application.flags.gateway_message_content_limited
    )
    found = [Check("Discord intent", True, "Message Content Intent is on." if has_content else NO_CONTENT)]
    if application.interactions_endpoint_url:
        mend = (
            "Commands go to an Interactions Endpoint URL. Clear it under General Information in the portal."
        )
        found.append(Check("Discord commands", False, mend))
    return found


async def _servers(
    client: discord.Client, application: discord.AppInfo, listed: frozenset[int]
) -> list[Check]:
    servers = Servers(listed, owners(application))
    guilds = [guild async for guild in client.fetch_guilds()]
    found = [await _server(client, guild.id) for guild in guilds if await servers.serves(guild)]
    for absent in sorted(listed - {guild.id for guild in guilds}):
        mend = f"The bot is not in it. Correct DISCORD_GUILD_IDS, or use {invite_link(application.id)}"
        found.append(Check(f"Discord server {absent}", False, mend))
    return found or [Check("Discord servers", False, nothing_served(application))]


async def _server(client: discord.Client, identifier: int) -> Check:
    guild = await client.fetch_guild(identifier)
    member = await find_member(guild, client.user.id) if client.user else None
    missing = missing_permissions(member.guild_permissions.value if member else 0)
    detail = (
        f"Give the bot's role: {', '.join(missing)}." if missing else "Served, with every permission needed."
    )
    return Check(f"Discord server {guild.name}", not missing, detail)
