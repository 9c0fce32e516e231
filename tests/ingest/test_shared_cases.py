"""Each small input in ../shared/cases gives its expected result or refusal."""

import shlex

import pytest
from harness import assert_refusal, raises_refusal
from ingest.helpers import (
    parse_suggested_commands,
    read_gdp,
    read_trade,
    run_command,
    sum_by_location,
)

# The expected sum of each location's values, and under "all" that of every value.
TRADE_TOTALS = {
    "units/oecd_unit_mult": {"FRA": 218e6},
    "units/millions_of_dollars": {"Ohio": 60e6},
    "nesting/naics": {"Ohio": 100, "Utah": 90, "Iowa": 80},
    "nesting/nace_subtotal": {"North": 1322, "South": 1732, "East": 1710, "West": 1368},
    "nesting/code_and_name": {"Ohio": 35, "Iowa": 75, "Utah": 59},
    "nesting/indented": {"Ohio": 40, "Utah": 60, "all": 100},
    "nesting/nuts": {"AT11": 55, "AT12": 65, "BE10": 91, "all": 211},
    "nesting/eu_total": {"AUT": 25, "XI": 15, "EU27_2020": 0, "EA20": 0, "all": 174},
    "nesting/national_total_one_blank": {
        "Bavaria": 1939,
        "Bremen": 1216,
        "Germany": 0,
        "DEU": 0,
        "all": 9936,
    },
    "nesting/total_industries_one_blank": {
        "Bavaria": 1939,
        "Bremen": 1216,
        "Hesse": 1694,
        "all": 9936,
    },
    "nesting/partner_groups": {"FRA": 120},
    "nesting/two_chinas": {"CHN": 60, "China": 0},
    "meaning/fips": {"36": 60, "40": 75},
    "untidy/flags": {"Ohio": 10, "all": 17},
    "untidy/element": {"FRA": 60000},
    "untidy/part_year": {"Ohio": 60, "all": 215},
    "untidy/blank_location": {"FRA": 60, "all": 215},
    "untidy/apostrophes": {"FRA": 60, "all": 215},
    "publishers/atlas_bilateral_ans": {"DEU": 240, "all": 720},
    "publishers/comtrade_numeric_partners": {"DEU": 120, "all": 360},
    "publishers/comtrade_reporter_975": {"DEU": 615, "975": 0, "all": 2460},
    "publishers/comtrade_api_blank_desc": {"DEU": 120},
    "publishers/comtrade_only_dx": {"DEU": 615, "KEN": 600},
}

# Reader, case, options, error code, and a value that the message must name.
READER_REFUSALS = [
    (read_trade, "units/currency_symbols", {}, "mixed_currencies", "$, £, €"),
    (read_trade, "meaning/indicator_imports", {}, "not_exports", "imports"),
    (read_trade, "meaning/trade_type", {}, "not_exports", "imports"),
    (read_trade, "meaning/share_header", {}, "not_exports", "shares"),
    (read_trade, "meaning/balance_header", {}, "not_exports", "trade balance"),
    (read_trade, "meaning/title_year", {"year": 2021}, "year_conflict", 2021),
    (read_gdp, "units/gdp_unit_col", {}, "indicator_choice_required", "EUR, INR, JPY, USD"),
    (read_gdp, "units/national_currency", {}, "unsuitable_indicator", "national currency"),
    (
        read_gdp,
        "meaning/total_gdp",
        {"column": "millions of chained 2012 dollars"},
        "unsuitable_indicator",
        "in total",
    ),
    (read_gdp, "meaning/gdp_total_mn", {}, "unsuitable_indicator", "in total"),
    (read_gdp, "meaning/gdp_wide_life", {}, "unsuitable_indicator", "another indicator"),
    (read_gdp, "publishers/weo_sdmx_NGDPRPC", {}, "unsuitable_indicator", "national currency"),
    (
        read_gdp,
        "publishers/data360_SP_DYN_LE00_IN",
        {},
        "unsuitable_indicator",
        "another indicator",
    ),
]

# In the tables below, a script is one or more loads separated by "; ". A load is
# "[KIND] CASE [OPTION...] [? TEXT]". With TEXT, the load must be refused, and the suggested
# command that contains TEXT is then run.
LOAD_REFUSALS = {
    "gdp units/gdp_wide_const; gdp units/gdp_wide_ppp_current": (
        "incompatible_load",
        "its measure is",
    ),
    "units/eur_unitcol; units/pln_unitcol": ("incompatible_load", "its unit is PLN"),
    "gdp meaning/gapminder_projection": ("last_year_required", "--last-year"),
}
STORED_TOTALS = {
    "units/eur_million; units/eur_units": {"FRA": 61e6, "POL": 181e6},
    "units/dollar_sign_million; units/dollar_sign_thousand": {"FRA": 61e6, "POL": 181e6},
    "units/semicolon_1234_one_typo ? comma": {"FRA": 3498},
    "gdp units/comma_gdp_dot_thousands ? comma": {"DEU": 84887, "BDI": 533},
    "gdp units/outlier": {"GEO": 2900.006},
    "gdp nesting/oecd_europe": {"FRA": 40000, "all": 186000},
    "meaning/matrix_pop ? --ignore": {"North": 101},
    "meaning/state_and_country ? location=State": {"Ohio": 215},
    "gdp meaning/packed_key ? EUR_HAB": {"AT11": 59900, "all": 179700},
    "gdp meaning/gdp_forecast_flag": {"JPN": 68500},
    "untidy/quarters ? --sum Quarter": {"Wales": 240},
    "untidy/flow_codes ? flow=2": {"FRA": 60},
    "untidy/legend --year 2015": {"North": 17, "South": 26},
    "gdp untidy/regions_across ? var=gdp_pc": {"Upvale": 41000},
    "gdp untidy/sheets ? Constant": {"Upvale": 41004},
}
COMEX_COLUMNS = "--columns location={},product={},value=VL_FOB,year=CO_ANO"
MAXIMUM_SQL = "select max(value) from raw.trade where location = 'MG'"
IMF_SQL = "select count(distinct location) = {} and max(year) <= 2025 from gdp"
PHONES_SQL = "select list(distinct product) from exports where product like '85%'"
QUERY_RESULTS = {
    "meaning/imports_sheet": ("select count(*) from raw.trade", 12),
    "meaning/wto_imports_no_title ? --flow": ("select measure from loads", "exports"),
    f"meaning/equal_months {COMEX_COLUMNS.format('SG_UF_MUN', 'SH4')} ? --sum": (MAXIMUM_SQL, 1500),
    "meaning/mcp": ("select presence from datasets", "given"),
    "meaning/dotted_hs": (
        "select ['870310', '090111', '270900'] <@ list(product) from raw.trade",
        True,
    ),
    "meaning/nace_as_hs --columns product=code": ("select classification from loads", "labels"),
    "gdp meaning/gapminder_projection --last-year 2023": ("select max(year) from gdp", 2023),
    "gdp meaning/level_as_name --columns 'location=ITL code'": (
        "select distinct location_name from gdp where location = 'TLA1'",
        "Upvale",
    ),
    f"untidy/months_and_partners {COMEX_COLUMNS.format('SG_UF_NCM', 'CO_NCM')} ? --sum": (
        MAXIMUM_SQL,
        800,
    ),
    "gdp untidy/prefixed_years": ("select count(*) from gdp", 6),
    "gdp publishers/weo_portal_whole": (IMF_SQL.format(5), True),
    "gdp publishers/weo_sdmx_NGDPRPPPPC": (IMF_SQL.format(4), True),
    "gdp publishers/weo_portal_current_ppp": ("select prices from loads", "current"),
    "population publishers/weo_portal_population": (
        "select count(distinct location) = 5 and min(value) > 1e6 from raw.series",
        True,
    ),
    "publishers/atlas_hs92_country_product_year_1": (
        "select product_name from products where product = '7'",
        "Machinery",
    ),
    "publishers/comtrade_mixed_revisions": (PHONES_SQL, ["851712"]),
    "publishers/comtrade_part_h6; publishers/comtrade_part_h5": (PHONES_SQL, ["851712"]),
}


@pytest.fixture
def case_paths(shared_data):
    paths = (shared_data.parent / "cases").glob("*/*")
    return {f"{path.parent.name}/{path.stem}": path for path in paths}


@pytest.fixture
def run_script(case_paths, balassa):
    """Run a script, and return the output of its last load, which must exit with `exit_code`."""

    def run_load(load, exit_code=0):
        command, _, suggestion_text = load.partition(" ? ")
        arguments = shlex.split(command)
        kind = arguments.pop(0) if arguments[0] in ("gdp", "population") else "trade"
        target = {"trade": ["--dataset", "d"], "gdp": ["--series", "s"]}.get(kind, [])
        arguments = ["load", kind, case_paths[arguments[0]], *arguments[1:], *target, "--no-build"]
        output = balassa.run(*arguments, exit_code=1 if suggestion_text else exit_code)
        if suggestion_text:
            suggestions = parse_suggested_commands(output)
            run_command(next(items for items in suggestions if suggestion_text in " ".join(items)))
        return output

    def run_loads(script, exit_code=0):
        *earlier_loads, last_load = script.split("; ")
        for load in earlier_loads:
            run_load(load)
        return run_load(last_load, exit_code)

    return run_loads


@pytest.mark.parametrize("case", TRADE_TOTALS)
def test_reader_gives_the_expected_totals(case_paths, case):
    totals = sum_by_location(read_trade(case_paths[case]))
    totals["all"] = totals.total()
    assert {location: totals[location] for location in TRADE_TOTALS[case]} == TRADE_TOTALS[case]


@pytest.mark.parametrize(("reader", "case", "options", "code", "value"), READER_REFUSALS)
def test_reader_refuses_the_case(case_paths, reader, case, options, code, value):
    with raises_refusal(code, value):
        reader(case_paths[case], **options)


@pytest.mark.parametrize("script", LOAD_REFUSALS)
def test_last_load_is_refused(run_script, script):
    assert_refusal(run_script(script, exit_code=1), *LOAD_REFUSALS[script])


@pytest.mark.parametrize(("script", "expected"), STORED_TOTALS.items(), ids=list(STORED_TOTALS))
def test_loads_store_the_expected_totals(run_script, balassa, script, expected):
    run_script(script)
    relation = "raw.series" if script.startswith("gdp") else "raw.trade"
    totals = dict(balassa.fetch_rows(f"select location, sum(value) from {relation} group by all"))
    totals["all"] = sum(totals.values())
    assert {location: totals[location] for location in expected} == pytest.approx(expected)


@pytest.mark.parametrize("script", QUERY_RESULTS)
def test_query_after_the_loads_gives_the_expected_value(run_script, balassa, script):
    sql, expected = QUERY_RESULTS[script]
    run_script(script)
    assert balassa.fetch_value(sql) == expected


def test_every_case_is_tested(case_paths):
    scripts = " ".join([*TRADE_TOTALS, *LOAD_REFUSALS, *STORED_TOTALS, *QUERY_RESULTS])
    tested = {*scripts.replace(";", "").split(), *(case for _, case, *_ in READER_REFUSALS)}
    assert {case for case in case_paths if not case.startswith("methods/")} <= tested
