"""Tables of product names and sectors."""

import pytest
from harness import raises_refusal
from ingest.helpers import read_products

from balassa.reference.entities import Product


def test_top_level_of_a_hierarchy_gives_the_sectors(write_source):
    rows = [
        ["product_id", "product_hs92_code", "product_name_short", "product_parent_id"],
        [2, 1, "Agriculture", ""],
        [100, 1, "Live animals", 2.0],
        [650, 101, "Horses", 100.0],
    ]
    assert read_products(write_source(rows)) == [
        Product("01", "Live animals", "Agriculture"),
        Product("0101", "Horses", "Agriculture"),
    ]


def test_codes_that_are_not_hs_are_unchanged(write_source):
    path = write_source([["a", "b", "c"], [101, "Nursery", "Farms"], [7, "Mines", ""]])
    products = read_products(path, columns={"product": "a", "name": "b", "sector": "c"})
    assert products == [Product("101", "Nursery", "Farms"), Product("7", "Mines")]


@pytest.mark.parametrize(
    ("content", "code", "values"),
    [
        ("code,name\na,Apples\na,Apricots\n", "conflicting_product_names", ["line 3", "'a'"]),
        ("code,name\na,Apples\nb,Boats, small\nc,Cars\n", "too_many_fields", ["line 3"]),
        ("code,name\n", "no_product_names", []),
        ("code,weight\na,1\n", "unidentified_columns", ["name=HEADER"]),
    ],
)
def test_invalid_table_is_refused(write_source, content, code, values):
    with raises_refusal(code, "t.csv", *values):
        read_products(write_source(content))
