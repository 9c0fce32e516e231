"""Looks up the public relations of an open warehouse, including the user's own."""

import difflib
from dataclasses import dataclass

from balassa.core.database import Database, Row, read_sql
from balassa.core.engine import quote_identifier
from balassa.core.errors import RefusedError

# Holds each built-in view whose name a user's table or view already had.
FALLBACK_SCHEMA = "builtin"
_PUBLIC_SCHEMAS = ["main", "history", "raw", FALLBACK_SCHEMA]


@dataclass(frozen=True)
class Relation:
    """`name` is as users type it, and `source` is quoted SQL.

    Each of `columns` has the keys column_name, data_type and comment.
    """

    name: str
    source: str
    columns: list[Row]

    @property
    def column_names(self) -> list[str]:
        return [column["column_name"] for column in self.columns]


def list_relations(database: Database) -> dict[str, Relation]:
    """Return every public relation, by name."""
    rows = database.fetch_rows(read_sql("public_columns"), schemas=_PUBLIC_SCHEMAS)
    relations = (_build_relation(**row) for row in rows)
    return {relation.name: relation for relation in relations}


def find_relation(database: Database, name: str) -> Relation:
    return _get_by_name(list_relations(database), name)


def describe_relation(database: Database, name: str) -> Relation:
    """Return what `find_relation` does, but without comments, so that no other view is bound."""
    rows = database.fetch_rows(
        """select table_schema as schema_name, table_name from information_schema.tables
        where table_catalog = current_database() and table_schema in $schemas""",
        schemas=_PUBLIC_SCHEMAS,
    )
    relations = (_build_relation(**row, columns=[]) for row in rows)
    relation = _get_by_name({relation.name: relation for relation in relations}, name)
    query = f"select column_name, column_type as data_type from (describe {relation.source})"
    return Relation(relation.name, relation.source, database.fetch_rows(query))


def _build_relation(schema_name: str, table_name: str, columns: list[Row]) -> Relation:
    source = f"{schema_name}.{quote_identifier(table_name)}"
    return Relation(_normalize_name(f"{schema_name}.{table_name}"), source, columns)


def _get_by_name(relations: dict[str, Relation], name: str) -> Relation:
    if (key := _normalize_name(name)) not in relations:
        raise RefusedError(
            f"There is no relation named {name!r}. The nearest names are: "
            f"{', '.join(difflib.get_close_matches(key, relations, cutoff=0))}.",
            code="unknown_relation",
        )
    return relations[key]


def _normalize_name(name: str) -> str:
    return name.lower().removeprefix("main.")
