"""Rewrites the loads of release 0.1.0 so that the rules for all loads apply to them."""

from alembic import op
from sqlalchemy import String

from balassa.storage.migration import add_columns

revision = "0021"
down_revision = "0020"

# Angle brackets mark a source that is not a file.
SAMPLE_SOURCE = "<generated sample, whose figures are invented>"


def upgrade() -> None:
    op.execute(
        f"""update _store.load_files set source = '{SAMPLE_SOURCE}'
        where load_id in (select load_id from _store.loads where is_sample)"""
    )
    # A user's load deactivates the demo's loads of the same name, but did not deactivate these.
    op.execute(
        """update _store.loads set is_demo = false
        where is_sample and (kind, name) in (
            select (kind, name) from _store.loads where not is_demo and dropped_at is null
        )"""
    )
    # Release 0.1.0 recorded no options, and applied a file's scale only to dollars.
    add_columns("loads", scaling=String)
    op.execute(
        """update _store.loads set scaling = case
            when options is null and unit is null then 'none'
            when scale is distinct from 1 and options is not null then 'to whole units'
        end
        where kind = 'trade'"""
    )
