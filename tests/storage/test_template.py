"""The cached templates of an empty warehouse match their sources, and are never required."""

import zlib
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

from balassa.core.engine import ResourceLimits
from balassa.storage import template
from balassa.storage.migration import migrate_file
from balassa.storage.schema_version import open_validated_file

CATALOG_QUERY = """select schema_name, table_name, column_name, data_type, comment
    from duckdb_columns() where not internal
    union all select schema_name, view_name, null, null, comment from duckdb_views()
    union all select view_name, checksum, null, null, null from _store.installed_views
    order by all"""
TABLES_QUERY = "select sql from duckdb_tables() order by all"
# Without the in-process cache, each call behaves as a new process does.
load_template = template._load_template.__wrapped__


@pytest.fixture
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setattr(template, "CACHE_DIRECTORY", tmp_path / "cache")
    return tmp_path / "cache"


def fetch_rows(path, sql):
    with duckdb.connect(path, read_only=True) as connection:
        return connection.sql(sql).fetchall()


def test_cached_file_equals_one_generated_from_the_sources(tmp_path):
    (cached_path := tmp_path / "cached.duckdb").write_bytes(template.load_file_template())
    (generated_path := tmp_path / "generated.duckdb").write_bytes(template._generate_file())
    assert fetch_rows(cached_path, CATALOG_QUERY) == fetch_rows(generated_path, CATALOG_QUERY)
    with open_validated_file(cached_path, ResourceLimits()) as (_, version):
        assert version.is_current


def test_revisions_create_only_the_empty_tables_of_the_template(tmp_path):
    """A new warehouse would lack any other object or row."""
    migrate_file(migrated_path := tmp_path / "migrated.duckdb")
    other_objects = """select table_name from duckdb_tables() where estimated_size > 0
        union all select index_name from duckdb_indexes()
        union all select sequence_name from duckdb_sequences()
        union all select view_name from duckdb_views() where not internal
        union all select type_name from duckdb_types() where not internal
        union all select function_name from duckdb_functions() where not internal"""
    assert fetch_rows(migrated_path, other_objects) == [("alembic_version",)]
    (cached_path := tmp_path / "cached.duckdb").write_bytes(template.load_file_template())
    assert fetch_rows(cached_path, TABLES_QUERY) == fetch_rows(migrated_path, TABLES_QUERY)


def test_template_is_reused_until_the_definitions_change(cache_directory, monkeypatch):
    assert load_template("sql", lambda: b"old") == load_template("sql", lambda: b"new") == b"old"
    monkeypatch.setattr(template, "compute_definitions_checksum", lambda: "changed")
    assert load_template("sql", lambda: b"new") == b"new"
    assert [zlib.decompress(path.read_bytes()) for path in cache_directory.iterdir()] == [b"new"]


@pytest.mark.parametrize("length", [0, -1])
def test_truncated_template_is_regenerated(cache_directory, length):
    load_template("sql", lambda: b"old")
    [path] = cache_directory.iterdir()
    path.write_bytes(path.read_bytes()[:length])
    assert load_template("sql", lambda: b"new") == b"new"


def test_unwritable_cache_is_skipped(cache_directory):
    cache_directory.touch()  # Unlike a permission, this also stops root.
    assert load_template("sql", lambda: b"content") == b"content"


def test_concurrent_generation_leaves_one_complete_template(cache_directory):
    content = bytes(range(256)) * 1000
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(load_template, ["sql"] * 8, [lambda: content] * 8)) == {content}
    assert [zlib.decompress(path.read_bytes()) for path in cache_directory.iterdir()] == [content]
