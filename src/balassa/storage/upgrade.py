"""Upgrades a private copy of a warehouse file to this release's schema."""

from collections.abc import Callable
from pathlib import Path

from balassa.core.database import Database, attach_database
from balassa.core.engine import ResourceLimits
from balassa.storage.schema_version import SchemaVersion, warn_of_displaced_views
from balassa.storage.views import install_views
lazy from balassa.storage.migration import migrate_file


def upgrade_file(
    path: Path,
    version: SchemaVersion,
    limits: ResourceLimits,
    refresh: Callable[[Database], object],
) -> None:
    """Migrate `path` from `version`, replace its views, and `refresh` its derived tables."""
    if version.needs_migration:
        migrate_file(path)
    with attach_database(
        path, limits, read_only=False, spill_directory=str(path.parent)
    ) as database:
        install_views(database)
        warn_of_displaced_views(database)
        refresh(database)
        database.execute_write("checkpoint")
