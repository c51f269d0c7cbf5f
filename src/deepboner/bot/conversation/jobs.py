"""What the bot does for its threads on a schedule. Neither job calls a model.

Each finds what is due from the clock and sets the next time from now, so downtime leaves no backlog.
"""

import json
import logging
from asyncio import to_thread
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import sqlalchemy as sa

from deepboner.bot.conversation.research import KIND
from deepboner.bot.conversation.results import version_buttons
from deepboner.bot.job import Job
from deepboner.bot.messages import Button, Reply
from deepboner.bot.operating.logs import about_session
from deepboner.bot.services import Services
from deepboner.bot.store.errors import Conflict, DatabaseUnavailable
from deepboner.bot.store.outbox import Delivery
from deepboner.bot.store.sessions import Session, packed
from deepboner.bot.store.tables import sessions, watches
from deepboner.bot.store.watches import WEEK_DAYS, Watch, Watches, days_after, default_watch
from deepboner.research.changes.rechecking import Marks, Recheck, marks_of, recheck, with_news
from deepboner.research.prose import Block, listing, note, paragraph
from deepboner.research.report.wording import count, source_name
from deepboner.research.state import State

log = logging.getLogger(__name__)

_BATCH = 200
# A failure is tried again daily, and the thread is told once when it has lasted this many tries.
_TRIES_BEFORE_TELLING = 3
_WATCHABLE = (sessions.c.kind == KIND, sessions.c.status == "idle", ~sessions.c.station.contains(":"))


async def recheck_records(services: Services) -> None:
    await _enrol(services)
    async for batch in _due(services, watches.c.recheck_due):
        marked = []
        for session, watch in batch:
            with _on_its_own(session):
                marked.append((session, watch, await _marks(services, session, watch)))
        fresh = await recheck(services.sources, (key for _, _, marks in marked for key in marks))
        for session, watch, marks in marked:
            with _on_its_own(session):
                await _report_recheck(services, session, watch, marks, fresh)


async def search_again(services: Services) -> None:
    async for batch in _due(services, watches.c.search_due):
        for session, watch in batch:
            with _on_its_own(session):
                await _report_search(services, session, watch)


async def _enrol(services: Services) -> None:
    unwatched = ~sa.exists().where(watches.c.session_id == sessions.c.id)
    for session in await services.sessions.find(*_WATCHABLE, unwatched):
        with suppress(Conflict):
            async with services.database.write() as connection:
                await Watches(services.database).put(connection, default_watch(session))


async def _due(services: Services, due: sa.Column[Any]) -> AsyncIterator[list[tuple[Session, Watch]]]:
    now, last = services.clock().timestamp(), ""
    conditions = (*_WATCHABLE, due <= now, watches.c.until > now)
    while found := await Watches(services.database).find(
        *conditions, watches.c.session_id > last, limit=_BATCH
    ):
        by_id, last = {watch.session_id: watch for watch in found}, found[-1].session_id
        some = await services.sessions.find(sessions.c.id.in_(by_id), *_WATCHABLE)
        yield [(session, by_id[session.id]) for session in some]


@contextmanager
def _on_its_own(session: Session) -> Iterator[None]:
    """One session's fault keeps no other waiting. It stays due, and the next run takes it again."""
    with about_session(session.id):
        try:
            yield
        except Conflict:
            log.info("Left a watch to the next run, as its session changed meanwhile.")
        except DatabaseUnavailable:
            raise
        except Exception:
            log.exception("Watching a session failed.")


async def _marks(services: Services, session: Session, watch: Watch) -> Marks:
    if watch.marks is not None and watch.marks_version == session.version:
        return dict(json.loads(watch.marks))
    return await to_thread(marks_of, await services.sessions.load(session, State))


async def _report_recheck(
    services: Services, session: Session, watch: Watch, marks: Marks, fresh: Recheck
) -> None:
    state, blocks = None, list[Block]()
    if fresh.has_news(marks):
        state, blocks = await to_thread(with_news, await services.sessions.load(session, State), fresh)
    now, unchecked = services.clock().timestamp(), fresh.unchecked(marks)
    failures = watch.failed_rechecks + 1 if unchecked and fresh.failed else 0
    changed = state if blocks else None
    if unchecked and (blocks or failures == _TRIES_BEFORE_TELLING):
        gap = f"I could not recheck {count(unchecked, 'cited record')}, so I may have missed a retraction."
        blocks.append(paragraph(gap, " I will keep trying." if failures else ""))
    schedule = {
        "recheck_due": days_after(now, 1 if failures else WEEK_DAYS),
        "checked": watch.checked if failures else now,
        "unchecked": unchecked,
        "failed_rechecks": failures,
        "marks": json.dumps(marks),
        "marks_version": session.version,
    }
    await _commit(services, session, watch, schedule, changed, blocks)


async def _report_search(services: Services, session: Session, watch: Watch) -> None:
    digest = await services.engine(session).search_again(await services.sessions.load(session, State))
    failures, blocks = watch.failed_searches + 1 if digest.failed else 0, digest.blocks
    if failures == _TRIES_BEFORE_TELLING and not blocks:
        down = listing([source_name(name) for name in digest.failed])
        blocks = [paragraph(f"I could not search {down} again, so there may be news. I will keep trying.")]
    days = 1 if 0 < failures < _TRIES_BEFORE_TELLING else watch.search_days or WEEK_DAYS
    schedule = {"search_due": days_after(services.clock().timestamp(), days), "failed_searches": failures}
    await _commit(services, session, watch, schedule, digest.state if digest.blocks else None, blocks)


async def _commit(
    services: Services,
    session: Session,
    watch: Watch,
    schedule: dict[str, Any],
    state: State | None,
    blocks: list[Block],
) -> None:
    """The next time, the new version and the message are stored together, so the thread hears once."""
    reply = Reply(blocks=blocks, buttons=[Button(label="Unwatch", command="unwatch", session=session.id)])
    if state:
        reply.blocks.append(note(f"The report is now version {state.version}."))
        reply.buttons = version_buttons(session) + reply.buttons
    checkpoint = await packed(state)
    async with services.database.write() as connection:
        await Watches(services.database).advance(connection, watch, **schedule)
        if state:
            await services.sessions.change(connection, session, checkpoint=checkpoint)
        if blocks:
            delivery = Delivery(place=session.place, reply=reply)
            await services.outbox.add(connection, session.station, session.id, [delivery])
    services.bells.outbox.ring()


JOBS = [Job("recheck", "23 * * * *", recheck_records), Job("search-again", "43 * * * *", search_again)]
