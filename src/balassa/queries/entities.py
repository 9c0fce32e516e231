"""Look-ups of locations and products by code or name."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from balassa.datasets.location_index import LocationIndex
from balassa.queries.cache import QueryCache


@dataclass(frozen=True)
class Entity:
    """A location or a product, according to `kind`."""

    kind: str
    code: str
    name: str


def extract_entities(rows: pd.DataFrame, kind: str = "location") -> list[Entity]:
    """Return an entity for each row, from the columns `{kind}` and `{kind}_name`."""
    return [Entity(kind, *pair) for pair in zip(rows[kind], rows[f"{kind}_name"], strict=True)]


def list_locations(cache: QueryCache) -> list[Entity]:
    sql = "select location, location_name from locations order by location_name"
    return extract_entities(cache.fetch_table(sql).rows)


def resolve_locations(cache: QueryCache, labels: Sequence[str]) -> list[Entity]:
    """Return the distinct locations that `labels` name. An unknown one raises `RefusedError`."""
    rows = cache.fetch_rows("select location, location_name from locations") if labels else []
    matches = map(LocationIndex(rows, "The warehouse").require_location, labels)
    return list(dict.fromkeys(Entity("location", *row.values()) for row in matches))
