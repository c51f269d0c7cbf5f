"""An optional endpoint with `/health` and Prometheus's `/metrics`. It shows counts and no content."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import sqlalchemy as sa
from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, ProcessCollector, generate_latest

from deepboner.bot.services import Services
from deepboner.bot.settings import SettingsError
from deepboner.bot.spending import DAY
from deepboner.bot.store.errors import DatabaseError
from deepboner.bot.store.tables import cache, charges, inbox, outbox, processes, sessions


@asynccontextmanager
async def open_metrics(services: Services) -> AsyncIterator[None]:
    host, port = services.settings.deepboner_metrics_host, services.settings.deepboner_metrics_port
    if port is None:
        yield
        return
    app = web.Application()
    app.router.add_get("/health", partial(_health, services))
    app.router.add_get("/metrics", partial(_metrics, services))
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise SettingsError(
                f"Cannot listen on {host}:{port}. Give each process its own DEEPBONER_METRICS_PORT."
            ) from error
        yield
    finally:
        await runner.cleanup()


async def _health(services: Services, _request: web.Request) -> web.Response:
    try:
        # A write, because a full disk can still be read.
        await services.database.execute(sa.update(processes).values(slots=processes.c.slots))
    except DatabaseError:
        return web.json_response({"ok": False, "reason": "The database cannot be written."}, status=503)
    return web.json_response({"ok": True})


async def _metrics(services: Services, _request: web.Request) -> web.Response:
    registry, database, now = CollectorRegistry(), services.database, services.clock().timestamp()
    ProcessCollector(registry=registry)
    count = sa.select(sa.func.count())
    figures: list[tuple[str, str, sa.Executable]] = [
        ("inbox_messages", "Messages not yet handled.", count.select_from(inbox)),
        ("outbox_replies", "Replies not yet delivered.", count.select_from(outbox)),
        (
            "outbox_oldest_seconds",
            "Age of the oldest of them.",
            sa.select(now - sa.func.min(outbox.c.queued)),
        ),
        ("processes", "Living processes.", count.select_from(processes)),
        ("slots", "Sessions that can run at once.", sa.select(sa.func.sum(processes.c.slots))),
        ("runs_today", "Counted against the daily limit.", count.where(charges.c.made > now - DAY)),
        ("cache_bytes", "Size of the cache.", sa.select(sa.func.sum(cache.c.size))),
    ]
    by_status = Gauge("deepboner_sessions", "Stored sessions.", ["status"], registry=registry)
    try:
        for name, meaning, query in figures:
            Gauge(f"deepboner_{name}", meaning, registry=registry).set(await database.scalar(query) or 0)
        for number, status in await database.rows(
            count.add_columns(sessions.c.status).group_by(sessions.c.status)
        ):
            by_status.labels(status).set(number)
    except DatabaseError:
        return web.Response(status=503, text="The database cannot be read.")
    return web.Response(body=generate_latest(registry), headers={"Content-Type": CONTENT_TYPE_LATEST})
