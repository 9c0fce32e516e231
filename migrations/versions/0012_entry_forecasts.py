"""The entry forecast, its backtest, and the course of a reference's world markets."""

from balassa.warehouse.migrating import add_columns, create_table
from sqlalchemy import Boolean, Double, Integer, String

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    add_columns("reference_products", world_growth=Double, is_tiny=Boolean, is_dying=Boolean)
    create_table(
        "entry_forecasts",
        version_id=Integer,
        horizon=Integer,
        location=String,
        location_name=String,
        product_id=Integer,
        probability=Double,
    )
    create_table(
        "entry_backtest",
        version_id=Integer,
        horizon=Integer,
        year=Integer,
        candidates=String,
        model=String,
        cases=Integer,
        entries=Integer,
        expected_entries=Double,
        average_precision=Double,
        precision_at_10=Double,
        brier=Double,
    )
