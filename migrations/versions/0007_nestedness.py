"""Nestedness."""

from balassa.warehouse.migrating import create_table
from sqlalchemy import Double, Integer

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    create_table(
        "nestedness", version_id=Integer, nodf=Double, location_nodf=Double, product_nodf=Double
    )
