"""When each session's records are rechecked, and its searches run again."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "watches",
        sa.Column(
            "session_id", sa.String, sa.ForeignKey("sessions.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("until", sa.Double, nullable=False),
        sa.Column("recheck_due", sa.Double, nullable=False, index=True),
        sa.Column("search_days", sa.Integer),
        sa.Column("search_due", sa.Double, index=True),
        sa.Column("checked", sa.Double),
        sa.Column("unchecked", sa.Integer, nullable=False),
        sa.Column("failed_rechecks", sa.Integer, nullable=False),
        sa.Column("failed_searches", sa.Integer, nullable=False),
        sa.Column("marks", sa.Text),
        sa.Column("marks_version", sa.Integer),
    )
