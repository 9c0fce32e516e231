"""A dataset keeps the settings that were chosen for it while others are in force."""

from balassa.warehouse.migrating import add_columns
from sqlalchemy import String

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    add_columns("datasets", overruled=String)
