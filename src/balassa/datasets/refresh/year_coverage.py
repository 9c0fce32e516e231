"""Rebuilds `_store.year_coverage`: which years lack locations or value that nearby years have."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from balassa.core.database import Database, Row
from balassa.core.formatting import format_count, format_list
from balassa.datasets.lineage import read_sorted_datasets
from balassa.datasets.refresh.context import RefreshContext
from balassa.numerics.arrays import FloatArray

_NEARBY_YEARS = 5
_MIN_LOCATION_RATIO = 0.5
_MIN_VALUE_RATIO = 0.5
_MAX_MISSING_SHARE = 0.1


@dataclass(frozen=True)
class _Totals:
    """One dataset's total value by year (rows) and location (columns), 0 where it has none."""

    years: list[int]
    locations: list[str]
    values: FloatArray

    def list_nearby_rows(self, row: int, step: int) -> list[int]:
        """The adjacent row in the direction `step`, and those within five years, nearest first."""
        rows: list[int] = []
        for other in range(row + step, -1 if step < 0 else len(self.years), step):
            if rows and abs(self.years[other] - self.years[row]) > _NEARBY_YEARS:
                break
            rows.append(other)
        return rows

    def check_location_count(self, row: int, other: int) -> str | None:
        count, other_count = (int(np.count_nonzero(self.values[index])) for index in (row, other))
        if count >= _MIN_LOCATION_RATIO * other_count:
            return None
        locations = format_count(count, "location")
        return f"it has {locations}, against {other_count:,} in {self.years[other]}"

    def check_shared_total(self, row: int, other: int) -> str | None:
        values, other_values = self.values[row], self.values[other]
        total, other_total = values[other_values > 0].sum(), other_values[values > 0].sum()
        if total >= _MIN_VALUE_RATIO * other_total:
            return None
        return f"its locations have {total / other_total:.0%} of their total in {self.years[other]}"

    def check_missing_value(self, row: int, other: int) -> str | None:
        """Locations that only this year has offset the missing ones, which may have new codes."""
        values, other_values = self.values[row], self.values[other]
        missing, added = other_values * (values == 0), values[other_values == 0].sum()
        if missing.sum() - added <= _MAX_MISSING_SHARE * other_values.sum():
            return None
        largest = np.argsort(-missing, kind="stable")[: np.count_nonzero(missing)]
        return (
            f"locations that had {missing.sum() / other_values.sum():.0%} of the value in "
            f"{self.years[other]} are missing "
            f"({format_list((self.locations[column] for column in largest), 5)})"
        )


def refresh_year_coverage(context: RefreshContext) -> None:
    coverage: dict[tuple[str, int], Row] = {}
    for name, settings in read_sorted_datasets(context.database).items():
        has_amounts = settings.presence != "given"
        totals = _read_totals(context.database, name)
        for year, reason, partial_world_reason in _assess_years(
            totals, has_amounts=has_amounts, is_world=has_amounts and not settings.reference
        ):
            is_skipped = bool(reason) and settings.incomplete_years != "rank"
            if world := coverage.get((settings.reference or "", year)):
                if world["incomplete_reason"] and not reason:
                    reason = f"it is incomplete in the reference, {settings.reference!r}"
                is_skipped |= world["is_skipped"]
                partial_world_reason = world["partial_world_reason"]
            coverage[name, year] = {
                "dataset": name,
                "year": year,
                "incomplete_reason": reason,
                "is_skipped": is_skipped,
                "partial_world_reason": partial_world_reason,
            }
    context.replace_rows("year_coverage", [*coverage.values()])


def _read_totals(database: Database, dataset: str) -> _Totals:
    """Return unfiltered totals, so that a derived dataset agrees with its parent."""
    rows = database.fetch_arrays(
        """select year, location, value, dense_rank() over (order by location) - 1 as column_index
        from _store.trade_observations where dataset = $dataset""",
        dataset=dataset,
    )
    years, row_indexes = np.unique(rows["year"], return_inverse=True)
    column_indexes, first_rows = np.unique(rows["column_index"], return_index=True)
    values = np.zeros((len(years), len(column_indexes)))
    values[row_indexes, rows["column_index"]] = rows["value"]
    return _Totals(years.tolist(), rows["location"][first_rows].tolist(), values)


def _assess_years(
    totals: _Totals, *, has_amounts: bool, is_world: bool
) -> Iterator[tuple[int, str | None, str | None]]:
    """Yield each year, why it is incomplete, and which large locations it lacks. None if it is not.

    `is_world` says that the locations' amounts add up to the world totals of RCA.
    """
    complete_rows: list[int] = []
    for row, year in enumerate(totals.years):
        earlier, later = (totals.list_nearby_rows(row, step) for step in (-1, 1))
        # An incomplete year is no standard for the next, until its level has lasted five years.
        last_complete = [other for other in complete_rows[-1:] if row - other <= _NEARBY_YEARS]
        reasons = (
            check(row, other)
            for check, others in (
                (totals.check_location_count, last_complete + earlier + later),
                (totals.check_missing_value, earlier if is_world else []),
                (totals.check_shared_total, last_complete if has_amounts else []),
            )
            for other in others
        )
        if not (reason := next(filter(None, reasons), None)):
            complete_rows.append(row)
        missing = (totals.check_missing_value(row, other) for other in earlier + later if is_world)
        yield year, reason, next(filter(None, missing), None)
