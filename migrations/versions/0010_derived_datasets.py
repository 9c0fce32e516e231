"""Datasets that derive from others, their samples, references, and links between products."""

from alembic import op
from balassa.warehouse.migrating import add_columns, create_table
from sqlalchemy import Boolean, Double, Integer, String

revision = "0010"
down_revision = "0009"

LISTS = ("ranked", "unranked", "without_products", "unclassified")


def upgrade() -> None:
    add_columns(
        "datasets",
        source=String,
        origin=String,
        digits=Integer,
        to_revision=String,
        reference=String,
        min_product_share=Double,
    )
    for column in LISTS:
        op.execute(f"alter table _store.datasets add column {column} varchar[]")
    add_columns("current_observations", cells_id=Integer)
    add_columns("baskets", cells_id=Integer, is_as_loaded=Boolean, has_reference=Boolean)
    add_columns(
        "basket_windows",
        location=String,
        earlier_cells_id=Integer,
        window_size=Integer,
        is_as_loaded=Boolean,
    )
    _create_product_tables()
    _create_reference_tables()
    create_table("dataset_series", dataset=String, series=String)
    create_table("world_regions", location=String, region=String, subregion=String)


def _create_product_tables() -> None:
    create_table(
        "dataset_forms",
        dataset=String,
        classification=String,
        revision=String,
        is_as_loaded=Boolean,
    )
    create_table(
        "product_links",
        dataset=String,
        loaded_product_id=Integer,
        product_id=Integer,
        weight=Double,
        conversion=String,
        outcome=String,
    )
    create_table(
        "removed_products",
        dataset=String,
        year=Integer,
        product_id=Integer,
        exports=Double,
        is_unmatched=Boolean,
        reason=String,
    )
    create_table(
        "kept_values",
        observation_id=Integer,
        value=Double,
        window_value=Double,
        conversion=String,
    )


def _create_reference_tables() -> None:
    create_table(
        "reference_products",
        dataset=String,
        year=Integer,
        product_id=Integer,
        reference_product_id=Integer,
        product_total=Double,
        populated_total=Double,
        world_population=Double,
        world_exports=Double,
        world_share=Double,
    )
    create_table(
        "reference_incomes",
        dataset=String,
        year=Integer,
        series=String,
        product_id=Integer,
        prody=Double,
        exporters=Integer,
    )
    create_table(
        "reference_presence",
        version_id=Integer,
        location_index=Integer,
        product_id=Integer,
        mcp=Double,
    )
