"""Discord's messages and interactions as `Incoming` messages."""

import re
from collections.abc import Sequence

import discord

from deepboner.adapters.discord.errors import NO_THREADS_HERE
from deepboner.adapters.discord.invite import missing_permissions
from deepboner.bot.messages import Incoming, Person, Place, Upload

_SPOKEN = (discord.MessageType.default, discord.MessageType.reply)
_TOKEN = re.compile(r"<(@[!&]?|#)(\d{1,20})>([:,]? ?)|<(https?://[^\s<>]+)>")


def is_spoken(message: discord.Message) -> bool:
    """Not a bot's, a webhook's or one of Discord's own notices."""
    return not message.author.bot and message.webhook_id is None and message.type in _SPOKEN


def mentions_bot(message: discord.Message, bot_user: int) -> bool:
    return bool(_addressees(message) & _own_ids(message.guild, bot_user))


def place_of(channel: object, channel_id: int, guild: discord.Guild | None, outsider: bool) -> Place:
    if guild is None:
        return Place(platform="discord", channel=str(channel_id), direct=True)
    parent = channel.parent_id if isinstance(channel, discord.Thread) else None
    return Place(
        platform="discord",
        space=str(guild.id),
        channel=str(parent or channel_id),
        thread=str(channel_id) if parent else None,
        shared_outside=outsider or "DISCOVERABLE" in guild.features,
    )


def from_message(
    message: discord.Message, channel: object, bot_user: int, *, outsider: bool, has_content: bool
) -> Incoming:
    place = place_of(channel, message.channel.id, message.guild, outsider)
    own = _own_ids(message.guild, bot_user)
    names = {user.id: user.display_name for user in message.mentions}
    names |= {named.id: named.name for named in message.role_mentions}
    names |= {named.id: named.name for named in message.channel_mentions}
    return Incoming(
        id=str(message.id),
        kind="message",
        place=place,
        sender=Person(id=str(message.author.id), name=message.author.display_name, outsider=outsider),
        text=typed_text(message.content, own, names),
        mentions_bot=mentions_bot(message, bot_user),
        mentions_others=bool(_addressees(message) - own),
        mention_needed=not (has_content or place.direct),
        uploads=_uploads(message.attachments),
        handle=_obstacle(channel, _permissions(channel, message.guild), posts_root=False),
    )


def from_interaction(
    interaction: discord.Interaction,
    text: str,
    attachments: Sequence[discord.Attachment],
    session: str | None,
    *,
    outsider: bool,
    has_content: bool,
) -> Incoming:
    """A press if it has a `session`, and otherwise the slash command."""
    place = place_of(interaction.channel, interaction.channel_id or 0, interaction.guild, outsider)
    granted = None if place.direct else interaction.app_permissions.value
    return Incoming(
        id=str(interaction.id),
        kind="command" if session is None else "button",
        place=place,
        sender=Person(id=str(interaction.user.id), name=interaction.user.display_name, outsider=outsider),
        text=typed_text(text, _own_ids(interaction.guild, interaction.application_id), {}),
        mentions_bot=True,
        mention_needed=not (has_content or place.direct),
        uploads=_uploads(attachments),
        session=session,
        handle={"token": interaction.token, **_obstacle(interaction.channel, granted, posts_root=True)},
    )


def typed_text(text: str, own: set[int], names: dict[int, str]) -> str:
    def unwrap(token: re.Match[str]) -> str:
        if token[4]:
            return token[4]
        identifier = int(token[2])
        return "" if identifier in own else f"{token[1][0]}{names.get(identifier, identifier)}{token[3]}"

    return _TOKEN.sub(unwrap, text).strip()


def _own_ids(guild: discord.Guild | None, bot_user: int) -> set[int]:
    """The picker offers the bot's role under the same name as the bot."""
    return {bot_user, guild.self_role.id} if guild and guild.self_role else {bot_user}


def _addressees(message: discord.Message) -> set[int]:
    named = {user.id for user in message.mentions} | {role.id for role in message.role_mentions}
    answered = message.reference.resolved if message.reference else None
    if isinstance(answered, discord.Message) and answered.author != message.author:
        named.add(answered.author.id)
    return named


def _uploads(attachments: Sequence[discord.Attachment]) -> list[Upload]:
    return [Upload(name=file.filename, size=file.size, location=file.url) for file in attachments]


def _permissions(channel: object, guild: discord.Guild | None) -> int | None:
    source = channel.parent if isinstance(channel, discord.Thread) else channel
    if guild is None or guild.me is None or not isinstance(source, discord.abc.GuildChannel):
        return None
    return source.permissions_for(guild.me).value


def _obstacle(channel: object, granted: int | None, *, posts_root: bool) -> dict[str, str]:
    """Why no session could run here, found out before any work is done."""
    if isinstance(channel, discord.VoiceChannel | discord.StageChannel):
        return {"obstacle": NO_THREADS_HERE}
    missing = set() if granted is None else set(missing_permissions(granted))
    in_thread = isinstance(channel, discord.Thread)
    if "Send Messages" in missing and (in_thread or not posts_root):
        # discord.py counts these two as lost with it, though threads do not need it.
        missing -= {"Send Messages", "Embed Links", "Attach Files"}
    if in_thread:
        missing.discard("Create Public Threads")
    if not missing:
        return {}
    lacking = ", ".join(sorted(missing))
    return {
        "obstacle": f"I lack permission here: {lacking}. Ask a server admin, or send me a direct message."
    }
