"""Copies a warehouse file for a write, and atomically replaces it if it is still unchanged."""

import errno
import os
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

import duckdb

from balassa.core.database import CATALOG
from balassa.core.engine import ResourceLimits, open_connection, quote_literal
from balassa.core.errors import RefusedError
from balassa.core.notices import add_warning
from balassa.io.permissions import copy_permissions
from balassa.storage import database_file
from balassa.storage.locks import get_path_lock
from balassa.storage.schema_version import SchemaVersion, open_validated_file

# On Windows a virus scanner, or a short query, may hold a file for a moment.
_RETRY_DELAYS_SECONDS = (0, 0.1, 0.4, 1.5)


class OriginalFile(ExitStack):
    """From `copy_file_to` until it closes, no DuckDB client can open the file for writing."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._file: BinaryIO | None = None
        self._state: object = None

    def copy_file_to(self, staging_path: Path) -> SchemaVersion | None:
        """Return the schema version of the copy, or None if there is no file to copy."""
        if not self._path.exists():
            return None
        self._replay_wal()
        _, version = self.enter_context(open_validated_file(self._path, ResourceLimits(threads=1)))
        self._file = self.enter_context(self._path.open("rb"))
        self._state = database_file.read_file_state(self._path, self._file)
        database_file.copy_file(self._file, staging_path)
        return version

    def replace_file_with(self, staging_path: Path) -> None:
        with staging_path.open("r+b") as file:
            os.fsync(file.fileno())
        if self._file:
            copy_permissions(self._path, staging_path)
        if not self._is_unchanged():
            raise RefusedError(
                f"Another program wrote to {self._path} meanwhile, or has opened it to write. "
                "Balassa changed nothing. Close that connection, and run the command again.",
                code="concurrent_write",
            )
        if not self._file:
            # The log of a deleted warehouse would be replayed into the new one.
            database_file.get_wal_path(self._path).unlink(missing_ok=True)
        if sys.platform == "win32":
            self._replace_file_on_windows(staging_path)
        else:
            staging_path.replace(self._path)
            _fsync_directory(self._path)

    def _is_unchanged(self) -> bool:
        if not self._file:
            return not self._path.exists()
        try:
            # A read in another thread may have released this process's lock.
            database_file.lock_file(self._file)
        except BlockingIOError, PermissionError:
            return False
        return database_file.read_file_state(self._path, self._file) == self._state

    def _replace_file_on_windows(self, staging_path: Path) -> None:
        """Close the file and retry the rename, which Windows refuses while any handle is open."""
        with get_path_lock(self._path).exclude_readers():
            for delay in _RETRY_DELAYS_SECONDS:
                time.sleep(delay)
                if self._file and self._file.closed:
                    # A client may have written during the delay.
                    with suppress(PermissionError), self._path.open("rb") as file:
                        if database_file.read_file_state(self._path, file) != self._state:
                            break
                self.close()
                with suppress(PermissionError):
                    staging_path.replace(self._path)
                    return
            try:
                self._checkpoint_file()
            except duckdb.ResourceInUseException as error:
                raise database_file.build_own_connection_error(self._path) from error
            except duckdb.Error:
                pass
        raise RefusedError(
            f"{self._path} cannot be replaced while another program has it open. Close the BI "
            "tool or SQL client that is connected to it, and run the command again.",
            code="warehouse_in_use",
        )

    def _replay_wal(self) -> None:
        """Checkpoint a crashed client's write-ahead log, whose commits a copy would lack."""
        if not database_file.get_wal_path(self._path).exists():
            return
        with open_validated_file(self._path, ResourceLimits(threads=1)):
            pass  # Only a warehouse may be opened for writing.
        with get_path_lock(self._path).exclude_readers():
            try:
                self._checkpoint_file()
            except duckdb.Error as error:
                raise database_file.build_open_error(self._path, error, to_write=True) from error

    def _checkpoint_file(self) -> None:
        with open_connection(ResourceLimits(threads=1)) as connection:
            connection.execute(f"attach {quote_literal(self._path)} as {CATALOG} (type duckdb)")
            connection.execute(f"checkpoint {CATALOG}")


def _fsync_directory(path: Path) -> None:
    """Sync the directory of `path`. The write is already committed, so a failure only warns."""
    try:
        descriptor = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError as error:
        # Some network file systems have no way to flush a directory.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            add_warning(
                f"{path} was written, but its directory could not be flushed to the disk "
                f"({error.strerror}). A power cut could bring back the earlier state."
            )
