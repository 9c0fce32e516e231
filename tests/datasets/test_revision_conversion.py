"""Converting between revisions of the HS moves value between products, and loses none."""

import random

import duckdb
import pandas as pd
import pytest
from harness import raises_refusal
from hypothesis import given, settings
from hypothesis import strategies as st
from relations import find_differences, read_results
from worlds import COUNTRIES, assert_frames_close, read_indexed

from balassa import Warehouse
from balassa.core.assets import DATA_DIRECTORY
from balassa.reference.classifications import HS_REVISIONS
from balassa.reference.concordances import convert_code

CODES = duckdb.read_parquet(str(DATA_DIRECTORY / "classifications/hs_codes.parquet")).df()
COLUMNS = ["year", "location", "product", "value"]


def list_codes(revision, digits):
    return [*CODES.code[(CODES.revision == revision) & (CODES.code.str.len() == digits)]]


@settings(max_examples=6)
@given(
    revision_indexes=st.lists(st.integers(0, 6), min_size=2, max_size=2, unique=True).map(sorted),
    digits=st.sampled_from([2, 4, 6]),
    generator=st.integers(0, 99).map(random.Random),
)
def test_conversion_keeps_every_locations_total(revision_indexes, digits, generator):
    earlier, later = (HS_REVISIONS[index] for index in revision_indexes)
    codes = [
        *generator.sample(list_codes(later, digits), 40),
        "77" + "1" * (digits - 2),
        "9" * digits,
    ]
    rows = pd.DataFrame(
        [
            (2020, location, code, 10 ** generator.uniform(0, 9))
            for location in COUNTRIES[:3]
            for code in codes
        ],
        columns=COLUMNS,
    )
    warehouse = Warehouse()
    warehouse.load_trade(rows, classification=later, to=earlier, no_build=True)
    exports = warehouse.table("exports")
    assert_frames_close(
        exports.groupby("location").value.sum(), rows.groupby("location").value.sum()
    )
    assert {*exports["product"]} - {*list_codes(earlier, digits)} == {"X" * digits, "9" * digits}


@pytest.mark.parametrize("revision", HS_REVISIONS[1:])
def test_the_weights_of_every_code_add_up_to_one(revision):
    for code in list_codes(revision, 6):
        assert abs(sum(convert_code(code, revision, "HS92", 6).weights.values()) - 1) < 1e-12


def test_the_chained_weights_are_the_publishers(shared_data):
    table = pd.read_csv(shared_data / "classifications/hs_weights.csv.gz")
    later, earlier = (table[table.revision == revision] for revision in ("HS02", "HS96"))
    chain = later.merge(earlier, left_on="earlier_code", right_on="code")
    expected = (chain.weight_x * chain.weight_y).groupby([chain.code_x, chain.earlier_code_y]).sum()
    assert len(expected) > 5000
    for (code, other), weight in expected.items():
        actual = convert_code(f"{code:06}", "HS02", "HS92", 6).weights.get(f"{other:06}", 0)
        assert abs(actual - weight) < 1e-5


def test_a_load_says_how_much_was_split():
    """HS96's 060290 is two codes of HS92, and there is no 010199."""
    baskets = {"060290": 30, "090111": 60, "010199": 10}
    rows = pd.DataFrame([(2020, "KEN", *pair) for pair in baskets.items()], columns=COLUMNS)
    warehouse = Warehouse()
    result = warehouse.load_trade(rows, classification="HS96", to="HS92", no_build=True)
    assert "30.0% was split by weight; 10.0% has no link" in str(result)
    exports = warehouse.table("exports").set_index("product").value.round(2).to_dict()
    assert exports == {"060291": 2.97, "060299": 27.03, "090111": 60, "XXXXXX": 10}
    assert warehouse.table("raw.trade").set_index("product").value.to_dict() == baskets
    assert "split" not in str(warehouse.derive("headings", digits=4)).replace("0.0% was split", "")


def create_comtrade_table(revision, phone_code, reporters):
    return pd.DataFrame(
        {
            "refYear": 2022,
            "reporterISO": reporter,
            "flowCode": "X",
            "partnerISO": "W00",
            "classificationCode": revision,
            "cmdCode": code,
            "primaryValue": 100 + (37 * ord(reporter[0]) * position) % 900,
        }
        for reporter in reporters
        for position, code in enumerate([phone_code, "090111", "270900", "870323"], 1)
    )


def test_mixed_revisions_give_one_product_for_phones_in_one_load_or_two(tmp_path):
    parts = [
        create_comtrade_table("H6", "851713", COUNTRIES[:3]),
        create_comtrade_table("H5", "851712", COUNTRIES[3:6]),
    ]
    single_load, later_first, earlier_first = (
        Warehouse(tmp_path / f"{name}.duckdb") for name in "abc"
    )
    assert "from HS22 to HS17" in str(single_load.load_trade(pd.concat(parts)))
    for warehouse, order in ((later_first, parts), (earlier_first, parts[::-1])):
        for part in order:
            warehouse.load_trade(part)
        assert find_differences(read_results(warehouse.path), read_results(single_load.path)) == {}
    assert [*single_load.table("products")["product"]] == ["090111", "270900", "851712", "870323"]
    phones = single_load.query(
        "select distinct product, classification from raw.trade where product like '85%' order by 1"
    )
    assert phones.values.tolist() == [["851712", "HS17 6-digit"], ["851713", "HS22 6-digit"]]

    later_first.drop(load=2)
    assert [*later_first.table("datasets").revision] == ["HS22"]
    assert "851713" in {*later_first.table("rca")["product"]}


def test_a_year_in_a_later_revision_leaves_the_earlier_years_at_their_version():
    warehouse = Warehouse()
    warehouse.load_trade(create_comtrade_table("H5", "851712", COUNTRIES[:5]).assign(refYear=2021))
    warehouse.load_trade(create_comtrade_table("H6", "851713", COUNTRIES[:5]))
    assert {*warehouse.table("versions").version} == {1}
    scores = read_indexed(warehouse, "rca", "comtrade")
    assert_frames_close(scores.loc[2022], scores.loc[2021])
    with raises_refusal("missing_products", "'comtrade'"):
        warehouse.load_trade(
            create_comtrade_table("H4", "851712", COUNTRIES[:5]).query("cmdCode > '8'")
        )


def test_conversion_of_headings_is_called_approximate():
    rows = pd.DataFrame([(2020, "KEN", "8517", 30), (2020, "KEN", "0901", 60)], columns=COLUMNS)
    result = Warehouse().load_trade(rows, classification="HS07", to="HS92", no_build=True)
    assert "4 digits are approximate" in str(result)


def test_the_wits_files_of_1997_convert_to_hs92(shared_data):
    warehouse = Warehouse()
    warehouse.load_trade(sorted(shared_data.glob("trade/wits_1997_*.csv")), no_build=True)
    assert "approximate" in str(warehouse.derive("hs92", to="HS92"))
    totals = warehouse.table("exports").groupby(["dataset", "location"]).value.sum()
    assert_frames_close(totals["hs92"], totals["wits"])
    products = warehouse.table("products", dataset="hs92", is_classified=True)
    assert {*products["product"]} <= {*list_codes("HS92", 4)}
