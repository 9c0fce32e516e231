"""Trade tables of no known publisher: shapes, duplicates, partners, product codes and units."""

import math
from collections import defaultdict
from random import Random

import pytest
from harness import raises_refusal
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest.helpers import LONG_HEADER, get_exports, join_notices, read_trade, write_file

from balassa.core.engine import ResourceLimits

BILATERAL_HEADER = ["year", "exporter", "importer", "product", "value"]
HS_HEADER = ["year", "location", "hs_code", "value"]


@pytest.fixture
def write_table(write_source):
    return lambda rows, header=LONG_HEADER, name="t.csv": write_source([header, *rows], name)


def build_rows(product_values):
    """Return one row of Germany's exports in 2020 for each item of `product_values`."""
    return [[2020, "DEU", product, value] for product, value in product_values.items()]


def get_product_values(rows):
    return {product: value for (_, _, product), value in get_exports(rows).items()}


def test_small_matrix_keeps_its_labels_and_zeros(write_table):
    matrix = [
        [name, *(int(row + column < 4) for column in range(4))] for row, name in enumerate("ABCD")
    ]
    rows = read_trade(write_table(matrix, ["", "p1", "p2", "p3", "p4"], "toy.csv"), year=2000)
    assert rows.value.reshape(4, 4).tolist() == [row[1:] for row in matrix]
    assert (rows.classification, rows.unit, rows.report.default_name) == ("labels", "RCA", "toy")
    assert not any(location.is_country for location in rows.locations)


def test_matrix_may_have_numeric_labels(write_table):
    rows = read_trade(write_table([[7, 1, 0]], ["", 1, 2]), year=2000)
    assert get_exports(rows) == {(2000, "7", "1"): 1, (2000, "7", "2"): 0}


def test_unread_column_is_reported(write_table):
    rows = [[*row, "Bavaria"] for row in build_rows({"a": 1, "b": 2})]
    assert "not read: state" in join_notices(read_trade(write_table(rows, [*LONG_HEADER, "state"])))


def test_blank_is_not_zero_and_every_excluded_row_is_counted(write_table):
    records = build_rows({"a": 0, "b": "", "c": "n/a", "d": -5, "e": 2, "Total": 2})
    rows = read_trade(write_table([*records, records[4], [2020, "World", "a", 9]]))
    assert get_product_values(rows) == {"a": 0, "e": 2}
    counts = {"no value": 2, "negative value": 1, "total": 1, "exact duplicate": 1, "aggregate": 1}
    assert (rows.report.rows_read, rows.report.excluded_row_counts) == (8, counts)
    assert "-5 (" in join_notices(rows)
    [exclusion] = rows.report.exclusions
    assert (exclusion.location.name, exclusion.year) == ("World", None)


def test_conflicting_duplicates_are_refused_with_both_line_numbers(write_table):
    first = write_table(build_rows({"a": 1, "b": 2}))
    second = write_table([[2020, "Germany", "b", 3]], name="u.csv")
    with raises_refusal("conflicting_location_labels", "t.csv, line 3", "u.csv, line 2"):
        read_trade(first, second)


def test_na_is_namibia_and_an_unknown_location_keeps_its_label(write_table):
    locations = ["NA", "Germany", "France", "Atlantis"]
    records = [[2020, location, product, 1] for location in locations for product in "ab"]
    rows = read_trade(write_table(records))
    assert [location.code for location in rows.locations] == ["Atlantis", "DEU", "FRA", "NAM"]


ONE_PRODUCT = build_rows({"a": 1})
TWO_PRODUCTS = build_rows({"a": 1, "b": 1})
DATED_ROWS = [[f"2020-0{month}-01", "A", "a", 1] for month in (1, 2)]
BLANK_PARTNER_ROWS = [[2020, "DEU", partner, "a", 1] for partner in ("FRA", "")]


@pytest.mark.parametrize(
    ("header", "rows", "options", "code", "value"),
    [
        (LONG_HEADER, ONE_PRODUCT, {}, "single_product", "'a'"),
        (LONG_HEADER, build_rows({"Total": 1}), {}, "only_totals", "t.csv"),
        (LONG_HEADER, [[2020, "", "a", 1]], {}, "missing_location", "line 2"),
        (LONG_HEADER, [["2020Q1", "A", "a", 1]], {}, "subannual_data", "t.csv"),
        (LONG_HEADER, DATED_ROWS, {}, "subannual_data", "t.csv"),
        (LONG_HEADER, TWO_PRODUCTS, {"year": 1999}, "year_option_not_applicable", 2020),
        (LONG_HEADER, TWO_PRODUCTS, {"digits": 2}, "digits_not_applicable", "--digits"),
        (LONG_HEADER, ONE_PRODUCT, {"columns": {"value": "x"}}, "column_not_found", "'x'"),
        (
            LONG_HEADER,
            ONE_PRODUCT,
            {"columns": {"x": "value"}},
            "invalid_option_value",
            "ROLE=HEADER",
        ),
        (LONG_HEADER[1:], [["A", "a", 1]], {}, "missing_year", "--year"),
        ([*LONG_HEADER[:3], "import_value"], ONE_PRODUCT, {}, "not_exports", "'import_value'"),
        ([*LONG_HEADER, "Value"], [[2020, "A", "a", 1, 2]], {}, "ambiguous_column_role", "'Value'"),
        ([*LONG_HEADER, "month"], [[2020, "A", "a", 1, "May"]], {}, "subannual_data", "'month'"),
        (["Imports by product"], [LONG_HEADER, *ONE_PRODUCT], {}, "not_exports", "imports"),
        (["x", "y", "z"], [["A", "a", 1]], {}, "unidentified_columns", "--columns"),
        (["country", 2019, 2020], [["DEU", 1, 2]], {}, "unidentified_columns", "product=HEADER"),
        (BILATERAL_HEADER, BLANK_PARTNER_ROWS, {}, "blank_partner", "line 3"),
    ],
)
def test_invalid_table_is_refused(write_table, header, rows, options, code, value):
    with raises_refusal(code, value):
        read_trade(write_table(rows, header), **options)


def test_columns_option_accepts_headers_with_special_characters(write_table):
    header = ["o'clock", 'a "b"', "x); drop", "value"]
    columns = dict(zip(["location", "product", "value"], header, strict=False))
    path = write_table([["A", "a", 1, 7], ["A", "b", 2, 7]], header)
    assert get_product_values(read_trade(path, year=2020, columns=columns)) == {"a": 1, "b": 2}


@pytest.mark.parametrize(
    ("header", "unit", "factor"),
    [
        ("Exports (US$)", "US dollars", 1),
        ("value in 1000 USD", "US dollars", 1e3),
        ("exports_million_usd", "US dollars", 1e6),
        ("Value (USD bn)", "US dollars", 1e9),
        ("Value (million euros)", "EUR", 1e6),
        ("RCA", "RCA", 1),
    ],
)
def test_scale_in_the_header_is_applied_in_any_currency(write_table, header, unit, factor):
    rows = read_trade(write_table(build_rows({"a": 1, "b": 2}), [*LONG_HEADER[:3], header]))
    assert (rows.unit, get_product_values(rows)) == (unit, {"a": factor, "b": 2 * factor})


def test_only_exports_are_read_and_no_partner_is_counted_twice(write_table):
    sales = [("World", "a", 10), ("France", "a", 4), ("France", "b", 1), ("Japan", "b", 2)]
    sales += [("European Union", "b", 1), ("Areas, nes", "b", 4)]
    records = [
        [2020, "DEU", *sale, flow] for sale in sales for flow in ("Export", "Import", "Re-export")
    ]
    rows = read_trade(write_table(records, [*BILATERAL_HEADER, "flow"]))
    assert get_product_values(rows) == {"a": 10, "b": 7}
    assert rows.report.rows_kept == 4


def test_files_split_by_partner_are_summed_without_duplicates(write_table):
    partners = ("FRA", "ITA", "JPN")
    records = [[2020, "DEU", partner, product, 1] for partner in partners for product in "ab"]
    first = write_table(records[:4], BILATERAL_HEADER)
    rows = read_trade(first, write_table(records[2:], BILATERAL_HEADER, "u.csv"))
    assert get_product_values(rows) == {"a": 3, "b": 3}
    assert (rows.report.rows_read, rows.report.excluded_row_counts) == (8, {"exact duplicate": 2})


@settings(max_examples=10)
@given(seed=st.integers(0, 10**6))
def test_sums_are_correct_and_bitwise_equal_in_any_row_order(tmp_path, seed):
    random, countries = Random(seed), ["BRA", "DEU", "FRA", "JPN", "USA"]
    records = [
        [2020, exporter, importer, code, random.lognormvariate(0, 9)]
        for exporter in countries
        for importer in countries
        for code in ("010110", "010190", "270900", "870321")
    ]
    terms = defaultdict(list)
    for year, exporter, _, code, value in records:
        terms[year, exporter, code[:4]].append(value)
    orders = records, sorted(records, key=lambda row: row[3]), random.sample(records, len(records))
    results = []
    for thread_count, order in enumerate(orders, 1):
        path = write_file(tmp_path / "t.csv", [BILATERAL_HEADER, *order])
        rows = read_trade(path, digits=4, resources=ResourceLimits(thread_count))
        results.append(get_exports(rows))
    assert results[0] == results[1] == results[2]
    assert results[0] == pytest.approx({key: math.fsum(values) for key, values in terms.items()})


LEVELS = {"TOTAL": 36, 1: 6, 101: 6, 10121: 2, 10129: 4, 87: 30, 8703: 30, 870321: 10, 870322: 20}


@pytest.mark.parametrize(
    ("digits", "expected"),
    [
        (None, {"010121": 2, "010129": 4, "870321": 10, "870322": 20}),
        (4, {"0101": 6, "8703": 30}),
        (2, {"01": 6, "87": 30}),
    ],
)
def test_only_one_hs_level_is_counted(write_table, digits, expected):
    rows = read_trade(write_table(build_rows(LEVELS), HS_HEADER), digits=digits)
    assert get_product_values(rows) == expected
    assert rows.classification == f"HS {digits or 6}-digit"


def test_unclassified_trade_is_kept_and_services_are_excluded(write_table):
    values = {"010121": 1, "010129": 2, "999999": 4, "XXXXXX": 8, "": 16, "travel": 32}
    rows = read_trade(write_table(build_rows(values), HS_HEADER), digits=4)
    assert get_product_values(rows) == {"0101": 3, "9999": 4, "XXXX": 24}
    assert rows.report.excluded_row_counts == {"services": 1}


def test_location_with_only_coarser_codes_is_listed_as_excluded(write_table):
    records = [*build_rows({"0101": 1, "8703": 2}), [2020, "FRA", "87", 5]]
    [exclusion] = read_trade(write_table(records, HS_HEADER)).report.exclusions
    assert (exclusion.year, exclusion.location.code) == (2020, "FRA")


@pytest.mark.parametrize("digits", [1, 3, 6])
def test_unavailable_digits_are_refused(write_table, digits):
    with raises_refusal("invalid_rollup_digits", "--digits", "2, 4"):
        read_trade(write_table(build_rows({"0101": 1, "8703": 2}), HS_HEADER), digits=digits)


@pytest.mark.parametrize(
    "labels", [["1", "10", "2"], ["101", "102", "201"], ["0111", "1.10", "A000"]]
)
def test_numeric_labels_that_are_not_hs_codes_are_unchanged(write_table, labels):
    rows = read_trade(write_table(build_rows(dict.fromkeys(labels, 1))))
    products = [(product.code, product.name) for product in rows.products]
    assert products == [(label, None) for label in labels]
    assert rows.classification == "labels"


def test_sitc_codes_are_zero_padded_unless_their_level_is_ambiguous(write_table):
    header = ["year", "location", "sitc", "value"]
    rows = read_trade(write_table(build_rows({11: 1, 111: 2, 7810: 4}), header))
    assert rows.classification == "SITC 4-digit"
    assert get_product_values(rows) == {"0011": 1, "0111": 2, "7810": 4}
    with raises_refusal("ambiguous_code_levels", "t.csv"):
        read_trade(write_table(build_rows({78: 3, 7810: 1, 7821: 2}), header))


def test_product_names_come_from_the_rows_or_a_companion_table(write_source):
    values = write_source(
        "year,location,product,value,product_name\n2020,A,a,1,Apples\n2020,A,b,1,"
    )
    names = write_source("code,name,sector\na,Other,Fruit\nb,Boats,Ships", "u.csv")
    products = [(product.name, product.sector) for product in read_trade(values, names).products]
    assert products == [("Apples", "Fruit"), ("Boats", "Ships")]
