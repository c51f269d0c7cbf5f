"""What turns, steps and jobs work with. There is one of these in a process."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

from deepboner.bot.clock import Clock
from deepboner.bot.library.search import Library
from deepboner.bot.messages import Place
from deepboner.bot.running.lanes import Bell
from deepboner.bot.settings import Settings
from deepboner.bot.spending import Allowance
from deepboner.bot.store.cache import DatabaseCache
from deepboner.bot.store.database import Database, open_database
from deepboner.bot.store.inbox import Inbox
from deepboner.bot.store.outbox import Outbox
from deepboner.bot.store.pace import DatabasePace
from deepboner.bot.store.sessions import Session, Sessions
from deepboner.research.agents.roles import Roles
from deepboner.research.cache import Cache
from deepboner.research.engine import Engine
from deepboner.research.genetics.on_demand import Genetics
from deepboner.research.library.embedder import Embedder
from deepboner.research.report.formats import Format
from deepboner.research.sources.sources import Sources, open_sources

REPORT_FILES: tuple[Format, ...] = ("md", "pdf", "png")


@dataclass
class Bells:
    inbox: Bell = field(default_factory=Bell)
    outbox: Bell = field(default_factory=Bell)
    queue: Bell = field(default_factory=Bell)


@dataclass
class Services:
    settings: Settings
    clock: Clock
    database: Database
    sessions: Sessions
    inbox: Inbox
    outbox: Outbox
    cache: DatabaseCache
    sources: Sources
    roles: Roles | None
    """None without a model."""
    allowance: Allowance | None
    """None where daily limits do not apply."""
    embedder: Embedder
    library: Library
    genetics: Genetics
    report_files: tuple[Format, ...] = REPORT_FILES
    bells: Bells = field(default_factory=Bells)

    def engine(self, session: Session | None = None) -> Engine:
        """The lab's library is searched only for a session in a place that may see it."""
        return Engine(
            self.sources,
            roles=self.roles,
            embedder=self.embedder,
            lookalikes=self.genetics.lookalikes,
            library=self.library if session and self.may_show_library(session.place) else None,
            max_rounds=self.settings.deepboner_max_rounds,
            clock=self.clock,
        )

    def may_show_library(self, place: Place) -> bool:
        if place.platform == "discord" and not self.settings.deepboner_library_on_discord:
            return False
        return not place.shared_outside or self.settings.deepboner_library_in_shared_channels


@asynccontextmanager
async def open_services(settings: Settings, clock: Clock, *, limited: bool) -> AsyncIterator[Services]:
    """Raises `DatabaseError` or `ModelSetupError`."""
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_database(settings.database))
        cache = DatabaseCache(database, max_bytes=settings.deepboner_cache_mb * 10**6, clock=clock)
        sources = open_sources(settings, cache=cache, pace=DatabasePace(database, clock))
        outbox, embedder = Outbox(database, clock), Embedder()
        yield Services(
            settings=settings,
            clock=clock,
            database=database,
            sessions=Sessions(database, outbox, clock),
            inbox=Inbox(database, clock),
            outbox=outbox,
            cache=cache,
            sources=await stack.enter_async_context(sources),
            roles=await open_roles(settings, cache),
            allowance=Allowance(database, settings, clock) if limited else None,
            embedder=embedder,
            library=Library(database, embedder),
            genetics=Genetics(settings.deepboner_home),
        )


async def open_roles(settings: Settings, cache: Cache) -> Roles | None:
    if not settings.deepboner_model:
        return None
    from deepboner.research.agents.model.roles import open_model_roles

    return await open_model_roles(settings, cache=cache)
