"""Cache of each year's unoriented scores, from which the sign of a whole panel's ECI is decided.

With this cache, adding a year solves that year alone, and any other whose sign changes.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from balassa.core.database import Columns, Database, read_sql
from balassa.datasets import lineage
from balassa.measures.year_solution import YearSolution
from balassa.numerics.complexity.orientation import (
    Orientation,
    SignRule,
    UnorientedYear,
    orient_panel,
)

type DatasetYear = tuple[str, int]


@dataclass(frozen=True)
class OrientedYear:
    unoriented: UnorientedYear
    orientation: Orientation

    def get_scores(self, *, include_unranked: bool) -> dict[str, float]:
        """Return the signed scores by location code."""
        year = self.unoriented
        scores = year.projected_scores if include_unranked else year.scores
        return {location: self.orientation.sign * score for location, score in scores.items()}


def evict_stale_scores(
    database: Database, fingerprints: Mapping[DatasetYear, str], datasets: Collection[str]
) -> list[DatasetYear]:
    """Delete the scores of removed years and the stale ones of `datasets`. Return what to solve.

    Other datasets keep their stale scores, so that no year changes sign before a build.
    """
    rows = database.fetch_rows(
        "select distinct dataset, year, fingerprint from _store.unoriented_scores"
    )
    cached = {(row["dataset"], row["year"]): row["fingerprint"] for row in rows}
    stale = [
        key for key in fingerprints if key[0] in datasets and cached.get(key) != fingerprints[key]
    ]
    for dataset, year in cached.keys() - (fingerprints.keys() - stale):
        database.execute_write(
            "delete from _store.unoriented_scores where dataset = $dataset and year = $year",
            dataset=dataset,
            year=year,
        )
    return stale


def tabulate_scores(key: DatasetYear, fingerprint: str, solution: YearSolution) -> Columns:
    """Return the year's rows of `_store.unoriented_scores`, NaN if it has no eigenvector."""
    locations, year = solution.inputs.locations, solution.summarize_scores()
    constants = {"dataset": key[0], "year": key[1], "fingerprint": fingerprint}
    return {
        **{name: [value] * len(locations) for name, value in constants.items()},
        "evidence": np.full(len(locations), year.evidence),
        "location": locations,
        "is_ranked": np.array([location in year.scores for location in locations]),
        "score": np.array([year.projected_scores.get(code, np.nan) for code in locations]),
    }


def orient_datasets(database: Database) -> dict[str, dict[int, OrientedYear]]:
    """Orient the cached years of every dataset. One with a reference takes the reference's sign."""
    cached = _read_unoriented_years(database)
    oriented: dict[str, dict[int, OrientedYear]] = {}
    for name, settings in lineage.read_sorted_datasets(database).items():
        if settings.reference:
            world = oriented[settings.reference]
            orientations = {year: world[year].orientation for year in cached[name] if year in world}
        else:
            parent_scores = {
                year: parent.get_scores(include_unranked=True)
                for year, parent in oriented.get(settings.source or "", {}).items()
                if parent.orientation.rule is not SignRule.UNDECIDED
            }
            orientations = orient_panel(cached[name], settings.complex_end, parent_scores)
        oriented[name] = {
            year: OrientedYear(cached[name][year], orientation)
            for year, orientation in sorted(orientations.items())
        }
    return oriented


def _read_unoriented_years(database: Database) -> dict[str, dict[int, UnorientedYear]]:
    years: dict[str, dict[int, UnorientedYear]] = defaultdict(dict)
    for row in database.fetch_rows(read_sql("cached_scores")):
        projected_scores = dict(zip(row["locations"], row["scores"], strict=True))
        scores = dict(compress(projected_scores.items(), row["is_ranked"]))
        years[row["dataset"]][row["year"]] = UnorientedYear(
            scores, projected_scores, row["evidence"]
        )
    return years
