"""A user's SQL may read files, but writes none, and changes no warehouse."""

import pandas as pd
import pytest
from harness import CliHarness, generate_trade

from balassa import RefusedError, Warehouse


@pytest.fixture(scope="module")
def file_warehouse(tmp_path_factory):
    balassa = CliHarness(tmp_path_factory.mktemp("queried"))
    balassa.load_trade(generate_trade(1))
    return Warehouse(balassa.path)


@pytest.fixture(scope="module", params=["file", "memory"])
def warehouse(request, file_warehouse):
    if request.param == "file":
        return file_warehouse
    memory_warehouse = Warehouse()
    memory_warehouse.load_trade(generate_trade(1))
    return memory_warehouse


@pytest.mark.parametrize(
    "sql",
    [
        "explain analyze copy eci to 'mine.csv'",
        "prepare p as copy eci to 'mine.csv'; execute p",
        "with c as (copy (from 'mine.csv' limit 0) to 'mine.csv') select 1",
        "with c as (copy (select 1) to '{path}' (use_tmp_file false)) select 1",
        "with c as (copy (select 1) to '{path}.wal') select 1",
        "with c as (copy (select 1) to '{path}.wal.checkpoint') select 1",
        "with c as (copy (select 1) to '{path}.wal.recovery') select 1",
        "attach '{path}.wal' as log",
        "export database 'directory'",
        "set enable_external_access = true; copy eci to 'new.csv'",
        "from enable_logging(storage = 'file', storage_path = 'mine.csv')",
        "attach 'new.duckdb'",
        "use memory; detach warehouse; attach '{path}' as w; delete from w._store.eci",
        "delete from _store.eci",
    ],
)
def test_query_writes_nothing(warehouse, file_warehouse, sql, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.csv").write_text("a\n1\n")
    before = file_warehouse.path.read_bytes(), sorted(file_warehouse.path.parent.iterdir())
    with pytest.raises(RefusedError) as caught:
        warehouse.query(sql.format(path=file_warehouse.path))
    assert caught.value.code in ("query_failed", "query_not_read_only")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"mine.csv": "a\n1\n"}
    assert (
        file_warehouse.path.read_bytes(),
        sorted(file_warehouse.path.parent.iterdir()),
    ) == before
    assert len(warehouse.query("from eci")) == 12


@pytest.mark.parametrize(
    "sql",
    [
        "pivot eci on year using max(eci) group by location",
        "create temp table mine as from eci; from mine",
    ],
)
def test_statements_other_than_select_may_read(warehouse, sql):
    assert len(warehouse.query(sql)) == 12


def test_query_that_commits_changes_only_a_copy():
    warehouse = Warehouse()
    warehouse.load_trade(generate_trade(1))
    warehouse.query("commit; delete from _store.eci")
    assert len(warehouse.query("from eci")) == len(warehouse.table("eci")) == 12


@pytest.mark.parametrize(
    "source",
    [
        "'it''s.csv'",
        "'group.parquet'",
        '"group.parquet"',
        "'gr*.parquet'",
        "read_parquet(['group.parquet'])",
        "READ_CSV('it''s.csv', delim = ';', types = {'weight': 'DOUBLE'}, sample_size = -1)",
    ],
)
def test_query_reads_the_files_that_it_names(warehouse, source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    group = pd.DataFrame({"location": ["place001", "place002"], "weight": [1.0, 3.0]})
    group.to_csv("it's.csv", sep=";", index=False)
    group.to_parquet("group.parquet")
    joined = warehouse.query(
        f"""select sum(mine.weight) as total, 'from ''no.csv''' as text -- from 'no.csv'
        from eci join {source} as mine using (location)
        where location is distinct from 'no.csv' and year = $year""",
        year=2020,
    )
    assert joined.values.tolist() == [[4.0, "from 'no.csv'"]]


def test_large_query_spills_to_disk(file_warehouse):
    limited = Warehouse(file_warehouse.path, threads=1, memory="60MB")
    sql = "select count(distinct md5(n::varchar)) from range(1500000) as numbers(n)"
    assert limited.query(sql).values.tolist() == [[1_500_000]]
