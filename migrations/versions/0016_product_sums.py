"""Each product's total is kept, so that no view has to add up the whole panel for it."""

from balassa.warehouse.migrating import create_table
from sqlalchemy import Double, Integer, String

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    create_table(
        "product_sums",
        dataset=String,
        year=Integer,
        product_id=Integer,
        product_total=Double,
        populated_total=Double,
        world_exports=Double,
    )
    create_table("summed_years", dataset=String, year=Integer, inputs=String)
