"""Atomic writes: change a private staging copy of the file, then rename it over the original.

A reader keeps the file that it opened, so it never sees a partial write.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from balassa.core.database import Database, attach_database
from balassa.core.engine import ResourceLimits
from balassa.core.errors import RefusedError
from balassa.storage import template, upgrade
from balassa.storage.compaction import needs_compaction, write_compacted_copy
from balassa.storage.locks import get_path_lock
from balassa.storage.original_file import OriginalFile
from balassa.storage.schema_version import warn_of_displaced_views

_STAGING_SETTINGS = """
    -- Merging each year's last, partly filled row group would write every row a second time.
    set max_vacuum_tasks = 0;
    -- The staging file is synced once, before it replaces the original.
    set fsync_mode = 'none'"""


@contextmanager
def open_transaction(
    path: Path, resources: ResourceLimits, refresh: Callable[[Database], object], *, compact: bool
) -> Iterator[Database]:
    """Yield a copy of the resolved `path`, which replaces it if the block changes it and ends."""
    with ExitStack() as stack:
        directory = sibling_directory = stack.enter_context(_acquire_write_lock(path))
        if "?" in str(directory):  # DuckDB cannot write in such a directory.
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="balassa-")))
        original = stack.enter_context(OriginalFile(path))
        staging_path = directory / "draft.duckdb"
        version = original.copy_file_to(staging_path)
        is_upgraded = False
        if not version:
            staging_path.write_bytes(template.load_file_template())
        elif is_upgraded := (not version.is_current or version.has_displaced_views):
            upgrade.upgrade_file(staging_path, version, resources, refresh)
            # What a revision erases, such as a credential, must not remain in free blocks.
            compact |= version.needs_migration
        with attach_database(
            staging_path, resources, read_only=False, spill_directory=str(directory)
        ) as database:
            database.connection.execute(_STAGING_SETTINGS)
            warn_of_displaced_views(database)
            yield database
            if not (database.changed.is_set() or is_upgraded):
                return
            database.execute_write("checkpoint")
            if version and (compact or needs_compaction(database)):
                compacted_path = write_compacted_copy(database, directory / "compact.duckdb")
                staging_path = compacted_path or staging_path
        if directory != sibling_directory:
            staging_path = Path(shutil.move(staging_path, sibling_directory))
        original.replace_file_with(staging_path)


@contextmanager
def _acquire_write_lock(path: Path) -> Iterator[Path]:
    """Exclude other writers, and yield an empty private directory beside `path`."""
    directory = path.with_name(f".{path.name}.draft")
    file_lock = FileLock(path.with_name(f".{path.name}.lock"), blocking=False)
    with get_path_lock(path).write_lock, ExitStack() as stack:
        try:
            stack.enter_context(file_lock)
        except Timeout as error:
            raise RefusedError(
                f"Another Balassa command is writing to {path}. Run this one again when it ends.",
                code="write_in_progress",
            ) from error
        if os.name == "posix":
            # filelock does not delete its file, but supports a holder that does.
            stack.callback(Path(file_lock.lock_file).unlink, missing_ok=True)
        shutil.rmtree(directory, ignore_errors=True)  # A killed command leaves it behind.
        directory.mkdir(mode=0o700)
        stack.callback(shutil.rmtree, directory, ignore_errors=True)
        yield directory
