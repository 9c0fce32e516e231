"""A series stores the first and last year of its convergence clubs' window."""

from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.execute("alter table _store.series add column club_years integer[]")
