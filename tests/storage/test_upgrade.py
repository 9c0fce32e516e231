"""Upgrades: stored credentials, name conflicts, and reads before a write."""

import lzma
from pathlib import Path

import duckdb
import pytest

from balassa import Warehouse
from balassa.storage import upgrade

KEY = "s3cr3tK3y"


@pytest.fixture
def released(balassa):
    archive_path = Path(__file__).with_name("released") / "0004.duckdb.xz"
    balassa.path.write_bytes(lzma.decompress(archive_path.read_bytes()))
    return balassa


def execute_sql(balassa, sql):
    with duckdb.connect(balassa.path) as connection:
        connection.execute(sql)


def test_stored_credentials_are_erased_from_the_file(released):
    url = "https://{0}@example.org/{1}/a.csv?format=csv&subscription-key={1}"
    execute_sql(
        released,
        f"""set force_compression = 'uncompressed';
        update _store.load_files set source = '{url.format(f"me:{KEY}", KEY)}'""",
    )
    assert KEY.encode() in released.path.read_bytes()
    assert KEY not in released.run("history")
    released.run("build", "--dataset", "hs", "--years", "1900")
    assert KEY.encode() not in released.path.read_bytes()
    assert released.fetch_column("select distinct source from _store.load_files") == [
        "https://REDACTED@example.org/REDACTED/a.csv?REDACTED"
    ]


def test_user_relation_keeps_a_conflicting_name(released):
    execute_sql(
        released,
        """create table specialization as select 7 as mine;
        create index on_mine on specialization (mine);
        create view uses_mine as from specialization;
        create view Nestedness as select 8 as mine""",
    )
    warehouse = Warehouse(released.path)
    rows = warehouse.query("from specialization")
    assert rows.mine.tolist() == [7]
    assert "builtin.specialization" in rows.attrs["notices"][0]

    assert "builtin.nestedness" in released.run("build", "--dataset", "hs", "--years", "1900")
    assert released.fetch_rows("from uses_mine, nestedness") == [(7, 8)]
    assert len(warehouse.table("builtin.specialization")) > 0

    execute_sql(
        released, "drop table specialization; alter view nestedness rename to my_nestedness"
    )
    assert "builtin" not in released.run("build", "--dataset", "hs", "--years", "1900")
    assert released.fetch_value("select count(krugman) from specialization") > 0


def test_built_in_views_never_read_a_conflicting_user_relation(balassa, loaded_copy):
    before = balassa.fetch_rows("from location_years order by all")
    execute_sql(
        balassa,
        """drop view eci; create table eci as select 1 as mine;
        update _store.installed_views set checksum = 'older'""",
    )
    balassa.run("build")
    assert balassa.fetch_rows("from location_years order by all") == before
    assert "All results are up to date" in balassa.run("status")


def test_upgraded_snapshot_is_reused_until_the_file_changes(balassa, loaded_copy, monkeypatch):
    execute_sql(
        balassa, "drop view specialization; update _store.installed_views set checksum = 'older'"
    )
    upgrades, upgrade_file = [], upgrade.upgrade_file
    monkeypatch.setattr(
        upgrade, "upgrade_file", lambda *arguments: upgrades.append(upgrade_file(*arguments))
    )
    warehouse, before = Warehouse(balassa.path), balassa.path.read_bytes()

    assert len(warehouse.table("specialization")) == len(warehouse.query("from eci")) == 12
    assert (len(upgrades), balassa.path.read_bytes()) == (1, before)
    execute_sql(balassa, "create table notes as select 1 as note")
    assert warehouse.table("notes").note.tolist() == [1]
    execute_sql(balassa, "pragma disable_checkpoint_on_shutdown; insert into notes values (2)")
    assert warehouse.table("notes").note.tolist() == [1, 2]
