"""Product names come from the HS revision of the data, and from active loads."""

import duckdb
import pandas as pd
import pytest

from balassa import Warehouse
from balassa.reference.classifications import HS_REVISIONS, Classification
from balassa.reference.nomenclature import describe_product, find_possible_revisions
from balassa.storage.migration import migrate_file


def create_exports(codes, year=2020, **columns):
    return pd.DataFrame({"year": year, "country": "DEU", "hs_code": codes, "value": 1, **columns})


def load_exports(warehouse, frame, **options):
    options = {"no_build": True, "allow_missing_products": True, **options}
    warehouse.load_trade(frame, dataset="d", **options)


def get_names(warehouse):
    return dict(warehouse.query("select product, product_name from products").to_numpy())


@pytest.mark.parametrize(
    ("revisions", "code", "expected_prefix"),
    [
        (["HS92"], "8524", "Tapes"),
        (["HS02"], "8524", "Records"),
        (["HS22"], "8524", "Flat panel"),
        (["HS92", "HS22"], "8524", None),
        (HS_REVISIONS, "8703", "Motor cars"),
        (["HS07"], "010190", "Live horses, asses, mules and hinnies: Other"),
        (["HS17"], "87032310", None),
    ],
)
def test_a_code_is_named_only_where_its_revisions_agree(revisions, code, expected_prefix):
    name = describe_product(code, "HS", revisions).name
    assert name is None if expected_prefix is None else name.startswith(expected_prefix)


@pytest.mark.parametrize(
    ("system", "expected_flags"),
    [
        ("HS", {"27": True, "2709": True, "270900": True, "27101943": True, "87": False}),
        ("HS", {"854911": False, "2716": False, "9999": None, "7777": None}),
        ("SITC", {"3": True, "2": None, "3330": True, "28": True, "7810": False, "9310": None}),
        ("", {"27": None}),
    ],
)
def test_natural_resource_flags(system, expected_flags):
    assert {
        code: describe_product(code, system, ["HS22"]).is_natural_resource
        for code in expected_flags
    } == expected_flags


@pytest.mark.parametrize(
    ("classification", "codes", "expected"),
    [
        (Classification("HS"), ["1519", "8703"], ["HS92"]),
        (Classification("HS"), ["854911", "7777"], ["HS22"]),
        (Classification("HS"), ["1519", "854911"], list(HS_REVISIONS)),
        (Classification("HS", "HS17"), ["1519"], ["HS17"]),
    ],
)
def test_codes_restrict_the_possible_revisions(classification, codes, expected):
    assert find_possible_revisions(classification, codes) == expected


def test_published_codes_have_names_and_identify_their_revision(shared_data):
    table = pd.read_csv(shared_data / "classifications/hs_names.csv.gz", dtype=str)
    for revision, codes in table[table.code.str.len() == 6].groupby("revision").code:
        assert find_possible_revisions(Classification("HS"), codes) == [revision]
        assert all(describe_product(code, "HS", [revision]).name for code in codes)


def test_names_come_from_active_loads_only():
    warehouse = Warehouse()
    classification_sql = "select system, revision, digits, is_revision_inferred from datasets"
    load_exports(warehouse, create_exports(["8524", "8703"], product_name=["", "Wagen"]))
    assert get_names(warehouse) == {"8524": "8524", "8703": "Wagen"}
    assert warehouse.query(classification_sql).revision.isna().all()

    # Only HS92 has heading 1519.
    load_exports(warehouse, create_exports(["1519", "8703"], 2021, product_name=["", "Autos"]))
    assert warehouse.query(classification_sql).to_numpy().tolist() == [["HS", "HS92", 4, True]]
    inferred_names = get_names(warehouse)
    assert (inferred_names["8524"][:5], inferred_names["8703"]) == ("Tapes", "Autos")

    warehouse.load_products(pd.DataFrame({"code": ["8703"], "name": ["Voitures"]}), dataset="d")
    assert get_names(warehouse)["8703"] == "Voitures"
    warehouse.drop(load=3)
    assert get_names(warehouse) == inferred_names
    warehouse.drop(load=2)
    assert get_names(warehouse) == {"8524": "8524", "8703": "Wagen"}


def test_migration_replaces_standard_names_and_keeps_user_names(tmp_path):
    path = tmp_path / "old.duckdb"
    migrate_file(path, "0004")
    with duckdb.connect(path) as connection:
        connection.execute(
            """use _store;
            insert into loads (load_id, kind, name, classification, is_sample, replaces_all)
                values (1, 'trade', 'd', 'HS92 4-digit', false, false);
            insert into datasets (dataset, threshold, presence, window_years)
                values ('d', 1, 'rca', 1);
            insert into entries values (1, 1, 2020, 'DEU', 'Germany', true, 2, '');
            insert into cells values (1, 1, 1), (1, 2, 1);
            insert into products values
                (1, 'd', 'HS92 4-digit', '2709',
                    'Petroleum oils and oils obtained from bituminous minerals; crude',
                    'Mineral products', true),
                (2, 'd', 'HS92 4-digit', '8703', 'Wagen', 'Fahrzeuge', true)"""
        )
    products = Warehouse(path).query("select product_name, sector from products order by product")
    assert products.to_numpy().tolist() == [
        ["Petroleum oils, crude", "Minerals"],
        ["Wagen", "Fahrzeuge"],
    ]
