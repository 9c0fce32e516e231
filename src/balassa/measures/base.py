"""The declaration of a measure. Every `solve` is a pure function, with no database."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from balassa.config.settings import DatasetSettings, Settings
from balassa.core.database import Database, Row
from balassa.measures.plans import Plan
from balassa.measures.result_tables import Tables
from balassa.measures.year_solution import YearSolution

# The settings that determine a year's matrix.
MATRIX_SETTINGS = (
    "threshold",
    "presence",
    "min_share",
    "min_population",
    "window_years",
    "former_states",
    "ranked",
    "unranked",
    "without_products",
    "min_product_share",
    "reference",
    "to_revision",
    "digits",
)

type VersionReader[Summary] = Callable[[Database, list[Row]], Summary]


@dataclass(frozen=True, kw_only=True)
class Measure:
    """A versioned result. `name` is stored as `versions.result`, and `title` is for messages.

    Increment `definition` when a change to the method alters results: the next build then solves
    this measure again, and every measure that lists it in `dependencies`. `settings` names all the
    settings that it depends on. Each of its `tables` has a column `version_id`, and those in
    `current_only` keep the rows of current versions only. `list_notices` and `read_headlines` take
    its new rows of `_store.versions`, for the summary of a write.
    """

    name: str
    title: str
    definition: int
    tables: tuple[str, ...]
    settings: tuple[str, ...] = ()
    dependencies: tuple[Measure, ...] = ()
    current_only: tuple[str, ...] = ()
    list_notices: VersionReader[list[str]] = lambda database, versions: []
    read_headlines: VersionReader[dict[str, list[Row]]] = lambda database, versions: {}

    @property
    def full_definition(self) -> int:
        return self.definition + sum(measure.full_definition for measure in self.dependencies)

    def select_settings(self, settings: Settings) -> dict[str, Any]:
        return {name: getattr(settings, name) for name in self.settings}


@dataclass(frozen=True, kw_only=True)
class YearMeasure(Measure):
    """A function of one year's matrix, with a version for each dataset and year.

    If `is_costly`, a large matrix has it only in the years that --extras selects. If `is_oriented`,
    it uses ECI's sign, and so also depends on the dataset's other years.
    """

    solve: Callable[[YearSolution], Tables]
    settings: tuple[str, ...] = MATRIX_SETTINGS
    is_enabled: Callable[[DatasetSettings], bool] = lambda settings: True
    is_costly: bool = False
    is_oriented: bool = False


@dataclass(frozen=True, kw_only=True)
class PanelMeasure[Inputs](Measure):
    """A function of several years. `read_inputs` and `solve` may raise `NoResultError`."""

    plan_versions: Callable[[Database], list[Plan]]
    read_inputs: Callable[[Database, Plan], Inputs]
    solve: Callable[[Inputs], Tables]


@dataclass(frozen=True, kw_only=True)
class SeriesMeasure[Inputs](Measure):
    """Like `PanelMeasure`, but one call solves all plans of a series, and returns a list."""

    plan_versions: Callable[[Database], list[Plan]]
    read_inputs: Callable[[Database, list[Plan]], Inputs]
    solve: Callable[[Inputs], list[Tables]]
