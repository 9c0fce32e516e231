"""Reads and writes the settings of datasets and series, the two kinds of owner of a load."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from balassa.config.settings import DatasetSettings, SeriesSettings, Settings
from balassa.core.database import Database, Row
from balassa.core.errors import RefusedError, Suggestion, UsageError


def read_all_settings[S: Settings](database: Database, kind: type[S]) -> dict[str, S]:
    """Return the settings of every dataset, or of every series, by name."""
    settings_by_name = {}
    # A write calls this about 20 times, and ORDER BY would nearly double the query's time.
    for row in database.fetch_rows(f"from _store.{kind.table}"):
        name = row.pop(kind.owner)
        fields: Row = {
            field: tuple(value) if isinstance(value, list) else value
            for field, value in row.items()
            if value is not None
        }
        settings_by_name[name] = kind(**fields)
    return dict(sorted(settings_by_name.items()))


def require_settings[S: Settings](database: Database, kind: type[S], name: str) -> S:
    """Return the settings of the dataset or series `name`. Raise if it does not exist."""
    settings_by_name = read_all_settings(database, kind)
    if name not in settings_by_name:
        raise RefusedError(
            f"The warehouse has no {kind.owner} named {name!r}. "
            f"It has: {', '.join(settings_by_name) or 'none'}.",
            code="unknown_owner",
        )
    return settings_by_name[name]


def validate_owner_names(
    database: Database, dataset: str | None = None, series: str | None = None
) -> None:
    if dataset:
        require_settings(database, DatasetSettings, dataset)
    if series:
        require_settings(database, SeriesSettings, series)


def resolve_owner(
    database: Database, kinds: Sequence[type[Settings]], name: str | None
) -> tuple[type[Settings], str]:
    """Return the kind and name of the owner `name`, or if that is None, of the only owner."""
    if name:
        require_settings(database, kinds[0], name)
        return kinds[0], name
    candidates = [(kind, name) for kind in kinds for name in read_all_settings(database, kind)]
    nouns = " or ".join(kind.owner for kind in kinds)
    if not candidates:
        raise RefusedError(
            f"The warehouse has no {nouns} yet. Add one with `balassa load`.", code="no_data_loaded"
        )
    if len(candidates) > 1:
        suggestions = [Suggestion({kind.owner: name}) for kind, name in candidates]
        raise UsageError(f"Specify which {nouns} to use:", suggestions, code="ambiguous_owner")
    return candidates[0]


def update_settings(
    database: Database, kind: type[Settings], name: str, changes: Mapping[str, Any]
) -> None:
    """Apply `changes` to the stored settings of `name`, or to the defaults if it is new."""
    stored = read_all_settings(database, kind).get(name)
    updated = replace(stored or kind(), **changes)
    if updated == stored:
        return
    database.execute_write(f"delete from _store.{kind.table} where {kind.owner} = $name", name=name)
    if changes.get("is_default"):
        database.execute_write("update _store.series set is_default = false")
    row = {
        field: list(value) if isinstance(value, tuple) else value
        for field, value in asdict(updated).items()
    }
    database.append_row(kind.table, **{kind.owner: name}, **row)
