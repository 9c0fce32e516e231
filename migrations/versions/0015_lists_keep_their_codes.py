"""A list of products keeps the classification in which it was given."""

from balassa.warehouse.migrating import add_columns
from sqlalchemy import String

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    add_columns("datasets", without_products_in=String, unclassified_in=String)
    add_columns("removed_products", listed_code=String, listed_name=String)
