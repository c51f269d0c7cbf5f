"""Discord's failures as `Refused` or `Delayed`."""

from collections.abc import Iterator
from contextlib import contextmanager

import discord

from deepboner.adapters.transfers import network_errors
from deepboner.bot.platform import Delayed, Refused

HAS_THREAD = 160004
INVALID_BODY = 50035
MISSING_PERMISSIONS = 50013
BAD_TOKEN = "Discord no longer accepts my token. Whoever runs DeepBoner has to set a new one."
NO_THREADS_HERE = "I cannot open a thread in this kind of channel. Ask in a text channel or a direct message."
_NO_ACCESS = "I lack permission to post here. Ask a server admin, or send me a direct message."
_REASONS = {
    10003: "That channel or thread has been deleted.",
    10008: "That message has been deleted.",
    40005: "The file is larger than this server allows.",
    50001: _NO_ACCESS,
    50007: "I cannot send you direct messages. Allow them in this server's privacy settings and ask again.",
    MISSING_PERMISSIONS: _NO_ACCESS,
    50024: NO_THREADS_HERE,
    50083: "That thread is archived.",
    160005: "That thread is locked.",
    160006: "This server has too many open threads. Close some, or send me a direct message.",
}


class DiscordRefused(Refused):
    def __init__(self, status: int, code: int) -> None:
        unlisted = BAD_TOKEN if status == 401 else f"Discord refused (HTTP {status}, code {code})."
        super().__init__(_REASONS.get(code, unlisted))
        self.status = status
        self.code = code


@contextmanager
def discord_errors() -> Iterator[None]:
    """discord.py tries again by itself, so no failure proves that nothing was sent."""
    try:
        with network_errors("Discord"):
            yield
    except Delayed as delay:
        delay.nothing_sent = False
        raise
    except discord.RateLimited as error:
        raise Delayed("Discord's rate limit.", retry_after=error.retry_after) from None
    except discord.HTTPException as error:
        if error.status == 429:
            wait = error.response.headers.get("Retry-After", "")
            raise Delayed("Discord's rate limit.", retry_after=int(wait) if wait.isdigit() else 30) from None
        if error.status >= 500 or error.status == 408:
            raise Delayed(f"Discord failed ({error.status}).") from None
        raise DiscordRefused(error.status, error.code) from None
