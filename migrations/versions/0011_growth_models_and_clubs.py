"""Growth models become rows, with their coefficients and parts. Convergence clubs are added."""

from alembic import op
from balassa.warehouse.migrating import add_columns, create_table
from sqlalchemy import Boolean, Double, Integer, String

revision = "0011"
down_revision = "0010"

OF_MODEL = {"version_id": Integer, "year": Integer, "model": String}
COLUMN_OF_MODEL = {
    "projection": "projected",
    "eci and income": "projected",
    "income only": "income_only",
    "naive": "naive",
}


def upgrade() -> None:
    create_table("growth_fitness", version_id=Integer, location=String, log_fitness=Double)
    create_table(
        "growth_coefficients", **OF_MODEL, term=String, coefficient=Double, start_years=Integer
    )
    create_table(
        "growth_model_forecasts", **OF_MODEL, location=String, projected=Double, uses_trade=Boolean
    )
    for model, column in COLUMN_OF_MODEL.items():
        op.execute(
            f"""insert into _store.growth_model_forecasts
            select version_id, year, '{model}', location, {column}, {column == "projected"}
            from _store.growth_forecasts"""
        )
    for column in ("income_only", "naive"):
        op.execute(f"alter table _store.growth_forecasts drop column {column}")
    add_columns(
        "growth_forecasts",
        typical_growth=Double,
        from_income=Double,
        from_past_growth=Double,
        from_population_growth=Double,
        from_fitness=Double,
    )
    _create_club_tables()


def _create_club_tables() -> None:
    create_table(
        "club_members",
        version_id=Integer,
        location_index=Integer,
        location=String,
        location_name=String,
        club=Integer,
        merged_club=Integer,
    )
    create_table(
        "club_tests",
        version_id=Integer,
        scope=String,
        club=Integer,
        countries=Integer,
        slope=Double,
        t_statistic=Double,
        converges=Boolean,
    )
    create_table(
        "club_paths",
        version_id=Integer,
        location_index=Integer,
        year=Integer,
        relative_transition=Double,
    )
