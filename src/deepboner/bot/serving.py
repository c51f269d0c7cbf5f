"""The lasting bot: chat platforms in `serve`, and sessions on DBOS in `serve` and in every `worker`."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from deepboner.bot.clock import Clock, system_clock
from deepboner.bot.conversation.kinds import warm_up
from deepboner.bot.operating.metrics import open_metrics
from deepboner.bot.platform import Platform
from deepboner.bot.running.background import Background, open_background
from deepboner.bot.running.courier import deliver
from deepboner.bot.running.desk import StationDesk
from deepboner.bot.running.turns import take_turns
from deepboner.bot.running.workflows import open_workflows
from deepboner.bot.services import Services, open_services
from deepboner.bot.settings import Settings
from deepboner.bot.store.errors import persistently
from deepboner.bot.store.processes import Process, open_process
from deepboner.bot.turn import Station

log = logging.getLogger(__name__)

_CLAIM_SECONDS = 1


class Displaced(Exception):
    """This process was silent for so long that another took over its platform."""


@dataclass
class ServingBot:
    services: Services
    background: Background


@asynccontextmanager
async def open_serving_bot(
    settings: Settings, platforms: Sequence[Platform], *, advances: bool = True, clock: Clock = system_clock
) -> AsyncIterator[ServingBot]:
    """Without platforms it is a worker. DBOS allows one of these in a process."""
    async with AsyncExitStack() as stack:
        services = await stack.enter_async_context(open_services(settings, clock, limited=True))
        slots = settings.deepboner_slots if advances else 0
        process = await stack.enter_async_context(
            open_process(services.database, settings.deepboner_home, slots)
        )
        await asyncio.to_thread(warm_up)
        if platforms:
            # This loads the embedding model if it is installed, so that no follow-up waits for that.
            await asyncio.to_thread(services.embedder.embed, ["fatigue"])
        workflows = await stack.enter_async_context(open_workflows(services, process, advances=advances))
        for platform in platforms:
            stack.push_async_callback(platform.stop)
        background = await stack.enter_async_context(open_background(process))
        await stack.enter_async_context(open_metrics(services))
        await process.survivors()
        background.run(workflows.dispatch())
        for platform in platforms:
            station = Station(platform.name, platform, durable=True)
            if connected := await process.claim(station.name):
                await _connect(services, station, background)
            else:
                log.warning("Another `serve` holds %s on this database. This one stands by.", station.name)
            background.run(_hold(services, process, station, background, connected=connected))
        log.info("Ready, as process %s with %d slots.", process.id, slots)
        yield ServingBot(services, background)


async def _connect(services: Services, station: Station, background: Background) -> None:
    await station.platform.start(StationDesk(services, station))
    background.run(take_turns(services, station))
    background.run(deliver(services, station))
    log.info("Connected to %s.", station.name)


async def _hold(
    services: Services, process: Process, station: Station, background: Background, *, connected: bool
) -> None:
    """Only one process at a time talks to a platform, or messages would be answered twice."""
    while True:
        await asyncio.sleep(_CLAIM_SECONDS)
        held = await persistently(partial(process.claim, station.name))
        if connected and not held:
            raise Displaced(f"This process was taken for dead and lost {station.name}. Start it again.")
        if held and not connected:
            await _connect(services, station, background)
            connected = True
