"""Where adapters hand messages in. An acknowledgement waits for this, so it only decides and stores."""

import asyncio
import logging
import time
from datetime import timedelta

from deepboner.bot.conversation.history import history
from deepboner.bot.conversation.routing import is_for_bot
from deepboner.bot.messages import Incoming, Person, Place, Reply
from deepboner.bot.services import Services
from deepboner.bot.spending import refusal
from deepboner.bot.store.errors import DatabaseUnavailable
from deepboner.bot.store.sessions import Session
from deepboner.bot.store.tables import sessions
from deepboner.bot.turn import Station

log = logging.getLogger(__name__)

_OPEN_FOR = timedelta(days=30)
_MOST_OPEN_THREADS = 500
_OPENING_SECONDS = 120
# A mention is kept with or without a session, so its acknowledgement need not wait long.
_OPENING_SECONDS_IF_ADDRESSED = 1


class StationDesk:
    def __init__(self, services: Services, station: Station) -> None:
        self._services = services
        self._station = station

    async def receive(self, message: Incoming) -> None:
        # Half an emoji, as some clients cut them, cannot be stored.
        whole = message.text.encode(errors="replace").decode()
        try:
            await self._store(message.model_copy(update={"text": whole}))
        except DatabaseUnavailable as error:
            log.error("A message was not stored, and so not acknowledged. %s", error)
            raise

    async def open_threads(self, platform: str) -> list[tuple[Place, str | None]]:
        since = (self._services.clock() - _OPEN_FOR).timestamp()
        recent = await self._services.sessions.find(
            sessions.c.platform == platform, sessions.c.updated > since, limit=_MOST_OPEN_THREADS
        )
        latest: dict[tuple[str, str | None], Session] = {}
        for session in recent:
            latest.setdefault((session.place.channel, session.place.thread), session)
        return [(session.place, session.last_message_id) for session in latest.values()]

    async def history(self, platform: str, space: str, person: Person) -> Reply:
        return await history(self._services, self._station.platform, space, person)

    async def _store(self, message: Incoming) -> None:
        session = await session_of(self._services, message)
        addressed = message.kind != "message" or message.mentions_bot or message.place.direct
        if session is None and message.kind == "message" and message.place.thread:
            patience = _OPENING_SECONDS_IF_ADDRESSED if addressed else _OPENING_SECONDS
            session = await self._once_opened(message.place, patience)
        if refusal(self._services.settings, message):
            wanted, message = addressed, message.model_copy(update={"text": "", "uploads": []})
        else:
            wanted = addressed or (session is not None and is_for_bot(message, session))
        if wanted:
            await self._services.inbox.add(self._station.name, message, session)
            self._services.bells.inbox.ring()

    async def _once_opened(self, thread: Place, patience: float) -> Session | None:
        """A thread can be written in before its session is stored: long before, after a crash or a delay."""
        arrived, began = self._services.clock().timestamp(), time.monotonic()
        while (waited := time.monotonic() - began) < patience:
            opening = await self._services.inbox.may_be_opening(thread, asked_by=arrived)
            if (session := await self._services.sessions.at(thread)) or not opening:
                return session
            await asyncio.sleep(0.05 + waited / 10)
        return None


async def session_of(services: Services, message: Incoming) -> Session | None:
    if message.session is None:
        return await services.sessions.at(message.place)
    session = await services.sessions.get(message.session)
    # A button that was forwarded or forged must not reach a session in another channel.
    here = (message.place.platform, message.place.channel)
    return session if session and (session.place.platform, session.place.channel) == here else None
