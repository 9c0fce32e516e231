"""The dependency graph of datasets: each depends on its parent and on its reference."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from balassa.config.settings import DatasetSettings
from balassa.core.database import Database
from balassa.core.errors import RefusedError, Suggestion
from balassa.datasets.settings_repository import read_all_settings

type SettingsByDataset = Mapping[str, DatasetSettings]


def read_sorted_datasets(database: Database) -> dict[str, DatasetSettings]:
    """Return every dataset's settings by name, with dependencies before their dependents."""
    datasets = read_all_settings(database, DatasetSettings)
    graph = {name: _list_direct_dependencies(settings) for name, settings in datasets.items()}
    try:
        return {name: datasets[name] for name in TopologicalSorter(graph).static_order()}
    except CycleError as error:
        cycle = ", which depends on ".join(map(repr, error.args[1][::-1]))
        raise RefusedError(
            f"A dataset cannot depend on itself: {cycle}. Choose another --reference.",
            code="dependency_cycle",
        ) from error


def collect_dependents(database: Database, name: str) -> set[str]:
    """Return `name` and the datasets that depend on it, directly or indirectly."""
    dependents = {name}
    for dataset, settings in read_sorted_datasets(database).items():
        if dependents.intersection(_list_direct_dependencies(settings)):
            dependents.add(dataset)
    return dependents


def collect_dependencies(database: Database, name: str) -> set[str]:
    """Return `name` and the datasets that it depends on, directly or indirectly."""
    dependencies = {name}
    for dataset, settings in reversed(read_sorted_datasets(database).items()):
        if dataset in dependencies:
            dependencies.update(_list_direct_dependencies(settings))
    return dependencies


def validate_load_target(database: Database, name: str) -> None:
    """Raise if `name` is a derived dataset."""
    settings = read_all_settings(database, DatasetSettings).get(name)
    if settings and (origin := settings.origin):
        raise RefusedError(
            f"{name!r} is derived, and has no rows of its own.",
            [Suggestion({"dataset": origin}, f"load into {origin!r}, from which it is derived")],
            code="load_into_derived_dataset",
        )


def validate_drop_target(database: Database, name: str) -> None:
    """Raise if `name` has dependents. The suggestions detach or drop them, in a valid order."""
    datasets = read_sorted_datasets(database)
    subtree = [name]
    for dataset, settings in datasets.items():
        if settings.source in subtree:
            subtree.append(dataset)
    suggestions = [
        Suggestion({"dataset": dataset, "reference": "none"}, command="build")
        for dataset, settings in datasets.items()
        if settings.reference in subtree and dataset not in subtree
    ]
    suggestions += [Suggestion({"dataset": child}, command="drop") for child in subtree[:0:-1]]
    if suggestions:
        raise RefusedError(
            f"{name!r} cannot be dropped, because other datasets depend on it. First run:",
            suggestions,
            code="dataset_has_dependents",
        )


def _list_direct_dependencies(settings: DatasetSettings) -> list[str]:
    return [name for name in (settings.source, settings.reference) if name]
