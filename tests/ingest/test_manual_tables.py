"""Manually typed tables give the expected result, or a message that names the cause."""

import pytest
from harness import assert_refusal, generate_exports, generate_trade, raises_refusal, to_long_table
from ingest.helpers import get_series, join_notices, read_gdp, read_trade

COUNTRIES = ["ARG", "BRA", "CHN", "DEU", "EGY", "FRA", "GHA", "HUN", "IND", "JPN", "KEN", "UKR"]


def test_labels_are_case_insensitive_within_and_across_loads(balassa, write_source):
    for body in (
        "2020,North,tea,1\n2020,North,tin,2\n2020,South,Tea,3\n2020,South,tin,4",
        "2020,SOUTH,TEA,5\n2020,SOUTH,TIN,6",
    ):
        path = write_source(f"year,location,product,value\n{body}")
        balassa.run("load", "trade", path, "--no-build")
    rows = balassa.fetch_rows("select location, lower(product), value from exports order by all")
    assert rows == [
        ("North", "tea", 1),
        ("North", "tin", 2),
        ("South", "tea", 5),
        ("South", "tin", 6),
    ]
    assert balassa.fetch_value("select count(*) from products") == 2


def test_totals_in_another_language_are_detected_by_value(write_source):
    text = "Land;Stoff;Tee;Zinn;Summe\nDEU;10;2;30;42\nFRA;5;1;7;13\nCHN;40;20;3;63\n"
    rows = read_trade(write_source(text + "Gesamt;55;23;40;118"), year=2020)
    assert "1 product, such as 'Summe'" in join_notices(rows)
    assert (len(rows.value), rows.value.sum()) == (9, 118)


def test_rank_column_is_refused_as_a_product(write_source):
    path = write_source("country,cloth,tea,tin,Rank\nDEU,10,2,30,2\nFRA,5,1,7,3\nCHN,40,20,3,1")
    with raises_refusal("unexpected_wide_columns", "'Rank'"):
        read_trade(path, year=2020)


@pytest.mark.parametrize(
    "text",
    [
        "GDP (billions of US$)\ncountry,2019,2020\nUSA,21400,21000\nIND,2800,2600",
        "GDP (billions of US$)\ncountry,year,value\nUSA,2019,21400\nIND,2019,2800",
        "country,year,GDP\nUSA,2019,21400000000000\nIND,2019,2800000000000",
    ],
)
def test_total_gdp_is_refused(write_source, text):
    with raises_refusal("unsuitable_indicator", "in total"):
        read_gdp(write_source(text))


@pytest.mark.parametrize(
    "text",
    [
        "GDP per capita (thousands of US$)\ncountry,2019,2020\nUSA,65.5,63\nIND,2,1.5",
        "GDP per capita (thousands of US$)\ncountry,year,value\nUSA,2019,65.5\nIND,2019,2",
        "country,year,GDP per capita (1000 USD)\nUSA,2019,65.5\nIND,2019,2",
    ],
)
def test_gdp_in_thousands_is_scaled_to_dollars(write_source, text):
    series = get_series(read_gdp(write_source(text)))
    values = {country: value for (year, country), value in series.items() if year == 2019}
    assert values == {"IND": 2000, "USA": 65500}


def test_footnote_marks_are_ignored_in_country_names(balassa, write_source):
    body = "DEU.,4,5\nChina (1),1,2\nItaly 2/,3,3\nWorld [a],2,2\nAtlantis (1),9,9"
    balassa.run("load", "gdp", write_source(f"country,2019,2020\n{body}"), "--no-build")
    locations = balassa.fetch_column("select location from locations order by 1")
    assert locations == ["Atlantis (1)", "CHN", "DEU", "ITA"]
    assert "Not known as countries: Atlantis (1)" in balassa.run("status")


def test_load_reports_labels_that_are_not_read_as_countries(balassa, write_source):
    path = write_source("country,2019,2020\nDE,4,5\nUpper,1,2\nLower,3,3\nMiddle,2,2")
    assert "not taken as countries" in balassa.run("load", "gdp", path, "--no-build")


def test_projections_of_an_unknown_release_require_last_year(balassa, write_source):
    path = write_source("country,2019,2100\nUSA,6,9\nIND,2,7")
    assert_refusal(balassa.run_refused("load", "gdp", path), "last_year_required", "--last-year")
    balassa.run("load", "gdp", path, "--last-year", 2020, "--no-build")
    assert balassa.fetch_column("select distinct year from gdp") == [2019]


def test_alias_accepts_a_country_name(balassa):
    balassa.load_trade(to_long_table(generate_exports(1), locations=COUNTRIES), "--no-build")
    balassa.run("alias", "Kenya", "--aggregate")
    assert balassa.fetch_value("select count(*) from exports where location = 'KEN'") == 0


def test_dollar_values_are_refused_as_given_presence(balassa):
    balassa.load_trade(generate_trade(1).rename(columns={"value": "value (USD)"}), "--no-build")
    output = balassa.run_refused("build", "--presence", "given")
    assert_refusal(output, "setting_overridden", "US dollars")


def test_load_reports_its_largest_revision_and_an_incomplete_year(balassa):
    trade = to_long_table(generate_exports(1), locations=COUNTRIES)
    balassa.load_trade(trade)
    ukraine = trade[trade.location == "UKR"]
    output = balassa.load_trade(ukraine.assign(value=ukraine.value / 1000))
    assert "revises 1 location-year, most of all Ukraine in 2020" in output

    output = balassa.load_trade(trade[trade.location < "E"].assign(year=2021), "--no-build")
    assert "In 2021, it has 4 locations, against 12" in output
    assert "out of date" in balassa.run("query", "from eci")
