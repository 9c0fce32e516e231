"""An in-memory warehouse behaves as one on disk."""

import tempfile
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pandas as pd
import pytest
from harness import generate_trade, raises_refusal

import balassa
from balassa.core.engine import ResourceLimits
from balassa.storage.backends import open_storage


def test_memory_makes_no_file_and_agrees_with_disk(tmp_path, monkeypatch):
    def load_years(warehouse):
        for year in (2020, 2021):
            generate_trade(1, [year]).to_csv(tmp_path / "rows.csv", index=False)
            warehouse.load_trade(tmp_path / "rows.csv", dataset="trade")
        return warehouse

    on_disk = load_years(balassa.Warehouse(tmp_path / "w.duckdb"))
    empty_directory = tmp_path / "empty"
    empty_directory.mkdir()
    monkeypatch.chdir(empty_directory)
    monkeypatch.setattr(tempfile, "tempdir", str(empty_directory))
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(empty_directory))
    in_memory = load_years(balassa.Warehouse())
    for name in ("eci", "rca", "opportunities"):
        pd.testing.assert_frame_equal(in_memory.table(name), on_disk.table(name))
    comments = """select schema_name, table_name, column_name, data_type, comment
        from duckdb_columns() where database_name = 'warehouse' order by all"""
    for sql in (comments, "from eci order by all"):
        pd.testing.assert_frame_equal(in_memory.query(sql), on_disk.query(sql))
    assert list(empty_directory.iterdir()) == []


def test_write_from_several_cursors_is_atomic():
    storage = open_storage(None, ResourceLimits(), lambda database: None)

    def add_labels(database):
        def add_label(label):
            with database.open_cursor() as cursor:
                cursor.append_row("aliases", label=label)

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(add_label, "abc"))

    def count_aliases(database):
        return database.fetch_value("select count(*) from _store.aliases")

    with storage.open_writer(create=True) as database:
        add_labels(database)
    with pytest.raises(KeyboardInterrupt), storage.open_writer() as database:
        add_labels(database)
        raise KeyboardInterrupt
    with storage.open_reader() as earlier, storage.open_sandbox("select 1") as sandbox:
        with storage.open_writer() as database:
            add_labels(database)
        assert (count_aliases(earlier), count_aliases(sandbox)) == (3, 3)
    with storage.open_reader() as later, storage.open_sandbox("select 1") as sandbox:
        assert (count_aliases(later), count_aliases(sandbox)) == (6, 6)
        with pytest.raises(duckdb.TransactionException):
            later.execute_write("delete from _store.aliases")


def test_empty_warehouse_suggests_a_load():
    with raises_refusal("warehouse_empty", "load_trade"):
        balassa.Warehouse().table("eci")


def test_an_export_from_memory_describes_the_columns_after_each_write(tmp_path):
    warehouse = balassa.Warehouse()
    for year in (2020, 2021):
        warehouse.load_trade(generate_trade(1, [year]))
        assert warehouse.table("eci")["year"].max() == year
        warehouse.export("eci", output=tmp_path / f"{year}.xlsx")
        notes = pd.read_excel(tmp_path / f"{year}.xlsx", "About the columns", engine="openpyxl")
        assert len(notes) > 5
        assert notes["description"].notna().all()
