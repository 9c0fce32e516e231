"""The `Storage` of an in-memory warehouse. As on disk, a write changes a copy and swaps it in."""

import re
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from balassa.core import engine
from balassa.core.database import CATALOG, Database, read_sql
from balassa.core.errors import RefusedError
from balassa.storage import template, views

# Only these need the views' columns and comments, whose installation takes most of a second.
_CATALOG_QUERY = re.compile(r"duckdb_|information_schema|pg_|sqlite_|pragma|show|describe", re.I)


class MemoryStorage:
    """A replaced database is freed when its last reader finishes."""

    path = None

    def __init__(self, resources: engine.ResourceLimits) -> None:
        self.resources = resources
        self._current: Database | None = None
        self._sandboxes: dict[bool, Database] = {}
        self._pending_database: Future[Database] | None = None
        self._has_comments = False
        self._write_lock = threading.RLock()
        self._state_lock = threading.Lock()

    @contextmanager
    def open_reader(self, *, with_comments: bool = True) -> Iterator[Database]:
        with self._state_lock:
            current = self._require_database()
            if with_comments and not self._has_comments:
                with current.open_cursor() as database:
                    database.connection.begin()
                    views.install_views(database)
                    database.connection.commit()
                self._has_comments = True
        with _open_read_only_cursor(current) as database:
            yield database

    @contextmanager
    def open_sandbox(self, sql: str) -> Iterator[Database]:
        """Yield a copy, because DuckDB cannot attach an in-memory database read-only."""
        with self._state_lock:
            with_comments = bool(_CATALOG_QUERY.search(sql))
            if (sandbox := self._sandboxes.pop(with_comments, None)) is None:
                current = self._require_database()
                _copy_tables(current, sandbox := self._create_database(with_comments=with_comments))
                engine.disable_external_access(sandbox.connection)
            # Any other statement could end the read-only transaction, and then change the copy.
            if engine.is_select_only(sandbox.connection, sql):
                self._sandboxes[with_comments] = sandbox
        with _open_read_only_cursor(sandbox) as database:
            yield database

    def prepare_write(self, *, create: bool) -> None:
        """Also start to create the next write's staging database, on another thread."""
        if not create:
            self._require_database()
        with self._state_lock:
            if self._pending_database is None:
                pool = ThreadPoolExecutor(1)
                self._pending_database = pool.submit(self._create_database)
                pool.shutdown(wait=False)

    @contextmanager
    def open_writer(self, *, create: bool = False, compact: bool = False) -> Iterator[Database]:
        with self._write_lock:
            current = self._current if create else self._require_database()
            with self._state_lock:
                pending, self._pending_database = self._pending_database, None
            staging = pending.result() if pending else self._create_database()
            if current:
                _copy_tables(current, staging)
            staging.changed.clear()
            with staging.open_cursor() as database:
                yield database
            if staging.changed.is_set():
                with self._state_lock:
                    self._current, self._sandboxes, self._has_comments = staging, {}, False

    def _require_database(self) -> Database:
        if self._current is None:
            raise RefusedError(
                "This warehouse is empty. Call load_trade, load_gdp or demo first.",
                code="warehouse_empty",
            )
        return self._current

    def _create_database(self, *, with_comments: bool = False) -> Database:
        """Use a new DuckDB instance, because external access is a setting of a whole instance."""
        connection = engine.open_connection(self.resources)
        connection.execute(f"attach ':memory:' as {CATALOG}")
        database = Database(connection, threading.Event())
        template.create_schema(database, with_comments=with_comments)
        return database


@contextmanager
def _open_read_only_cursor(database: Database) -> Iterator[Database]:
    with database.open_cursor() as cursor:
        cursor.connection.execute("begin transaction read only")
        yield cursor


def _copy_tables(source: Database, destination: Database) -> None:
    with source.open_cursor() as cursor:
        for name in cursor.fetch_column(read_sql("nonempty_tables")):
            if name not in ("alembic_version", "installed_views"):
                table = f"_store.{engine.quote_identifier(name)}"
                rows = cursor.connection.sql(f"from {table}").to_arrow_reader()
                destination.connection.register("source_rows", rows)
                destination.execute_write(f"insert into {table} from source_rows")
                destination.connection.unregister("source_rows")
