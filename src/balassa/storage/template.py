"""Creates empty warehouses from templates, which avoids running Alembic and binding the views.

A template is generated on first use and cached beside the assets, as Python caches bytecode. Its
file name has a checksum of its sources, so a stale one is never read. A wheel includes the cache,
and `python -m balassa.storage.template` fills it in a checkout.
"""

import hashlib
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from balassa.core.assets import MIGRATIONS_DIRECTORY
from balassa.core.database import Database, attach_database
from balassa.core.engine import ResourceLimits
from balassa.storage.schema_version import compute_definitions_checksum
from balassa.storage.views import install_views
lazy from balassa.storage import migration

CACHE_DIRECTORY = MIGRATIONS_DIRECTORY.parent / ".template_cache"


def create_schema(database: Database, *, with_comments: bool = True) -> None:
    """Create the tables of the head revision, and the views, in an empty `database`."""
    database.execute_write(load_schema_script())
    install_views(database, with_comments=with_comments)


def load_schema_script() -> str:
    """Return the SQL that creates the empty tables of the head revision."""
    return _load_template("sql", _generate_script).decode()


def load_file_template() -> bytes:
    """Return the content of an empty warehouse file."""
    return _load_template("duckdb", _generate_file)


def _generate_script() -> bytes:
    return migration.generate_schema_script().encode()


def _generate_file() -> bytes:
    with tempfile.TemporaryDirectory(prefix="balassa-") as directory:
        path = Path(directory, "template.duckdb")
        with attach_database(path, ResourceLimits(threads=1), read_only=False) as database:
            create_schema(database)
            database.execute_write("set fsync_mode = 'none'; checkpoint")
        return path.read_bytes()


@cache
def _load_template(kind: str, generate: Callable[[], bytes]) -> bytes:
    """Return the cached template, or else call `generate`. The cache may be read-only."""
    path = CACHE_DIRECTORY / f"{_compute_cache_key()}.{kind}.zlib"
    with suppress(OSError, zlib.error):
        return zlib.decompress(path.read_bytes())
    content = generate()
    with suppress(OSError):
        CACHE_DIRECTORY.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE_DIRECTORY) as staging_directory:
            (staging_path := Path(staging_directory, kind)).write_bytes(zlib.compress(content))
            staging_path.replace(path)
        for stale_path in {*CACHE_DIRECTORY.glob(f"*.{kind}.zlib")} - {path}:
            stale_path.unlink()
    return content


def _compute_cache_key() -> str:
    """Hash the definitions and the source of this package, which turns them into a template."""
    sources = sorted(path.read_text("utf-8") for path in Path(__file__).parent.glob("*.py"))
    return hashlib.sha256("".join([compute_definitions_checksum(), *sources]).encode()).hexdigest()


if __name__ == "__main__":
    load_file_template()
