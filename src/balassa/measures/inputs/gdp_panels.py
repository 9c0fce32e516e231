"""Reads a GDP series as a matrix, and the digests that change with its years."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from balassa.core.database import Columns, Database, Row
from balassa.measures.plans import Subject
from balassa.measures.result_tables import NoResultError
from balassa.numerics.arrays import FloatArray, IntArray

_FROM_WINDOW = """from _store.gdp_observations
    where series = $series and year between $first_year and $last_year"""


@dataclass(frozen=True)
class SeriesWindow:
    """An inclusive range of years of one series. The defaults cover all years."""

    series: str
    first_year: int = -(2**31)
    last_year: int = 2**31 - 1

    @classmethod
    def from_subject(cls, subject: Subject) -> SeriesWindow:
        assert subject.series and subject.first_year is not None
        return cls(subject.series, subject.first_year, subject.year)


@dataclass(frozen=True)
class GdpMatrix:
    """Locations × years, with NaN for a gap. Every row and every column has a value."""

    locations: NDArray[np.object_]
    location_names: NDArray[np.object_]
    years: IntArray
    values: FloatArray


def read_series_years(database: Database) -> dict[str, list[Row]]:
    """Return each series' years in order, with their `digest` and `load_ids`."""
    years = defaultdict(list)
    for row in database.fetch_rows("from _store.gdp_years order by series, year"):
        years[row["series"]].append(row | {"load_ids": set(map(int, row["load_ids"].split(",")))})
    return years


def combine_digests(digests: Iterable[str]) -> str:
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()


def combine_inputs(years: list[Row]) -> tuple[str, list[int]]:
    """Return the combined digest and load ids of rows of `read_series_years`."""
    load_ids = set().union(*(row["load_ids"] for row in years))
    return combine_digests(row["digest"] for row in years), sorted(load_ids)


def validate_size(database: Database, window: SeriesWindow, **limits: int) -> None:
    """Raise `NoResultError` if `window` exceeds `limits` on its `locations` or its `years`."""
    counts = "count(distinct location) as locations, count(distinct year) as years"
    [size] = database.fetch_rows(f"select {counts} {_FROM_WINDOW}", **vars(window))
    for axis, limit in limits.items():
        if size[axis] > limit:
            raise NoResultError(f"its {size[axis]:,} {axis} are more than the limit of {limit:,}")


def read_labels(database: Database, window: SeriesWindow) -> Columns:
    """Return each `location` in order, with its latest `location_name`."""
    sql = f"""select location, arg_max(location_name, year) as location_name {_FROM_WINDOW}
        group by location order by location"""
    return database.fetch_arrays(sql, **vars(window))


def read_gdp_matrix(database: Database, window: SeriesWindow, **limits: int) -> GdpMatrix:
    """Return the values of `window`, after `validate_size` with `limits`."""
    validate_size(database, window, **limits)
    labels = read_labels(database, window)
    cells = database.fetch_arrays(
        f"select dense_rank() over (order by location) - 1 as row, year, value {_FROM_WINDOW}",
        **vars(window),
    )
    years, columns = np.unique(cells["year"], return_inverse=True)
    values = np.full((len(labels["location"]), len(years)), np.nan)
    values[cells["row"], columns] = cells["value"]
    return GdpMatrix(labels["location"], labels["location_name"], years, values)
