"""The evidence for ECI's sign, and the coverage of each year."""

from sqlalchemy import Boolean, Double, Integer, String

from balassa.storage.migration import add_columns, create_table

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    add_columns("datasets", incomplete_years=String)
    add_columns(
        "eci_diagnostics", size_correlation=Double, world_eci_correlation=Double, evidence=Double
    )
    create_table(
        "unoriented_scores",
        dataset=String,
        year=Integer,
        fingerprint=String,
        evidence=Double,
        location=String,
        is_ranked=Boolean,
        score=Double,
    )
    create_table(
        "year_coverage",
        dataset=String,
        year=Integer,
        incomplete_reason=String,
        is_skipped=Boolean,
        partial_world_reason=String,
    )
