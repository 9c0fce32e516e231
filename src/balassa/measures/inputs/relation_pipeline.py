"""Runs the SQL files that define relations of `_store` on data frames, with no warehouse."""

import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

lazy import pandas as pd

from balassa.core.assets import SQL_DIRECTORY
from balassa.core.database import CATALOG, Database
from balassa.core.engine import ResourceLimits, open_connection
from balassa.storage.template import load_schema_script

_DEPENDENCY = re.compile(r"\b(?:from|join)\s+_store\.(\w+)")
_CREATE_TABLE = re.compile(r"CREATE TABLE _store\.(\w+)\([^;]*")


@contextmanager
def build_relations(
    names: Iterable[str], frames: Mapping[str, pd.DataFrame | None], /, **parameters: Any
) -> Iterator[Database]:
    """Yield an in-memory database with the relations `names` and their dependencies, and no other.

    A frame replaces the view or table of its name, and None leaves that table empty. Any other view
    is created from its file. Any other table is filled by the step of its name, which takes what it
    needs of `parameters`, or is empty if it has none. Steps also see each frame by its plain name.
    """
    schemas = {match[1]: match[0] for match in _CREATE_TABLE.finditer(load_schema_script())}
    created: set[str] = set()

    def create_relation(name: str) -> None:
        if name in created:
            return
        path = None if name in frames else _index_sql_files().get(name)
        select = path.read_text(encoding="utf-8") if path else None
        for dependency in _DEPENDENCY.findall(select or ""):
            create_relation(dependency)
        if frames.get(name) is not None:
            select = f"from temp.main.{name}"
        connection.execute(schemas.get(name) or f"create view _store.{name} as\n{select}")
        if select and name in schemas:
            [insert] = connection.extract_statements(f"insert into _store.{name} by name\n{select}")
            connection.execute(insert, {key: parameters[key] for key in insert.named_parameters})
        created.add(name)

    with open_connection(ResourceLimits()) as connection:
        connection.execute(f"attach ':memory:' as {CATALOG}; create schema {CATALOG}._store")
        database = Database(connection, threading.Event())
        for name, frame in frames.items():
            if frame is not None:
                connection.register(name, frame)
        for name in names:
            create_relation(name)
        yield database


@cache
def _index_sql_files() -> dict[str, Path]:
    """Return the files of the private views and the steps, by stem."""
    paths = SQL_DIRECTORY.rglob("*.sql")
    return {path.stem: path for path in paths if not path.is_relative_to(SQL_DIRECTORY / "public")}
