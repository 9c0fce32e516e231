"""Operating-system access to a DuckDB file: its write-ahead log, state, copies and locks."""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO
lazy import ctypes

import duckdb

from balassa.core.errors import RefusedError

if sys.platform != "win32":
    import fcntl

OTHER_FILE_HINT = "Name another file with --db."
_HEADER_BYTES = 3 * 4096
_DARWIN_AT_FDCWD = -2


def get_wal_path(path: Path) -> Path:
    """Return the path of the write-ahead log of the database at `path`."""
    # DuckDB reads a question mark as the start of a URL's query.
    base, mark, query = str(path).partition("?") if os.name == "posix" else (str(path), "", "")
    return Path(f"{base}.wal{mark}{query}")


def read_file_state(path: Path, file: BinaryIO) -> object:
    """Return a value that any write changes. The header's checkpoint count backs up the mtime."""
    file.seek(0)
    stats = (part.stat() for part in (path, get_wal_path(path)) if part.exists())
    versions = [(stat.st_ino, stat.st_size, stat.st_mtime_ns) for stat in stats]
    return file.read(_HEADER_BYTES), versions


def copy_file(file: BinaryIO, target: Path) -> None:
    if not _clone_file(file, target):
        file.seek(0)
        with target.open("wb") as output:
            shutil.copyfileobj(file, output, 1 << 20)


def _clone_file(file: BinaryIO, target: Path) -> bool:
    """Try a copy-on-write clone, as APFS, Btrfs and XFS support. Return whether it succeeded."""
    if sys.platform == "darwin":
        libc = ctypes.CDLL(None)
        if libc.fclonefileat(file.fileno(), _DARWIN_AT_FDCWD, os.fsencode(target), 0) == 0:
            target.chmod(0o600)  # The original may be read-only.
            return True
    elif sys.platform == "linux":
        with target.open("wb") as output, suppress(OSError):
            fcntl.ioctl(output, fcntl.FICLONE, file.fileno())
            return True
    return False


def lock_file(file: BinaryIO, *, exclusive: bool = False) -> None:
    """Take the lock that DuckDB takes, or raise BlockingIOError or PermissionError.

    On Windows an open file is its own lock. Elsewhere, a process that closes any handle to a file
    loses all its locks on it.
    """
    if sys.platform != "win32":
        fcntl.lockf(file, (fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH) | fcntl.LOCK_NB)


def build_open_error(path: Path, error: duckdb.Error, *, to_write: bool = False) -> RefusedError:
    """Return the refusal that explains DuckDB's `error` in opening `path`."""
    # DuckDB raises this before it opens the file, so that connection keeps its lock.
    if isinstance(error, duckdb.ResourceInUseException):
        return build_own_connection_error(path)
    if not os.access(path, os.R_OK):
        return RefusedError(
            f"You have no permission to read {path}. {OTHER_FILE_HINT}",
            code="warehouse_not_readable",
        )
    try:
        with path.open("r+b" if to_write else "rb") as file:
            lock_file(file, exclusive=to_write)
    except BlockingIOError, PermissionError:
        cause = "is open in" if to_write else "is held for writing by"
        alternative = "" if to_write else ", or make it read-only"
        return RefusedError(
            f"{path} {cause} another program. Close that connection{alternative}, and run the "
            f"command again.\n{error}",
            code="warehouse_in_use",
        )
    return RefusedError(
        f"{path} cannot be opened as a warehouse. {OTHER_FILE_HINT}\n{error}",
        code="invalid_warehouse_file",
    )


def build_own_connection_error(path: Path) -> RefusedError:
    return RefusedError(
        f"Your own DuckDB connection in this Python process has {path} open. Close it with "
        "connection.close(), or DETACH the file, and try again. Warehouse.query needs none.",
        code="own_connection_open",
    )
