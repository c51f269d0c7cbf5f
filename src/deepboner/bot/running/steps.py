"""Advances a session by one step. Whoever calls it, and however often, each step is committed once."""

import asyncio
import logging
from contextlib import AsyncExitStack, suppress
from functools import partial

import sqlalchemy as sa

from deepboner.bot.conversation.kinds import KINDS
from deepboner.bot.messages import Reply
from deepboner.bot.operating.logs import about_session
from deepboner.bot.services import Services
from deepboner.bot.step import Step
from deepboner.bot.store.errors import Conflict, DatabaseUnavailable, persistently
from deepboner.bot.store.sessions import ADVANCING, Session
from deepboner.bot.store.tables import sessions
from deepboner.research.prose import paragraph

log = logging.getLogger(__name__)

# A process that died may have died of something else, but an exception is the session's own.
MOST_DEATHS = 9
_MOST_EXCEPTIONS = 3
_SUSPECT_AFTER = 2
_WATCH_SECONDS = 0.5


class Steps:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._one_suspect_at_a_time = asyncio.Lock()

    async def advance(self, session_id: str, run: int) -> bool:
        """Returns whether this run has another step to take."""
        with about_session(session_id):
            try:
                return await persistently(partial(self._advance, session_id, run))
            except Conflict:
                log.info("Dropped a step, as the session changed meanwhile.")
                return True

    async def _advance(self, session_id: str, run: int) -> bool:
        session = await self._services.sessions.get(session_id)
        if session is None or session.run != run or session.status not in ADVANCING:
            return False
        if session.tries >= MOST_DEATHS:
            return await self._give_up(session)
        async with AsyncExitStack() as stack:
            if session.tries >= _SUSPECT_AFTER:
                # A session that kills its process takes others with it. So those get time to finish before it
                # is tried again, and it is tried apart from other suspects, so that only it is blamed.
                await asyncio.sleep(2 ** (session.tries - _SUSPECT_AFTER) - 1)
                await stack.enter_async_context(self._one_suspect_at_a_time)
            await self._count_tries(session, session.tries + 1)
            try:
                return await self._try(session)
            except (asyncio.CancelledError, DatabaseUnavailable):
                with suppress(Conflict, DatabaseUnavailable):
                    await self._count_tries(session, session.tries)
                raise

    async def _try(self, session: Session) -> bool:
        for failures in range(_MOST_EXCEPTIONS):
            await asyncio.sleep(0.2 * failures)
            try:
                step = await self._unless_changed(session)
                await self._commit(session, step)
            except (Conflict, DatabaseUnavailable):
                raise
            except Exception:
                log.exception("A step failed.")
            else:
                return step.then == "running"
        return await self._give_up(session)

    async def _unless_changed(self, session: Session) -> Step:
        """Take the step, watching for a `stop` or any other change, which may come from another process."""
        version = sa.select(sessions.c.version).where(sessions.c.id == session.id)
        step = asyncio.ensure_future(KINDS[session.kind](self._services, session))
        try:
            while not (await asyncio.wait([step], timeout=_WATCH_SECONDS))[0]:
                with suppress(DatabaseUnavailable):
                    if await self._services.database.scalar(version) != session.version:
                        raise Conflict
            return step.result()
        finally:
            step.cancel()
            await asyncio.gather(step, return_exceptions=True)

    async def _commit(self, session: Session, step: Step) -> None:
        commit = self._services.sessions.commit
        await persistently(partial(commit, session, state=step.state, replies=step.replies, status=step.then))
        self._ring()
        log.log(logging.DEBUG if step.then == "running" else logging.INFO, "The session is %s.", step.then)
        if step.scrub:
            await self._services.database.scrub()

    async def _give_up(self, session: Session) -> bool:
        apology = paragraph(
            "Sorry, this research kept failing because of a fault on my side, so I have ended it. "
            f"Please ask again. If it fails once more, tell whoever runs me about session {session.id}."
        )
        await self._services.sessions.commit(session, replies=[Reply(blocks=[apology])], status="failed")
        self._ring()
        log.error("Ended a session that kept failing.")
        return False

    async def _count_tries(self, session: Session, tries: int) -> None:
        update = sa.update(sessions).where(sessions.c.id == session.id, sessions.c.version == session.version)
        if not await self._services.database.execute(
            update.values(tries=tries, status="running"), flushed=False
        ):
            raise Conflict

    def _ring(self) -> None:
        self._services.bells.outbox.ring()
        self._services.bells.inbox.ring()
