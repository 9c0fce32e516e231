"""GDP per capita and population: each publisher's layout, and the choice of an indicator."""

import json

import pandas as pd
import pytest
from harness import raises_refusal
from ingest.helpers import (
    format_csv,
    get_series,
    join_notices,
    read_gdp,
    read_population,
    write_workbook,
    write_zip,
)

REAL_GDP = "GDP per capita (constant 2015 US$)"
INDICATOR_CODES = {
    REAL_GDP: "NY.GDP.PCAP.KD",
    "GDP per capita (current US$)": "NY.GDP.PCAP.CD",
    "GDP per capita growth (annual %)": "NY.GDP.PCAP.KD.ZG",
    "GDP per capita (constant LCU)": "NY.GDP.PCAP.KN",
    "GDP (constant 2015 US$)": "NY.GDP.MKTP.KD",
    "Population, female": "SP.POP.TOTL.FE.IN",
    "Population, total": "SP.POP.TOTL",
}


def summarize_series(rows):
    return rows.report.default_name, rows.measure, rows.release_year, get_series(rows)


def build_wdi_rows(indicator):
    return [
        ["Data Source", "World Development Indicators"],
        ["Last Updated Date", "2022-12-22"],
        ["Country Name", "Country Code", "Indicator Name", "Indicator Code", 2019, 2020, ""],
        ["Kosovo", "XKX", indicator, INDICATOR_CODES[indicator], "", 4000.5, ""],
        ["High income", "HIC", indicator, INDICATOR_CODES[indicator], 1, 2, ""],
    ]


@pytest.fixture
def databank_zip(tmp_path):
    rows = [
        ["Country Name", "Country Code", "Series Name", "Series Code", "2020 [YR2020]"],
        *(["Peru", "PER", *item, value] for value, item in enumerate(INDICATOR_CODES.items(), 1)),
        ["Chad", "TCD", REAL_GDP, INDICATOR_CODES[REAL_GDP], ".."],
        [],
        ["Last Updated: 12/04/2025"],
    ]
    return write_zip(tmp_path / "d.zip", {"x_Data.csv": rows, "x_Series - Metadata.csv": rows})


def test_wdi_excludes_aggregates(write_source):
    rows = read_gdp(write_source(build_wdi_rows(REAL_GDP)))
    assert summarize_series(rows) == ("wdi", REAL_GDP, 2022, {(2020, "XKX"): 4000.5})
    assert rows.report.excluded_row_counts == {"aggregate": 2}


def test_real_gdp_is_the_default_indicator_and_column_selects_another(databank_zip):
    rows = read_gdp(databank_zip)
    assert summarize_series(rows) == ("wdi", REAL_GDP, 2025, {(2020, "PER"): 1})
    assert REAL_GDP in join_notices(rows)
    assert get_series(read_gdp(databank_zip, column="ny.gdp.pcap.cd")) == {(2020, "PER"): 2}
    assert get_series(read_population(databank_zip)) == {(2020, "PER"): 7}
    with raises_refusal("indicator_choice_required", f"column={REAL_GDP!r}"):
        read_gdp(databank_zip, column="rainfall")


@pytest.mark.parametrize("indicator", list(INDICATOR_CODES)[2:])
def test_indicator_other_than_gdp_per_capita_is_refused(write_source, databank_zip, indicator):
    with raises_refusal("unsuitable_indicator", indicator):
        read_gdp(write_source(build_wdi_rows(indicator)))
    with raises_refusal("unsuitable_indicator", indicator):
        read_gdp(databank_zip, column=indicator)


def test_files_of_different_indicators_are_refused(write_source):
    real, nominal, *_ = INDICATOR_CODES
    paths = write_source(build_wdi_rows(real)), write_source(build_wdi_rows(nominal), "u.csv")
    with raises_refusal("mixed_indicators", real, nominal):
        read_gdp(*paths)


@pytest.mark.parametrize("step", [1, -1])
def test_james_reads_the_value_column_and_not_the_flag_column(write_source, step):
    indicators = [" IMF ID (2005 base year) ", " IMF USD (2005 base year) "]
    header = [" Country ", " ISO3 ", " Year ", *indicators, *indicators]
    row = [" Aruba ", " ABW ", 1950, "2,500.75", "1,250.25", 1, 0]
    path = write_source([header[::step], row[::step]])
    summary = summarize_series(read_gdp(path, column="imf usd (2005 base year)"))
    assert summary == ("james", "IMF USD (2005 base year)", None, {(1950, "ABW"): 1250.25})
    with raises_refusal("indicator_choice_required") as caught:
        read_gdp(path)
    assert [list(suggestion.options) for suggestion in caught.value.cures] == [["column"]] * 2


def test_headerless_james_file_needs_66_rows_per_country(write_source):
    rows = [[code, year + 0.5] for code in ("ABW", "AFG") for year in range(1950, 2016)]
    expected = {(int(value), code): value for code, value in rows}
    assert get_series(read_gdp(write_source(rows))) == expected
    with raises_refusal("missing_header", "66 rows"):
        read_gdp(write_source(rows[:-1]))


def test_maddison_reads_the_full_data_sheet(tmp_path):
    indicator = "Real GDP per capita in 2011$"
    sheets = {
        "Notes": [["Maddison Project Database (MPD) 2020"], ["GDP pc", indicator]],
        "Full data": [
            ["countrycode", "country", "year", "gdppc", "pop"],
            ["ITA", "Italy", 1, 1300, 8000],
            ["ITA", "Italy", 1991, 0, None],
        ],
        "GDP pc": [["year", "ITA", "FRA"], [1, 1300, 900]],
    }
    path = write_workbook(tmp_path / "m.xlsx", sheets)
    assert summarize_series(read_gdp(path)) == ("maddison", indicator, 2020, {(1, "ITA"): 1300})
    assert get_series(read_population(path)) == {(1, "ITA"): 8e6}


def test_penn_world_table_is_divided_by_population(tmp_path):
    header = ["countrycode", "year", "rgdpna", "rgdpo", "pop"]
    sheets = {
        "Legend": [["Variable name", "Variable definition"], ["rgdpe", "GDP (in mil. 2017US$)"]],
        "Data": [header, ["PER", 2018, 500, 600, None], ["PER", 2019, 500, 600, 2]],
    }
    path = write_workbook(tmp_path / "p.xlsx", sheets)
    rows = read_gdp(path)
    assert get_series(rows) == {(2019, "PER"): 250}
    assert "2017" in rows.measure
    assert "--column rgdpe" in join_notices(rows)
    assert get_series(read_gdp(path, column="rgdpo")) == {(2019, "PER"): 300}
    assert get_series(read_population(path)) == {(2019, "PER"): 2e6}


def test_weo_keeps_projections_and_reports_its_release_year(write_source):
    subject = "Gross domestic product per capita, constant prices"
    unit = "Purchasing power parity; 2017 international dollar"
    rows = [
        ["Country", "Subject Descriptor", "Units", "Scale", 2023, 2029, "Estimates Start After"],
        ["Peru", subject, "National currency", "Units", "9,000.5", "9,500.5", 2022],
        ["Peru", subject, unit, "Units", "n/a", "1,200.5", 2022],
        ["Peru", "Population", "Persons", "Millions", "34.5", "--", 2022],
        [],
        ["International Monetary Fund, World Economic Outlook Database, April 2024"],
    ]
    path = write_source(format_csv(rows, "\t"), "w.xls", encoding="utf-16-le")
    summary = summarize_series(read_gdp(path))
    assert summary == ("weo", f"{subject} ({unit})", 2024, {(2029, "PER"): 1200.5})
    assert get_series(read_population(path)) == {(2023, "PER"): 34.5e6}


def test_our_world_in_data_reads_the_indicator_from_metadata(tmp_path):
    rows = [
        ["Entity", "Code", "Year", "GDP per capita", "World region"],
        ["Kosovo", "OWID_KOS", 2020, 5, "Europe"],
        ["World", "OWID_WRL", 2020, 6, ""],
    ]
    columns = {REAL_GDP: {"titleShort": "GDP per capita", "lastUpdated": "2026-01-29"}}
    members = {"g.csv": rows, "g.metadata.json": json.dumps({"columns": columns})}
    summary = summarize_series(read_gdp(write_zip(tmp_path / "o.zip", members)))
    assert summary == ("owid", REAL_GDP, 2026, {(2020, "XKX"): 5})


def test_gapminder_number_suffixes_are_expanded(write_source):
    rows = [["country", 2019, 2020], ["UK", "24.8k", 599], ["UAE", "1.1M", ""]]
    expected = {(2019, "ARE"): 1_100_000, (2019, "GBR"): 24_800, (2020, "GBR"): 599}
    assert summarize_series(read_gdp(write_source(rows))) == ("gapminder", None, None, expected)
    path = write_source(rows, "pop.csv")
    with raises_refusal("unsuitable_indicator", "a population"):
        read_gdp(path)
    assert get_series(read_population(path)) == expected


def build_indicator_rows(headers):
    return [["iso3", "year", *headers], ["PER", 2020, *range(1, len(headers) + 1)]]


@pytest.mark.parametrize(
    ("headers", "options", "expected"),
    [
        (["lifeExp", "pop", "gdpPercap"], {}, 3),
        (["value", "population"], {}, 1),
        (["gdp", "gdp_per_capita"], {}, 2),
        (["gdp", "gdp_per_capita"], {"column": "gdp"}, 1),
        (["a", "b"], {"column": "b"}, 2),
        (["a", "b"], {"columns": {"value": "b"}}, 2),
    ],
)
def test_one_of_several_indicator_columns_is_selected(write_source, headers, options, expected):
    rows = read_gdp(write_source(build_indicator_rows(headers)), **options)
    assert get_series(rows) == {(2020, "PER"): expected}


@pytest.mark.parametrize(
    "headers", [["a", "b"], ["gdp", "population"], ["gdppc", "gdp_per_capita"]]
)
def test_ambiguous_indicator_columns_are_refused(write_source, headers):
    with raises_refusal("indicator_choice_required", f"column={headers[0]!r}"):
        read_gdp(write_source(build_indicator_rows(headers)))


def test_population_in_thousands_is_scaled_to_persons(write_source):
    path = write_source([["country", "Population (thousands)"], ["Peru", 2.5]])
    assert get_series(read_population(path, year=2020)) == {(2020, "PER"): 2500}


def test_unlabelled_growth_rates_are_refused(write_source):
    with raises_refusal("values_resemble_growth_rates", "t.csv"):
        read_gdp(write_source([["country", 2019, 2020], *([code, 2, -5] for code in "ABC")]))


def test_title_that_names_a_growth_rate_is_refused(write_source):
    with raises_refusal("unsuitable_indicator", "a growth rate"):
        read_gdp(write_source("GDP per capita growth (%)\ncountry,2019,2020\nPeru,2,3"))


def test_two_values_for_one_country_and_year_are_refused(write_source):
    with raises_refusal("conflicting_duplicates", "2021, TUR", "7 (", "8 ("):
        read_gdp(write_source("country,2020,2021\nTurkey,5,7\nTürkiye,5,8"))


def test_wdi_metadata_files_and_sheets_are_skipped(tmp_path):
    countries = [
        ["Country Code", "Region", "IncomeGroup", "TableName"],
        ["XKX", "a", "b", "Kosovo"],
    ]
    tables = {"Data": build_wdi_rows(REAL_GDP), "Metadata - Countries": countries}
    archive = {"API_x.csv": tables["Data"], "Metadata_Country_API_x.csv": countries}
    for path in (
        write_workbook(tmp_path / "w.xlsx", tables),
        write_zip(tmp_path / "w.zip", archive),
    ):
        assert summarize_series(read_gdp(path)) == ("wdi", REAL_GDP, 2022, {(2020, "XKX"): 4000.5})


def test_penn_world_table_is_read_from_stata(tmp_path):
    path = tmp_path / "p.dta"
    frame = pd.DataFrame(
        {"countrycode": ["PER"], "year": 2019, "rgdpna": 90.0, "rgdpo": 7, "pop": 4}
    )
    labels = {"rgdpna": "Output (in mil. 2011US$)"}
    frame.to_stata(path, write_index=False, variable_labels=labels)
    rows = read_gdp(path)
    assert get_series(rows) == {(2019, "PER"): 22.5}
    assert "2011" in rows.measure


def test_rows_in_several_currencies_require_a_choice(write_source):
    path = write_source("country,year,gdp_per_capita,unit\nPER,2020,9000,PEN\nKOR,2020,8e6,KRW")
    with raises_refusal("indicator_choice_required", "KRW, PEN", "where=[('unit', 'PEN')]"):
        read_gdp(path)


def test_sheets_of_different_indicators_require_the_table_option(tmp_path):
    header = ["region", 2019, 2020]
    sheets = {"Constant": [header, ["North", 700, 710]], "Current": [header, ["North", 800, 850]]}
    path = write_workbook(tmp_path / "g.xlsx", sheets)
    with raises_refusal("indicator_choice_required", "table='Constant'", "table='Current'"):
        read_gdp(path)
    assert read_gdp(path, table="Constant").value.tolist() == [700, 710]


def test_column_option_does_not_override_a_unit_of_total_gdp(write_source):
    unit = "Millions of chained 2017 dollars"
    path = write_source(f"GeoName,Description,Unit,2020\nMaine,Real GDP,{unit},55000")
    with raises_refusal("unsuitable_indicator", unit, "in total"):
        read_gdp(path, column=unit.lower())
