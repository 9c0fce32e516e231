"""The commands that write. Each runs in one transaction and returns its summary."""

from collections.abc import Mapping, Sequence
from typing import Any

from balassa.config.command_options import (
    AliasOptions,
    BuildOptions,
    DeriveOptions,
    DropOptions,
    LoadOptions,
)
from balassa.config.option_types import NAME
from balassa.config.settings import DatasetSettings, SeriesSettings, Settings
from balassa.core.database import Database
from balassa.core.errors import RefusedError, UsageError
from balassa.datasets import configuration, dataset_notices, deletion, settings_repository
from balassa.datasets.build_scope import BuildScope
from balassa.datasets.loads import loader
from balassa.datasets.location_aliases import store_alias
from balassa.measures import builder
from balassa.queries import lookups, summaries
from balassa.queries.result import Result
from balassa.reference.location_resolver import find_country
from balassa.storage.backends import Storage
lazy from balassa.measures.results import clubs, clustering
lazy from balassa.queries.dry_run import summarize_dry_run

# The options of `build` that may accompany each type of settings.
_BUILD_OPTIONS: dict[type[Settings], set[str]] = {
    DatasetSettings: {"dataset", "years"},
    SeriesSettings: {"series", "years", "method", "distance"},
}


def load_sources(
    storage: Storage,
    kind: str,
    sources: Sequence[Any],
    keywords: Mapping[str, Any],
    assumed_year: int | None,
) -> Result:
    """Load `sources` as `kind`: trade, gdp, population or products."""
    if not sources:
        raise UsageError("sources is empty. Name at least one source.", code="no_source")
    if LoadOptions.parse_keywords(keywords).dry_run:
        internal_options = {"resources": storage.resources, "assumed_year": assumed_year}
        return summarize_dry_run(
            loader.preview_sources(kind, sources, keywords, **internal_options)
        )
    create = kind != "products"
    storage.prepare_write(create=create)
    # Reading first rejects invalid input without copying the warehouse or waiting for its lock.
    store = loader.read_sources(
        kind, sources, keywords, storage.resources, assumed_year=assumed_year
    )
    with storage.open_writer(create=create) as database:
        return store_and_build(database, store)


def store_and_build(database: Database, store: loader.StoreFunction) -> Result:
    """Store a load's rows, build the results that they change, and return the summary."""
    outcome = store(database)
    version_ids = builder.build_results(database, outcome.scope)
    return summaries.summarize_load(database, outcome, version_ids)


def derive_dataset(storage: Storage, name: str, keywords: Mapping[str, Any]) -> Result:
    name = NAME.parse_argument("NAME", name)
    options = DeriveOptions.parse_keywords(keywords)
    changes = DatasetSettings.parse_changes(keywords)
    with storage.open_writer() as database:
        parent = configuration.derive_dataset(database, name, options, changes)
        scope = None if options.no_build else BuildScope(dataset=name)
        version_ids = builder.build_results(database, scope)
        classification = lookups.read_dataset(database, name)["classification"]
        settings = settings_repository.read_all_settings(database, DatasetSettings)
        heading = f"Derived {name!r} from {parent!r}: {classification}."
        result = Result(
            [heading, summaries.describe_settings(settings[name])],
            dataset_notices.list_replaced_list_notices(settings[name], settings[parent], changes),
        )
        return summaries.add_build_summary(result, database, version_ids)


def build_results(storage: Storage, keywords: Mapping[str, Any]) -> Result:
    """Store the settings in `keywords`, and solve the out-of-date results that they select."""
    options = BuildOptions.parse_keywords(keywords)
    names = {name for name, value in keywords.items() if value is not None}
    settings_types = [
        settings_type
        for settings_type, allowed in _BUILD_OPTIONS.items()
        if names <= allowed | settings_type.get_options().keys()
    ]
    if not settings_types:
        given = ", ".join(sorted(names))
        message = f"Options for a dataset and for a series cannot be combined: {given}."
        raise UsageError(message, code="invalid_option_combination")
    changes = settings_types[0].parse_changes(keywords)
    with storage.open_writer() as database:
        scope = BuildScope()
        if names:
            scope = _apply_settings(database, settings_types, options, changes)
        result = _build_and_summarize(Result(), database, scope)
        if not result.lines:
            is_changed = database.changed.is_set()
            result.lines.append(
                "Saved; no result had to be solved." if is_changed else "Nothing to build."
            )
        return result


def _apply_settings(
    database: Database,
    settings_types: Sequence[type[Settings]],
    options: BuildOptions,
    changes: Mapping[str, Any],
) -> BuildScope:
    """Store `changes` for the dataset or series that `options` select, and return its scope."""
    settings_type, name = settings_repository.resolve_owner(
        database, settings_types, options.dataset or options.series
    )
    if settings_type is DatasetSettings:
        configuration.change_settings(database, name, changes)
        return BuildScope(dataset=name, years=options.years)
    settings_repository.update_settings(database, settings_type, name, changes)
    if club_years := changes.get("club_years"):
        clubs.validate_window(database, name, *club_years)
    if any(request := (options.method, options.distance, options.years)):
        clustering.request_clustering(database, name, *request)
    return BuildScope(series=name)


def set_alias(
    storage: Storage, label: str | None, country: str | None, options: AliasOptions
) -> Result:
    """Map `label` to `country`, mark it as an aggregate or a location, or remove its alias."""
    if not label or bool(country) + options.aggregate + options.keep + options.remove != 1:
        message = "Give a LABEL with one of COUNTRY, --aggregate, --keep and --remove."
        raise UsageError(message, code="invalid_option_combination")
    location = find_country(country) if country else None
    if country and not location:
        message = f"{country!r} is not a known country. Give its ISO 3166-1 alpha-3 code."
        raise RefusedError(message, code="unknown_country")
    with storage.open_writer(create=True) as database:
        is_loaded = store_alias(database, label, location, options)
        target = location.name if location else "an aggregate" if options.aggregate else "no alias"
        target = "a location in its own right" if options.keep else target
        notices = [] if is_loaded else [f"No loaded row has the location {label!r} yet."]
        result = Result([f"{label!r} is now {target}."], notices)
        return _build_and_summarize(result, database, BuildScope())


def describe_drop(storage: Storage, options: DropOptions) -> str:
    with storage.open_reader(with_comments=False) as database:
        return deletion.plan_deletion(database, options).description


def drop_data(storage: Storage, options: DropOptions) -> Result:
    with storage.open_writer(compact=True) as database:
        plan = deletion.plan_deletion(database, options)
        result = Result([f"Dropped {plan.description}."], deletion.execute_deletion(database, plan))
        return _build_and_summarize(result, database, plan.scope)


def _build_and_summarize(result: Result, database: Database, scope: BuildScope | None) -> Result:
    return summaries.add_build_summary(result, database, builder.build_results(database, scope))
