"""The interface to a warehouse on disk or in memory. Each read or write opens the latest state."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Protocol

from balassa.core.database import Database
from balassa.core.engine import ResourceLimits
from balassa.storage.file_backend import FileStorage
lazy from balassa.storage.memory_backend import MemoryStorage


class Storage(Protocol):
    @property
    def path(self) -> Path | None: ...

    @property
    def resources(self) -> ResourceLimits: ...

    def open_reader(self, *, with_comments: bool = True) -> AbstractContextManager[Database]:
        """Open read-only. Without `with_comments`, the catalog may lack the views' comments."""

    def open_sandbox(self, sql: str) -> AbstractContextManager[Database]:
        """Open for a user's `sql`, which can neither change the warehouse nor open a file."""

    def prepare_write(self, *, create: bool) -> None:
        """Raise, before slow work starts, any predictable error of `open_writer`."""

    def open_writer(
        self, *, create: bool = False, compact: bool = False
    ) -> AbstractContextManager[Database]:
        """Open a transaction, which commits only if the block ends without an exception.

        `create` allows a new warehouse. `compact` also erases deleted rows from the file's bytes.
        """


def open_storage(
    path: Path | None, resources: ResourceLimits, refresh: Callable[[Database], object]
) -> Storage:
    """Return the backend for `path`. `refresh` rebuilds the derived tables after an upgrade."""
    return MemoryStorage(resources) if path is None else FileStorage(path, resources, refresh)
