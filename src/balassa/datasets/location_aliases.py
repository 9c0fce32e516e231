"""Stores the user's aliases of location labels."""

from balassa.config.command_options import AliasOptions
from balassa.core.database import Database, read_sql
from balassa.reference.entities import Location
from balassa.reference.location_resolver import find_country


def store_alias(
    database: Database, label: str, country: Location | None, options: AliasOptions
) -> bool:
    """Map `label` to `country`, or mark it or delete its alias as `options` say.

    Return whether any loaded row has the label.
    """
    label = label.strip()
    recognised = find_country(label)
    key = database.fetch_value(
        read_sql("alias_key"), label=label, fallback=recognised.code if recognised else label
    )
    database.execute_write("delete from _store.aliases where label = $key", key=key)
    if country:
        database.append_row(
            "aliases", label=key, location=country.code, location_name=country.name, is_country=True
        )
    elif not options.remove:
        database.append_row("aliases", label=key, is_kept=options.keep)
    query = "select count(*) from _store.observations where lower(location) = $key"
    return bool(database.fetch_value(query, key=key))
