"""The persistent settings of a dataset or a series.

Each field is a column of `_store.datasets` or `_store.series`, in which NULL means the default.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

from balassa.config.fields import OptionGroup, declare_option
from balassa.config.list_types import MemberList
from balassa.config.option_types import NAME, YEAR, Choice, Flag, Integer, Nullable, Number, Text
from balassa.config.range_types import YearBounds
from balassa.reference.classifications import HS_REVISIONS

DEFAULT_MIN_SHARE = 0.00005
PRODUCT_LISTS = ("without_products", "unclassified")
METHODS = ("k-medoids", "affinity-propagation", "markov", "biclustering")
DISTANCES = ("overlap", "l1", "l2", "correlation", "features", "tokens")


class Settings(OptionGroup):
    owner: ClassVar[str]
    table: ClassVar[str]

    former_states: str = declare_option(
        "drop",
        Choice("drop", "keep"),
        "Whether a former state stays in years that its successors have.",
    )


class DatasetSettings(Settings):
    owner, table = "dataset", "datasets"

    presence: str = declare_option(
        "rca", Choice("rca", "smooth", "rpop", "given"), "How exports become the matrix M."
    )
    threshold: float = declare_option(
        1.0, Number(allows_zero=False), "The RCA from which a product is present."
    )
    min_share: float | None = declare_option(
        None,
        Nullable(Number(maximum=1)),
        "Least share of world exports to be ranked. "
        f"Default: auto, which is {DEFAULT_MIN_SHARE:.5f} for countries, and 0 for others.",
    )
    min_population: float = declare_option(0.0, Number(), "Least population to be ranked.")
    ranked: tuple[str, ...] | None = declare_option(
        None,
        MemberList(),
        "Rank just these locations. A LIST is codes or names with commas, or @FILE, one a line.",
    )
    unranked: tuple[str, ...] | None = declare_option(
        None, MemberList(), "Rank all but these locations."
    )
    without_products: tuple[str, ...] | None = declare_option(
        None,
        MemberList(),
        "These products leave the matrix before RCA. A code or a sector covers the products in it, "
        "and * stands for any text.",
    )
    min_product_share: float | None = declare_option(
        None,
        Nullable(Number(maximum=1), "none"),
        "A product with a smaller share of the year's world exports leaves the matrix before RCA.",
    )
    unclassified: tuple[str, ...] | None = declare_option(
        None, MemberList(), "These products count, but are never offered as opportunities."
    )
    reference: str | None = declare_option(
        None,
        Nullable(NAME, "none"),
        "Score against this dataset's world totals, PCI and proximity: regions against the world.",
    )
    to_revision: str | None = declare_option(
        None,
        Nullable(Choice(*HS_REVISIONS), "none"),
        "Convert HS codes to this earlier revision.",
        name="to",
    )
    window_years: int = declare_option(
        1,
        Integer(1, 100),
        "Average exports over this many years, ending in each year.",
        name="window",
    )
    complex_end: str | None = declare_option(
        None,
        Nullable(Text("LOCATION")),
        "This location is on the complex side of ECI. Default: auto, by the evidence.",
    )
    incomplete_years: str = declare_option(
        "skip",
        Choice("rank", "skip"),
        "Whether to rank a year that lacks many of the locations, or much of the value, of others.",
    )
    intervals: bool = declare_option(
        False, Flag(is_negatable=True), "Add bootstrap intervals for ECI and rank."
    )
    forecast: bool = declare_option(
        False, Flag(is_negatable=True), "Add the entry forecast and its backtest."
    )
    extras: str = declare_option(
        "latest",
        Choice("latest", "all"),
        "Years with fitness, reflections and a product space, where the matrix is large.",
    )
    # For a derived dataset: its parent, its root (the loaded ancestor), and its code length.
    source: str | None = None
    origin: str | None = None
    digits: int | None = None
    # The revision and digits of each list's codes, such as "HS22 4". None until validated.
    without_products_in: str | None = None
    unclassified_in: str | None = None
    # A JSON object with the user's value of each setting that is currently overridden.
    overruled: str | None = None

    def restore_user_choices(self) -> DatasetSettings:
        """Return the settings with each overridden value replaced by the user's."""
        choices: dict[str, Any] = {
            field: tuple(value) if isinstance(value, list) else value
            for field, value in json.loads(self.overruled or "{}").items()
        }
        return replace(self, overruled=None, **choices)

    def compute_override_changes(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Return all fields with `values` applied, and the user's other values in `overruled`."""
        requested = vars(self.restore_user_choices())
        effective = vars(replace(self, overruled=None, **values))
        choices = {field: value for field, value in requested.items() if value != effective[field]}
        return effective | {"overruled": json.dumps(choices) if choices else None}


class SeriesSettings(Settings):
    owner, table = "series", "series"

    clusters: int | None = declare_option(
        None,
        Nullable(Integer(2, 1000, "K")),
        "The number of clusters. Default: auto, the k with the best silhouette.",
    )
    last_year: int | None = declare_option(
        None,
        YEAR,
        "Later years are projections, and stay out. Default: the year before the release.",
    )
    club_years: tuple[int, int] | None = declare_option(
        None,
        Nullable(YearBounds()),
        "The sample period of the convergence clubs. Default: auto, the series' default window.",
    )
    horizon: int = declare_option(10, Integer(1, 50), "Years that growth projections cover.")
    is_default: bool = declare_option(
        False, Flag(), "Make this the series that the wide views use.", name="default"
    )
    is_last_year_chosen: bool = False

    @classmethod
    def parse_changes(cls, keywords: Mapping[str, Any]) -> dict[str, Any]:
        changes = super().parse_changes(keywords)
        return changes | {"is_last_year_chosen": True} if "last_year" in changes else changes
