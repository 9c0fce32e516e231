"""Read-only execution of user SQL, and filtered reads of a relation by name."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import duckdb
lazy import pandas as pd

from balassa.config.list_types import ensure_list
from balassa.config.range_types import YearRange
from balassa.core.database import Database
from balassa.core.engine import quote_identifier
from balassa.core.errors import RefusedError, UsageError
from balassa.core.notices import collect_notices
from balassa.queries.query_files import read_named_files
from balassa.storage.backends import Storage
from balassa.storage.system_errors import translate_system_errors
lazy from balassa.datasets.settings_repository import validate_owner_names
lazy from balassa.storage.catalog import describe_relation

# Notices, column names and rows.
type RowStream = tuple[list[str], list[str], Iterator[tuple[Any, ...]]]


@contextmanager
def stream_query(storage: Storage, sql: str, parameters: Mapping[str, Any]) -> Iterator[RowStream]:
    with _prepare_query(storage, sql) as (database, sql, notices):
        yield notices, *database.stream_rows(sql, **_convert_numpy_values(parameters))


def run_query(storage: Storage, sql: str, parameters: Mapping[str, Any]) -> pd.DataFrame:
    with _prepare_query(storage, sql) as (database, sql, notices):
        return _fetch_frame(database, sql, parameters, notices)


@contextmanager
def _prepare_query(storage: Storage, sql: str) -> Iterator[tuple[Database, str, list[str]]]:
    """Yield a sandbox, the rewritten `sql` and the notices. DuckDB errors become `RefusedError`."""
    with translate_system_errors(), ExitStack() as stack:
        try:
            with collect_notices() as notices:
                sql, tables = read_named_files(sql, storage.resources)
                database = stack.enter_context(storage.open_sandbox(sql))
            if not database.connection.extract_statements(sql):
                raise RefusedError("The query is empty.", code="empty_query")
            for name, table in tables.items():
                database.connection.register(name, table)
            yield database, sql, notices + _read_staleness_notices(database)
        except duckdb.InterruptException:
            raise
        except duckdb.PermissionException as error:
            raise RefusedError(
                "query only reads. `balassa export` writes relations to files. To read a file, "
                "write from 'codes.csv', or read_csv('codes.csv', ...) with literal arguments.",
                code="query_not_read_only",
            ) from error
        except duckdb.Error as error:
            raise RefusedError(str(error), code="query_failed") from error


def read_relation(storage: Storage, name: str, keywords: Mapping[str, Any]) -> pd.DataFrame:
    """Return the rows of the relation `name` that match `keywords`, as for `Warehouse.table`."""
    filters = {key: ensure_list(value) for key, value in keywords.items() if value is not None}
    if filters.pop("years", None) is not None:
        filters["year"] = list(YearRange().parse_argument("years", keywords["years"]))
    with (
        translate_system_errors(),
        collect_notices() as notices,
        storage.open_reader(with_comments=False) as database,
    ):
        relation = describe_relation(database, name)
        for column in filters.keys() - relation.column_names:
            columns = ", ".join(relation.column_names)
            message = f"{relation.name} has no column {column!r}. It has: {columns}."
            raise UsageError(message, code="unknown_column")
        for owner in ("dataset", "series"):
            for owner_name in filters.get(owner, ()):
                validate_owner_names(database, **{owner: owner_name})
        condition, parameters = _build_condition(filters)
        sql = f"from {relation.source} where {condition} order by all"
        notices += _read_staleness_notices(database)
        try:
            return _fetch_frame(database, sql, parameters, notices)
        except (duckdb.ProgrammingError, duckdb.DataError) as error:
            raise RefusedError(str(error), code="query_failed") from error


def _build_condition(filters: Mapping[str, list[Any]]) -> tuple[str, dict[str, Any]]:
    """Return a SQL condition, and its parameters, for the allowed values of each column."""
    parameters: dict[str, Any] = {}
    conditions = ["true"]
    for column, values in filters.items():
        # DuckDB pushes scalar parameters down to the stored tables, but not a list parameter.
        bindings = {f"value{index}": value for index, value in enumerate(values, len(parameters))}
        parameters |= bindings
        placeholders = ", ".join(f"${name}" for name in bindings)
        conditions.append(f"{quote_identifier(column)} in ({placeholders})" if values else "false")
    return " and ".join(conditions), parameters


def _read_staleness_notices(database: Database) -> list[str]:
    notice = "Some results are out of date until `balassa build`: see `balassa status`."
    return [notice] if database.fetch_value("select count(*) from out_of_date") else []


def _fetch_frame(
    database: Database, sql: str, parameters: Mapping[str, Any], notices: list[str]
) -> pd.DataFrame:
    frame = database.fetch_frame(sql, **_convert_numpy_values(parameters))
    if notices:
        frame.attrs["notices"] = notices
    return frame


def _convert_numpy_values(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """Return `parameters` with NumPy values as built-in types, which DuckDB can bind."""
    return {
        name: value.tolist() if hasattr(value, "tolist") else value
        for name, value in parameters.items()
    }
