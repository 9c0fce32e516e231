"""Thread-safe query cache, keyed by SQL text and parameter values."""

import inspect
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from balassa.core.database import Database, Row
from balassa.core.engine import quote_literal

PARAMETER_PATTERN = re.compile(r"\$(\w+)")

type CacheEntries = dict[tuple[str, str], Any]


@dataclass(frozen=True, eq=False)
class Table:
    """A query's rows, and SQL without parameters that reproduces them."""

    rows: pd.DataFrame
    sql: str


@dataclass(frozen=True)
class QueryCache:
    """Runs each distinct query once. Results are shared, so callers must not mutate them.

    `entries` may come from an earlier connection to the same database state.
    """

    database: Database
    entries: CacheEntries = field(default_factory=dict)
    _locks: dict[tuple[str, str], threading.Lock] = field(default_factory=dict)

    def fetch_table(self, sql: str, /, **parameters: Any) -> Table:
        display_sql = _inline_parameters(sql, parameters)
        return self._fetch_cached(
            ("table", display_sql),
            lambda cursor: Table(cursor.fetch_frame(sql, **parameters), display_sql),
        )

    def fetch_rows(self, sql: str, /, **parameters: Any) -> list[Row]:
        key = ("rows", _inline_parameters(sql, parameters))
        return self._fetch_cached(key, lambda cursor: cursor.fetch_rows(sql, **parameters))

    def _fetch_cached[T](self, key: tuple[str, str], fetch: Callable[[Database], T]) -> T:
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self.entries:
                with self.database.open_cursor() as cursor:
                    self.entries[key] = fetch(cursor)
            result: T = self.entries[key]
            return result


def _inline_parameters(sql: str, parameters: Row) -> str:
    """Return `sql` with literals for its parameters and no header comment. It is never executed."""
    statement = inspect.cleandoc(re.sub(r"\A(--.*\n)+", "", sql))
    return PARAMETER_PATTERN.sub(lambda match: _format_literal(parameters[match[1]]), statement)


def _format_literal(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_format_literal, value))}]"
    if value is None:
        return "null"
    return quote_literal(value) if isinstance(value, str) else str(value)
