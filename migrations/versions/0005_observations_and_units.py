"""Entries become observations, loads record their unit and options, and settings are added."""

from alembic import op
from balassa.warehouse.migrating import add_columns
from sqlalchemy import Boolean, Double, Integer, String

revision = "0005"
down_revision = "0004"

WITH_ID = (
    "entries",
    "cells",
    "group_cells",
    "current_entries",
    "baskets",
    "basket_windows",
    "separated_entries",
)


def upgrade() -> None:
    for table in WITH_ID:
        op.execute(f"alter table _store.{table} rename entry_id to observation_id")
    op.execute(
        "alter table _store.basket_windows rename earlier_entry_id to earlier_observation_id"
    )
    for prefix in ("", "current_", "separated_"):
        op.execute(f"alter table _store.{prefix}entries rename to {prefix}observations")

    add_columns("loads", currency=String, scale=Double, prices=String, options=String)
    op.execute("update _store.loads set currency = 'USD' where unit = 'US dollars'")
    op.execute(
        r"""update _store.loads set prices = case
            when regexp_matches(measure, 'current|nominal|[ ._]cd\b', 'i') then 'current'
            when regexp_matches(measure, 'constant|real|chained|base year|[ ._]kd\b', 'i')
                then 'constant'
        end"""
    )
    add_columns("datasets", complex_end=String, forecast=Boolean)
    add_columns("series", horizon=Integer)
    op.execute("update _store.datasets set forecast = false")
    op.execute("update _store.series set horizon = 10")
    add_columns("products", is_natural_resource=Boolean)
