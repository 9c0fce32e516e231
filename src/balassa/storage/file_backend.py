"""The `Storage` of a warehouse file."""

import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from balassa.core import engine
from balassa.core.database import Database, attach_database
from balassa.core.errors import RefusedError
from balassa.storage.database_file import copy_file, get_wal_path, read_file_state
from balassa.storage.locks import get_path_lock
from balassa.storage.schema_version import (
    SchemaVersion,
    open_validated_file,
    warn_of_displaced_views,
)
lazy from balassa.storage import transaction, upgrade


class _Snapshot:
    """A temporary copy of the file in `state`, which is deleted with this object."""

    def __init__(self, state: object) -> None:
        self.state = state
        self.path = Path(tempfile.mkdtemp(prefix="balassa-"), "copy.duckdb")
        weakref.finalize(self, shutil.rmtree, self.path.parent, ignore_errors=True)


class FileStorage:
    """A file with older tables or views is read through an upgraded snapshot, until a write."""

    def __init__(
        self, path: Path, resources: engine.ResourceLimits, refresh: Callable[[Database], object]
    ) -> None:
        self.path = path
        self.resources = resources
        self._refresh = refresh
        self._snapshot: _Snapshot | None = None
        self._snapshot_lock = threading.Lock()

    def open_reader(self, *, with_comments: bool = True) -> AbstractContextManager[Database]:
        return self._open_database()

    @contextmanager
    def open_sandbox(self, sql: str) -> Iterator[Database]:
        with self._open_database(sql) as database:
            database.set_search_path("main")
            engine.disable_external_access(database.connection)
            yield database

    def prepare_write(self, *, create: bool) -> None:
        if not create:
            self._require_file()
        path = self.path.resolve()
        if not path.parent.is_dir():
            raise RefusedError(
                f"The directory {path.parent} does not exist. Create it first.",
                code="warehouse_directory_not_found",
            )
        if path.is_dir() or (path.exists() and not os.access(path, os.W_OK)):
            raise RefusedError(f"{path} is not a writable file.", code="warehouse_not_writable")

    def open_writer(
        self, *, create: bool = False, compact: bool = False
    ) -> AbstractContextManager[Database]:
        self.prepare_write(create=create)
        path = self.path.resolve()
        return transaction.open_transaction(path, self.resources, self._refresh, compact=compact)

    def _require_file(self) -> None:
        if not self.path.is_file():
            raise RefusedError(
                f"There is no warehouse at {self.path}. Make one with `balassa load` or "
                "`balassa demo`, or name another with --db.",
                code="warehouse_not_found",
            )

    @contextmanager
    def _open_database(self, sql: str = "") -> Iterator[Database]:
        """Open the file read-only or, if `sql` may write, a snapshot that no reader shares."""
        self._require_file()
        path = self.path.resolve()
        with tempfile.TemporaryDirectory(prefix="balassa-") as spill_directory:
            with (
                get_path_lock(path).register_reader(),
                open_validated_file(path, self.resources, spill_directory) as (database, version),
            ):
                disposable = not engine.is_select_only(database.connection, sql)
                if version.is_current and not disposable:
                    self._snapshot = None
                    warn_of_displaced_views(database)
                    yield database
                    return
                snapshot = self._get_snapshot(path, version, disposable)
            with attach_database(
                snapshot.path, self.resources, read_only=True, spill_directory=spill_directory
            ) as database:
                warn_of_displaced_views(database)
                yield database

    def _get_snapshot(self, path: Path, version: SchemaVersion, disposable: bool) -> _Snapshot:
        """Return an upgraded copy of `path`. The last one is reused while the file is unchanged."""
        with self._snapshot_lock, path.open("rb") as file:
            state = read_file_state(path, file)
            snapshot = None if disposable else self._snapshot
            if snapshot and snapshot.state == state and snapshot.path.exists():
                return snapshot
            snapshot = _Snapshot(state)
            copy_file(file, snapshot.path)
            if get_wal_path(path).exists():
                shutil.copyfile(get_wal_path(path), get_wal_path(snapshot.path))
            if not version.is_current:
                upgrade.upgrade_file(snapshot.path, version, self.resources, self._refresh)
            self._snapshot = None if disposable else snapshot
            return snapshot
