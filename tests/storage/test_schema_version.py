"""Files of newer releases, and files that are not warehouses, are refused."""

import duckdb
import pytest
from harness import assert_refusal, generate_trade


def execute_sql(path, sql):
    with duckdb.connect(path) as connection:
        connection.execute(sql)


def list_commands(balassa):
    return [
        ["status"],
        ["query", "select 1"],
        ["build"],
        ["load", "trade", balassa.write_csv(generate_trade(1))],
    ]


@pytest.mark.parametrize(
    "sql",
    [
        "update _store.alembic_version set version_num = '9999'",
        "update _store.installed_views set program_version = '99.0.0'",
    ],
)
def test_a_newer_release_is_refused(balassa, loaded_copy, sql):
    execute_sql(balassa.path, sql)
    for command in list_commands(balassa):
        assert_refusal(balassa.run_refused(*command), "newer_warehouse", balassa.path.name)


def test_another_programs_database_is_refused(balassa):
    execute_sql(balassa.path, "create table sales as select 1 as amount")
    for command in list_commands(balassa):
        assert_refusal(balassa.run_refused(*command), "not_a_warehouse", balassa.path.name)


@pytest.mark.parametrize(
    "content", [b"", b"year,value\n2020,1\n", b"SQLite format 3\0" + bytes(9000)]
)
def test_a_file_that_is_no_database_is_refused(balassa, content):
    balassa.path.write_bytes(content)
    for command in list_commands(balassa):
        assert_refusal(balassa.run_refused(*command), "invalid_warehouse_file", balassa.path.name)


def test_only_a_load_creates_a_warehouse(balassa):
    for command in list_commands(balassa)[:-1]:
        assert_refusal(balassa.run_refused(*command), "warehouse_not_found", balassa.path.name)
    assert_refusal(
        balassa.run_refused("load", "trade", balassa.directory / "missing.csv"),
        "source_not_found",
        "missing.csv",
    )
