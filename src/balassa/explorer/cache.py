"""Keeps query results between requests while the warehouse file is unchanged."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from balassa.queries.cache import CacheEntries, QueryCache
from balassa.storage.backends import Storage
from balassa.storage.database_file import get_wal_path

# About ten pages.
_MAX_ENTRIES = 400
# On some file systems, two writes within this interval get the same modification time.
_MTIME_RESOLUTION_SECONDS = 2


class WarehouseCache:
    """Not thread-safe: callers must serialize requests."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._signature: object = None
        self._entries: CacheEntries = {}

    @contextmanager
    def open_queries(self) -> Iterator[QueryCache]:
        signature = self._read_file_signature()
        with self._storage.open_reader() as database:
            if signature != self._read_file_signature():
                # The file changed meanwhile, so it is unknown which state was opened.
                signature = None
            if not signature or signature != self._signature or len(self._entries) > _MAX_ENTRIES:
                self._signature, self._entries = signature, {}
            yield QueryCache(database, self._entries)

    def _read_file_signature(self) -> object:
        """Return a value that any write changes, or None if there is no reliable one.

        It uses only `stat`, since an open handle would lock DuckDB out on Windows.
        """
        path = self._storage.path and self._storage.path.resolve()
        if not path or not path.is_file() or get_wal_path(path).exists():
            return None
        stat = path.stat()
        if time.time() - stat.st_mtime < _MTIME_RESOLUTION_SECONDS:
            return None
        return stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
