"""Stores tidy GDP and population rows."""

from collections.abc import Mapping
from typing import Any

from balassa.config.settings import SeriesSettings
from balassa.core.clock import get_utc_now
from balassa.core.database import Database
from balassa.core.errors import RefusedError, Suggestion
from balassa.datasets.load_repository import LoadTarget, record_load
from balassa.datasets.loads.compatibility import validate_load_compatibility
from balassa.datasets.loads.observation_columns import build_observation_columns
from balassa.datasets.settings_repository import require_settings, update_settings
from balassa.ingest.tidy import SeriesRows


def store_series(
    database: Database, target: LoadTarget, rows: SeriesRows, changes: Mapping[str, Any]
) -> int:
    """Store `rows`, and the `changes` to a GDP series' settings. Return the load's id."""
    attributes = vars(rows.value_unit).copy()
    if target.kind == "gdp":
        # Only a load reads the clock, so later writes do not reclassify stored projections.
        current_year = get_utc_now().year
        first_projected_year = rows.release_year and min(rows.release_year, current_year)
        attributes |= {"measure": rows.measure, "first_projected_year": first_projected_year}
        validate_load_compatibility(database, target, rows.report, attributes)
        update_settings(database, SeriesSettings, target.name, changes)
        if not require_settings(database, SeriesSettings, target.name).is_last_year_chosen:
            _validate_projections(rows, current_year)
    load_id = record_load(database, target, rows.report, **attributes)
    columns = build_observation_columns(database, rows, slice(None), rows.value)
    database.append_columns("observations", columns, load_id=load_id)
    return load_id


def _validate_projections(rows: SeriesRows, current_year: int) -> None:
    """Raise if `rows` has no release year and may hold projections, as `current_year` would be."""
    last_year = int(rows.year.max())
    if not rows.release_year and (rows.has_projections or last_year >= current_year):
        raise RefusedError(
            f"{rows.report.files[0].source} runs to {last_year} and does not say where its "
            "projections begin. Give the last year that was observed with --last-year. This is "
            "the latest possible, and an older release needs an earlier one:",
            [Suggestion({"last_year": min(last_year, current_year - 1)})],
            code="last_year_required",
        )
