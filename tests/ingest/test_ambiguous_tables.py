"""An ambiguous table is refused, and each suggested command loads it."""

from random import Random

import pytest
from harness import raises_refusal
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest.helpers import (
    get_exports,
    get_series,
    join_notices,
    parse_suggested_commands,
    read_gdp,
    read_trade,
    run_command,
    write_workbook,
)

from balassa import RefusedError

HEADER = "year,country,product,value"


def format_table(extra_header, *extra_cells):
    """Return two rows for each of `extra_cells`. The pairs sum to 30, 300, 3,000 and so on."""
    lines = [
        f"2020,FRA,{product},{value * 10**index},{cells}"
        for index, cells in enumerate(extra_cells)
        for product, value in (("tea", 10), ("tin", 20))
    ]
    return "\n".join([f"{HEADER},{extra_header}", *lines])


# Arguments of `load`, table, error code, and the total that each suggested command loads.
AMBIGUOUS_TABLES = {
    "flow codes": ("trade", format_table("flow", 1, 2), "unknown_flow_code", [300, 30]),
    "currencies": ("trade", format_table("ccy", "EUR", "JPY"), "mixed_currencies", [30, 300]),
    "breakdown": (
        "trade",
        format_table("group", "men", "women"),
        "unresolved_breakdown",
        [300, 30, 330],
    ),
    "breakdown with a total": (
        "trade",
        format_table("sex", "men", "Total"),
        "unresolved_breakdown",
        [300, 30, 300],
    ),
    "overlapping ages": (
        "trade",
        format_table("age", "15-24", "15-64"),
        "unresolved_breakdown",
        [300, 30],
    ),
    "quarters": (
        "trade",
        format_table("when", "Q1", "Q2", "Q3", "Q4"),
        "subannual_data",
        [33330, 30],
    ),
    "unit in a footer": (
        "trade",
        format_table("x", "") + "\nNote: in thousand euros",
        "unit_in_note",
        [30e3, 30],
    ),
    "scale in a remark": (
        "trade",
        format_table("remark", "in thousands", "new"),
        "incomparable_rows",
        [30e3, 300],
    ),
    "year in the title": (
        "trade --year 2021",
        "Exports in 2018\ncountry,a,b\nFRA,1,2",
        "year_conflict",
        [3, 3],
    ),
    "thousands": (
        "trade",
        "year;country;product;value\n2020;FRA;a;1.234\n2020;FRA;b;5",
        "ambiguous_decimal_mark",
        [1239],
    ),
    "population": (
        "trade",
        "region,year,a,b,population\nN,2020,1,2,900\nS,2020,3,4,800",
        "unexpected_wide_columns",
        [10],
    ),
    "destinations": (
        "trade",
        "State,Item,Country,Year,Value\nOhio,a,Peru,2020,1\nOhio,b,Peru,2020,2\nOhio,a,Mali,2020,4",
        "ambiguous_location_column",
        [7],
    ),
    "two names": (
        "trade",
        f"{HEADER}\n2020,Burma,a,1\n2020,Myanmar,a,2\n2020,Mali,b,4",
        "conflicting_location_labels",
        [7],
    ),
    "unknown headers": (
        "trade",
        "year,sa4,indp,count\n2020,North,a,1\n2020,South,b,2",
        "unidentified_columns",
        [3],
    ),
    "indicators in rows": (
        "gdp",
        "year,var,Up,Down\n2019,gdp_pc,1,2\n2019,income_pc,4,8",
        "indicator_choice_required",
        [3],
    ),
    "thousands in incomes": (
        "gdp",
        "country,2019\nDEU,51.125\nFRA,47.375",
        "ambiguous_decimal_mark",
        [98500],
    ),
    "projections": ("gdp", "country,2019,2100\nDEU,43000,90000", "last_year_required", [43000]),
    "packed key": (
        "gdp",
        "unit,geo\\time\t2020 \nEUR_HAB,AT11\t3 p\nMIO_EUR,AT11\t9 ",
        "indicator_choice_required",
        [3],
    ),
}


@pytest.mark.parametrize("case", AMBIGUOUS_TABLES)
def test_each_suggested_command_runs_as_printed(balassa, write_source, case):
    arguments, text, code, totals = AMBIGUOUS_TABLES[case]
    kind, *options = arguments.split()
    path = write_source(text)
    output = balassa.run_refused("load", kind, path, *options, "--no-build", "--replace")
    assert output.code == code
    commands = parse_suggested_commands(output)
    assert len(commands) >= len(totals), output
    relation = "exports" if kind == "trade" else "gdp"
    for command, total in zip(commands, totals, strict=False):
        run_command(command)
        assert balassa.fetch_value(f"select sum(value) from {relation}") == total


@pytest.mark.parametrize(
    ("text", "total"),
    [
        (format_table("notes", "checked in May"), 30),
        (format_table("source", "Imports survey"), 30),
        (format_table("batch", 1000), 30),
        (format_table("trade_type", "Import", "Export"), 300),
        (format_table("Element,Unit", "Export Quantity,Head", "Export Value,1000 US$"), 300e3),
        (format_table("UNIT_MULT", 3) + "\n2021,FRA,tea,5,6", 5_030_000),
        (format_table("in", "GBP 000"), 30e3),
        (format_table("month", "", 1), 30),
        ("country,product,2020\n,,EUR million\nFRA,tea,1\nFRA,tin,2", 3e6),
        (",,Exports,Imports\ncountry,product,2020,2020\nFRA,tea,1,4\nFRA,tin,2,8", 3),
        (format_table("x", "") + "\n2021 to March,FRA,tea,4\n2020,,tea,8\n2020,FRA,'TOTAL,30", 30),
        ("country,item,2020\nExports,,\nFRA,a,1\nFRA,b,2\nImports,,\nDEU,a,4\nDEU,b,8", 3),
    ],
)
def test_flow_unit_and_period_in_the_table_are_applied(write_source, text, total):
    assert read_trade(write_source(text)).value.sum() == total


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (format_table("is_import", 1, 0), "unknown_flow_code"),
        (format_table("z", "TRY", "RUB"), "mixed_currencies"),
        (format_table("trade_type", "Import"), "not_exports"),
        (format_table("indicator", "Imports (EUR)"), "not_exports"),
        (format_table("unit", "% of total"), "not_exports"),
        ("year,country,product,export share (%)\n2020,FRA,a,30\n2020,FRA,b,70", "not_exports"),
        (f"{HEADER}\n2020,FRA,tea,€1\n2020,FRA,tin,£2", "mixed_currencies"),
        ("year,country,product,trade balance\n2020,FRA,tea,1\n2020,FRA,tin,2", "not_exports"),
        (f"{HEADER}\n2020,FRA,a,1\n2020,,b,2\n2020,DEU,a,3\n2020,,b,4", "merged_cells"),
        ("item,North,South\nDate:,2015,\na,1,2\nitem,East,West\na,3,4", "stacked_tables"),
    ],
)
def test_table_that_is_not_one_set_of_comparable_amounts_is_refused(write_source, text, code):
    with raises_refusal(code, "t.csv"):
        read_trade(write_source(text))


def test_flagged_and_suppressed_cells_are_counted(write_source):
    cells = ["10 e", "(D)", "[c]", ": u", "(NA)", "7", "3 f"]
    lines = [f"2020,Ohio,p{index},{cell}" for index, cell in enumerate(cells)]
    rows = read_trade(write_source("\n".join([HEADER, *lines])))
    assert rows.value.tolist() == [10, 7]
    assert rows.report.excluded_row_counts == {"suppressed": 4, "forecast": 1}
    assert "1 value with a flag" in join_notices(rows)


def test_year_with_a_missing_quarter_is_excluded_across_files(write_source):
    def write_quarters(name, *quarters):
        lines = [f"{quarter},FRA,{product},5" for quarter in quarters for product in "ab"]
        return write_source("\n".join([HEADER, *lines]), name)

    first = write_quarters("t.csv", "2020-Q1", "2020-Q2", "2021-Q1")
    rows = read_trade(first, write_quarters("u.csv", "2020-Q3", "2020-Q4"), sum="year")
    assert get_exports(rows) == {(2020, "FRA", "a"): 20, (2020, "FRA", "b"): 20}
    assert rows.report.excluded_row_counts == {"year that lacks a quarter": 2}


def test_each_stacked_block_takes_the_year_of_its_title(write_source):
    block = "A survey,,\nDate :,{},\n,,\nIndustry,North,South\na,{},2\nb,-,4\n,,\n-,Not known.,\n"
    exports = get_exports(read_trade(write_source(block.format(2015, 1) + block.format(2016, 8))))
    assert (exports[2015, "North", "a"], exports[2016, "North", "a"], len(exports)) == (1, 8, 6)


def test_sheets_are_selected_by_name(tmp_path):
    def build_sheet(year, value):
        return [["country", "product", year], ["FRA", "a", value], ["FRA", "b", value]]

    path = tmp_path / "t.xlsx"
    write_workbook(path, {"Exports": build_sheet(2020, 1), "Imports": build_sheet(2019, 4)})
    assert read_trade(path).value.sum() == 2
    write_workbook(path, {"Old": build_sheet(2020, 1), "New": build_sheet(2020, 4)})
    with raises_refusal("conflicting_tables", "table='New'"):
        read_trade(path)
    assert read_trade(path, table="new").value.sum() == 8


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("country,year,gdp_eur_mn\nDEU,2020,3100000", "unsuitable_indicator"),
        ("Life expectancy at birth (years)\ncountry,2020\nDEU,81", "unsuitable_indicator"),
        ("state,year,gdp\nOhio,2020,690000\nUtah,2020,200000", "implausible_gdp_per_capita"),
        ("country,year,literacy\nDEU,2020,99", "implausible_gdp_per_capita"),
        (
            "unit,geo,TIME_PERIOD,OBS_VALUE\nCP_NAC_HAB,HU10,2020,4500000\nCP_NAC_HAB,DE11,2020,3e4",
            "unsuitable_indicator",
        ),
    ],
)
def test_other_series_are_refused_as_gdp_per_capita(write_source, text, code):
    with raises_refusal(code, "t.csv"):
        read_gdp(write_source(text))


def test_regions_of_one_country_may_use_its_currency(write_source):
    text = "unit,geo,time,value\nCP_NAC_HAB,HU11,2020,5000000\nCP_NAC_HAB,HU12,2020,4000000"
    assert read_gdp(write_source(text)).value_unit.currency == "national currency of HU"


def test_flagged_years_are_excluded_and_an_outlier_is_reported(write_source):
    rows = read_gdp(write_source("country,n2022,n2023,2024e,2025f\nGEO,0.5,1600,1700,1800"))
    assert get_series(rows) == {(2022, "GEO"): 0.5, (2023, "GEO"): 1600}
    assert "Georgia goes from 0.5 in 2022 to 1,600" in join_notices(rows)


def test_loads_may_differ_in_scale_but_not_in_currency_measure_or_prices(warehouse, write_source):
    def load_trade(header, country, **options):
        text = f"year,country,product,{header}\n2020,{country},a,2\n2020,{country},b,3"
        warehouse.load_trade(write_source(text), dataset="d", no_build=True, **options)

    def load_gdp(prices, year):
        text = f"GDP per capita ({prices} US$)\ncountry,{year}\nIND,1900"
        warehouse.load_gdp(write_source(text), series="s", no_build=True)

    load_trade("exports (EUR million)", "FRA")
    load_trade("value", "DEU", unit="thousand euros")
    assert warehouse.query("select sum(value) from exports").iloc[0, 0] == 5_005_000
    units = warehouse.query("select currency, scale from loads order by load_id")
    assert units.values.tolist() == [["EUR", 1e6], ["EUR", 1e3]]
    for header, field in (("value (PLN)", "unit"), ("value", "unit"), ("wages (EUR)", "measure")):
        with raises_refusal("incompatible_load", f"its {field} is"):
            load_trade(header, "POL")

    load_gdp("constant 2015", 2019)
    for prices in ("current", "constant 2010"):
        with raises_refusal("incompatible_load", "its measure is", prices):
            load_gdp(prices, 2020)


def test_binary_matrix_is_loaded_as_given_presence(warehouse, write_source):
    warehouse.load_trade(write_source("region,a,b\nN,1,1\nS,1,0"), year=2020, no_build=True)
    assert warehouse.query("select presence from datasets").iloc[0, 0] == "given"


# Choices for the extra column's header, its label in the original rows, and that in added rows.
EXTRA_COLUMNS = {
    "flow": (
        ["flow", "Direction", "trade_type", "x1"],
        ["Export", "X", "EXP"],
        ["Import", "M", "2"],
    ),
    "currency": (["currency", "Unit", "ccy", "x1"], ["USD", "US$"], ["EUR", "yen", "XYZ"]),
    "month": (["month", "Period", "mth", "x1"], ["", "Annual"], ["1", "Jan", "M01", "Q1"]),
    "subtotal": (["sex", "size class", "x1"], ["Total", "All"], ["men", "small"]),
}
SCALE_COLUMN = ["scale", "UNIT_MULT", "unit", "x1"], ["thousands", "in thousands", "'000", "Ths"]


@settings(max_examples=60)
@given(seed=st.integers(0, 10**6), kind=st.sampled_from([*EXTRA_COLUMNS, "scale", "product sum"]))
def test_added_rows_or_columns_give_the_original_result_or_a_refusal(write_source, seed, kind):
    random = Random(seed)
    countries, products = ["BRA", "DEU", "FRA", "JPN"], ["cars", "tea", "tin", "wine"]
    keys = [(2020, country, product) for country in countries for product in products]
    expected = {key: 1000 * random.randrange(2, 999) for key in keys}
    header, rows = "x1", [[*key, value, ""] for key, value in expected.items()]
    if kind == "scale":
        header, label = map(random.choice, SCALE_COLUMN)
        for row in random.sample(rows, random.choice([1, 8, 16])):
            row[3:] = row[3] // 1000, label
    elif kind == "product sum":
        sums = [("Total", products), ("Alle", products), ("Drinks", products[1::2])]
        name, parts = random.choice(sums)
        for country in countries:
            total = sum(expected[2020, country, part] for part in parts)
            rows.append([2020, country, name, total, ""])
    else:
        header, original_label, added_label = map(random.choice, EXTRA_COLUMNS[kind])
        keeps_year = added_label == "2" or kind == "subtotal" or header == "x1"
        rows = [[*row[:4], original_label] for row in rows]
        for year, country, product, value, _ in random.sample(rows, random.choice([1, 16])):
            year = year if keeps_year else random.choice([year, 2021])
            rows.append([year, country, product, random.choice([value, value // 3]), added_label])
    random.shuffle(rows)
    try:
        assert (
            get_exports(read_trade(write_source([[*HEADER.split(","), header], *rows]))) == expected
        )
    except RefusedError as error:
        assert "t.csv" in str(error)


def test_breakdown_refusal_omits_a_redundant_column(write_source):
    lines = [
        "2020,FRA,a,1,Brest,k",
        "2020,FRA,a,2,Sete,l",
        "2020,FRA,b,4,Brest,m",
        "2020,FRA,b,8,Sete,n",
    ]
    path = write_source("\n".join([f"{HEADER},port,ticket", *lines]))
    with raises_refusal("unresolved_breakdown", "'port' (Brest, Sete)", "sum=['port']") as caught:
        read_trade(path)
    assert "ticket" not in str(caught.value)
    assert read_trade(path, sum="port").value.tolist() == [3, 12]
