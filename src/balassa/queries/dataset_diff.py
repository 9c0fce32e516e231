"""Comparison of two datasets' ECI in one year: correlations, and the changes by location."""

import numpy as np

from balassa.core.database import Database, Row, read_sql
from balassa.core.errors import RefusedError, Suggestion
from balassa.core.formatting import format_count, format_year_ranges
from balassa.datasets.settings_repository import validate_owner_names
from balassa.numerics.statistics import compute_correlation, rank_descending
from balassa.queries.result import Result
from balassa.queries.summaries import describe_stale_results


def compare_datasets(database: Database, before: str, after: str, year: int | None) -> Result:
    """Compare the datasets `before` and `after` in `year`, or in their latest common year."""
    version_ids = {name: _read_version_ids(database, name) for name in (before, after)}
    year = _select_common_year(version_ids, year)
    rows = database.fetch_rows(
        read_sql("dataset_diff"), before=version_ids[before][year], after=version_ids[after][year]
    )
    changed = [row for row in rows if not row.pop("is_same")]
    title = f"{year}, from {before!r} (before) to {after!r} (after):"
    notices = describe_stale_results(database) + ([] if changed else ["No location moves."])
    return Result([_describe_correlation(rows)], notices, {title: changed}, rows=changed)


def _read_version_ids(database: Database, dataset: str) -> dict[int, int]:
    """Return the id of the current ECI version of each solved year."""
    validate_owner_names(database, dataset=dataset)
    rows = database.fetch_rows(
        """select year, version_id from _store.versions
        where dataset = $dataset and result = 'complexity' and is_current and outcome is null""",
        dataset=dataset,
    )
    return {row["year"]: row["version_id"] for row in rows}


def _select_common_year(version_ids: dict[str, dict[int, int]], requested: int | None) -> int:
    common = set.intersection(*(set(years) for years in version_ids.values()))
    if common and requested in (None, *common):
        return requested or max(common)
    coverage = " ".join(
        f"{name!r} has an ECI in {format_year_ranges(years) or 'no year'}."
        for name, years in version_ids.items()
    )
    raise RefusedError(
        f"The datasets cannot be compared in {requested or 'any year'}. {coverage}",
        [Suggestion({"year": max(common)})] if common else [],
        code="no_common_years",
    )


def _describe_correlation(rows: list[Row]) -> str:
    pairs = np.array([(row["eci_before"], row["eci_after"]) for row in rows], dtype=float)
    pairs = pairs.reshape(-1, 2)
    pairs = pairs[~np.isnan(pairs).any(axis=1)]
    text = f"Both rank {format_count(len(pairs), 'location')}"
    if len(pairs) > 2:
        # The difference is linear in the midrank, so tied scores share their mean rank.
        ranks = (rank_descending(-scores) - rank_descending(scores) for scores in pairs.T)
        if not np.isnan(spearman := compute_correlation(*ranks)):
            text += f": rank correlation (Spearman) {spearman:.4f}"
            text += f", correlation of ECI {compute_correlation(*pairs.T):.4f}"
    if unpaired_count := len(rows) - len(pairs):
        text += f". Only one ranks {unpaired_count:,} more, which rank_change leaves aside"
    return f"{text}."
