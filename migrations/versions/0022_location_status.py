"""The status of an unknown or unallocated location, and the alias that overrides it."""

from sqlalchemy import Boolean, String

from balassa.storage.migration import add_columns

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    # Existing rows get NULL, so their results do not change.
    add_columns("observations", location_status=String)
    add_columns("current_observations", location_status=String)
    add_columns("aliases", is_kept=Boolean)
