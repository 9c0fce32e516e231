"""Each small input in ../shared/regressions/reader gives its expected result or question."""

import shlex

import pytest
from ingest.helpers import parse_suggested_commands, run_command

CHILE_2020 = "select sum(value) from exports where location = 'CHL' and year = 2020"
TOTAL = "select sum(value) from exports"

# The arguments of `load`, whether it asks first, and a query with its expected value.
CASES = {
    "trade years_in_headers_exports.tsv": (False, CHILE_2020, 1970),
    "trade location_in_file_name": (False, CHILE_2020, 1970),
    "gdp years_after_prefix_gdp.csv --column gnipc_2023": (
        False,
        "select sum(value) from gdp where location = 'DEU' and year = 2023",
        64_000,
    ),
    "gdp years_after_prefix_gdp.csv": (True, "select count(*) from gdp", 15),
    "gdp years_with_suffix_gdp.csv": (
        False,
        "select value from gdp where location = '甲省' and year = 2021",
        81_000,
    ),
    "trade period_of_twelve_months.csv --columns year=PERIOD_LAB": (
        False,
        f"{TOTAL} where location = 'FRA' and year = 2019",
        957,
    ),
    "gdp stacked_header_rows.csv": (
        False,
        "select value from gdp where location = 'Alfa'",
        32000.5,
    ),
    "trade header_value_thd.csv": (False, "select scale from loads", 1000),
    "trade header_value_1000.csv": (False, "select scale from loads", 1000),
    "trade scale_in_matrix_headers.csv --year 2020": (False, "select scale from loads", 1000),
    "trade id_column_in_matrix.csv --year 2020": (False, "select count(*) from products", 4),
    "trade subtotal_named_in_unread_column.csv": (
        False,
        f"{TOTAL} where location = 'North' and year = 2015",
        16_440,
    ),
    "gdp level_column_ignored.csv": (True, "select count(*) from gdp", 17),
    "trade flow_codes_summed.csv --columns location=COU,product=IND --year 2017": (
        True,
        f"{TOTAL} where location = 'DEU'",
        2100,
    ),
    "trade nace_rev_2_1.csv": (False, "select min(length(product)) from products", 2),
    "trade subtotals_60_products_sorted_by_name.csv": (False, "select count(*) from products", 60),
    "trade total_with_unlisted_rest.csv": (True, "select count(*) from products", 7),
    "gdp groups_not_on_the_list.csv": (False, "select count(*) from gdp", 12),
}


@pytest.mark.parametrize("case", CASES)
def test_case_gives_its_expected_value(balassa, shared_data, case):
    kind, name, *options = shlex.split(case)
    arguments = (
        "load",
        kind,
        shared_data.parent / "regressions/reader" / name,
        *options,
        "--no-build",
    )
    asks, query, expected = CASES[case]
    if asks:
        run_command(parse_suggested_commands(balassa.run_refused(*arguments))[0])
    else:
        balassa.run(*arguments)
    assert balassa.fetch_value(query) == expected


def test_trade_map_imports_are_refused(balassa, shared_data):
    path = shared_data.parent / "regressions/reader/years_in_headers_inbound.tsv"
    assert balassa.run_refused("load", "trade", path, "--year", 2020).code == "no_amount_column"
