"""Runs the Alembic revisions, and provides their helpers. Import it lazily: it is slow."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import starmap
from pathlib import Path
from types import ModuleType
from typing import Any

import sqlalchemy
from alembic import command, op
from alembic.config import Config

from balassa.core.assets import DATA_DIRECTORY, MIGRATIONS_DIRECTORY
from balassa.core.database import STORAGE_VERSION
from balassa.core.engine import quote_literal
from balassa.io.urls import redact_url

# Alembic's `op` is a global.
_ALEMBIC_LOCK = threading.Lock()


def migrate_file(path: Path, revision: str = "head") -> None:
    """Upgrade the stored tables at `path` to `revision`. A missing file is created."""
    with _open_migrated_database(str(path), revision):
        pass


def generate_schema_script() -> str:
    """Return SQL that creates the empty tables of the head revision directly."""
    with _open_migrated_database(":memory:", "head") as connection:
        tables = connection.exec_driver_sql("select sql from duckdb_tables() order by table_name")
        statements = ["create schema _store;", *tables.scalars()]
        head = connection.exec_driver_sql("from _store.alembic_version").scalar()
    return "".join(
        [*statements, f"insert into _store.alembic_version values ({quote_literal(head)});"]
    )


def _register_released_imports() -> None:
    """Provide the modules that revisions up to 0016 import. A released revision is never edited."""
    modules: dict[str, dict[str, Any]] = {
        "balassa.addresses": {"without_keys": redact_url},
        "balassa.bundled": {"DATA": DATA_DIRECTORY},
        "balassa.warehouse.migrating": globals(),
    }
    for name, attributes in modules.items():
        vars(sys.modules.setdefault(name, ModuleType(name))).update(attributes)


@contextmanager
def _open_migrated_database(database: str, revision: str) -> Iterator[sqlalchemy.Connection]:
    engine = sqlalchemy.create_engine(
        sqlalchemy.URL.create("duckdb", database=database),
        connect_args={"config": {"storage_compatibility_version": STORAGE_VERSION}},
        poolclass=sqlalchemy.NullPool,
    )
    _register_released_imports()
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS_DIRECTORY).replace("%", "%%"))
    with _ALEMBIC_LOCK, engine.begin() as connection:
        connection.execute(sqlalchemy.schema.CreateSchema("_store", if_not_exists=True))
        config.attributes["connection"] = connection
        command.upgrade(config, revision)
        yield connection


def compressed(sql_type: str, method: str) -> type[sqlalchemy.types.UserDefinedType[Any]]:
    """Return a column type with a fixed compression `method`, so that writes skip the analysis."""

    class Compressed(sqlalchemy.types.UserDefinedType[Any]):
        cache_ok = True

        def get_col_spec(self, **_: Any) -> str:
            return f"{sql_type} using compression {method}"

    return Compressed


def create_table(table: str, /, **columns: type[sqlalchemy.types.TypeEngine[Any]]) -> None:
    """Create a stored table. It has no keys, whose indexes would slow every bulk write."""
    op.create_table(table, *starmap(sqlalchemy.Column, columns.items()), schema="_store")


def add_columns(table: str, /, **columns: type[sqlalchemy.types.TypeEngine[Any]]) -> None:
    """Add `columns` to a stored table. They are NULL in its existing rows."""
    for name, sql_type in columns.items():
        op.add_column(table, sqlalchemy.Column(name, sql_type), schema="_store")
