"""Checks an installation, going on past each fault so that one run finds them all."""

import asyncio
import shutil
from collections.abc import Sequence

import sqlalchemy as sa

from deepboner.bot.operating.hosts import refuse_passing_disk
from deepboner.bot.platform import Check, Platform
from deepboner.bot.settings import Settings, SettingsError
from deepboner.bot.store.database import Database, open_database
from deepboner.bot.store.errors import DatabaseError
from deepboner.bot.store.processes import DEAD_AFTER_SECONDS
from deepboner.bot.store.sessions import BUSY
from deepboner.bot.store.tables import outbox, processes, sessions
from deepboner.research.agents.model.options import ModelSetupError
from deepboner.research.cache import MemoryCache
from deepboner.research.plan import Search
from deepboner.research.report.wording import count, sentence, source_name
from deepboner.research.sources.pace import MemoryPace
from deepboner.research.sources.sources import open_sources

_LEAST_FREE_BYTES = 200 * 10**6
_LATE_SECONDS = 600


async def check_setup(settings: Settings, platforms: Sequence[Platform]) -> list[Check]:
    groups = await asyncio.gather(_database(settings), _model(settings), *(one.check() for one in platforms))
    no_chat = Check(
        "Chat", True, "No Slack or Discord token is set. `ask` works without one; `serve` does not."
    )
    return [check for group in groups for check in group] + ([] if platforms else [no_chat])


async def check_sources(settings: Settings) -> list[Check]:
    async with open_sources(settings, cache=MemoryCache(), pace=MemoryPace()) as sources:
        return [_source(search) for search in await sources.check()]


def _source(search: Search) -> Check:
    if search.failure is None:
        return Check(source_name(search.source), True, "Answers.")
    mend = (
        f"Check the network, any proxy or key, and DEEPBONER_{search.source.upper()}_URL, "
        f"or take {search.source} out of DEEPBONER_SOURCES."
    )
    return Check(source_name(search.source), False, f"{sentence(search.failure)} {mend}")


async def _database(settings: Settings) -> list[Check]:
    try:
        refuse_passing_disk(settings)
        async with open_database(settings.database) as database:
            stored = count(await database.scalar(sa.select(sa.func.count()).select_from(sessions)), "session")
            kind = "SQLite" if database.is_sqlite else "PostgreSQL"
            found = Check("Database", True, f"{kind} at {database.where}, up to date, with {stored}.")
            return [found, *_disk(database), await _work(database)]
    except (DatabaseError, SettingsError) as error:
        return [Check("Database", False, str(error))]


def _disk(database: Database) -> list[Check]:
    if not database.is_sqlite:
        return []
    free = shutil.disk_usage(database.path).free
    mend = "" if free >= _LEAST_FREE_BYTES else " Free some space, or lower DEEPBONER_CACHE_MB."
    return [Check("Disk", not mend, f"{free // 10**6:,} MB free.{mend}")]


async def _work(database: Database) -> Check:
    living = sa.select(sa.func.sum(processes.c.slots)).where(
        processes.c.seen > database.now - DEAD_AFTER_SECONDS
    )
    slots = await database.scalar(living) or 0
    counted = sa.select(sa.func.count())
    busy = await database.scalar(counted.where(sessions.c.status.in_(BUSY), sessions.c.durable))
    late = await database.scalar(
        counted.where(outbox.c.queued < database.now - _LATE_SECONDS, ~outbox.c.station.contains(":"))
    )
    if busy and not slots:
        return Check(
            "Work", False, f"Nothing runs {count(busy, 'unfinished session')}. Start `serve` or a `worker`."
        )
    if late:
        waiting = count(late, "reply", "replies")
        return Check(
            "Work", False, f"Undelivered for over ten minutes: {waiting}. Start `serve`, or read its log."
        )
    return Check("Work", True, f"{count(busy, 'session')} under way, on {count(slots, 'slot')}.")


async def _model(settings: Settings) -> list[Check]:
    if not settings.deepboner_model:
        return [Check("Model", True, "None is set, so the built-in roles do the work.")]
    from deepboner.research.agents.model.calls import open_caller

    try:
        caller = await open_caller(settings, cache=MemoryCache())
    except ModelSetupError as error:
        return [Check("Model", False, str(error))]
    if caller.trouble:
        mend = "Check the network and the provider's base URL. Until it answers, the built-in roles stand in."
        return [Check("Model", False, f"{sentence(caller.trouble)} {mend}")]
    return [Check("Model", True, f"{caller.name} answers.")]
