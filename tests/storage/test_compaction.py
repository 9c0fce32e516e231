"""Compaction bounds the file size, and preserves the user's objects."""

import duckdb
import pytest
from harness import generate_trade

USER_OBJECTS_SQL = """
    create schema mine;
    create type mine.mood as enum ('good', 'bad');
    create sequence mine.ids start 5;
    create table mine.zones (
        id integer primary key default nextval('mine.ids'),
        mood mine.mood,
        doubled integer generated always as (2 * id)
    );
    insert into mine.zones (mood) values ('good'), ('bad');
    create table mine.areas (zone integer references mine.zones (id));
    insert into mine.areas values (5), (5);
    create table "Tree {}" (id integer primary key, parent integer references "Tree {}" (id));
    insert into "Tree {}" values (3, null);
    insert into "Tree {}" values (2, 3), (4, 3);
    insert into "Tree {}" values (1, 2);
    create index moods on mine.zones (mood);
    comment on index mine.moods is 'an index';
    comment on column mine.zones.mood is 'a column';
    create table gone (x integer); create view broken as from gone; drop table gone;
    create macro twice(x) as 2 * x"""
CONTENT_QUERIES = [
    "select sql, comment from duckdb_tables() order by all",
    "select view_name, comment from duckdb_views() where not internal order by all",
    "select sql, comment from duckdb_indexes()",
    "select table_name, column_name, comment from duckdb_columns() order by all",
    "select type_name from duckdb_types() where not internal",
    "select twice(id), * from mine.zones",
    "from mine.areas",
    'from "Tree {}" order by id',
]


def test_drop_keeps_every_kind_of_object(balassa, loaded_copy):
    balassa.run("build", "--threshold", 2)
    with duckdb.connect(balassa.path) as connection:
        connection.execute(USER_OBJECTS_SQL)
    before, size = [balassa.fetch_rows(sql) for sql in CONTENT_QUERIES], balassa.path.stat().st_size

    assert "not compacted" not in balassa.run("drop", "--old-versions", "--yes")
    assert balassa.path.stat().st_size < size
    assert [balassa.fetch_rows(sql) for sql in CONTENT_QUERIES] == before
    with duckdb.connect(balassa.path) as connection:
        assert connection.sql("select nextval('mine.ids')").fetchall() == [(7,)]
        with pytest.raises(duckdb.ConstraintException):
            connection.execute('insert into "Tree {}" values (9, 99)')


def test_many_builds_stay_within_twice_the_compacted_size(balassa, tmp_path):
    balassa.load_trade(generate_trade(1, locations=6, products=10))
    sizes = []
    for step in range(1, 6):
        balassa.run("build", "--threshold", 1 + step / 100)
        sizes.append(balassa.path.stat().st_size)
    with duckdb.connect() as connection:
        connection.execute(
            f"""attach '{balassa.path}' as grown (read_only);
            attach '{tmp_path / "fresh.duckdb"}' as fresh (storage_version 'v1.0.0');
            copy from database grown to fresh"""
        )
    assert max(sizes) <= 2 * (tmp_path / "fresh.duckdb").stat().st_size
    assert balassa.fetch_value("select max(version) from history.eci") > 1
