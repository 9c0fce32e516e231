"""A warehouse of each release opens without loss. `released/make.py` writes the fixtures."""

import lzma
import shutil
from pathlib import Path

import duckdb
import pytest
from harness import CliHarness
from relations import find_differences, read_relations

from balassa import Warehouse

REDACTED_PATH = "/REDACTED/regions.csv?REDACTED"
SCHEMAS = ("main", "history", "raw")
# Each key is the revision of a release: 0.1.0 and 0.2.0. CHANGELOG.md says how these relations
# have changed since: each has a new method, or reports what is out of date.
REDEFINED = {
    "0004": {"out_of_date", "versions", "ranked_opportunities"},
    "0016": {"out_of_date", "versions"},
}
CHANGED_COLUMNS = {
    "0004": ["is_out_of_date", "product_name", "other_product_name", "sector"],
    "0016": ["is_out_of_date"],
}


@pytest.fixture(scope="module", params=REDEFINED)
def revision(request):
    return request.param


@pytest.fixture(scope="module")
def released(revision, tmp_path_factory):
    path = tmp_path_factory.mktemp("released") / "warehouse.duckdb"
    archive_path = Path(__file__).with_name("released") / f"{revision}.duckdb.xz"
    path.write_bytes(lzma.decompress(archive_path.read_bytes()))
    return path


@pytest.fixture(scope="module")
def released_relations(released):
    """The relations as that release's own views return them."""
    return read_relations(released, SCHEMAS)


@pytest.fixture(scope="module")
def upgraded(released, tmp_path_factory):
    """A copy, upgraded by a build that solves nothing."""
    balassa = CliHarness(tmp_path_factory.mktemp("upgraded"))
    shutil.copyfile(released, balassa.path)
    balassa.run("build", "--dataset", "hs", "--years", "1900")
    return balassa


@pytest.fixture(scope="module")
def warehouse(released):
    """Its first read upgrades a snapshot, which later tests reuse."""
    return Warehouse(released)


def test_reading_commands_work_before_any_write(warehouse, released, released_relations, tmp_path):
    original = released.read_bytes()
    assert "--min-population 1500000" in warehouse.status().text
    assert len(warehouse.history().tables["Loads:"]) == len(released_relations["loads"])
    assert warehouse.alias().rows[0]["means"] == "ARG"
    assert warehouse.diff(dataset="hs", year=2020).rows
    assert warehouse.export("eci", output=tmp_path).rows[0]["rows"] == len(
        released_relations["eci"]
    )
    assert warehouse.report(output=tmp_path / "page.html", location="Kenya")
    assert (
        len(warehouse.table("eci_contributions"))
        == len(released_relations["eci_contributions"])
        > 0
    )
    assert released.read_bytes() == original


def test_every_relation_keeps_its_columns_and_its_rows(revision, upgraded, released_relations):
    upgraded_relations = read_relations(upgraded.path, SCHEMAS)
    missing = {
        name: set(rows) - set(upgraded_relations.get(name, ()))
        for name, rows in released_relations.items()
    }
    assert {name: columns for name, columns in missing.items() if columns} == {}
    # The values of 0.2.0's eci_gain are now in complexity_gap.
    upgraded_relations["ranked_opportunities"]["eci_gain"] = upgraded_relations[
        "ranked_opportunities"
    ].complexity_gap
    redacted = released_relations["loads"].source.str.replace(r"/v1/.*", REDACTED_PATH, regex=True)
    released_relations = released_relations | {
        "loads": released_relations["loads"].assign(source=redacted)
    }
    if "new_products" in released_relations:
        # 0.2.0 also listed products that are not present in the end year.
        present = released_relations["rca"].query("is_present")[
            ["dataset", "year", "location", "product"]
        ]
        released_relations["new_products"] = released_relations["new_products"].merge(present)

    def select_comparable(relations):
        changed = CHANGED_COLUMNS[revision]
        return {
            name: relations[name][rows.columns].drop(columns=changed, errors="ignore")
            for name, rows in released_relations.items()
            if name not in REDEFINED[revision]
        }

    assert (
        find_differences(
            select_comparable(upgraded_relations), select_comparable(released_relations)
        )
        == {}
    )


def test_every_version_keeps_its_settings_and_sources(upgraded, released_relations):
    expected = released_relations["versions"].drop(columns="is_out_of_date")
    actual = upgraded.fetch_frame("from versions")
    assert find_differences({"": actual[actual.result.isin(expected.result)]}, {"": expected}) == {}
    assert (expected.version > 1).any()


def test_user_objects_and_product_names_are_preserved(upgraded):
    assert upgraded.fetch_rows("select note, twice(id) from notes") == [("mine", 2)]
    assert upgraded.fetch_value("select count(*) from leaders") > 0
    name_query = "select product_name from products where dataset = 'hs' and product = '0901'"
    assert upgraded.fetch_value(name_query) == "Our coffee"
    with duckdb.connect(upgraded.path) as connection, pytest.raises(duckdb.ConstraintException):
        connection.execute("insert into notes values (1, 'again')")


def test_the_next_build_gives_a_new_version_only_where_the_method_changed(
    revision, upgraded, balassa
):
    shutil.copyfile(upgraded.path, balassa.path)
    reasons = (
        "select distinct reason from out_of_date where result = 'complexity' and dataset = '{}'"
    )
    assert balassa.fetch_column(reasons.format("hs")) == ["method changed"]
    assert balassa.fetch_column(reasons.format("waiting")) == ["inputs or settings changed"]
    balassa.run("build")
    assert balassa.fetch_rows("from out_of_date") == []
    assert balassa.fetch_column("select distinct version from eci where dataset = 'jobs'") == [2]
    assert balassa.fetch_column("select distinct version from gdp_rank_correlation") == [1]


def test_a_key_in_a_url_path_is_removed(revision, warehouse, released, upgraded, tmp_path):
    key = "k3yInThePath0f7heUrl"
    assert (key.encode() in released.read_bytes()) == (revision == "0016")
    assert key.encode() not in upgraded.path.read_bytes()
    warehouse.export("loads", output=tmp_path)
    outputs = [
        warehouse.status().text,
        warehouse.history().text,
        warehouse.history(script=True).text,
        warehouse.query("from loads").to_csv(),
        (tmp_path / "loads.csv").read_text("utf-8"),
    ]
    assert key not in "".join(outputs)
    assert (REDACTED_PATH in outputs[-1]) == (revision == "0016")
