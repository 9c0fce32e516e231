"""Bootstrap intervals for ECI and its rank."""

from dataclasses import asdict

from balassa.measures.base import YearMeasure
from balassa.measures.result_tables import Tables
from balassa.measures.results import complexity
from balassa.measures.year_solution import YearSolution
from balassa.numerics.complexity import bootstrap
from balassa.numerics.statistics import rank_descending


def _solve_year(year: YearSolution) -> Tables:
    scores = year.complexity.eci[year.solved_rows]
    year.validate_orientation()
    intervals = bootstrap.compute_intervals(
        year.solved_presence, scores, year.complexity.pci[year.solved_columns]
    )
    estimates = {**year.solved_locations, "eci": scores, "eci_rank": rank_descending(scores)}
    return {"eci_intervals": estimates | asdict(intervals)}


MEASURE = YearMeasure(
    name="intervals",
    title="intervals",
    definition=1,
    settings=complexity.MEASURE.settings,
    dependencies=(complexity.MEASURE,),
    tables=("eci_intervals",),
    solve=_solve_year,
    is_oriented=True,
    is_enabled=lambda settings: settings.intervals,
)
