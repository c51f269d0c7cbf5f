"""Brings the schema up to date at start, however many processes start together."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from deepboner.bot.store.errors import DatabaseError

_FOLDER = Path(__file__).with_name("migrations")
_ADVISORY_LOCK = 0xDEE9B0


def migrate(connection: Connection) -> None:
    """Call it in a write transaction, which on SQLite is itself the lock against other processes."""
    if connection.dialect.name == "postgresql":
        connection.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _ADVISORY_LOCK})
    known = sorted(path.name.partition("_")[0] for path in (_FOLDER / "versions").glob("[0-9]*.py"))
    current = _current(connection)
    if current is not None and current not in known:
        raise DatabaseError(
            "The database was upgraded by a newer DeepBoner than this one. "
            "Upgrade this installation too, or restore a backup."
        )
    if current != known[-1]:
        _upgrade(connection)


def _current(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.execute(text("SELECT version_num FROM alembic_version")).scalar()


def _upgrade(connection: Connection) -> None:
    # Most starts have nothing to migrate, and are spared this import.
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
    command.upgrade(config, "head")
