"""Clusterings: one version for each series, window, method and distance."""

from dataclasses import dataclass

import numpy as np
lazy from threadpoolctl import threadpool_limits

from balassa.config.settings import SeriesSettings
from balassa.core.columnar import concatenate_columns
from balassa.core.database import Columns, Database, Row, read_sql, transpose_rows
from balassa.core.errors import RefusedError
from balassa.core.progress import track_progress
from balassa.datasets.refresh.runner import refresh_datasets
from balassa.datasets.settings_repository import read_all_settings
from balassa.measures.base import PanelMeasure
from balassa.measures.inputs import gdp_panels
from balassa.measures.inputs.gdp_panels import GdpMatrix, SeriesWindow
from balassa.measures.plans import Plan, Subject
from balassa.measures.result_tables import NoResultError, Tables
from balassa.numerics.arrays import IntArray
from balassa.numerics.income import cluster_sample
lazy from balassa.numerics.income import partitions

MAX_LOCATIONS = {
    "k-medoids": 6_000,
    "biclustering": 6_000,
    "affinity-propagation": 3_000,
    "markov": 3_000,
}
MAX_YEARS = 2_000
# The other methods find their own number of clusters.
_K_METHODS = ("k-medoids", "biclustering")


@dataclass(frozen=True)
class ClusteringInputs:
    """`statistics` has the rows of `matrix`, followed by the series' other locations."""

    window: SeriesWindow
    matrix: GdpMatrix
    statistics: Columns
    method: str
    distance: str
    k: int | None
    is_default: bool
    thread_count: int


def request_clustering(
    database: Database, series: str, method: str | None, distance: str | None, years: range | None
) -> None:
    """Record a clustering to keep up to date. Without `years`, it follows the default window."""
    [default] = database.fetch_rows("from _store.default_clustering")
    request = {
        "series": series,
        "method": method or default["method"],
        "distance": distance or default["distance"],
        "first_year": years[0] if years else None,
        "last_year": years[-1] if years else None,
    }
    # The same command may have changed --last-year, which determines the observations that count.
    if database.changed.is_set():
        refresh_datasets(database)
    _validate_request(database, series, method or default["method"], years)
    if request not in database.fetch_rows("from _store.requested_clusterings"):
        database.append_row("clustering_requests", **request)


def _validate_request(database: Database, series: str, method: str, years: range | None) -> None:
    loaded = [row["year"] for row in gdp_panels.read_series_years(database)[series]]
    if not loaded:
        message = f"{series!r} has no values to cluster. `balassa status` says why."
        raise RefusedError(message, code="empty_series")
    if years and not any(year in years for year in loaded):
        raise RefusedError(
            f"{series!r} has no values in {years[0]}-{years[-1]}. "
            f"Its years run from {loaded[0]} to {loaded[-1]}.",
            code="year_not_found",
        )
    [default] = database.fetch_rows("from _store.gdp_windows where series = $series", series=series)
    years = years or range(default["first_year"], default["last_year"] + 1)
    window = SeriesWindow(series, years[0], years[-1])
    try:
        gdp_panels.validate_size(database, window, locations=MAX_LOCATIONS[method], years=MAX_YEARS)
    except NoResultError as error:
        message = f"{series!r} cannot be clustered by {method}: {error}."
        raise RefusedError(message, code="panel_too_large") from error


def _plan_versions(database: Database) -> list[Plan]:
    by_series = read_all_settings(database, SeriesSettings)
    years = gdp_panels.read_series_years(database)
    plans = {}
    for request in database.fetch_rows(read_sql("clustering_windows")):
        series, method, distance, first, last = request.values()
        if loaded := [row for row in years[series] if first <= row["year"] <= last]:
            first, last = loaded[0]["year"], loaded[-1]["year"]
            subject = Subject(MEASURE.name, last, None, series, first, method, distance)
            digest, load_ids = gdp_panels.combine_inputs(loaded)
            settings = MEASURE.select_settings(by_series[series]) if method in _K_METHODS else {}
            plans[subject] = Plan(subject, digest, settings, load_ids)
    return list(plans.values())


def _read_inputs(database: Database, plan: Plan) -> ClusteringInputs:
    window, method = SeriesWindow.from_subject(plan.subject), str(plan.subject.method)
    limits = {"locations": MAX_LOCATIONS[method], "years": MAX_YEARS}
    return ClusteringInputs(
        window,
        gdp_panels.read_gdp_matrix(database, window, **limits),
        statistics=database.fetch_arrays(read_sql("window_statistics"), **vars(window)),
        method=method,
        distance=str(plan.subject.distance),
        k=plan.settings.get("clusters"),
        is_default=database.fetch_value(
            """select is_default from _store.clusterings join _store.versions using (version_id)
            where subject = $subject""",
            subject=plan.subject.key,
        ),
        thread_count=database.thread_count,
    )


def _solve_panel(inputs: ClusteringInputs) -> Tables:
    matrix, method, distance = inputs.matrix, inputs.method, inputs.distance
    reasons = cluster_sample.find_incomplete_rows(
        matrix.values, distance, needs_every_year=method == "biclustering"
    )
    progress = track_progress(f"Clustering {inputs.window.series}", 1)
    try:
        with progress as advance, threadpool_limits(inputs.thread_count):
            sample = cluster_sample.build_sample(matrix.values, matrix.years, distance, reasons)
            clustering = partitions.cluster_sample(sample, method, inputs.k, advance)
    except cluster_sample.ClusteringError as error:
        raise NoResultError(str(error), _tabulate_exclusions(inputs, reasons)) from error
    tables = _tabulate_clusters(inputs, sample.rows, clustering)
    return tables | _tabulate_exclusions(inputs, reasons)


def _tabulate_exclusions(inputs: ClusteringInputs, reasons: dict[int, str]) -> Tables:
    """Return the locations that are not clustered. `reasons` is keyed by row of the matrix."""
    locations, window = inputs.statistics["location"], inputs.window
    empty_rows = range(len(inputs.matrix.locations), len(locations))
    reasons = reasons | dict.fromkeys(empty_rows, "it has no value in these years")
    prefix = f"not clustered in {window.first_year}-{window.last_year}: "
    return {
        "result_exclusions": {
            "location": locations[list(reasons)],
            "location_name": inputs.statistics["latest_name"][list(reasons)],
            "reason": [prefix + reason for reason in reasons.values()],
        }
    }


def _tabulate_clusters(
    inputs: ClusteringInputs, rows: IntArray, clustering: partitions.Clustering
) -> Tables:
    """`rows` holds the row of the matrix of each clustered location."""
    indexes, years = np.arange(len(rows)), inputs.matrix.years
    scores, labels, periods = [], [], []
    for partition in clustering.partitions:
        scores.append(
            {
                "k": partition.k,
                "countries": len(rows),
                "cost": partition.cost,
                "silhouette": partition.silhouette,
                "is_best": partition.k == clustering.best_k,
                "is_elbow": partition.k == clustering.elbow_k,
            }
        )
        labels.append(
            {
                "k": np.full(len(rows), partition.k),
                "location_index": indexes,
                "cluster": partition.labels,
                "is_medoid": np.isin(indexes, partition.medoids),
                "silhouette": partition.silhouettes,
                "medoid_distance": partition.medoid_distances,
            }
        )
        if partition.periods is not None:
            k = np.full(len(years), partition.k)
            periods.append({"k": k, "member_year": years, "period": partition.periods})
    tables: Tables = {
        "clustered_locations": {
            "location_index": indexes,
            "location": inputs.matrix.locations[rows],
            "location_name": inputs.matrix.location_names[rows],
            **{name: inputs.statistics[name][rows] for name in ("is_country", "mean_gdp", "aar")},
        },
        "cluster_scores": transpose_rows(scores),
        "cluster_labels": concatenate_columns(labels),
        # This table has no other column, and the writer fills in the id.
        "past_default_clusterings": {"version_id": [None] * inputs.is_default},
    }
    return tables | ({"cluster_periods": concatenate_columns(periods)} if periods else {})


def _read_headlines(database: Database, versions: list[Row]) -> dict[str, list[Row]]:
    title = "Clusters of {series!r}, {first_year}-{year} ({method}, {distance}):"
    names = ("series", "first_year", "year", "method", "distance")
    return {
        title.format_map(version): database.fetch_rows(
            read_sql("best_cluster_sizes"), **{name: version[name] for name in names}
        )
        for version in versions
    }


MEASURE: PanelMeasure[ClusteringInputs] = PanelMeasure(
    name="clustering",
    title="clustering",
    definition=2,
    settings=("clusters",),
    tables=(
        "clustered_locations",
        "cluster_scores",
        "cluster_labels",
        "cluster_periods",
        "past_default_clusterings",
    ),
    plan_versions=_plan_versions,
    read_inputs=_read_inputs,
    solve=_solve_panel,
    read_headlines=_read_headlines,
)
