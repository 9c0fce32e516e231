"""Reflections, fitness, the product space, intervals and growth forecasts."""

from balassa.warehouse.migrating import create_table
from sqlalchemy import Boolean, Double, Integer, String

revision = "0004"
down_revision = "0003"

OF_LOCATION = {"version_id": Integer, "location_index": Integer}
OF_PRODUCT = {"version_id": Integer, "product_id": Integer}
STEP = {"step": Integer, "value": Double, "score": Double}


def upgrade() -> None:
    create_table("reflections", **OF_LOCATION, **STEP)
    create_table("product_reflections", **OF_PRODUCT, **STEP)
    create_table("fitness", **OF_LOCATION, fitness=Double, fitness_rank=Integer)
    create_table("product_fitness", **OF_PRODUCT, complexity=Double, complexity_rank=Integer)
    create_table(
        "fitness_diagnostics",
        version_id=Integer,
        outcome=String,
        iterations=Integer,
        last_change=Double,
    )
    create_table(
        "product_space",
        **OF_PRODUCT,
        other_product_id=Integer,
        proximity=Double,
        is_in_tree=Boolean,
        is_nearest=Boolean,
    )
    create_table(
        "eci_intervals",
        **OF_LOCATION,
        eci_lower=Double,
        eci_upper=Double,
        best_rank=Integer,
        worst_rank=Integer,
        draws=Integer,
    )
    create_table(
        "growth_forecasts",
        version_id=Integer,
        year=Integer,
        horizon=Integer,
        location=String,
        location_name=String,
        eci=Double,
        gdp=Double,
        projected=Double,
        lower=Double,
        upper=Double,
        income_only=Double,
        naive=Double,
        actual=Double,
    )
