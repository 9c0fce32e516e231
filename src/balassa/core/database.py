"""The connection wrapper that all queries go through, and the loading of SQL files."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

from duckdb import Statement
lazy import pandas as pd

from balassa.core.assets import SQL_DIRECTORY
from balassa.core.engine import (
    Connection,
    ResourceLimits,
    open_connection,
    quote_identifier,
    quote_literal,
)
lazy from balassa.core.columnar import make_scannable

# The newest file format that DuckDB 1.1 clients open.
STORAGE_VERSION = "v1.0.0"
# A fixed catalog name keeps our statements independent of the file's name.
CATALOG = "warehouse"
_MAX_PARSED_TEXTS = 2000
# By SQL text. Parsing needs a connection, but its result is independent of it.
_parsed_statements: dict[str, list[Statement]] = {}

type Row = dict[str, Any]
type Columns = Mapping[str, Any]


class Database:
    """A connection to a warehouse. `changed` is set by each write, through any of its cursors.

    Statements take named parameters: `database.fetch_rows("select $year", year=2020)`.
    """

    def __init__(
        self, connection: Connection, changed: threading.Event, schemas: Sequence[str] = ("main",)
    ) -> None:
        self.connection = connection
        self.changed = changed
        self.set_search_path(*schemas)

    def set_search_path(self, *schemas: str) -> None:
        """Resolve unqualified names in `schemas`, in that order."""
        self._schemas = schemas
        path = ",".join(f"{CATALOG}.{schema}" for schema in schemas)
        self.connection.execute(f"set search_path = {quote_literal(path)}")

    @contextmanager
    def open_cursor(self) -> Iterator[Database]:
        """Yield another connection to the same warehouse, for use in another thread."""
        with self.connection.cursor() as connection:
            yield Database(connection, self.changed, self._schemas)

    @property
    def thread_count(self) -> int:
        return int(self.fetch_value("select current_setting('threads')"))

    def fetch_rows(self, sql: str, /, **parameters: Any) -> list[Row]:
        result = self._execute_cached(sql, parameters)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def fetch_column(self, sql: str, /, **parameters: Any) -> list[Any]:
        return [row[0] for row in self._execute_cached(sql, parameters).fetchall()]

    def fetch_value(self, sql: str, /, **parameters: Any) -> Any:
        """Return the first value of the first row, or None if there is no row."""
        return next(iter(self.fetch_column(sql, **parameters)), None)

    def fetch_arrays(self, sql: str, /, **parameters: Any) -> dict[str, Any]:
        """Return a NumPy array for each column. A column with NULLs is a masked array."""
        return dict(self._execute_cached(sql, parameters).fetchnumpy())

    def fetch_frame(self, sql: str, /, **parameters: Any) -> pd.DataFrame:
        return self.connection.execute(sql, parameters).df()

    def stream_rows(
        self, sql: str, /, **parameters: Any
    ) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
        """Return the column names, and an iterator that fetches the rows in batches."""
        result = self.connection.execute(sql, parameters)
        batches = iter(lambda: result.fetchmany(10_000), [])
        return [column[0] for column in result.description or ()], chain.from_iterable(batches)

    def execute_write(self, sql: str, /, **parameters: Any) -> None:
        self.changed.set()
        self._execute_cached(sql, parameters)

    def append_columns(self, table: str, columns: Columns, /, **constants: Any) -> None:
        """Insert `columns` and `constants` into `_store.<table>`. NaN and None become NULL."""
        fields = "".join(f", ${name} as {quote_identifier(name)}" for name in constants)
        with self.register_columns("appended", columns):
            sql = f"insert into _store.{table} by name select *{fields} from appended"
            self.execute_write(sql, **constants)

    def append_rows(self, table: str, rows: Sequence[Row], /, **constants: Any) -> None:
        if rows:
            self.append_columns(table, transpose_rows(rows), **constants)

    def append_row(self, table: str, /, **row: Any) -> None:
        fields = ", ".join(f"${name} as {quote_identifier(name)}" for name in row)
        self.execute_write(f"insert into _store.{table} by name select {fields}", **row)

    @contextmanager
    def register_columns(self, name: str, columns: Columns) -> Iterator[None]:
        """Expose `columns` (arrays or lists) as the relation `name` until the block exits."""
        self.connection.register(name, make_scannable(columns))
        try:
            yield
        finally:
            self.connection.unregister(name)

    def get_next_id(self, table: str, column: str) -> int:
        return int(self.fetch_value(f"select coalesce(max({column}), 0) + 1 from _store.{table}"))

    def _execute_cached(self, sql: str, parameters: Row) -> Connection:
        """Execute the statements of `sql`, which is parsed only once in a process."""
        if (statements := _parsed_statements.get(sql)) is None:
            if len(_parsed_statements) >= _MAX_PARSED_TEXTS:
                _parsed_statements.clear()
            statements = _parsed_statements[sql] = self.connection.extract_statements(sql)
        for statement in statements:
            self.connection.execute(statement, parameters)
        return self.connection


@contextmanager
def attach_database(
    path: Path, resources: ResourceLimits, *, read_only: bool, spill_directory: str = ""
) -> Iterator[Database]:
    """Attach the DuckDB file `path`, without validating or migrating it."""
    # Only private staging files are opened for writing, so no write-ahead log is needed.
    write_options = f"recovery_mode 'no_wal_writes', storage_version '{STORAGE_VERSION}'"
    options = "read_only" if read_only else write_options
    with open_connection(resources, spill_directory) as connection:
        connection.execute(f"attach {quote_literal(path)} as {CATALOG} (type duckdb, {options})")
        yield Database(connection, threading.Event())


@cache
def read_sql(name: str) -> str:
    """Return a statement of sql/steps, by its file's stem."""
    return list_sql_files()[name].read_text(encoding="utf-8")


@cache
def list_sql_files() -> dict[str, Path]:
    """The files of all steps, by stem."""
    return {path.stem: path for path in sorted(SQL_DIRECTORY.glob("steps/*/*.sql"))}


def transpose_rows(rows: Sequence[Row]) -> dict[str, list[Any]]:
    """Return the columns of `rows`, which must not be empty."""
    return {name: [row[name] for row in rows] for name in rows[0]}
