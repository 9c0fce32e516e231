"""Installs the files in sql/ as commented views.

A file's directory selects its schema: `staging` and `intermediate` go to `_store`, `public/raw` to
`raw`, `public/results` to both `history` (every version) and `main` (the current one), and the rest
of `public` to `main`. Its header comment describes the relation, gives a public one's unique key as
`key: a, b`, and then, as `name: text`, describes the columns that sql/columns.toml does not.

Views outside `main` may read from `_store` only, or older clients cannot bind them after ATTACH.
"""

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from graphlib import TopologicalSorter
from itertools import takewhile
from pathlib import Path

from balassa.core.assets import SQL_DIRECTORY
from balassa.core.database import Database
from balassa.core.engine import quote_identifier, quote_literal
from balassa.core.sql_macros import expand_macros
from balassa.core.version import __version__
from balassa.storage.catalog import FALLBACK_SCHEMA
from balassa.storage.schema_version import compute_definitions_checksum

_SCHEMA_BY_DIRECTORY = {"raw": "raw", "results": "history"}
_HEADER_FIELD = re.compile(r"^([a-z][a-z0-9_]*): ", re.MULTILINE)
_REFERENCE = re.compile(r"\b(?:from|join)\s+([\w.]+)")


@dataclass(frozen=True)
class View:
    schema: str
    name: str
    select: str
    description: str
    key: list[str]
    column_comments: dict[str, str]

    @property
    def comment(self) -> str:
        key = [*self.key, "version"] if self.schema == "history" else self.key
        return self.description + (f" Key: {', '.join(key)}." if self.key else "")

    @property
    def full_name(self) -> str:
        return f"{self.schema}.{self.name}"

    @property
    def reference_name(self) -> str:
        return self.full_name.removeprefix("main.")


def install_views(database: Database, *, with_comments: bool = True) -> None:
    """Replace the built-in views with this release's, and leave the user's relations unchanged.

    Nearly all the time is spent binding and commenting on columns. `with_comments=False` skips
    that, which only an in-memory database allows.
    """
    options = "" if with_comments else "with (defer_binding)"
    installed_names, user_names = _list_existing_names(database)
    new_names = {
        view.reference_name: view.reference_name.replace(".", "_")
        for view in _read_views()
        if view.full_name in user_names
    }
    views = [_relocate_view(view, new_names) if new_names else view for view in _read_views()]
    statements = [
        *sorted({f"create schema if not exists {view.schema}" for view in views}),
        *(f"drop view if exists {name}" for name in installed_names),
        *(f"create view {view.full_name} {options} as\n{view.select}\n" for view in views),
        "delete from _store.installed_views",
    ]
    database.execute_write(";".join(statements))
    if with_comments:
        _add_comments(database, views)
    database.append_columns(
        "installed_views",
        {"view_name": [view.full_name for view in views]},
        checksum=compute_definitions_checksum(),
        program_version=__version__,
    )


@cache
def _read_views() -> list[View]:
    """Return the built-in views, each after those that it reads."""
    layers = ("staging", "intermediate", "public")
    paths = sorted(path for layer in layers for path in SQL_DIRECTORY.glob(f"{layer}/**/*.sql"))
    views = [_parse_view(path) for path in paths]
    views += [_build_current_view(view) for view in views if view.schema == "history"]
    by_name = {view.reference_name: view for view in views}
    dependencies = {
        name: sorted({*_REFERENCE.findall(view.select)} & by_name.keys() - {name})
        for name, view in by_name.items()
    }
    return [by_name[name] for name in TopologicalSorter(dependencies).static_order()]


def _parse_view(path: Path) -> View:
    lines = path.read_text(encoding="utf-8").splitlines()
    header = list(takewhile(lambda line: line.startswith("--"), lines))
    parts = _HEADER_FIELD.split("\n".join(line[3:] for line in header))
    description, *fields = (" ".join(part.split()) for part in parts)
    comments = dict(zip(fields[::2], fields[1::2], strict=True))
    key = re.findall(r"\w+", comments.pop("key", ""))
    is_public = path.is_relative_to(SQL_DIRECTORY / "public")
    schema = _SCHEMA_BY_DIRECTORY.get(path.parent.name, "main") if is_public else "_store"
    select = expand_macros("\n".join(lines[len(header) :]))
    return View(schema, path.stem, select, description, key, comments)


def _build_current_view(view: View) -> View:
    # The select is repeated, because history.NAME is ambiguous in a file named history.duckdb.
    select = f"select * exclude (is_current) from (\n{view.select}\n) where is_current"
    return replace(view, schema="main", select=select)


def _list_existing_names(database: Database) -> tuple[set[str], set[str]]:
    """Return the full names of the installed built-in views, and those of all other relations."""
    rows = database.fetch_rows(
        """select lower(table_schema || '.' || table_name) as name, table_type = 'VIEW'
            and name in (select view_name from _store.installed_views) as is_built_in
        from information_schema.tables where table_catalog = current_database()"""
    )
    installed_names = {row["name"] for row in rows if row["is_built_in"]}
    return installed_names, {row["name"] for row in rows} - installed_names


def _relocate_view(view: View, new_names: dict[str, str]) -> View:
    """Apply `new_names`, the names in `FALLBACK_SCHEMA`, to `view` and to its references.

    The user's relation keeps its name, or their queries would silently read the built-in view.
    """

    def rewrite_reference(match: re.Match[str]) -> str:
        name = match[1]
        if name not in new_names or re.search(rf"\b{name} as (\w+ )*\(", view.select):
            return match[0]  # Not moved, or a common table expression.
        return match[0].removesuffix(name) + f"{FALLBACK_SCHEMA}.{new_names[name]}"

    select = _REFERENCE.sub(rewrite_reference, view.select)
    if name := new_names.get(view.reference_name):
        return replace(view, schema=FALLBACK_SCHEMA, name=name, select=select)
    return replace(view, select=select)


def _add_comments(database: Database, views: list[View]) -> None:
    shared_comments = tomllib.loads((SQL_DIRECTORY / "columns.toml").read_text(encoding="utf-8"))
    # The catalog has each view's columns, whereas DESCRIBE would bind the view again.
    column_names = dict(
        database.connection.execute(
            """select schema_name || '.' || table_name, list(column_name) from duckdb_columns()
            where database_name = current_database() group by all"""
        ).fetchall()
    )
    statements = []
    for view in views:
        statements.append(f"comment on view {view.full_name} is {quote_literal(view.comment)}")
        comments = {} if view.schema == "_store" else shared_comments | view.column_comments
        for name in sorted(comments.keys() & column_names[view.full_name]):
            column = f"{view.full_name}.{quote_identifier(name)}"
            statements.append(f"comment on column {column} is {quote_literal(comments[name])}")
    database.execute_write(";".join(statements))
