"""Runs a load in two stages: reading the sources, then storing their rows."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from balassa.config.command_options import (
    COMMAND_OPTIONS,
    GdpLoadOptions,
    LoadOptions,
    ProductLoadOptions,
    TradeLoadOptions,
    ValueLoadOptions,
)
from balassa.config.read_options import ProductReadOptions, SeriesReadOptions, TradeReadOptions
from balassa.config.settings import DatasetSettings
from balassa.core.database import Database
from balassa.core.engine import ResourceLimits
from balassa.core.errors import RefusedError
from balassa.core.progress import track_progress
from balassa.datasets.build_scope import BuildScope
from balassa.datasets.configuration import change_settings
from balassa.datasets.lineage import validate_load_target
from balassa.datasets.load_repository import LoadTarget, find_latest_load
from balassa.datasets.loads.load_notices import is_demo_data, list_load_notices
from balassa.datasets.loads.series_writer import store_series
from balassa.datasets.loads.trade_writer import store_trade
from balassa.datasets.loads.unit_change import apply_unit_change
from balassa.datasets.products.product_repository import store_product_names
from balassa.datasets.settings_repository import read_all_settings, resolve_owner
from balassa.ingest.tidy import LoadReport, ProductRows, SeriesRows, TradeRows
lazy from balassa.ingest.gdp.reader import read_gdp, read_population
lazy from balassa.ingest.product_reader import read_products
lazy from balassa.ingest.trade.reader import read_trade


@dataclass(frozen=True)
class LoadOutcome:
    """A stored load. `scope` selects the results to build next, and is None for none."""

    target: LoadTarget
    report: LoadReport
    load_id: int
    scope: BuildScope | None

    def list_notices(self, database: Database) -> list[str]:
        """Return all notices. Call it after the build, which refreshes the derived tables."""
        return [*self.report.notices, *list_load_notices(database, self.target, self.load_id)]


type StoreFunction = Callable[[Database], LoadOutcome]


def read_sources(
    kind: str,
    sources: Sequence[Any],
    keywords: Mapping[str, Any],
    resources: ResourceLimits,
    **internal_options: Any,
) -> StoreFunction:
    """Parse `keywords` and read `sources`, which needs no warehouse.

    Return a function that stores the rows, and can be called once. `internal_options` are the
    fields that users cannot set, such as `is_demo`.
    """
    load_options, read_options, *settings_groups = COMMAND_OPTIONS[f"load_{kind}"]
    return _READERS[kind](
        sources,
        load_options.parse_keywords(keywords, **internal_options),
        read_options.parse_keywords(keywords, resources=resources, **internal_options),
        *(group.parse_changes(keywords) for group in settings_groups),
    )


def preview_sources(
    kind: str, sources: Sequence[Any], keywords: Mapping[str, Any], **internal_options: Any
) -> TradeRows | SeriesRows | ProductRows:
    """Return the rows that a load of `sources` would store."""
    options = COMMAND_OPTIONS[f"load_{kind}"][1].parse_keywords(keywords, **internal_options)
    readers: dict[str, Callable[..., TradeRows | SeriesRows | ProductRows]] = {
        "trade": read_trade,
        "gdp": read_gdp,
        "population": read_population,
        "products": read_products,
    }
    return readers[kind](sources, options)


def _read_trade(
    sources: Sequence[Any],
    options: TradeLoadOptions,
    read_options: TradeReadOptions,
    changes: Mapping[str, Any],
) -> StoreFunction:
    rows = read_trade(sources, read_options)
    report, allow_missing = rows.report, options.allow_missing_products
    arguments = read_options.to_cli_arguments()
    arguments += TradeLoadOptions(allow_missing_products=allow_missing).to_cli_arguments()

    def store_rows(database: Database) -> LoadOutcome:
        nonlocal rows
        target = _resolve_target(database, "trade", options.dataset, report, options, arguments)
        validate_load_target(database, target.name)
        previous = find_latest_load(database, "trade", target.name) or {}
        report.notices += apply_unit_change(database, target.name, previous.get("unit"), rows.unit)
        with track_progress("Storing"):
            load_id = store_trade(database, target, rows, allow_missing_products=allow_missing)
        del rows  # Frees the memory before the build.
        change_settings(database, target.name, changes)
        scope = None if options.no_build else BuildScope(dataset=target.name)
        return LoadOutcome(target, report, load_id, scope)

    return store_rows


def _read_series(
    sources: Sequence[Any],
    options: ValueLoadOptions,
    read_options: SeriesReadOptions,
    changes: Mapping[str, Any] | None = None,
) -> StoreFunction:
    if isinstance(options, GdpLoadOptions):
        kind, name, rows = "gdp", options.series, read_gdp(sources, read_options)
    else:
        kind, name, rows = "population", "population", read_population(sources, read_options)

    def store_rows(database: Database) -> LoadOutcome:
        arguments = read_options.to_cli_arguments()
        target = _resolve_target(database, kind, name, rows.report, options, arguments)
        load_id = store_series(database, target, rows, changes or {})
        scope = BuildScope(series=target.name if kind == "gdp" else None)
        return LoadOutcome(target, rows.report, load_id, None if options.no_build else scope)

    return store_rows


def _read_products(
    sources: Sequence[Any], options: ProductLoadOptions, read_options: ProductReadOptions
) -> StoreFunction:
    rows = read_products(sources, read_options)
    _validate_checksums(rows.report, options)

    def store_rows(database: Database) -> LoadOutcome:
        datasets = read_all_settings(database, DatasetSettings)
        origins = [name for name, settings in datasets.items() if not settings.origin]
        default_name = origins[0] if len(origins) == 1 else None
        _, name = resolve_owner(database, [DatasetSettings], options.dataset or default_name)
        validate_load_target(database, name)
        target = LoadTarget("products", name, options=json.dumps(read_options.to_cli_arguments()))
        return LoadOutcome(target, rows.report, store_product_names(database, target, rows), None)

    return store_rows


def _resolve_target(
    database: Database,
    kind: str,
    name: str | None,
    report: LoadReport,
    options: ValueLoadOptions,
    arguments: list[str],
) -> LoadTarget:
    """Return the target, and apply `options.source_names` to `report`. `arguments` are recorded."""
    _validate_checksums(report, options)
    for index, source in enumerate(options.source_names):
        report.files[index] = replace(report.files[index], source=source)
    name = name or report.default_name
    if replaces_demo := is_demo_data(database, kind, name):
        report.notices.append(f"This takes the place of all the demo's rows in {name!r}.")
    replaces_all = options.replace or replaces_demo
    return LoadTarget(
        kind, name, replaces_all, options.is_demo, options.is_fetched, json.dumps(arguments)
    )


def _validate_checksums(report: LoadReport, options: LoadOptions) -> None:
    expected = {checksum.lower() for checksum in options.checksum}
    for file in report.files:
        if expected and file.checksum not in expected:
            raise RefusedError(
                f"{file.source} has the checksum {file.checksum}, so it is not the file that "
                "--checksum names. Find that release, or omit --checksum to load this one.",
                code="checksum_mismatch",
            )


_READERS: dict[str, Callable[..., StoreFunction]] = {
    "trade": _read_trade,
    "gdp": _read_series,
    "population": _read_series,
    "products": _read_products,
}
