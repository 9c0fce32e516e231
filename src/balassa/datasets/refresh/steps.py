"""Declares the refresh steps. The runner derives their order from the tables that they name."""

from collections.abc import Callable, Set
from dataclasses import dataclass
from functools import partial

from balassa.datasets.refresh import series_tables
from balassa.datasets.refresh.baskets import refresh_baskets
from balassa.datasets.refresh.context import RefreshContext
from balassa.datasets.refresh.current_observations import refresh_current_observations
from balassa.datasets.refresh.excluded_years import exclude_unusable_years
from balassa.datasets.refresh.location_lists import resolve_location_lists
from balassa.datasets.refresh.nested_groups import separate_nested_groups
from balassa.datasets.refresh.product_links import refresh_product_links
from balassa.datasets.refresh.year_coverage import refresh_year_coverage
from balassa.datasets.setting_overrides import apply_overrides


@dataclass(frozen=True, eq=False)
class Step:
    """A function, and the tables of `_store` that it uses directly or through views."""

    name: str
    run: Callable[[RefreshContext], None]
    # Tables that it brings up to date. Each has one producer, which runs before all other users.
    produces: Set[str] = frozenset()
    # Tables that it amends in place, after their producer if they have one.
    updates: Set[str] = frozenset()
    # Tables that it reads in their final state, after their producer and all other updates.
    reads: Set[str] = frozenset()
    # Tables that it reads without waiting for updates, because those depend on this step.
    reads_early: Set[str] = frozenset()

    def depends_on(self, other: Step) -> bool:
        inputs = self.reads | self.reads_early | self.updates
        return other is not self and bool(other.produces & inputs or other.updates & self.reads)


def _refresh_world_regions(context: RefreshContext) -> None:
    with context.register_bundled_table("world_regions"):
        context.refill_from_sql("world_regions")


def _declare_series_step(table: str, reads: Set[str]) -> Step:
    run = partial(series_tables.refill_series_table, table=table)
    return Step(table, run, produces={table}, reads=reads | {"series"})


# The tables behind the view `_store.trade_observations`.
_TRADE_OBSERVATIONS = frozenset({"current_observations", "disjoint_observations"})

STEPS = (
    _declare_series_step("balanced_locations", {"current_observations", "gdp_windows"}),
    Step(
        "basket_windows",
        lambda context: context.refill_from_sql("basket_windows"),
        produces={"basket_windows"},
        reads=_TRADE_OBSERVATIONS | {"dataset_classifications"},
        reads_early={"datasets"},
    ),
    Step(
        "baskets",
        refresh_baskets,
        produces={"baskets", "filtered_totals", "product_sums", "product_sum_fingerprints"}
        | {"reference_incomes", "reference_products", "removed_products"},
        updates={"datasets", "products"},
        reads=_TRADE_OBSERVATIONS
        | {"basket_windows", "cells", "classifications", "product_links"}
        | {"datasets", "loads", "products"},
    ),
    Step(
        "current_observations",
        refresh_current_observations,
        produces={"current_observations"},
        reads={"aliases", "loads", "observations", "series"},
        reads_early={"datasets"},
    ),
    _declare_series_step(
        "dataset_series", {"baskets", "current_observations", "datasets", "loads"}
    ),
    Step(
        "dataset_settings",
        lambda context: apply_overrides(context.database),
        produces={"datasets"},
        reads={"loads"},
    ),
    Step(
        "excluded_years",
        exclude_unusable_years,
        updates={"current_observations"},
        reads=_TRADE_OBSERVATIONS,
        reads_early={"datasets"},
    ),
    _declare_series_step("gdp_windows", {"gdp_years"}),
    _declare_series_step("gdp_years", {"current_observations"}),
    Step(
        "location_lists",
        resolve_location_lists,
        updates={"datasets"},
        reads={"aliases", "current_observations"},
    ),
    Step(
        "nested_groups",
        separate_nested_groups,
        produces={"disjoint_observations", "folded_groups"},
        updates={"cells", "products"},
        reads={"group_cells", "loads"},
        reads_early={"current_observations"},
    ),
    Step(
        "product_links",
        refresh_product_links,
        produces={"classifications", "dataset_classifications", "product_links"},
        updates={"datasets", "products"},
        reads={"cells", "current_observations", "load_products", "loads"},
    ),
    Step(
        "series_settings",
        series_tables.resolve_series_settings,
        produces={"series"},
        reads={"loads", "observations"},
    ),
    Step("world_regions", _refresh_world_regions, produces={"world_regions"}),
    Step(
        "year_coverage",
        refresh_year_coverage,
        produces={"year_coverage"},
        reads=_TRADE_OBSERVATIONS | {"datasets"},
    ),
)
