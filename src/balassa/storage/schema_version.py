"""Checks that a file is a warehouse, and reads which release wrote it."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import duckdb

from balassa.core.assets import MIGRATIONS_DIRECTORY, SQL_DIRECTORY
from balassa.core.database import Database, attach_database, read_sql
from balassa.core.engine import ResourceLimits
from balassa.core.errors import RefusedError
from balassa.core.notices import add_warning
from balassa.core.version import __version__
from balassa.storage.catalog import FALLBACK_SCHEMA
from balassa.storage.database_file import OTHER_FILE_HINT, build_open_error


@dataclass(frozen=True)
class SchemaVersion:
    """`has_displaced_views`: a user's relation has the name of a built-in view."""

    revision: str
    program_version: str
    definitions_checksum: str
    has_displaced_views: bool

    @property
    def needs_migration(self) -> bool:
        return self.revision != list_revisions()[-1]

    @property
    def is_current(self) -> bool:
        has_same_views = self.definitions_checksum == compute_definitions_checksum()
        return has_same_views and not self.needs_migration


def list_revisions() -> list[str]:
    """Return the Alembic revisions in order, from their file names, without importing Alembic."""
    paths = MIGRATIONS_DIRECTORY.glob("versions/[0-9]*.py")
    return sorted(path.name.split("_")[0] for path in paths)


@cache
def compute_definitions_checksum() -> str:
    """Hash the SQL files, the column comments, the revisions and the program's version."""
    paths = [*SQL_DIRECTORY.rglob("*.sql"), *SQL_DIRECTORY.rglob("*.toml")]
    paths += MIGRATIONS_DIRECTORY.glob("versions/*.py")
    # A view's directory selects its schema. Reading as text normalizes the line endings.
    texts = sorted(path.parent.name + path.name + path.read_text("utf-8") for path in paths)
    return hashlib.sha256("".join([*texts, __version__]).encode()).hexdigest()


@contextmanager
def open_validated_file(
    path: Path, resources: ResourceLimits, spill_directory: str = ""
) -> Iterator[tuple[Database, SchemaVersion]]:
    """Open `path` read-only. Refuse it unless it is a warehouse of this or an earlier release."""
    with ExitStack() as stack:
        try:
            database = stack.enter_context(
                attach_database(path, resources, read_only=True, spill_directory=spill_directory)
            )
        except duckdb.OutOfMemoryException:
            raise
        except duckdb.Error as error:
            raise build_open_error(path, error) from error
        yield database, _read_schema_version(database, path)


def warn_of_displaced_views(database: Database) -> None:
    """If `FALLBACK_SCHEMA` has any view, add a warning and put it first on the search path."""
    names = database.fetch_column(
        "select view_name from _store.installed_views where starts_with(view_name, $prefix)",
        prefix=f"{FALLBACK_SCHEMA}.",
    )
    if names:
        database.set_search_path(FALLBACK_SCHEMA, "main")
        add_warning(
            "A table or view of yours has a name that this release uses. Yours is untouched, and "
            f"Balassa's is {', '.join(names)}. If you rename yours, `balassa build` moves it back."
        )


def _read_schema_version(database: Database, path: Path) -> SchemaVersion:
    try:
        [row] = database.fetch_rows(read_sql("schema_version"), prefix=f"{FALLBACK_SCHEMA}.")
    except duckdb.CatalogException as error:
        raise RefusedError(
            f"{path} is a DuckDB file, but not a Balassa warehouse. {OTHER_FILE_HINT}",
            code="not_a_warehouse",
        ) from error
    version = SchemaVersion(**row)
    is_newer = _parse_version(version.program_version) > _parse_version(__version__)
    if is_newer or version.revision not in list_revisions():
        raise RefusedError(
            f"{path} was written by a newer release of Balassa than this one ({__version__}). "
            "Upgrade Balassa to use it.",
            code="newer_warehouse",
        )
    return version


def _parse_version(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
