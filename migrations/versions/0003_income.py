"""Rank correlations and clusterings of GDP series, and the coverage that they rest on."""

from balassa.warehouse.migrating import create_table
from sqlalchemy import Boolean, Double, Integer, String

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    create_table(
        "gdp_years", series=String, year=Integer, countries=Integer, digest=String, load_ids=String
    )
    create_table("gdp_windows", series=String, first_year=Integer, last_year=Integer, years=Integer)
    create_table(
        "balanced_locations", series=String, location=String, first_year=Integer, last_year=Integer
    )
    create_table(
        "rank_correlations",
        version_id=Integer,
        earlier_year=Integer,
        countries=Integer,
        spearman=Double,
        kendall=Double,
    )
    _create_clustering_tables()


def _create_clustering_tables() -> None:
    create_table(
        "clustering_requests",
        series=String,
        method=String,
        distance=String,
        first_year=Integer,
        last_year=Integer,
    )
    # The default window moves as years are loaded, so its earlier versions have other subjects.
    create_table("past_default_clusterings", version_id=Integer)
    create_table(
        "clustered_locations",
        version_id=Integer,
        location_index=Integer,
        location=String,
        location_name=String,
        is_country=Boolean,
        mean_gdp=Double,
        aar=Double,
    )
    create_table(
        "cluster_scores",
        version_id=Integer,
        k=Integer,
        countries=Integer,
        cost=Double,
        silhouette=Double,
        is_best=Boolean,
        is_elbow=Boolean,
    )
    create_table(
        "cluster_labels",
        version_id=Integer,
        k=Integer,
        location_index=Integer,
        cluster=Integer,
        is_medoid=Boolean,
        silhouette=Double,
        medoid_distance=Double,
    )
    create_table(
        "cluster_periods", version_id=Integer, k=Integer, member_year=Integer, period=Integer
    )
