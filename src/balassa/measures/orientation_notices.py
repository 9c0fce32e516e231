"""Notices about the sign of a dataset's ECI."""

from collections import defaultdict
from statistics import fmean

from balassa.core.database import Database, read_sql
from balassa.core.errors import Suggestion
from balassa.core.formatting import format_list, format_year_ranges
lazy from balassa.measures.orientation_cache import orient_datasets

# The number of locations named at each end of an undecided ranking.
_END_SIZE = 3


def describe_orientation(database: Database, dataset: str) -> tuple[list[str], list[Suggestion]]:
    """Return notices for the years whose sign is undecided or departs from --complex-end.

    The suggestions are the two commands that decide the latest undecided year.
    """
    notices = [
        f"In {format_year_ranges(row['years'])} of {dataset!r}, {row['complex_end']} "
        + (
            f"has no score, so the {row['sign_rule']} decided which end of ECI is complex."
            if row["sign_rule"] != "complex end"
            else "scores below zero. The years keep one orientation, in which its mean is positive."
        )
        for row in database.fetch_rows(read_sql("complex_end_conflicts"), dataset=dataset)
    ]
    undecided = database.fetch_column(
        """select year from _store.fresh_versions join _store.eci_diagnostics using (version_id)
        where dataset = $dataset and sign_rule = 'undecided' order by year""",
        dataset=dataset,
    )
    if not undecided:
        return notices, []
    ranking = _rank_locations(database, dataset, undecided[-1])
    end_size = min(_END_SIZE, len(ranking) // 2)
    ends = ranking[:end_size], ranking[::-1][:end_size]
    first_names, last_names = (format_list(name for _, name in end) for end in ends)
    notices.append(
        f"{dataset!r} has no ECI in {format_year_ranges(undecided)}: the evidence on which end "
        f"of the ranking is complex is too weak. At one end: {first_names}. At the other: "
        f"{last_names}. Name a location of the complex end with --complex-end."
    )
    return notices, [
        Suggestion(
            {"dataset": dataset, "complex_end": code}, f"if {name} is at the complex end", "build"
        )
        for (code, name), *_ in ends
    ]


def _rank_locations(database: Database, dataset: str, year: int) -> list[tuple[str, str]]:
    """Return the codes and names that `year` ranks, by mean score over its aligned years."""
    years = orient_datasets(database)[dataset]
    scores = defaultdict(list)
    for aligned_year in years[year].orientation.aligned_years:
        for location, score in years[aligned_year].get_scores(include_unranked=True).items():
            scores[location].append(score)
    locations = database.fetch_rows(
        """select location, location_name from _store.baskets
        where dataset = $dataset and year = $year and location in $ranked order by location""",
        dataset=dataset,
        year=year,
        ranked=[*years[year].unoriented.scores],
    )
    locations.sort(key=lambda row: -round(fmean(scores[row["location"]]), 6))
    return [(row["location"], row["location_name"]) for row in locations]
