"""Keeps the database from growing for ever."""

import logging

import sqlalchemy as sa

from deepboner.bot.job import Job
from deepboner.bot.services import Services
from deepboner.bot.spending import DAY
from deepboner.bot.store.database import Database
from deepboner.bot.store.deleting import Selection
from deepboner.bot.store.sessions import BUSY
from deepboner.bot.store.tables import charges, inbox, outbox, processes, seen, sessions

log = logging.getLogger(__name__)

_SEEN_DAYS = 400


async def keep_house(services: Services) -> None:
    database, now = services.database, services.clock().timestamp()
    await database.execute(sa.delete(charges).where(charges.c.made < now - DAY))
    await database.execute(sa.delete(seen).where(seen.c.made < now - _SEEN_DAYS * DAY))
    await clear_passing_stations(database)
    await services.cache.trim()
    await database.scrub()
    if days := services.settings.deepboner_keep_days:
        count = await Selection(database, before=now - days * DAY).delete()
        log.log(
            logging.INFO if count else logging.DEBUG, "Deleted %d sessions older than %d days.", count, days
        )


def passing_station(platform: str, process_id: str) -> str:
    """The name of a station that ends with its process."""
    return f"{platform}:{process_id}"


async def clear_passing_stations(database: Database) -> None:
    """A terminal that was closed leaves work that nobody will see. Its sessions stay, and can be reopened."""

    def gone(station: sa.Column[str]) -> sa.ColumnElement[bool]:
        alive = sa.exists().where(station.endswith(":" + processes.c.id))
        return sa.and_(station.contains(":"), ~alive)

    async with database.write() as connection:
        await connection.execute(sa.delete(inbox).where(gone(inbox.c.station)))
        await connection.execute(sa.delete(outbox).where(gone(outbox.c.station)))
        left = sa.update(sessions).where(sessions.c.status.in_(BUSY), gone(sessions.c.station))
        await connection.execute(left.values(status="idle", version=sessions.c.version + 1))


HOUSEKEEPING = Job("housekeeping", "17 * * * *", keep_house)
