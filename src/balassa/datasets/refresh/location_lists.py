"""Resolves the locations that a dataset's settings name to their codes."""

from dataclasses import replace

from balassa.config.settings import DatasetSettings
from balassa.core.database import Database, Row
from balassa.datasets.location_index import LocationIndex
from balassa.datasets.refresh.context import RefreshContext
from balassa.datasets.settings_repository import read_all_settings, update_settings
lazy from balassa.reference.location_resolver import find_country


def resolve_location_lists(context: RefreshContext) -> None:
    for name, settings in read_all_settings(context.database, DatasetSettings).items():
        if settings.ranked or settings.unranked or settings.complex_end:
            _resolve_dataset_locations(context.database, name, settings)


def _resolve_dataset_locations(database: Database, name: str, settings: DatasetSettings) -> None:
    """Raise for an unknown location. A list, unlike --complex-end, can name an unloaded country."""
    query = """select distinct location, location_name, is_country
        from _store.current_observations where kind = 'trade' and name = $name"""
    rows = database.fetch_rows(query, name=name)
    aliases = {row["label"]: row["location"] for row in database.fetch_rows("from _store.aliases")}
    has_countries = any(row["is_country"] for row in rows)
    aliased_fields: set[str] = set()

    def resolve_code(field: str, index: LocationIndex, text: str) -> str:
        is_alias = text.lower() in aliases
        row = None if is_alias else index.get_location(text)
        country = None if row or is_alias else find_country(text)
        code = row["location"] if row else country.code if country else text
        if alias_target := aliases.get(code.lower()):
            aliased_fields.add(field)
        if field != "complex_end" and has_countries and (country or alias_target):
            return str(alias_target or code)
        return str(index.require_location(alias_target or text)["location"])

    codes: Row = {}
    for field in ("ranked", "unranked"):
        if members := getattr(settings, field):
            index = LocationIndex(rows, f"For --{field} (none clears it): {name!r}")
            codes[field] = tuple(sorted({resolve_code(field, index, text) for text in members}))
    if settings.complex_end:
        index = LocationIndex(rows, f"For --complex-end (auto clears it): {name!r}")
        codes["complex_end"] = resolve_code("complex_end", index, settings.complex_end)
    # An alias can change, so a field that uses one keeps the user's text as the chosen value.
    chosen = replace(settings, **{field: codes[field] for field in codes.keys() - aliased_fields})
    update_settings(database, DatasetSettings, name, chosen.compute_override_changes(codes))
