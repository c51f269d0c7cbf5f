"""Hosts that wipe their disk at every restart."""

import os

from deepboner.bot.settings import Settings, SettingsError

_HOST_BY_VARIABLE = {"DYNO": "a Heroku dyno", "K_SERVICE": "Cloud Run", "GAE_INSTANCE": "App Engine"}


def refuse_passing_disk(settings: Settings) -> None:
    host = next((host for variable, host in _HOST_BY_VARIABLE.items() if os.environ.get(variable)), None)
    if host and settings.database.drivername == "sqlite":
        raise SettingsError(
            f"This is {host}, whose disk is wiped at every restart, so SQLite would lose every session. "
            "Set DATABASE_URL to a PostgreSQL database."
        )
