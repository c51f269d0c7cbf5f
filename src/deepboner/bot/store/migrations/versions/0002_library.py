"""The lab's library and its full-text index."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_SQLITE_INDEX = (
    "CREATE VIRTUAL TABLE library_index USING fts5"
    "(keywords, content='library', content_rowid='number', tokenize='porter unicode61')",
    "CREATE TRIGGER library_added AFTER INSERT ON library BEGIN "
    "INSERT INTO library_index (rowid, keywords) VALUES (new.number, new.keywords); END",
    "CREATE TRIGGER library_removed AFTER DELETE ON library BEGIN "
    "INSERT INTO library_index (library_index, rowid, keywords) "
    "VALUES ('delete', old.number, old.keywords); END",
)
_POSTGRES_INDEX = (
    "ALTER TABLE library ADD COLUMN lexemes tsvector "
    "GENERATED ALWAYS AS (to_tsvector('english', keywords)) STORED",
    "CREATE INDEX library_index ON library USING gin (lexemes)",
)


def upgrade() -> None:
    op.create_table(
        "library",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("id", sa.String, nullable=False, unique=True),
        sa.Column("file", sa.Text, nullable=False),
        sa.Column("doi", sa.String, index=True),
        sa.Column("year", sa.Integer),
        sa.Column("vector", sa.LargeBinary),
        sa.Column("record", sa.Text, nullable=False),
        sa.Column("keywords", sa.Text, nullable=False),
        sqlite_autoincrement=True,
    )
    for statement in _SQLITE_INDEX if op.get_bind().dialect.name == "sqlite" else _POSTGRES_INDEX:
        op.execute(statement)
