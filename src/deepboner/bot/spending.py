"""Who may spend the lab's sources and model, where, and how often."""

import asyncio
import math

import sqlalchemy as sa

from deepboner.bot.clock import Clock
from deepboner.bot.messages import Incoming
from deepboner.bot.settings import Settings
from deepboner.bot.store.database import Database
from deepboner.bot.store.inbox import digest
from deepboner.bot.store.tables import charges

DAY = 24 * 3600


class OverLimit(Exception):
    """The message says which limit is reached and when it eases, for the asker."""


def refusal(settings: Settings, message: Incoming) -> str | None:
    """Why this sender, or anyone in this channel, is not served."""
    if message.sender.outsider and not settings.deepboner_serve_outsiders:
        return (
            "I work only for members of the organisation that runs me, so I cannot take this. "
            "Ask one of them to put the question."
        )
    if message.place.direct:
        return None if settings.deepboner_direct_messages else "I am set up to work in channels, not in DMs."
    if settings.channels and message.place.channel.casefold() not in settings.channels:
        return "I am not switched on in this channel. Whoever runs me can add it to DEEPBONER_CHANNELS."
    return None


class Allowance:
    """Counts pieces of research over the last 24 hours. Deleting a session gives none of them back."""

    def __init__(self, database: Database, settings: Settings, clock: Clock) -> None:
        self._database = database
        self._settings = settings
        self._clock = clock
        self._counting = asyncio.Lock()

    async def charge(self, key: str, message: Incoming) -> None:
        """Raise `OverLimit`, or count one. A message that is handled twice is counted once."""
        person = digest(message.place.platform, message.sender.id)
        now = self._clock().timestamp()
        today = sa.select(charges.c.made).where(charges.c.made > now - DAY).order_by(charges.c.made.desc())
        own = today.where(charges.c.person == person)
        async with self._counting:
            if await self._database.scalar(sa.select(sa.exists().where(charges.c.key == key))):
                return
            await self._check("You have reached your", self._settings.deepboner_user_daily_limit, own, now)
            await self._check(
                "This installation has reached its", self._settings.deepboner_daily_limit, today, now
            )
            insert = self._database.insert(charges).values(key=key, person=person, made=now)
            # The turn's own commit, which follows, flushes it.
            await self._database.execute(insert.on_conflict_do_nothing(), flushed=False)

    async def refund(self, key: str) -> None:
        await self._database.execute(sa.delete(charges).where(charges.c.key == key))

    async def _check(self, whose: str, limit: int, newest_first: sa.Select[float], now: float) -> None:
        if (
            not limit
            or (made := await self._database.scalar(newest_first.offset(limit - 1).limit(1))) is None
        ):
            return
        hours = math.ceil((made + DAY - now) / 3600)
        wait = "within the hour" if hours <= 1 else f"in about {hours} hours"
        raise OverLimit(
            f"{whose} daily limit of {limit} research {'run' if limit == 1 else 'runs'}. Try again {wait}. "
            "Until then I can still answer from the evidence that a thread already has."
        )
