"""Loaded rows, settings and the register of versions."""

from balassa.warehouse.migrating import compressed, create_table
from sqlalchemy import BigInteger, Boolean, DateTime, Double, Integer, String

revision = "0001"
down_revision = None

LOCATION = {"location": String, "location_name": String}
EXCLUDED = {**LOCATION, "product": String, "product_name": String, "reason": String}
ENTRY = {
    "entry_id": Integer,
    "load_id": Integer,
    "year": Integer,
    **LOCATION,
    "is_country": Boolean,
    "value": Double,
    "digest": String,
}
SUBJECT = {
    "subject": String,
    "result": String,
    "dataset": String,
    "series": String,
    "year": Integer,
    "first_year": Integer,
    "method": String,
    "distance": String,
    "fingerprint": String,
}


def upgrade() -> None:
    create_table("installed_views", view_name=String, checksum=String, program_version=String)
    _create_loaded_tables()
    _create_settings_tables()
    _create_derived_tables()
    _create_version_tables()


def _create_loaded_tables() -> None:
    create_table(
        "loads",
        load_id=Integer,
        kind=String,
        name=String,
        layout=String,
        classification=String,
        unit=String,
        measure=String,
        first_projected_year=Integer,
        is_nested=Boolean,
        is_sample=Boolean,
        replaces_all=Boolean,
        loaded_at=DateTime,
        dropped_at=DateTime,
        rows_read=BigInteger,
    )
    create_table("load_files", load_id=Integer, position=Integer, source=String, checksum=String)
    create_table("load_reasons", load_id=Integer, reason=String, rows_left_out=BigInteger)
    create_table("load_exclusions", load_id=Integer, year=Integer, **EXCLUDED)
    # An entry is one location-year of one load. A trade entry's value is the sum of its cells.
    create_table("entries", **ENTRY)
    create_table(
        "cells",
        entry_id=compressed("integer", "rle"),
        product_id=compressed("integer", "bitpacking"),
        value=compressed("double", "uncompressed"),
    )
    create_table("group_cells", entry_id=Integer, product_id=Integer, value=Double)
    create_table(
        "products",
        product_id=Integer,
        dataset=String,
        classification=String,
        product=String,
        product_name=String,
        sector=String,
        is_classified=Boolean,
    )


def _create_settings_tables() -> None:
    create_table(
        "datasets",
        dataset=String,
        threshold=Double,
        presence=String,
        min_share=Double,
        min_population=Double,
        window_years=Integer,
        intervals=Boolean,
        extras=String,
        former_states=String,
    )
    create_table(
        "series",
        series=String,
        clusters=Integer,
        last_year=Integer,
        is_last_year_chosen=Boolean,
        former_states=String,
        is_default=Boolean,
    )
    create_table("aliases", label=String, is_country=Boolean, **LOCATION)


def _create_derived_tables() -> None:
    create_table("current_entries", kind=String, name=String, **ENTRY, exclusion=String)
    create_table(
        "baskets",
        dataset=String,
        **ENTRY,
        window_size=Integer,
        export_share=Double,
        population=Double,
        population_share=Double,
        presence=String,
        threshold=Double,
        unranked_reason=String,
    )
    create_table(
        "basket_windows",
        dataset=String,
        year=Integer,
        entry_id=Integer,
        earlier_entry_id=Integer,
    )
    create_table("separated_entries", entry_id=Integer, value=Double, product_list=String)
    create_table("folded_groups", dataset=String, year=Integer, **EXCLUDED)


def _create_version_tables() -> None:
    create_table("planned_versions", **SUBJECT)
    create_table(
        "versions",
        version_id=Integer,
        **SUBJECT,
        version=Integer,
        is_current=Boolean,
        created_at=DateTime,
        settings=String,
        program_version=String,
        outcome=String,
    )
    create_table("version_loads", version_id=Integer, load_id=Integer)
    create_table("result_exclusions", version_id=Integer, **EXCLUDED)
