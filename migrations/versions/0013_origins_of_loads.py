"""A load says whether `demo` or `fetch` made it. `is_sample` now means only that it is invented."""

from alembic import op
from balassa.warehouse.migrating import add_columns
from sqlalchemy import Boolean

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    add_columns("loads", is_demo=Boolean, is_fetched=Boolean)
    op.execute("update _store.loads set is_demo = is_sample, is_fetched = false")
