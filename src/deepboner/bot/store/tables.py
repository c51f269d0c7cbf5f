"""The schema as the code sees it. Any change here needs a migration.

Times are seconds since 1970. A row that belongs to a session names it in `session_id` with a cascading
foreign key, so that deleting the session leaves nothing behind.
"""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)

metadata = MetaData()

# SQLite counts up only a column whose type is spelt INTEGER.
Serial = BigInteger().with_variant(Integer, "sqlite")

sessions = Table(
    "sessions",
    metadata,
    Column("id", String, primary_key=True),
    Column("number", Serial, nullable=False),
    Column("kind", String, nullable=False),
    Column("title", Text, nullable=False),
    Column("platform", String, nullable=False),
    Column("space", String, nullable=False),
    Column("channel", String, nullable=False),
    Column("thread", String),
    Column("direct", Boolean, nullable=False),
    Column("shared_outside", Boolean, nullable=False),
    Column("asker_id", String, nullable=False),
    Column("asker_name", String, nullable=False),
    Column("memory", Text, nullable=False),
    Column("station", String, nullable=False),
    Column("durable", Boolean, nullable=False),
    Column("status", String, nullable=False),
    Column("version", Integer, nullable=False),
    Column("run", Integer, nullable=False),
    Column("ticket", Integer, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("last_message_id", String),
    Column("queued", Double, nullable=False),
    Column("created", Double, nullable=False),
    Column("updated", Double, nullable=False),
    Index("sessions_by_thread", "platform", "channel", "thread", "number"),
    Index("sessions_by_status", "status"),
    Index("sessions_by_asker", "asker_id"),
    Index("sessions_by_age", "updated"),
)

# Apart from `sessions`, whose small and frequent updates would otherwise rewrite a large row.
checkpoints = Table(
    "checkpoints",
    metadata,
    Column("session_id", ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True),
    Column("state", LargeBinary, nullable=False),
)

# The inbox and the outbox hold only what is still to do.
inbox = Table(
    "inbox",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("key", String, nullable=False, unique=True),
    Column("station", String, nullable=False),
    Column("lane", String, nullable=False, index=True),
    Column("session_id", ForeignKey("sessions.id", ondelete="CASCADE"), index=True),
    Column("sender_id", String, nullable=False),
    Column("deferred", Boolean, nullable=False),
    Column("tries", Integer, nullable=False),
    Column("received", Double, nullable=False),
    Column("message", Text, nullable=False),
    sqlite_autoincrement=True,
)

outbox = Table(
    "outbox",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("key", String, nullable=False, unique=True),
    Column("station", String, nullable=False),
    Column("lane", String, nullable=False, index=True),
    Column("session_id", ForeignKey("sessions.id", ondelete="CASCADE"), index=True),
    Column("queued", Double, nullable=False),
    Column("delivery", Text, nullable=False),
    sqlite_autoincrement=True,
)

# A hash of every message taken in, so that a second delivery of it is not taken for a new one.
seen = Table(
    "seen",
    metadata,
    Column("key", String, primary_key=True),
    Column("made", Double, nullable=False),
)

charges = Table(
    "charges",
    metadata,
    Column("key", String, primary_key=True),
    Column("person", String, nullable=False),
    Column("made", Double, nullable=False, index=True),
)

cache = Table(
    "cache",
    metadata,
    Column("key", String, primary_key=True),
    Column("size", Integer, nullable=False),
    Column("stored", Double, nullable=False),
    Column("expires", Double, nullable=False),
    Column("value", LargeBinary, nullable=False),
    Index("cache_by_age", "stored", "size", "expires"),
)

pace = Table(
    "pace",
    metadata,
    Column("source", String, primary_key=True),
    Column("free_at", Double, nullable=False),
)

allowances = Table(
    "allowances",
    metadata,
    Column("source", String, primary_key=True),
    Column("day", String, nullable=False),
    Column("used", Integer, nullable=False),
)

processes = Table(
    "processes",
    metadata,
    Column("id", String, primary_key=True),
    Column("slots", Integer, nullable=False),
    Column("seen", Double, nullable=False),
)

stations = Table(
    "stations",
    metadata,
    Column("name", String, primary_key=True),
    Column("process_id", ForeignKey("processes.id", ondelete="CASCADE"), nullable=False),
)

# The migration also gives `keywords` a full-text index, which each database spells in its own way.
library = Table(
    "library",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("id", String, nullable=False, unique=True),
    Column("file", Text, nullable=False),
    Column("doi", String, index=True),
    Column("year", Integer),
    Column("vector", LargeBinary),
    Column("record", Text, nullable=False),
    Column("keywords", Text, nullable=False),
    sqlite_autoincrement=True,
)

# A session without a row has yet to be noticed by the recheck, and is watched as by default.
watches = Table(
    "watches",
    metadata,
    Column("session_id", ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True),
    Column("until", Double, nullable=False),
    Column("recheck_due", Double, nullable=False, index=True),
    Column("search_days", Integer),
    Column("search_due", Double, index=True),
    Column("checked", Double),
    Column("unchecked", Integer, nullable=False),
    Column("failed_rechecks", Integer, nullable=False),
    Column("failed_searches", Integer, nullable=False),
    Column("marks", Text),
    Column("marks_version", Integer),
)
