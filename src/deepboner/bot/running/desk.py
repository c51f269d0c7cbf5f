"""Where adapters hand messages in. An acknowledgement waits for this, so it only decides and stores."""

import asyncio
import logging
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
_LOOKS_FOR_A_NEW_THREAD = 20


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
        if session is None and message.kind == "message" and message.place.thread:
            session = await self._once_opened(message)
        addressed = message.kind != "message" or message.mentions_bot or message.place.direct
        if refusal(self._services.settings, message):
            wanted, message = addressed, message.model_copy(update={"text": "", "uploads": []})
        else:
            wanted = addressed or (session is not None and is_for_bot(message, session))
        if wanted:
            await self._services.inbox.add(self._station.name, message, session)
            self._services.bells.inbox.ring()

    async def _once_opened(self, message: Incoming) -> Session | None:
        """A thread can be written in a moment before its session is stored."""
        for _ in range(_LOOKS_FOR_A_NEW_THREAD):
            opening = await self._services.inbox.may_be_opening(message.place)
            if (session := await self._services.sessions.at(message.place)) or not opening:
                return session
            await asyncio.sleep(0.05)
        return None


async def session_of(services: Services, message: Incoming) -> Session | None:
    if message.session is None:
        return await services.sessions.at(message.place)
    session = await services.sessions.get(message.session)
    # A button that was forwarded or forged must not reach a session in another channel.
    here = (message.place.platform, message.place.channel)
    return session if session and (session.place.platform, session.place.channel) == here else None
