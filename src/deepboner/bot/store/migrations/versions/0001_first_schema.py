"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Serial = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    _sessions()
    _messages()
    _shared_by_sessions()
    _processes()


def _sessions() -> None:
    op.create_table(
        "sessions",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("number", Serial, nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("platform", sa.String, nullable=False),
        sa.Column("space", sa.String, nullable=False),
        sa.Column("channel", sa.String, nullable=False),
        sa.Column("thread", sa.String),
        sa.Column("direct", sa.Boolean, nullable=False),
        sa.Column("shared_outside", sa.Boolean, nullable=False),
        sa.Column("asker_id", sa.String, nullable=False),
        sa.Column("asker_name", sa.String, nullable=False),
        sa.Column("memory", sa.Text, nullable=False),
        sa.Column("station", sa.String, nullable=False),
        sa.Column("durable", sa.Boolean, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("run", sa.Integer, nullable=False),
        sa.Column("ticket", sa.Integer, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("last_message_id", sa.String),
        sa.Column("queued", sa.Double, nullable=False),
        sa.Column("created", sa.Double, nullable=False),
        sa.Column("updated", sa.Double, nullable=False),
        sa.Index("sessions_by_thread", "platform", "channel", "thread", "number"),
        sa.Index("sessions_by_status", "status"),
        sa.Index("sessions_by_asker", "asker_id"),
        sa.Index("sessions_by_age", "updated"),
    )
    op.create_table(
        "checkpoints",
        sa.Column("session_id", sa.String, _of_session(), primary_key=True),
        sa.Column("state", sa.LargeBinary, nullable=False),
    )


def _messages() -> None:
    op.create_table(
        "inbox",
        sa.Column("number", Serial, primary_key=True),
        sa.Column("key", sa.String, nullable=False, unique=True),
        sa.Column("station", sa.String, nullable=False),
        sa.Column("lane", sa.String, nullable=False, index=True),
        sa.Column("session_id", sa.String, _of_session(), index=True),
        sa.Column("sender_id", sa.String, nullable=False),
        sa.Column("deferred", sa.Boolean, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("received", sa.Double, nullable=False),
        sa.Column("message", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "outbox",
        sa.Column("number", Serial, primary_key=True),
        sa.Column("key", sa.String, nullable=False, unique=True),
        sa.Column("station", sa.String, nullable=False),
        sa.Column("lane", sa.String, nullable=False, index=True),
        sa.Column("session_id", sa.String, _of_session(), index=True),
        sa.Column("queued", sa.Double, nullable=False),
        sa.Column("delivery", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "seen",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("made", sa.Double, nullable=False),
    )


def _shared_by_sessions() -> None:
    op.create_table(
        "charges",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("person", sa.String, nullable=False),
        sa.Column("made", sa.Double, nullable=False, index=True),
    )
    op.create_table(
        "cache",
        sa.Column("key", sa.String, primary_key=True),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("stored", sa.Double, nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
        sa.Column("value", sa.LargeBinary, nullable=False),
        sa.Index("cache_by_age", "stored", "size", "expires"),
    )
    op.create_table(
        "pace",
        sa.Column("source", sa.String, primary_key=True),
        sa.Column("free_at", sa.Double, nullable=False),
    )
    op.create_table(
        "allowances",
        sa.Column("source", sa.String, primary_key=True),
        sa.Column("day", sa.String, nullable=False),
        sa.Column("used", sa.Integer, nullable=False),
    )


def _processes() -> None:
    op.create_table(
        "processes",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("slots", sa.Integer, nullable=False),
        sa.Column("seen", sa.Double, nullable=False),
    )
    op.create_table(
        "stations",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("process_id", sa.String, sa.ForeignKey("processes.id", ondelete="CASCADE"), nullable=False),
    )


def _of_session() -> sa.ForeignKey:
    return sa.ForeignKey("sessions.id", ondelete="CASCADE")
